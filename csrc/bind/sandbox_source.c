/* Compiles a script so that its operators act as in gopher-lua, where every number is a double.
 * No metamethod reaches an operator on plain numbers, so the text is adapted, line for line:
 *
 *     a % b     becomes   a * 1.0 % b         NaN when b is 0, and not an error
 *     a .. b    becomes   a .. true .. b      calls `join`, so that 6 / 2 reads "3" and not "3.0"
 *     "\."      becomes   "."                 Lua 5.1 allows any escape
 *
 * Each operator gains another of the same precedence, so there is nothing to parse. */
#include "bind/sandbox.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

static void push_operand(lua_State *S, int index) {
    ks_sandbox_spell_number(S, index);
    if (!lua_isstring(S, index)) {
        luaL_error(S, "attempt to concatenate a %s value", luaL_typename(S, index));
    }
    lua_pushvalue(S, index);
}

/* The __concat of booleans. `true .. b` puts b aside and gives false; `a .. false` joins them. */
static int join(lua_State *S) {
    const int aside = lua_upvalueindex(1);
    if (lua_isnil(S, aside) || !lua_isboolean(S, 2)) {
        push_operand(S, 2);
        lua_replace(S, aside);
        lua_pushboolean(S, false);
        return 1;
    }
    lua_pushvalue(S, aside);
    lua_pushnil(S);
    lua_replace(S, aside);
    push_operand(S, 1);
    lua_insert(S, -2);
    lua_concat(S, 2);
    return 1;
}

static void install_join(lua_State *S) {
    lua_pushboolean(S, true);
    lua_createtable(S, 0, 1);
    lua_pushnil(S);
    lua_pushcclosure(S, join, 1);
    lua_setfield(S, -2, "__concat");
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

static void push_adapted(lua_State *S, ks_text source, bool with_operators) {
    luaL_Buffer out;
    luaL_buffinit(S, &out);
    for (const char *p = source.data, *end = p + source.size; p < end;) {
        if (*p == '"' || *p == '\'') {
            p = add_quoted(&out, p, end);
        } else if (with_operators && *p == '%') {
            luaL_addstring(&out, "* 1.0 %");
            p++;
        } else if (with_operators && strspn(p, ".") == 2) {
            luaL_addstring(&out, ".. true ..");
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
static bool compile(lua_State *S, ks_text source, bool with_operators) {
    push_adapted(S, source, with_operators);
    ks_text adapted = ks_to_text(S, -1);
    if (adapted.data[0] == LUA_SIGNATURE[0]) luaL_error(S, "bytecode is not accepted");
    bool compiled = luaL_loadbuffer(S, adapted.data, adapted.size, "=" KS_CHUNK_NAME) == 0;
    lua_remove(S, -2);
    return compiled;
}

void ks_sandbox_load(lua_State *S, ks_text source) {
    /* A script's own metamethods would be handed the added operands. */
    if (!strstr(source.data, "__concat") && !strstr(source.data, "__mod")) {
        if (compile(S, source, true)) {
            install_join(S);
            return;
        }
        lua_pop(S, 1); /* it may have grown too long an expression, or quote what was added */
    }
    if (!compile(S, source, false)) lua_error(S);
}
