/* No error may unwind the other state's frames. So values are only ever copied by a C function of
 * the host: an error of the host's then leaves as usual, and `S` raises none while it is only given
 * values, since its allocator never fails. */
#include "bind/sandbox/bridge.h"

#include "base/limits.h"

#define BRIDGE_TYPE "kubestatus.Bridge"

typedef struct {
    ks_limits limits; /* first, since the state's allocator leads to it */
    lua_State *S, *host;
    int open_calls; /* from the host */
} bridge;

/* Upvalues. A function that stands for another has that one's address. */
enum { ADDRESS = 1, BRIDGE };
/* Each state keeps its functions that the other may call, by address: `S` in its registry, and the
 * host in the bridge's attachment, beside these. */
enum { SERVE = 1, PREFIX };
enum { SLOTS_PER_LEVEL = 6, BYTES_PER_INSTRUCTION = 8, INSTRUCTIONS_PER_HOST_CALL = 100 };

static int call_state(lua_State *L);
static int call_host(lua_State *S);

typedef struct {
    bridge *it;
    lua_State *from, *to;
    int copies; /* in `to`: the tables made so far, by their original's address */
} copier;

static void push_functions(const bridge *it, lua_State *state) {
    if (state == it->S) {
        lua_pushvalue(state, LUA_REGISTRYINDEX);
    } else {
        ks_push_attachment(state, lua_upvalueindex(BRIDGE));
    }
}

static void push_function(const bridge *it, lua_State *state, void *address) {
    push_functions(it, state);
    lua_pushlightuserdata(state, address);
    lua_rawget(state, -2);
    lua_remove(state, -2);
}

/* The address of the function that the one on top stands for, if that is across this bridge. */
static void *original_of(const copier *c) {
    bool is_inward = c->to == c->it->S;
    if (lua_tocfunction(c->from, -1) != (is_inward ? call_state : call_host)) return NULL;
    lua_getupvalue(c->from, -1, ADDRESS);
    void *address = lua_touserdata(c->from, -1);
    lua_pop(c->from, 1);
    if (!is_inward) return address;
    lua_getupvalue(c->from, -1, BRIDGE);
    bool is_ours = lua_touserdata(c->from, -1) == c->it;
    lua_pop(c->from, 1);
    return is_ours ? address : NULL;
}

static void copy_function(const copier *c) {
    void *address = original_of(c);
    if (address) {
        push_function(c->it, c->to, address);
        return;
    }
    address = (void *)lua_topointer(c->from, -1);
    push_functions(c->it, c->from);
    lua_pushlightuserdata(c->from, address);
    lua_pushvalue(c->from, -3);
    lua_rawset(c->from, -3);
    lua_pop(c->from, 1);
    lua_pushlightuserdata(c->to, address);
    if (c->to == c->it->S) {
        lua_pushcclosure(c->to, call_host, ADDRESS);
    } else {
        lua_pushvalue(c->to, lua_upvalueindex(BRIDGE));
        lua_pushcclosure(c->to, call_state, BRIDGE);
    }
}

static void copy_number(lua_State *from, lua_State *to) {
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(from, -1)) {
        lua_pushinteger(to, lua_tointeger(from, -1));
        return;
    }
#endif
    lua_pushnumber(to, lua_tonumber(from, -1));
}

static void reserve(const copier *c, int slots) {
    if (!lua_checkstack(c->from, slots) || !lua_checkstack(c->to, slots)) {
        ks_stop(&c->it->limits, "there are too many values to pass");
    }
}

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds it. */
static void copy_value(const copier *c, int depth);

