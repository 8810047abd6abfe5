/* core.to_json. lua-cjson cannot write an empty array or keep keys in order, and rounds large
 * integers. */
#include "base/escape.h"
#include "bind/call.h"
#include "bind/modules.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DEEPEST = 1000, FIRST_SIZE = 4096, INDENT = 2 };

typedef struct {
    lua_State *L;
    ks_arena *arena;
    int empty_arrays_slot;
    ks_text margin; /* its data is NULL for compact output */
    char *start, *at, *end;
} writer;

static char *grow(writer *w, size_t size) {
    size_t used = (size_t)(w->at - w->start), capacity = 2 * (used + size);
    w->start = memcpy(ks_allocate(w->arena, capacity), w->start, used);
    w->end = w->start + capacity;
    return w->at = w->start + used;
}

static inline char *reserve(writer *w, size_t size) {
    return size <= (size_t)(w->end - w->at) ? w->at : grow(w, size);
}

static inline void write_text(writer *w, ks_text text) {
    w->at = (char *)memcpy(reserve(w, text.size), text.data, text.size) + text.size;
}

static inline void write_word(writer *w, const char *word) { write_text(w, ks_text_of(word)); }

static void write_string(writer *w, ks_text text) {
    w->at = ks_write_json_string(reserve(w, ks_escaped_bound(text)), text);
}

static void start_line(writer *w, size_t depth) {
    if (!w->margin.data) return;
    write_word(w, "\n");
    write_text(w, w->margin);
    w->at = (char *)memset(reserve(w, INDENT * depth), ' ', INDENT * depth) + INDENT * depth;
}

static void refuse(const writer *w, ks_text problem) {
    ks_raise_any(w->arena, ks_format(w->arena, "cannot write the JSON: %t", problem));
}

static void write_number(writer *w) {
    char digits[32];
    double number = lua_tonumber(w->L, -1);
    if (!isfinite(number)) refuse(w, ks_text_of("a number is not finite"));
#if LUA_VERSION_NUM >= 503
    bool is_integer = lua_isinteger(w->L, -1);
#else
    bool is_integer = false;
#endif
    if (is_integer || (fabs(number) <= 0x1p53 && number == (double)(int64_t)number)) {
        int64_t whole = is_integer ? (int64_t)lua_tointeger(w->L, -1) : (int64_t)number;
        (void)snprintf(digits, sizeof digits, "%" PRId64, whole);
    } else {
        (void)snprintf(digits, sizeof digits, "%.14g", number);
        if (strtod(digits, NULL) != number) (void)snprintf(digits, sizeof digits, "%.17g", number);
        char *decimal_comma = strchr(digits, ','); /* of the host's locale */
        if (decimal_comma) *decimal_comma = '.';
    }
    write_word(w, digits);
}

/* Each of these takes the value on top of the stack, and leaves it there. */
static void write_value(writer *w, size_t depth);

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */
static void write_array(writer *w, size_t depth) {
    lua_State *L = w->L;
    int count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) count++;
    write_word(w, "[");
    for (int i = 1; i <= count; i++) {
        lua_rawgeti(L, -1, i);
        if (lua_isnil(L, -1)) refuse(w, ks_text_of("an array has gaps or named keys"));
        if (i > 1) write_word(w, ",");
        start_line(w, depth + 1);
        write_value(w, depth + 1);
        lua_pop(L, 1);
    }
    if (count) start_line(w, depth);
    write_word(w, "]");
}

/* A key and its value, and where they have been written. */
typedef struct {
    ks_text key;
    size_t offset, size;
} member;

typedef KS_LIST(member) member_list;

static int key_order(const void *left, const void *right) {
    ks_text a = ((const member *)left)->key, b = ((const member *)right)->key;
    /* Most differ at once, and Lua ends even an empty string with a NUL. */
    int order = (uint8_t)*a.data - (uint8_t)*b.data;
    return order ? order : ks_alphabetical_order(a, b);
}

/* Moving what is written costs less than looking each key up again. */
static void sort_members(writer *w, member_list members) {
    size_t first = members.items->offset, size = (size_t)(w->at - w->start) - first;
    KS_SORT(members, key_order);
    char *unsorted = reserve(w, size);
    memcpy(unsorted, w->start + first, size);
    w->at = w->start + first;
    KS_EACH(member, one, members) {
        w->at = (char *)memcpy(w->at, unsorted + (one->offset - first), one->size) + one->size;
    }
}

static void write_object(writer *w, size_t depth) {
    lua_State *L = w->L;
    member_list members = {0};
    write_word(w, "{");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        member one = {ks_to_text(L, -2), (size_t)(w->at - w->start), 0};
        if (!one.key.data) refuse(w, ks_text_of("a table is neither an array nor an object"));
        start_line(w, depth + 1);
        write_string(w, one.key);
        write_word(w, w->margin.data ? ": " : ":");
        write_value(w, depth + 1);
        write_word(w, ",");
        one.size = (size_t)(w->at - w->start) - one.offset;
        *(member *)KS_ADD(w->arena, members) = one;
    }
    if (members.count) {
        sort_members(w, members);
        w->at--; /* the last comma */
        start_line(w, depth);
    }
    write_word(w, "}");
}

static void write_table(writer *w, size_t depth) {
    lua_State *L = w->L;
    if (depth >= DEEPEST) refuse(w, ks_text_of("nesting is deeper than the limit of 1000 levels"));
    luaL_checkstack(L, 4, NULL);
    lua_pushvalue(L, -1);
    lua_rawget(L, w->empty_arrays_slot);
    bool is_marked = lua_toboolean(L, -1);
    lua_pop(L, 1);
    (is_marked || ks_has_items(L) ? write_array : write_object)(w, depth);
}

static void write_value(writer *w, size_t depth) {
    int type = lua_type(w->L, -1);
    if (type == LUA_TTABLE) {
        write_table(w, depth);
    } else if (type == LUA_TNUMBER) {
        write_number(w);
    } else if (type == LUA_TSTRING) {
        write_string(w, ks_to_text(w->L, -1));
    } else if (type == LUA_TBOOLEAN) {
        write_word(w, lua_toboolean(w->L, -1) ? "true" : "false");
    } else if (ks_is_null(w->L, -1)) {
        write_word(w, "null");
    } else {
        refuse(w, ks_format(w->arena, "a %s cannot be written as JSON", lua_typename(w->L, type)));
    }
}
/* NOLINTEND(misc-no-recursion) */

/* core.to_json(value, indent?) -> text */
static int to_json(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_SUMMARY);
    ks_push_empty_arrays(L);
    char *start = ks_allocate(&call.arena, FIRST_SIZE);
    writer w = {L, &call.arena, lua_gettop(L), ks_to_text(L, 2), start, start, start + FIRST_SIZE};
    lua_pushvalue(L, 1);
    write_value(&w, 0);
    ks_push_text(L, ks_text_between(w.start, w.at));
    return 1;
}

const luaL_Reg ks_json_writer_functions[] = {{"to_json", to_json}, {0}};
