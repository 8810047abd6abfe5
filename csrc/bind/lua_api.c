#include "bind/lua_api.h"

ks_int ks_to_int(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TNUMBER) return (ks_int){0};
#if LUA_VERSION_NUM >= 503
    int is_whole;
    int64_t value = lua_tointegerx(L, index, &is_whole);
#else
    lua_Number number = lua_tonumber(L, index);
    int64_t value = number > -0x1p62 && number < 0x1p62 ? (int64_t)number : 0;
    bool is_whole = (lua_Number)value == number;
#endif
    return is_whole && ks_int_fits(value) ? ks_int_of(value) : (ks_int){0};
}

bool ks_has_items(lua_State *L) {
    lua_rawgeti(L, -1, 1);
    bool has_items = !lua_isnil(L, -1);
    lua_pop(L, 1);
    return has_items;
}

ks_text ks_text_field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    ks_text text = ks_to_text(L, -1);
    lua_pop(L, 1);
    return text;
}

ks_int ks_int_field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    ks_int number = ks_to_int(L, -1);
    lua_pop(L, 1);
    return number;
}

bool ks_boolean_field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

int ks_push_own(lua_State *L, int index, const char *key) {
    lua_pushstring(L, key);
    lua_rawget(L, index < 0 ? index - 1 : index);
    return lua_type(L, -1);
}

int ks_count_fields(lua_State *L, int index) {
    int count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) count++;
    return count;
}

void ks_copy_fields(lua_State *L, int index) {
    for (lua_pushnil(L); lua_next(L, index); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
}

void ks_set_text_even_if_empty(lua_State *L, const char *key, ks_text text) {
    ks_push_text(L, text);
    lua_setfield(L, -2, key);
}

void ks_set_text(lua_State *L, const char *key, ks_text text) {
    if (text.size) ks_set_text_even_if_empty(L, key, text);
}

void ks_set_string(lua_State *L, const char *key, const char *string) {
    if (!string || !*string) return;
    /* Lua finds a constant again by its address, without hashing it. */
    lua_pushstring(L, string);
    lua_setfield(L, -2, key);
}

void ks_set_int(lua_State *L, const char *key, ks_int number) {
    if (!ks_has(number)) return;
    ks_push_integer(L, ks_or(number, 0));
    lua_setfield(L, -2, key);
}

void ks_set_boolean(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

void ks_push_input_failure(lua_State *L, ks_text message) {
    lua_createtable(L, 0, 2);
    ks_set_string(L, "code", "input");
    ks_set_text_even_if_empty(L, "message", message);
    luaL_getmetatable(L, KS_FAILURE_TYPE);
    lua_setmetatable(L, -2);
}

int ks_input_failure(lua_State *L, ks_text message) {
    ks_push_input_failure(L, message);
    return lua_error(L);
}

int ks_return_refusal(lua_State *L, const char *message) {
    lua_pushnil(L);
    lua_pushstring(L, message);
    return 2;
}

void ks_add_functions(lua_State *L, const luaL_Reg *functions) {
    for (; functions && functions->name; functions++) {
        lua_pushcfunction(L, functions->func);
        lua_setfield(L, -2, functions->name);
    }
}

/* Its keys are weak, so that the tables in it stay plain and can be collected. */
void ks_push_empty_arrays(lua_State *L) {
    if (!luaL_newmetatable(L, "kubestatus.empty_arrays")) return;
    lua_createtable(L, 0, 1);
    ks_set_string(L, "__mode", "k");
    lua_setmetatable(L, -2);
}

void ks_mark_array(lua_State *L) {
    if (ks_has_items(L)) return;
    ks_push_empty_arrays(L);
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

bool ks_is_array(lua_State *L) {
    if (ks_has_items(L)) return true;
    ks_push_empty_arrays(L);
    lua_pushvalue(L, -2);
    lua_rawget(L, -2);
    bool is_marked = lua_toboolean(L, -1);
    lua_pop(L, 2);
    return is_marked;
}

void *ks_new_userdata(lua_State *L, const char *type, size_t size) {
    void *memory = memset(lua_newuserdata(L, size), 0, size);
    luaL_getmetatable(L, type);
    lua_setmetatable(L, -2);
    return memory;
}

void ks_register_type(lua_State *L, const char *type, const luaL_Reg *methods,
                      lua_CFunction close) {
    static const char *const closers[] = {"close", "__gc", "__close"};
    luaL_newmetatable(L, type);
    ks_add_functions(L, methods);
    for (size_t i = 0; i < KS_COUNT(closers); i++) {
        lua_pushcfunction(L, close);
        lua_setfield(L, -2, closers[i]);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