static void copy_table(const copier *c, int depth) {
    if (depth > KS_MAX_BUILT_DEPTH) ks_stop(&c->it->limits, KS_BUILT_TOO_DEEP);
    reserve(c, SLOTS_PER_LEVEL);
    void *address = (void *)lua_topointer(c->from, -1);
    lua_pushlightuserdata(c->to, address);
    lua_rawget(c->to, c->copies);
    if (!lua_isnil(c->to, -1)) return;
    lua_pop(c->to, 1);
    lua_newtable(c->to);
    lua_pushlightuserdata(c->to, address);
    lua_pushvalue(c->to, -2);
    lua_rawset(c->to, c->copies);
    for (lua_pushnil(c->from); lua_next(c->from, -2); lua_pop(c->from, 2)) {
        lua_pushvalue(c->from, -2);
        copy_value(c, depth);
        lua_insert(c->from, -2);
        copy_value(c, depth);
        lua_rawset(c->to, -3);
    }
}

/* Pushes a copy of the value on top. Userdata and threads are left only their address. */
static void copy_value(const copier *c, int depth) {
    ks_text text = ks_to_text(c->from, -1);
    ks_sandbox_charge(c->it->S, 1 + text.size / BYTES_PER_INSTRUCTION);
    switch (lua_type(c->from, -1)) {
    case LUA_TNIL: lua_pushnil(c->to); break;
    case LUA_TBOOLEAN: lua_pushboolean(c->to, lua_toboolean(c->from, -1)); break;
    case LUA_TNUMBER: copy_number(c->from, c->to); break;
    case LUA_TSTRING: ks_push_text(c->to, text); break;
    case LUA_TTABLE: copy_table(c, depth + 1); break;
    case LUA_TFUNCTION: copy_function(c); break;
    default: lua_pushlightuserdata(c->to, (void *)lua_topointer(c->from, -1));
    }
}
/* NOLINTEND(misc-no-recursion) */

/* Moves copies of the values on top to the other state. */
static void move_values(bridge *it, lua_State *from, lua_State *to, int count) {
    copier c = {it, from, to, lua_gettop(to) + 1};
    reserve(&c, count + SLOTS_PER_LEVEL);
    lua_newtable(to);
    for (int left = count; left > 0; left--) {
        lua_pushvalue(from, -left);
        copy_value(&c, 0);
        lua_pop(from, 1);
    }
    lua_remove(to, c.copies);
    lua_pop(from, count);
}

/* Runs a step. False if it reached a limit, and then `S` is never used again. */
static bool within_limits(bridge *it, lua_State *L, void (*step)(bridge *, lua_State *)) {
    if (it->limits.problem.data || setjmp(it->limits.on_stop)) return false;
    step(it, L);
    return true;
}

/* Replaces the host's stack with whether the call succeeded, and its results or error. */
static void run_in_state(bridge *it, lua_State *L) {
    if (it->open_calls == 1) ks_renew_limits(&it->limits);
    int base = lua_gettop(it->S), count = lua_gettop(L);
    push_function(it, it->S, lua_touserdata(L, lua_upvalueindex(ADDRESS)));
    move_values(it, L, it->S, count);
    lua_pushboolean(L, lua_pcall(it->S, count, LUA_MULTRET, 0) == 0);
    move_values(it, it->S, L, lua_gettop(it->S) - base);
}

static int raise_problem(lua_State *L, bridge *it) {
    if (it->limits.problem.data) {
        lua_pushfstring(L, KS_BRIDGE_CHUNK_NAME ":%d: %s", it->limits.line,
                        it->limits.problem.data);
    } else if (!lua_isstring(L, -1)) {
        lua_pushfstring(L, "it raised a %s value", luaL_typename(L, -1));
    }
    if (it->open_calls > 0) return lua_error(L);
    if (it->limits.problem.data) ks_free_blocks(&it->limits);
    ks_push_attachment(L, lua_upvalueindex(BRIDGE));
    lua_rawgeti(L, -1, PREFIX);
    lua_pushvalue(L, -3);
    lua_concat(L, 2);
    return lua_error(L);
}

