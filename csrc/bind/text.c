/* Conversions of text that would be slow or long in Lua. */
#include "base/escape.h"
#include "base/timestamp.h"
#include "base/utf8.h"
#include "bind/call.h"
#include "bind/modules.h"

static int push_escaped(lua_State *L, char *(*write)(char *, ks_text)) {
    ks_text text = ks_check_text(L, 1);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_SUMMARY);
    char *start = ks_allocate(&call.arena, ks_escaped_bound(text));
    ks_push_text(L, ks_text_between(start, write(start, text)));
    return 1;
}

/* core.json_string(text) -> text */
static int json_string(lua_State *L) { return push_escaped(L, ks_write_json_string); }

/* core.printable(text) -> text */
static int printable(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ' || text.data[i] > '~') return push_escaped(L, ks_write_printable);
    }
    lua_settop(L, 1);
    return 1;
}

static uint32_t unit_at(ks_text text, size_t at, bool is_big_endian) {
    if (at + 2 > text.size) return 0;
    const unsigned char *p = (const unsigned char *)text.data + at;
    return (uint32_t)(p[!is_big_endian] << 8 | p[is_big_endian]);
}

/* core.from_utf16(bytes, is_big_endian) -> UTF-8 | nil, message, failure */
static int from_utf16(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    bool is_big_endian = lua_toboolean(L, 2);
    if (text.size % 2) return ks_input_failure(L, ks_text_of("the UTF-16 text is cut off"));
    char *start = lua_newuserdata(L, text.size / 2 * 3), *to = start;
    for (size_t at = 0; at < text.size; at += 2) {
        uint32_t code = unit_at(text, at, is_big_endian),
                 next = unit_at(text, at + 2, is_big_endian);
        if (ks_is_surrogate_pair(code, next)) {
            code = ks_join_surrogates(code, next);
            at += 2;
        }
        to = ks_put_utf8(to, code);
    }
    ks_push_text(L, ks_text_between(start, to));
    return 1;
}

/* core.parse_time(text) -> seconds? */
static int parse_time(lua_State *L) {
    ks_int time = ks_time_parse(ks_check_text(L, 1));
    if (ks_has(time)) ks_push_integer(L, ks_or(time, 0));
    return ks_has(time);
}

/* core.age(seconds) -> text */
static int age(lua_State *L) {
    lua_Number seconds = luaL_checknumber(L, 1), most = (lua_Number)KS_INT_BOUND;
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_SUMMARY);
    seconds = seconds > -most ? seconds : -most;
    ks_push_text(L, ks_age_format(&call.arena, (int64_t)(seconds < most ? seconds : most)));
    return 1;
}

void ks_open_text(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"json_string", json_string},
        {"printable", printable},
        {"from_utf16", from_utf16},
        {"parse_time", parse_time},
        {"age", age},
        {0},
    };
    ks_add_functions(L, functions);
}
