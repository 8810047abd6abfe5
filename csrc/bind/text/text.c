/* Conversions of text that would be slow or long in Lua. */
#include "base/base64.h"
#include "base/duration.h"
#include "base/suggest.h"
#include "base/timestamp.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/table.h"

/* core.to_base64(bytes) -> text */
static int to_base64(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_push_text(L, ks_to_base64(&call.arena, ks_check_text(L, 1)));
    return 1;
}

/* core.from_base64(text) -> bytes? */
static int from_base64(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_text bytes = ks_from_base64(&call.arena, ks_check_text(L, 1));
    ks_push_text(L, bytes);
    return bytes.data != NULL;
}

/* core.parse_time(text) -> seconds? */
static int parse_time(lua_State *L) { return ks_return_int(L, ks_time_parse(ks_check_text(L, 1))); }

/* core.age(seconds) -> text */
static int age(lua_State *L) {
    lua_Number seconds = luaL_checknumber(L, 1), most = (lua_Number)KS_INT_BOUND;
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    seconds = seconds > -most ? seconds : -most;
    ks_push_text(L, ks_age_format(&call.arena, (int64_t)(seconds < most ? seconds : most)));
    return 1;
}

/* core.parse_duration(value) -> seconds? */
static int parse_duration(lua_State *L) {
    bool is_number = lua_type(L, 1) == LUA_TNUMBER;
    double seconds = is_number ? lua_tonumber(L, 1) : ks_duration_parse(ks_to_text(L, 1));
    seconds >= 0 ? ks_push_number(L, seconds) : lua_pushnil(L);
    return 1;
}

/* core.format_duration(seconds) -> text */
static int format_duration(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_SUMMARY);
    return ks_return_text(L, ks_duration_format(&call.arena, luaL_checknumber(L, 1)));
}

/* core.suggest(word, candidates) -> advice */
static int suggest(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_SUMMARY);
    ks_texts candidates = {0};
    for (char **name = ks_check_strings(L, 2); *name; name++)
        ks_texts_add(&call.arena, &candidates, ks_text_of(*name));
    ks_push_text(L, ks_suggest(&call.arena, ks_check_text(L, 1), candidates));
    return 1;
}

const luaL_Reg ks_text_functions[] = {
    {"to_base64", to_base64},
    {"from_base64", from_base64},
    {"parse_time", parse_time},
    {"age", age},
    {"parse_duration", parse_duration},
    {"format_duration", format_duration},
    {"suggest", suggest},
    {0},
};