static int call_state(lua_State *L) {
    bridge *it = lua_touserdata(L, lua_upvalueindex(BRIDGE));
    it->host = L;
    if (it->open_calls++ == 0) it->limits.stack_base = (uintptr_t)__builtin_frame_address(0);
    bool has_returned = within_limits(it, L, run_in_state);
    it->open_calls--;
    if (has_returned && lua_toboolean(L, 1)) return lua_gettop(L) - 1;
    if (!has_returned) lua_settop(L, 0);
    return raise_problem(L, it);
}

static void take_arguments(bridge *it, lua_State *L) {
    push_function(it, L, lua_touserdata(it->S, lua_upvalueindex(ADDRESS)));
    move_values(it, it->S, L, lua_gettop(it->S));
}

static void give_results(bridge *it, lua_State *L) { move_values(it, L, it->S, lua_gettop(L)); }

/* The host's side of `call_host`. Leaves in `S` the results or error, then whether it succeeded. */
static int serve(lua_State *L) {
    bridge *it = lua_touserdata(L, lua_upvalueindex(BRIDGE));
    if (!within_limits(it, L, take_arguments)) return 0;
    int open_calls = it->open_calls;
    bool succeeded = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0) == 0;
    /* The host ran out of memory within a call that it made meanwhile. */
    if (it->open_calls != open_calls) return luaL_error(L, "not enough memory");
    if (within_limits(it, L, give_results)) lua_pushboolean(it->S, succeeded);
    return 0;
}

static int call_host(lua_State *S) {
    bridge *it = (bridge *)ks_limits_of(S);
    lua_State *L = it->host;
    jmp_buf on_stop;
    memcpy(on_stop, it->limits.on_stop, sizeof on_stop);
    push_functions(it, L);
    lua_rawgeti(L, -1, SERVE);
    lua_remove(L, -2);
    bool was_served = lua_pcall(L, 0, 0, 0) == 0;
    memcpy(it->limits.on_stop, on_stop, sizeof on_stop);
    it->host = L;
    if (it->limits.problem.data) ks_stop(&it->limits, it->limits.problem.data);
    if (!was_served) ks_stop(&it->limits, "not enough memory");
    ks_sandbox_charge(S, INSTRUCTIONS_PER_HOST_CALL);
    bool succeeded = lua_toboolean(S, -1);
    lua_pop(S, 1);
    return succeeded ? lua_gettop(S) : lua_error(S);
}

static void open_state(bridge *it, lua_State *L) {
    it->S = ks_new_limited_state(&it->limits);
    lua_pushlightuserdata(it->S, it);
    lua_pushcfunction(it->S, lua_tocfunction(L, -1));
    lua_rawset(it->S, LUA_REGISTRYINDEX);
}

static void push_with_bridge(lua_State *L, int index, lua_CFunction function) {
    lua_pushlightuserdata(L, lua_touserdata(L, index));
    lua_pushvalue(L, index);
    lua_pushcclosure(L, function, BRIDGE);
}

void ks_push_bridged(lua_State *L, lua_CFunction entry, const char *prefix) {
    bridge *it = ks_new_userdata(L, BRIDGE_TYPE, sizeof *it);
    int index = lua_gettop(L);
    it->limits.blocks = (ks_block){&it->limits.blocks, &it->limits.blocks};
    lua_createtable(L, PREFIX, 0);
    push_with_bridge(L, index, serve);
    lua_rawseti(L, -2, SERVE);
    lua_pushstring(L, prefix);
    lua_rawseti(L, -2, PREFIX);
    ks_set_attachment(L, index);
    lua_pushcfunction(L, entry);
    within_limits(it, L, open_state);
    push_with_bridge(L, index, call_state);
}

static int close_bridge(lua_State *L) {
    bridge *it = luaL_checkudata(L, 1, BRIDGE_TYPE);
    it->limits.problem = ks_text_of("it has been closed");
    ks_free_blocks(&it->limits);
    return 0;
}

void ks_register_bridge(lua_State *L) { ks_register_type(L, BRIDGE_TYPE, NULL, close_bridge); }
