#include "bind/record.h"

#include "bind/call.h"
#include "bind/items.h"
#include "bind/modules.h"
#include "compat/membership.h"
#include "kinds/condition.h"
#include "kinds/lifecycle.h"
#include "kinds/workload.h"
#include "model/copy.h"
#include "model/packed.h"
#include "rules/pod_cause.h"

#define MODEL_TYPE "kubestatus.Model"
#define PACKED_TYPE "kubestatus.PackedRecord"

/* Deflating more than this at once would hold up the host. */
enum { LARGEST_PACKED_JSON = 64 << 10 };

static int push_unless_empty(lua_State *L, ks_text text) {
    ks_push_text(L, text);
    return text.size > 0;
}

static ks_object *push_model(lua_State *L, const ks_object *object) {
    return ks_copy(object, ks_new_userdata(L, MODEL_TYPE, ks_copy_size(object)));
}

void ks_push_record(lua_State *L, const ks_object *object) {
    lua_createtable(L, 0, 8);
    ks_set_text(L, "kind", object->kind);
    ks_set_text(L, "api_version", object->api_version);
    ks_set_text(L, "namespace", object->meta.namespace);
    ks_set_text(L, "name", object->meta.name);
    ks_set_text(L, "uid", object->meta.uid);
    push_model(L, object);
    lua_setfield(L, -2, "model");
}

