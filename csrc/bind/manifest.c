#include "bind/manifest.h"

#include "bind/modules.h"
#include "bind/record.h"
#include "bind/table.h"
#include "decode/json.h"
#include "manifest/images.h"

void ks_push_object_target(lua_State *L, const ks_object_target *target) {
    lua_createtable(L, 0, 8);
    ks_set_text(L, "kind", target->kind);
    ks_set_text(L, "api_version", target->api_version);
    ks_set_text(L, "namespace", target->namespace);
    ks_set_text(L, "name", target->name);
    ks_set_text(L, "uid", target->uid);
    ks_set_int(L, "generation", target->generation);
    ks_set_text(L, "prefix", target->prefix);
    ks_set_int(L, "created_since", target->created_since);
    ks_set_text(L, "key", target->key);
    if (target->name.size == 0) ks_set_text_even_if_empty(L, "selector", target->selector);
    if (target->keep) ks_set_boolean(L, "keep", true);
    if (target->is_hook) ks_set_boolean(L, "is_hook", true);
    if (target->expires) ks_set_boolean(L, "expires", true);
    if (!target->images) return;
    ks_push_map(L, *target->images);
    lua_setfield(L, -2, "images");
}

/* core.target_of_manifest(manifest, unless_hook?) -> target? */
static int target_of_manifest(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_manifest_fields manifest = {0};
    ks_read_table(L, 1, &call.input.builder, &ks_manifest_schema, &manifest);
    if (manifest.hook.data && lua_toboolean(L, 2)) return 0;
    manifest.flaws = ks_take_flaws(&call.input.builder);
    ks_raise_any(&call.arena, ks_make_target(&call.arena, &manifest, false));
    ks_push_object_target(L, &manifest.target);
    return 1;
}

/* core.target_means(target, record) -> boolean */
static int target_means(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_object_target target = {.uid = ks_text_field(L, 1, "uid"),
                               .prefix = ks_text_field(L, 1, "prefix"),
                               .created_since = ks_int_field(L, 1, "created_since")};
    return ks_return_boolean(L, ks_target_means(&target, ks_check_model(L, 2)));
}

/* A user's table may hold anything, and what is no image must not pass for a blank one. */
static ks_text as_text(ks_call *call, int index) {
    lua_State *L = call->L;
    lua_pushvalue(L, index);
    ks_text text = lua_isstring(L, -1) ? ks_check_text(L, -1) : ks_text_of(luaL_typename(L, -1));
    text = ks_copy_text(&call->arena, text);
    lua_pop(L, 1);
    return text;
}

/* core.image_difference(images, record) -> message? */
static int image_difference(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    const ks_record *record = *ks_check_record(L, 2);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_arena *arena = &call.arena;
    ks_map wanted = {0};
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
        ks_store_pair(&call.input.builder, &wanted, as_text(&call, -2), as_text(&call, -1));
    ks_manifest_fields object = ks_decode_manifest(call.input, ks_json_in(arena, record));
    ks_value spec = ks_parse_deferred(arena, &object.spec);
    return ks_return_text(L, ks_image_difference(arena, wanted, ks_images_in(arena, &spec)));
}

/* core.check_name(what, name) */
static int check_name(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    const char *what = luaL_checkstring(L, 1);
    ks_raise_any(&call.arena, ks_check_name(&call.arena, what, ks_check_text(L, 2)));
    return 0;
}

const luaL_Reg ks_manifest_functions[] = {
    {"target_of_manifest", target_of_manifest},
    {"target_means", target_means},
    {"image_difference", image_difference},
    {"check_name", check_name},
    {0},
};
