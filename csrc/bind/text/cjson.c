/* lua-cjson decodes [] and {} alike, and every number as a float. An object that was read and is
 * sent back or printed must keep its empty arrays and its integers, so they pass through marked. */
#include "bind/modules.h"
#include "decode/json_token.h"

/* No valid UTF-8 starts like this. */
#define INTEGER_MARK "\xFF\xFEinteger:"

enum { EXACT_DIGITS = 15 };

static bool is_long_integer(ks_text word) {
    size_t digits = word.size - (word.data[0] == '-');
    bool has_only_digits = ks_json_number_size(word) == word.size &&
                           !memchr(word.data, '.', word.size) &&
                           !memchr(word.data, 'e', word.size) && !memchr(word.data, 'E', word.size);
    return LUA_VERSION_NUM >= 503 && digits > EXACT_DIGITS && has_only_digits;
}

/* core.before_cjson(json) -> json: [] becomes [null], and a long integer a marked string. */
static int before_cjson(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    const char *p = text.data, *end = p + text.size, *copied = p;
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    while (p < end) {
        const char *start = p++;
        if (*start == '"') {
            p = ks_json_string_rest(p, end);
            p += p < end;
        } else if (*start == '[') {
            const char *next = ks_json_token(p, end);
            if (!next || *next != ']') continue;
            luaL_addlstring(&out, copied, (size_t)(p - copied));
            luaL_addstring(&out, "null");
            copied = p;
        } else if (*start == '-' || ks_is_digit(*start)) {
            p = ks_json_word_end(p, end);
            if (!is_long_integer(ks_text_between(start, p))) continue;
            luaL_addlstring(&out, copied, (size_t)(start - copied));
            luaL_addstring(&out, "\"" INTEGER_MARK);
            luaL_addlstring(&out, start, (size_t)(p - start));
            luaL_addstring(&out, "\"");
            copied = p;
        }
    }
    luaL_addlstring(&out, copied, (size_t)(end - copied));
    luaL_pushresult(&out);
    return 1;
}

enum { ARRAYS_SLOT = 2 };

static void restore_top(lua_State *L);

static void restore_array(lua_State *L) {
    int kept = 0;
    for (int i = 1; lua_rawgeti(L, -1, i), !lua_isnil(L, -1); i++) {
        restore_top(L);
        lua_pushnil(L);
        lua_rawseti(L, -3, i);
        if (ks_is_null(L, -1)) {
            lua_pop(L, 1);
        } else {
            lua_rawseti(L, -2, ++kept);
        }
    }
    lua_pop(L, 1);
    if (kept > 0) return;
    lua_pushvalue(L, -1);
    lua_pushboolean(L, true);
    lua_rawset(L, ARRAYS_SLOT);
}

static void restore_object(lua_State *L) {
    for (lua_pushnil(L); lua_next(L, -2);) {
        restore_top(L);
        if (ks_is_null(L, -1)) {
            lua_pop(L, 1);
            lua_pushnil(L);
        }
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
}

/* Replaces the value on top with what it stands for. cjson has bounded the depth. */
static void restore_top(lua_State *L) {
    ks_text text = ks_to_text(L, -1);
    ks_int whole = ks_to_int(L, -1);
    if (ks_has(whole)) {
        lua_pop(L, 1);
        ks_push_integer(L, ks_or(whole, 0));
    } else if (ks_starts_with(text, ks_text_of(INTEGER_MARK))) {
#if LUA_VERSION_NUM >= 503
        if (lua_stringtonumber(L, text.data + strlen(INTEGER_MARK))) lua_replace(L, -2);
#endif
    } else if (lua_istable(L, -1)) {
        luaL_checkstack(L, 4, "nesting is too deep");
        (ks_has_items(L) ? restore_array : restore_object)(L);
    }
}

/* core.after_cjson(decoded, empty_arrays) -> value: no nulls, whole numbers as integers, no marks.
 */
static int after_cjson(lua_State *L) {
    luaL_checktype(L, ARRAYS_SLOT, LUA_TTABLE);
    lua_settop(L, ARRAYS_SLOT);
    lua_pushvalue(L, 1);
    restore_top(L);
    return 1;
}

const luaL_Reg ks_cjson_functions[] = {
    {"before_cjson", before_cjson}, {"after_cjson", after_cjson}, {0}};