ks_object *ks_to_model(lua_State *L, int index) {
    ks_object *object = luaL_testudata(L, index, MODEL_TYPE);
    if (object) return object;
    ks_packed **packed = luaL_testudata(L, index, PACKED_TYPE);
    return packed && *packed ? &(*packed)->object : NULL;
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

static const ks_object *self(lua_State *L) {
    const ks_object *object = ks_to_model(L, 1);
    luaL_argcheck(L, object, 1, "a model expected");
    return object;
}

/* model:facts() -> facts */
static int facts(lua_State *L) {
    const ks_object *object = self(L);
    const ks_owner *controller = ks_controller_of(object);
    const ks_reference *subject = object->event.involved;
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    lua_createtable(L, 0, 16);
    ks_set_text(L, "resource_version", object->meta.resource_version);
    ks_set_int(L, "generation", object->meta.generation);
    ks_set_int(L, "created", object->meta.created);
    ks_set_boolean(L, "deleting", ks_is_deleting(object));
    ks_set_text(L, "phase", object->status.phase);
    ks_set_text(L, "node", object->spec.node_name);
    ks_set_boolean(L, "has_controller", controller != NULL);
    ks_set_boolean(L, "is_replaced_late",
                   controller &&
                       !ks_kind_named(controller->kind, controller->api_version)->replaces_at_once);
    ks_set_boolean(L, "has_ended", ks_has_run_to_end(&call.context, object));
    ks_set_boolean(L, "is_blank", object->type->is_blank && object->type->is_blank(object));
    ks_set_boolean(L, "takes_scripts", ks_takes_scripts(object));
    ks_set_boolean(L, "reports_last_job", object->type->reports_last_job);
    if (subject) {
        ks_set_text(L, "subject_uid", subject->uid);
        ks_set_text(L, "subject_name", subject->name);
    }
    if (!ks_is_pod(object)) return 1;
    bool has_failed = ks_in_phase(object, "Failed") || ks_was_stopped(&call.context, object);
    bool is_of_job = controller && ks_is(controller->kind, "Job");
    ks_set_boolean(L, "may_run_on", !ks_pod_finished(object));
    ks_set_boolean(L, "is_of_job", is_of_job);
    ks_set_boolean(L, "is_superseded", has_failed && controller && !is_of_job);
    return 1;
}

/* model:resource_version() -> version? */
static int resource_version(lua_State *L) {
    return push_unless_empty(L, self(L)->meta.resource_version);
}

/* model:labels() -> labels */
static int labels(lua_State *L) {
    const ks_object *object = self(L);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    ks_text problem = ks_check_fields(&call.arena, object, KS_LABELS);
    if (problem.size) return ks_input_failure(L, problem);
    ks_push_map(L, object->meta.labels);
    return 1;
}

/* model:owners() -> references */
static int owners(lua_State *L) {
    const ks_object *object = self(L);
    int count = 0;
    lua_newtable(L);
    KS_EACH(ks_owner, owner, object->meta.owners) {
        if (owner->uid.size == 0) continue;
        lua_createtable(L, 0, 3);
        ks_set_text(L, "uid", owner->uid);
        ks_set_text(L, "name", owner->name);
        ks_set_text(L, "kind", owner->kind);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* model:owned_kinds() -> names, top down to pods */
static int owned_kinds(lua_State *L) {
    const ks_kind *const *owned = self(L)->type->owns;
    int count = 0;
    for (lua_newtable(L); owned && *owned; owned = owned[1] ? owned + 1 : (*owned)->owns) {
        lua_pushstring(L, (*owned)->name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* model:references() -> keys */
static int references(lua_State *L) {
    const ks_object *object = self(L);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    ks_push_texts(L, ks_references_of(&call.arena, object));
    return 1;
}

/* model:selector() -> text? */
static int selector(lua_State *L) {
    const ks_object *object = self(L);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    ks_text text =
        object->type->selector ? object->type->selector(&call.arena, object) : (ks_text){0};
    return push_unless_empty(L, text);
}

/* model:check_condition(type, status) -> shortfall? */
static int check_condition(lua_State *L) {
    const ks_object *object = self(L);
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    ks_text shortfall =
        ks_check_condition(&call.arena, object, ks_check_text(L, 2), ks_check_text(L, 3));
    return push_unless_empty(L, shortfall);
}

/* model:as_kind(kind, api_version?, json?) -> model */
static int as_kind(lua_State *L) {
    ks_object typed = *self(L);
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    typed.kind = ks_check_text(L, 2);
    typed.api_version = ks_to_text(L, 3);
    ks_read_as_its_kind(&call.input, &typed, NULL, ks_to_text(L, 4));
    push_model(L, &typed);
    return 1;
}

/* model:belongs_to_job(name, uid?, as_aws_tester?) -> boolean */
static int belongs_to_job(lua_State *L) {
    lua_pushboolean(
        L, ks_belongs_to_job(self(L), ks_check_text(L, 2), ks_to_text(L, 3), lua_toboolean(L, 4)));
    return 1;
}

/* model:in_hindsight(before | false | nil, is_deleted?) -> model, before? | nothing */
static int in_hindsight(lua_State *L) {
    enum { BEFORE = 2, IS_DELETED, NOW };
    const ks_object *last = self(L);
    if (!ks_is_pod(last) || !(ks_is_deleting(last) || lua_toboolean(L, IS_DELETED))) return 0;
    /* Whether it failed before its deletion is unknown, and a failure must not be lost. */
    int before_slot = lua_isnoneornil(L, BEFORE) && ks_in_phase(last, "Failed") ? 1 : BEFORE;
    const ks_object *before = ks_to_model(L, before_slot);
    ks_call call;
    ks_begin_call(&call, L, NOW, KS_READ_EVERYTHING);
    ks_set_now(&call, NOW);
    push_model(L, before ? ks_state_to_explain(&call.context, before, last) : last)->removed = true;
    if (before) lua_pushvalue(L, before_slot);
    return before ? 2 : 1;
}

/* As if each were followed by `end`, a character that neither has. */
static int compare(ks_text a, ks_text b, uint8_t end) {
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    if (order) return order;
    return (a.size > common ? (uint8_t)a.data[common] : end) -
           (b.size > common ? (uint8_t)b.data[common] : end);
}

/* model:is_before(namespace?, name?) -> boolean */
static int is_before(lua_State *L) {
    const ks_metadata *meta = &self(L)->meta;
    ks_text name = ks_to_text(L, 3);
    /* The API server orders by "namespace/name". */
    int order = compare(meta->namespace, ks_to_text(L, 2), '/');
    lua_pushboolean(L, order ? order < 0 : !name.data || compare(meta->name, name, '\0') < 0);
    return 1;
}

/* model:pack(json, {dictionary}) -> record? */
static int pack(lua_State *L) {
    enum { JSON = 2, SHARED };
    const ks_object *object = self(L);
    ks_text json = ks_check_text(L, JSON);
    luaL_checktype(L, SHARED, LUA_TTABLE);
    if (json.size > LARGEST_PACKED_JSON || ks_is_deleting(object) || !object->meta.uid.size)
        return 0;
    if (!ks_text_field(L, SHARED, "dictionary").data) {
        lua_pushvalue(L, JSON);
        lua_setfield(L, SHARED, "dictionary");
    }
    ks_packed **packed = ks_new_userdata(L, PACKED_TYPE, sizeof(ks_packed *));
    lua_pushvalue(L, SHARED);
    ks_set_attachment(L, -2);
    *packed = ks_pack(object, json, ks_text_field(L, SHARED, "dictionary"));
    return *packed ? 1 : luaL_error(L, "not enough memory");
}

static int push_packed_json(lua_State *L, const ks_packed *packed) {
    ks_push_attachment(L, 1);
    ks_text dictionary = ks_text_field(L, -1, "dictionary");
    char *json = lua_newuserdata(L, packed->json_size);
    if (!ks_unpack_json(packed, dictionary, json)) return luaL_error(L, "not enough memory");
    lua_pushlstring(L, json, packed->json_size);
    return 1;
}

/* A packed record is its own model, so that the collector has one object to visit. */
static int index_packed(lua_State *L) {
    const ks_packed *packed = *(ks_packed **)luaL_checkudata(L, 1, PACKED_TYPE);
    luaL_argcheck(L, packed, 1, "the record has been collected");
    const ks_object *object = &packed->object;
    ks_text key = ks_to_text(L, 2);
    if (ks_is(key, "model")) {
        lua_settop(L, 1);
        return 1;
    }
    if (ks_is(key, "uid")) return push_unless_empty(L, object->meta.uid);
    if (ks_is(key, "namespace")) return push_unless_empty(L, object->meta.namespace);
    if (ks_is(key, "name")) return push_unless_empty(L, object->meta.name);
    if (ks_is(key, "kind")) return push_unless_empty(L, object->kind);
    if (ks_is(key, "api_version")) return push_unless_empty(L, object->api_version);
    if (ks_is(key, "text")) return push_packed_json(L, packed);
    lua_rawget(L, lua_upvalueindex(1));
    return 1;
}

static int free_packed(lua_State *L) {
    ks_packed **packed = luaL_checkudata(L, 1, PACKED_TYPE);
    ks_release(*packed);
    *packed = NULL;
    return 0;
}

/* core.can_yield() -> boolean. nginx takes coroutine.isyieldable away. */
static int can_yield(lua_State *L) {
    lua_pushboolean(L, lua_isyieldable(L));
    return 1;
}

void ks_open_record(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"facts", facts},
        {"resource_version", resource_version},
        {"labels", labels},
        {"owners", owners},
        {"owned_kinds", owned_kinds},
        {"references", references},
        {"selector", selector},
        {"check_condition", check_condition},
        {"in_hindsight", in_hindsight},
        {"belongs_to_job", belongs_to_job},
        {"as_kind", as_kind},
        {"pack", pack},
        {"is_before", is_before},
        {0},
    };
    ks_register_type(L, MODEL_TYPE, methods, NULL);
    luaL_newmetatable(L, PACKED_TYPE);
    ks_add_functions(L, (const luaL_Reg[]){{"__gc", free_packed}, {0}});
    luaL_getmetatable(L, MODEL_TYPE);
    lua_pushcclosure(L, index_packed, 1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
    ks_add_functions(L, (const luaL_Reg[]){{"can_yield", can_yield}, {0}});
}
