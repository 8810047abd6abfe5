/* core.yaml_to_json: a whole text of YAML as JSON. */
#include "decode/yaml.h"
#include "bind/modules.h"

#include <stdio.h>

#define CONVERTER_TYPE "kubestatus.YamlConverter"

typedef struct {
    ks_yaml_converter *state;
} converter;

static void release(converter *it) {
    ks_yaml_free(it->state);
    it->state = NULL;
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
    ks_yaml_dialect dialect = lua_toboolean(L, 2) ? KS_YAML_SETTINGS : KS_YAML_KUBERNETES;
    converter *it = ks_new_userdata(L, CONVERTER_TYPE, sizeof *it);
    it->state = ks_yaml_new(dialect);
    if (!it->state) return luaL_error(L, "not enough memory");
    ks_yaml_result result = ks_yaml_next(it->state, SIZE_MAX, give_whole, &yaml);
    if (!result.problem) ks_push_text(L, result.json);
    release(it);
    if (!result.problem) return 1;
    char message[256];
    snprintf(message, sizeof message, KS_YAML_FAILURE, result.line, result.column, result.problem);
    return ks_input_failure(L, ks_text_of(message));
}

static int close_converter(lua_State *L) {
    release(luaL_checkudata(L, 1, CONVERTER_TYPE));
    return 0;
}

void ks_open_yaml(lua_State *L) {
    ks_register_type(L, CONVERTER_TYPE, NULL, close_converter);
    ks_add_functions(L, (const luaL_Reg[]){{"yaml_to_json", yaml_to_json}, {0}});
}
