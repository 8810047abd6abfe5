/* Containers' logs: the position in one that is followed, their printing, and the default one. */
#include "api/log_lines.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/system/http.h"
#include "kinds/containers.h"

#define POSITION_TYPE "kubestatus.LogPosition"

static ks_log_position *check_position(lua_State *L) {
    return luaL_checkudata(L, 1, POSITION_TYPE);
}

/* core.log_position() -> position */
static int new_position(lua_State *L) {
    ks_new_userdata(L, POSITION_TYPE, sizeof(ks_log_position));
    return 1;
}

static int close_position(lua_State *L) {
    ks_buffer_free(&check_position(L)->partial);
    return 0;
}

/* position:begin(is_tail) */
static int begin_answer(lua_State *L) {
    ks_begin_log_answer(check_position(L), lua_toboolean(L, 2));
    return 0;
}

/* position:read(piece) -> lines, unstamped */
static int read_piece(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_log_lines found = ks_read_log_piece(&call.arena, check_position(L), ks_check_bytes(L, 2));
    ks_push_texts(L, found.lines);
    ks_push_texts(L, found.unstamped);
    return 2;
}

/* position:seconds() -> seconds? */
static int latest_seconds(lua_State *L) {
    return ks_return_int(L, check_position(L)->latest.seconds);
}

/* core.log_text(lines, prefix) -> text */
static int log_text(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_text prefix = ks_check_text(L, 2);
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_texts lines = {0};
    for (int i = 1; lua_rawgeti(L, 1, i), lua_type(L, -1) == LUA_TSTRING; i++, lua_pop(L, 1))
        ks_texts_add(&call.arena, &lines, ks_to_text(L, -1));
    ks_push_text(L, ks_log_text(&call.arena, lines, prefix));
    return 1;
}

/* core.default_container(pod?) -> name? */
static int default_container(lua_State *L) {
    if (lua_isnoneornil(L, 1)) return 0;
    const ks_record *pod = *ks_check_record(L, 1);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_SUMMARY);
    return ks_return_text(L, ks_default_container(&call.input, ks_json_in(&call.arena, pod)));
}

void ks_open_logs(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"begin", begin_answer}, {"read", read_piece}, {"seconds", latest_seconds}, {0}};
    static const luaL_Reg functions[] = {{"log_position", new_position},
                                         {"log_text", log_text},
                                         {"default_container", default_container},
                                         {0}};
    ks_register_type(L, POSITION_TYPE, methods, close_position);
    ks_add_functions(L, functions);
}
