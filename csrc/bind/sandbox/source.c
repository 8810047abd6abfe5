/* Compiles a script so that its operators act as in gopher-lua, where every number is a double.
 * No metamethod reaches an operator on plain numbers, so the text is adapted, line for line:
 *
 *     a % b     becomes   a * 1.0 % b         NaN when b is 0, and not an error
 *     a .. b    becomes   a << true << b      metamethods join them: 6 / 2 reads "3", not "3.0"
 *     "\."      becomes   "."                 Lua 5.1 allows any escape
 *
 * What replaces an operator binds just as tightly, so there is nothing to parse. */
#include "bind/sandbox/sandbox.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Debian 12's Lua 5.4 reads freed memory when a __concat grows the stack, so a shift stands in.
 * LuaJIT has no shifts, and its `..` groups from the right. */
#if LUA_VERSION_NUM >= 503
#define JOIN "<< true <<"
#define JOIN_EVENT "__shl"
enum { FIRST_MET = 1 };
#else
#define JOIN ".. true .."
#define JOIN_EVENT "__concat"
enum { FIRST_MET = 2 };
#endif

enum { NUMBER_ROOM = 32 };

/* Go's default: the fewest digits that tell the number from its neighbours. */
static void spell_shortest(char *text, double number) {
    bool wants_exponent = number >= 1e6 || number <= -1e6;
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, NUMBER_ROOM, wants_exponent ? "%.*e" : "%.*g", digits - wants_exponent,
                 number);
        if (strtod(text, NULL) == number) break;
    }
    char *comma = strchr(text, ','); /* from the host's locale */
    if (comma) *comma = '.';
}

void ks_sandbox_spell_number(lua_State *S, int index) {
    if (lua_type(S, index) != LUA_TNUMBER) return;
    double number = lua_tonumber(S, index);
    char text[NUMBER_ROOM];
    if (!isfinite(number)) {
        snprintf(text, sizeof text, "%s", isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf");
    } else if (number >= -0x1p63 && number < 0x1p63 && (double)(long long)number == number) {
        snprintf(text, sizeof text, "%lld", (long long)number);
    } else {
        spell_shortest(text, number);
    }
    lua_pushstring(S, text);
    lua_replace(S, index);
}

/* The metamethod of a wrapped operand, which meets the other one. */
static int finish_join(lua_State *S) {
    lua_settop(S, 2);
    luaL_checktype(S, FIRST_MET, LUA_TTABLE);
    lua_rawgeti(S, FIRST_MET, 1);
    lua_replace(S, FIRST_MET);
    if (lua_isstring(S, 1) && lua_isstring(S, 2)) {
        ks_sandbox_spell_number(S, 1);
        ks_sandbox_spell_number(S, 2);
        lua_concat(S, 2);
        return 1;
    }
    for (int operand = 1; operand <= 2; operand++) {
        if (!lua_istable(S, operand) || !luaL_getmetafield(S, operand, "__concat")) continue;
        lua_insert(S, 1);
        lua_call(S, 2, 1);
        return 1;
    }
    const char *type = luaL_typename(S, lua_isstring(S, 1) ? 2 : 1);
    return luaL_error(S, "attempt to concatenate a %s value", type);
}

/* The metamethod of `true`, which meets one operand and wraps it. Its upvalue is the
 * wrapper's metatable. */
static int begin_join(lua_State *S) {
    /* The script's own boolean has met a wrapper. */
    if (lua_getmetatable(S, FIRST_MET) && lua_rawequal(S, -1, lua_upvalueindex(1))) {
        return finish_join(S);
    }
    lua_createtable(S, 1, 0);
    lua_pushvalue(S, FIRST_MET);
    lua_rawseti(S, -2, 1);
    lua_pushvalue(S, lua_upvalueindex(1));
    lua_setmetatable(S, -2);
    return 1;
}

static void install_join(lua_State *S) {
    lua_pushboolean(S, true);
    lua_createtable(S, 0, 2);
    lua_createtable(S, 0, 1);
    lua_pushcfunction(S, finish_join);
    lua_setfield(S, -2, JOIN_EVENT);
    lua_pushcclosure(S, begin_join, 1);
    lua_setfield(S, -2, JOIN_EVENT);
    ks_set_boolean(S, "__metatable", false);
    lua_setmetatable(S, -2);
    lua_pop(S, 1);
}

/* The scanners rely on the NUL that ends every Lua string. */

/* The end of the [==[ ]==] that starts at `p`, or NULL if none starts there. */
static const char *long_bracket_end(const char *p, const char *end) {
    if (*p != '[') return NULL;
    size_t level = strspn(p + 1, "=");
    if (p[level + 1] != '[') return NULL;
    for (p += level + 2; p < end; p++) {
        if (*p == ']' && strspn(p + 1, "=") == level && p[level + 1] == ']') return p + level + 2;
    }
    return end;
}

/* The end of a comment, a long string, an ellipsis or else one character. */
static const char *verbatim_end(const char *p, const char *end) {
    if (strncmp(p, "...", 3) == 0) return p + 3;
    bool is_comment = strncmp(p, "--", 2) == 0;
    const char *closed = long_bracket_end(is_comment ? p + 2 : p, end);
    if (closed) return closed;
    return p + (is_comment ? strcspn(p, "\r\n") : 1);
}

static const char *add_quoted(luaL_Buffer *out, const char *p, const char *end) {
    const char quote = *p;
    do {
        if (*p == '\\' && p + 1 < end) {
            if (strchr("abfnrtv\\\"'\r\n0123456789", p[1])) luaL_addchar(out, '\\');
            p++;
        }
        luaL_addchar(out, *p++);
    } while (p < end && *p != quote);
    if (p < end) luaL_addchar(out, *p++);
    return p;
}

typedef struct {
    bool modulo, join;
} operators;

static void push_adapted(lua_State *S, ks_text source, operators adapted) {
    luaL_Buffer out;
    luaL_buffinit(S, &out);
    for (const char *p = source.data, *end = p + source.size; p < end;) {
        if (*p == '"' || *p == '\'') {
            p = add_quoted(&out, p, end);
        } else if (adapted.modulo && *p == '%') {
            luaL_addstring(&out, "* 1.0 %");
            p++;
        } else if (adapted.join && strspn(p, ".") == 2) {
            luaL_addstring(&out, " " JOIN);
            p += 2;
        } else {
            const char *next = verbatim_end(p, end);
            luaL_addlstring(&out, p, (size_t)(next - p));
            p = next;
        }
    }
    luaL_pushresult(&out);
}

/* Pushes the function, or else the error. */
static bool compile(lua_State *S, ks_text source, operators adapted) {
    push_adapted(S, source, adapted);
    ks_text text = ks_check_text(S, -1);
    if (text.data[0] == LUA_SIGNATURE[0]) luaL_error(S, "bytecode is not accepted");
    bool compiled = luaL_loadbuffer(S, text.data, text.size, "=" KS_CHUNK_NAME) == 0;
    lua_remove(S, -2);
    if (compiled && adapted.join) install_join(S);
    return compiled;
}

void ks_sandbox_load(lua_State *S, ks_text source) {
    /* A script's own metamethod would be handed the added operand. */
    operators adapted = {!strstr(source.data, "__mod"), !strstr(source.data, JOIN_EVENT)};
    if (compile(S, source, adapted)) return;
    lua_pop(S, 1); /* an expression may have grown too long, or the error quote what was added */
    if (!compile(S, source, (operators){0})) lua_error(S);
}
