/* core.yaml_to_json and core.yaml_converter: YAML as JSON, whole or a piece at a time. */
#include "decode/yaml.h"
#include "bind/call.h"
#include "bind/modules.h"

#define CONVERTER_TYPE "kubestatus.YamlConverter"

enum { PIECE_SIZE = 128 << 10 };
enum { CONVERTER_SLOT = 1, SOURCE_SLOT, PIECE_SLOT };

typedef struct {
    ks_yaml_converter *state;
    bool is_converting;
} converter;

static converter *push_converter(lua_State *L, ks_yaml_dialect dialect) {
    converter *made = ks_new_userdata(L, CONVERTER_TYPE, sizeof *made);
    made->state = ks_yaml_new(dialect);
    if (!made->state) luaL_error(L, "not enough memory");
    return made;
}

static void release(converter *it) {
    ks_yaml_free(it->state);
    it->state = NULL;
}

static int raise_failure(lua_State *L, ks_yaml_result result) {
    ks_call call;
    ks_begin_call(&call, L, 0, KS_READ_SUMMARY);
    return ks_input_failure(
        L, ks_format(&call.arena, "cannot read the YAML at line %d, column %d: %s",
                     (int64_t)result.line, (int64_t)result.column, result.problem));
}

static bool give_whole(void *context, ks_text *piece) {
    ks_text *rest = context;
    *piece = *rest;
    rest->size = 0;
    return true;
}

/* core.yaml_to_json(text, is_settings?) -> JSON Lines */
static int yaml_to_json(lua_State *L) {
    ks_text yaml = ks_check_text(L, 1);
    converter *it = push_converter(L, lua_toboolean(L, 2) ? KS_YAML_SETTINGS : KS_YAML_KUBERNETES);
    ks_yaml_result result = ks_yaml_next(it->state, SIZE_MAX, give_whole, &yaml);
    if (!result.problem) ks_push_text(L, result.json);
    release(it);
    return result.problem ? raise_failure(L, result) : 1;
}

/* core.yaml_converter() -> converter */
static int new_converter(lua_State *L) {
    push_converter(L, KS_YAML_KUBERNETES);
    /* The slot is made now, so that filling it later cannot raise. */
    lua_createtable(L, 1, 0);
    ks_set_attachment(L, -2);
    return 1;
}

typedef struct {
    lua_State *L;
    bool has_raised;
} lua_source;

/* An error must not unwind libyaml, so it waits on the stack. */
static bool call_source(void *context, ks_text *piece) {
    lua_source *source = context;
    lua_State *L = source->L;
    do {
        lua_settop(L, SOURCE_SLOT);
        lua_pushvalue(L, SOURCE_SLOT);
        source->has_raised = lua_pcall(L, 0, 1, 0) != 0;
        if (source->has_raised) return false;
        *piece = ks_to_text(L, PIECE_SLOT);
    } while (piece->data && piece->size == 0);
    /* The piece is read across calls, so it is kept from the collector. */
    ks_push_attachment(L, CONVERTER_SLOT);
    lua_pushvalue(L, PIECE_SLOT);
    lua_rawseti(L, -2, 1);
    return true;
}

static converter *check_idle(lua_State *L) {
    converter *it = luaL_checkudata(L, CONVERTER_SLOT, CONVERTER_TYPE);
    if (it->is_converting) luaL_error(L, "the converter was called by its own source");
    return it;
}

/* converter:read(source) -> piece | nothing at the end */
static int read_piece(lua_State *L) {
    converter *it = check_idle(L);
    luaL_checktype(L, SOURCE_SLOT, LUA_TFUNCTION);
    if (!it->state) return 0;
    lua_source source = {.L = L};
    it->is_converting = true;
    ks_yaml_result result = ks_yaml_next(it->state, PIECE_SIZE, call_source, &source);
    it->is_converting = false;
    if (result.json.size) {
        ks_push_text(L, result.json);
        return 1;
    }
    release(it);
    if (source.has_raised) return lua_error(L);
    return result.problem ? raise_failure(L, result) : 0;
}

static int close_converter(lua_State *L) {
    release(check_idle(L));
    return 0;
}

void ks_open_yaml(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"yaml_to_json", yaml_to_json}, {"yaml_converter", new_converter}, {0}};
    ks_register_type(L, CONVERTER_TYPE, (const luaL_Reg[]){{"read", read_piece}, {0}},
                     close_converter);
    ks_add_functions(L, functions);
}
