#include "bind/record.h"

#include "bind/items.h"
#include "bind/modules.h"
#include "graph/join.h"
#include "kinds/workload.h"

#define RECORD_TYPE "kubestatus.Record"

static ks_record **push_empty(lua_State *L) {
    return ks_new_userdata(L, RECORD_TYPE, sizeof(ks_record *));
}

void ks_push_record(lua_State *L, ks_record *record) {
    if (!record) {
        lua_pushnil(L);
        return;
    }
    ks_record **reference = push_empty(L);
    *reference = ks_retain(record);
}

ks_record *ks_push_new_record(ks_call *call, const ks_object *object, ks_text json) {
    ks_record **reference = push_empty(call->L);
    return *reference = ks_new_record(&call->arena, *object, json, NULL);
}

ks_record **ks_check_record(lua_State *L, int index) {
    ks_record **reference = luaL_checkudata(L, index, RECORD_TYPE);
    if (!*reference) {
        luaL_argerror(L, index, "the record has been closed");
        __builtin_unreachable();
    }
    return reference;
}

ks_record **ks_record_in(lua_State *L, int list, size_t index) {
    luaL_checktype(L, list, LUA_TTABLE);
    lua_rawgeti(L, list, (int)index + 1);
    ks_record **reference = lua_isnil(L, -1) ? NULL : ks_check_record(L, lua_gettop(L));
    lua_pop(L, 1);
    return reference;
}

const ks_object *ks_check_model(lua_State *L, int index) {
    return &(*ks_check_record(L, index))->object;
}

const ks_object *ks_to_model(lua_State *L, int index) {
    return luaL_testudata(L, index, RECORD_TYPE) ? ks_check_model(L, index) : NULL;
}

ks_selector ks_selector_argument(lua_State *L, int index) {
    if (!lua_istable(L, index)) return (ks_selector){0};
    return (ks_selector){ks_text_field(L, index, "namespace"), ks_text_field(L, index, "name"),
                         ks_text_field(L, index, "selector"),
                         ks_text_field(L, index, "field_selector"),
                         ks_text_field(L, index, "owner_uid")};
}

void ks_set_selector(lua_State *L, ks_selector selector) {
    ks_set_text(L, "namespace", selector.namespace);
    ks_set_text(L, "name", selector.name);
    ks_set_text(L, "selector", selector.labels);
    ks_set_text(L, "field_selector", selector.fields);
}

void ks_push_map(lua_State *L, ks_map map) {
    lua_createtable(L, 0, (int)map.count);
    KS_EACH(ks_pair, pair, map) {
        ks_push_text(L, pair->key);
        ks_push_text(L, pair->value);
        lua_rawset(L, -3);
    }
}

void ks_push_texts(lua_State *L, ks_texts texts) {
    lua_createtable(L, (int)texts.count, 0);
    for (size_t i = 0; i < texts.count; i++) {
        ks_push_text(L, texts.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

/* The fields that take scratch memory. Any other key is a method's. */
static int index_derived(lua_State *L, const ks_record *record, ks_text key) {
    const ks_object *object = &record->object;
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    if (ks_is(key, "text")) return ks_return_text(L, ks_json_in(&call.arena, record));
    if (ks_is(key, "state_key")) {
        const ks_metadata *meta = &object->meta;
        return ks_return_text(L, ks_format(&call.arena, "%t/%t/%t/%t/%t", object->kind,
                                           meta->namespace, meta->name, ks_given_uid(meta->uid),
                                           meta->resource_version));
    }
    if (ks_is(key, "selector") && object->type->selector)
        return ks_return_text(L, object->type->selector(&call.arena, object));
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(1));
    return 1;
}

static int index_record(lua_State *L) {
    const ks_record *record = *ks_check_record(L, 1);
    const ks_object *object = &record->object;
    const ks_metadata *meta = &object->meta;
    ks_text key = ks_to_text(L, 2);
    if (ks_is(key, "kind")) return ks_return_text(L, object->kind);
    if (ks_is(key, "uid")) return ks_return_text(L, meta->uid);
    if (ks_is(key, "namespace")) return ks_return_text(L, meta->namespace);
    if (ks_is(key, "name")) return ks_return_text(L, meta->name);
    if (ks_is(key, "api_version")) return ks_return_text(L, object->api_version);
    if (ks_is(key, "resource_version")) return ks_return_text(L, meta->resource_version);
    if (ks_is(key, "generation")) return ks_return_int(L, meta->generation);
    if (ks_is(key, "created")) return ks_return_int(L, meta->created);
    if (ks_is(key, "takes_scripts")) return ks_return_boolean(L, ks_takes_scripts(object));
    if (!ks_is(key, "labels")) return index_derived(L, record, key);
    ks_push_map(L, meta->labels);
    return 1;
}

/* record:matches(selector) -> boolean, problem? */
static int matches(lua_State *L) {
    const ks_record *record = *ks_check_record(L, 1);
    ks_selector selector = ks_selector_argument(L, 2);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_candidate candidate = {&record->object, record, {0}};
    ks_text problem = {0};
    lua_pushboolean(L, ks_selects(&call.arena, &selector, candidate, &problem));
    problem.size ? ks_push_text(L, problem) : lua_pushnil(L);
    return 2;
}

/* record:concerns(selector?, previous?, listed_version?) -> is_concerned, is_match */
static int concerns(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_selector selector = ks_selector_argument(L, 2);
    const ks_record *record = *ks_check_record(L, 1);
    const ks_record *previous = lua_isnil(L, 3) ? NULL : *ks_check_record(L, 3);
    ks_text problem = {0}, listed = ks_to_text(L, 4),
            version = record->object.meta.resource_version;
    bool is_match =
        ks_selects(&call.arena, &selector, (ks_candidate){&record->object, record, {0}}, &problem);
    bool was_match = !is_match && previous &&
                     ks_selects(&call.arena, &selector,
                                (ks_candidate){&previous->object, previous, {0}}, &problem);
    /* A watch that lags may yet send what came and went before a view's first list. */
    bool is_past =
        listed.size && (ks_same(version, listed) || ks_is_later_version(listed, version));
    lua_pushboolean(L, (is_match || was_match) && !is_past);
    lua_pushboolean(L, is_match);
    return 2;
}

static int close_record(lua_State *L) {
    ks_assign(luaL_checkudata(L, 1, RECORD_TYPE), NULL);
    return 0;
}

/* core.check_selector(resource, selector) */
static int check_selector(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_text name = ks_text_field(L, 1, "kind");
    const ks_kind *kind = ks_kind_named(name, ks_text_field(L, 1, "api_version"));
    ks_selector selector = ks_selector_argument(L, 2);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_raise_any(&call.arena, ks_check_selector(&call.arena, &selector, name, kind));
    return 0;
}

/* core.is_later(version?, version?) -> boolean */
static int is_later(lua_State *L) {
    return ks_return_boolean(L, ks_is_later_version(ks_to_text(L, 1), ks_to_text(L, 2)));
}

void ks_open_record(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"matches", matches},
        {"concerns", concerns},
        {0},
    };
    static const luaL_Reg functions[] = {{"check_selector", check_selector},
                                         {"is_later", is_later},

                                         {0}};
    ks_register_type(L, RECORD_TYPE, methods, close_record);
    luaL_getmetatable(L, RECORD_TYPE);
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, index_record, 1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
    ks_add_functions(L, functions);
}
