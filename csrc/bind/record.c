#include "bind/record.h"

#include "bind/call.h"
#include "bind/modules.h"
#include "model/copy.h"
#include "model/lookup.h"
#include "rules/membership.h"
#include "rules/pod_cause.h"
#include "rules/script_verdict.h"

#define MODEL_TYPE "kubestatus.Model"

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
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
    luaL_getmetatable(L, MODEL_TYPE);
    bool is_model = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_model ? lua_touserdata(L, index) : NULL;
}

void ks_push_map(lua_State *L, ks_map map) {
    lua_createtable(L, 0, (int)map.count);
    KS_EACH(ks_pair, pair, map) {
        ks_push_text(L, pair->key);
        ks_push_text(L, pair->value);
        lua_rawset(L, -3);
    }
}

static const ks_object *self(lua_State *L) { return luaL_checkudata(L, 1, MODEL_TYPE); }

/* model:facts() -> facts */
static int facts(lua_State *L) {
    const ks_object *object = self(L);
    const ks_owner *controller = ks_controller_of(object);
    lua_createtable(L, 0, 8);
    ks_set_text(L, "resource_version", object->meta.resource_version);
    ks_set_int(L, "generation", object->meta.generation);
    ks_set_int(L, "created", object->meta.created);
    ks_set_boolean(L, "deleting", object->meta.deleting);
    ks_set_text(L, "phase", object->status.phase);
    ks_set_boolean(L, "finished", ks_pod_finished(object));
    ks_set_text(L, "node", object->spec.node_name);
    if (controller) ks_set_text(L, "controller_kind", controller->kind);
    return 1;
}

/* model:labels() -> labels | nil, message, failure */
static int labels(lua_State *L) {
    const ks_object *object = self(L);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    ks_text problem = ks_check_fields(&call.arena, object, KS_LABELS);
    if (problem.size) return ks_input_failure(L, problem);
    ks_push_map(L, object->meta.labels);
    return 1;
}

/* model:parents() -> references */
static int parents(lua_State *L) {
    const ks_object *object = self(L);
    int count = 0;
    lua_newtable(L);
    if (ks_kind_of(object) == KS_EVENT) {
        if (!object->event.involved || object->event.involved->uid.size == 0) return 1;
        lua_createtable(L, 0, 1);
        ks_set_text(L, "uid", object->event.involved->uid);
        lua_rawseti(L, -2, 1);
        return 1;
    }
    KS_EACH(ks_owner, owner, object->meta.owners) {
        if (owner->uid.size == 0) continue;
        lua_createtable(L, 0, 4);
        ks_set_text(L, "uid", owner->uid);
        ks_set_text(L, "name", owner->name);
        ks_set_text(L, "kind", owner->kind);
        ks_set_text(L, "api_version", owner->api_version);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* model:takes_scripts() -> boolean */
static int takes_scripts(lua_State *L) {
    lua_pushboolean(L, ks_takes_scripts(self(L)));
    return 1;
}

/* model:is_custom() -> boolean */
static int is_custom(lua_State *L) {
    lua_pushboolean(L, ks_kind_of(self(L)) == KS_CUSTOM);
    return 1;
}

/* model:as_kind(kind, api_version?) -> model */
static int as_kind(lua_State *L) {
    ks_object typed = *self(L);
    typed.kind = ks_check_text(L, 2);
    typed.api_version = ks_to_text(L, 3);
    push_model(L, &typed);
    return 1;
}

/* model:belongs_to_job(name, uid?, as_aws_tester?) -> boolean */
static int belongs_to_job(lua_State *L) {
    lua_pushboolean(
        L, ks_belongs_to_job(self(L), ks_check_text(L, 2), ks_to_text(L, 3), lua_toboolean(L, 4)));
    return 1;
}

/* model:remains(state_before_deletion?) -> model */
static int remains(lua_State *L) {
    const ks_object *last = self(L), *before = ks_to_model(L, 2);
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    push_model(L, before ? ks_more_telling_state(&call.context, before, last) : last)->removed =
        true;
    return 1;
}

void ks_open_record(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"facts", facts},
        {"labels", labels},
        {"parents", parents},
        {"takes_scripts", takes_scripts},
        {"remains", remains},
        {"belongs_to_job", belongs_to_job},
        {"is_custom", is_custom},
        {"as_kind", as_kind},
        {0},
    };
    ks_register_type(L, MODEL_TYPE, methods, NULL);
}
