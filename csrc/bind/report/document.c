/* core.check_document: holds a decoded report, or a wait's result, against its shape. */
#include "base/words.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/table.h"
#include "report/shape.h"

#include <math.h>
#include <stdio.h>

enum { DEEPEST = 100 };

/* Where a value is: in a field of its parent, or at a position from 1. */
typedef struct place {
    const struct place *parent;
    ks_text name;
    int position, depth;
} place;

static void refuse(ks_call *call, const place *at, const char *problem, const char *what) {
    ks_arena *arena = &call->arena;
    ks_text message = ks_format(arena, " %s%s", problem, what);
    for (; at; at = at->parent) {
        message = at->position ? ks_format(arena, "[%d]%t", (int64_t)at->position, message)
                               : ks_format(arena, at->parent ? ".%t%t" : "%t%t", at->name, message);
    }
    ks_raise_any(arena, ks_printable(arena, message));
}

/* Each of these takes the value on top of the stack. */

static bool is_list(lua_State *L) {
    int count = ks_array_length(L, lua_gettop(L));
    bool has_null = false;
    for (int i = 1; i <= count && !has_null; lua_pop(L, 1), i++) {
        lua_rawgeti(L, -1, i);
        has_null = ks_is_null(L, -1);
    }
    return count >= 0 && !has_null;
}

static bool is_object(lua_State *L) {
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) continue;
        lua_pop(L, 2);
        return false;
    }
    return true;
}

static bool has_type(lua_State *L, ks_shape_type type) {
    int found = lua_type(L, -1);
    double size = found == LUA_TNUMBER ? fabs(lua_tonumber(L, -1)) : INFINITY;
    switch (type) {
    case KS_SHAPE_TEXT: return found == LUA_TSTRING;
    case KS_SHAPE_BOOLEAN: return found == LUA_TBOOLEAN;
    case KS_SHAPE_NUMBER: return size < 0x1p53;
    case KS_SHAPE_WHOLE: return size < 0x1p53 && ks_has(ks_to_int(L, -1));
    case KS_SHAPE_LIST: return found == LUA_TTABLE && is_list(L);
    case KS_SHAPE_OBJECT: return found == LUA_TTABLE && is_object(L);
    default: return found == LUA_TSTRING || found == LUA_TBOOLEAN || isfinite(size);
    }
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */
static void check(ks_call *call, const ks_shape *shape, const place *at);

/* Replaces a table that holds nulls by a copy without them. The caller's stays as it is. */
static void check_members(ks_call *call, const ks_shape *shape, const place *at) {
    lua_State *L = call->L;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int given = lua_gettop(L), checked = given + 1, key = given + 2, value = given + 3;
    lua_pushvalue(L, given);
    for (lua_pushnil(L); lua_next(L, given); lua_settop(L, key)) {
        place within = {at, ks_to_text(L, key), (int)ks_or(ks_to_int(L, key), 0), at->depth + 1};
        ks_is_null(L, value) ? lua_pushnil(L) : lua_pushvalue(L, value);
        if (!lua_isnil(L, -1)) check(call, ks_shape_within(shape, within.name), &within);
        if (lua_rawequal(L, value, -1)) continue;
        if (lua_rawequal(L, given, checked)) {
            lua_newtable(L);
            ks_copy_fields(L, given);
            lua_replace(L, checked);
        }
        lua_pushvalue(L, key);
        lua_insert(L, -2);
        lua_rawset(L, checked);
    }
    lua_replace(L, given);
}

static void check(ks_call *call, const ks_shape *shape, const place *at) {
    lua_State *L = call->L;
    ks_shape_type type = shape->type;
    if (type == KS_SHAPE_ANY && lua_istable(L, -1))
        type = ks_is_array(L) ? KS_SHAPE_LIST : KS_SHAPE_OBJECT;
    if (!has_type(L, type)) refuse(call, at, "must be ", ks_shape_name(type));
    if (!lua_istable(L, -1)) return;
    if (at->depth > DEEPEST) refuse(call, at, "nests too deeply", "");
    check_members(call, shape, at);
    for (const char *const *name = shape->required; *name; name++) {
        if (ks_push_own(L, -1, *name) == LUA_TNIL) refuse(call, at, "has no ", *name);
        lua_pop(L, 1);
    }
    if (type == KS_SHAPE_LIST) ks_mark_array(L);
}
/* NOLINTEND(misc-no-recursion) */

static void check_version(ks_call *call) {
    lua_State *L = call->L;
    bool is_number = ks_push_own(L, 1, "format_version") == LUA_TNUMBER;
    if (!(is_number && lua_tonumber(L, -1) > KS_REPORT_VERSION)) return;
    char version[32];
    snprintf(version, sizeof version, "%g", lua_tonumber(L, -1));
    ks_input_failure(
        L,
        ks_format(&call->arena,
                  "the report has format version %s, and this release reads up to %d; upgrade it",
                  version, (int64_t)KS_REPORT_VERSION));
}

/* core.check_document(value) -> value */
static int check_document(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    if (lua_istable(L, 1)) check_version(&call);
    /* A list of Kubernetes objects has items too. */
    bool may_be_ours = lua_istable(L, 1) && !ks_boolean_field(L, 1, "kind");
    bool is_report = may_be_ours && ks_boolean_field(L, 1, "items");
    if (!is_report && !(may_be_ours && ks_boolean_field(L, 1, "code")))
        return ks_input_failure(L, ks_text_of("expected a report or the result of a wait"));
    lua_pushvalue(L, 1);
    check(&call, is_report ? &ks_report_shape : &ks_result_shape,
          &(place){.name = ks_text_of(is_report ? "report" : "result"), .depth = 1});
    return 1;
}

const luaL_Reg ks_document_functions[] = {{"check_document", check_document}, {0}};
