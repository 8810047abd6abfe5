/* core.graph, and the one resolver that explains an object by it. */
#include "bind/graph.h"

#include "bind/arguments.h"
#include "bind/diagnosis.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "explain/uptime.h"
#include "kinds/containers.h"
#include "kinds/registry.h"

#define GRAPH_TYPE "kubestatus.Graph"

enum { GRAPH_SLOT = 1, MODEL_SLOT };

ks_graph *ks_check_graph(lua_State *L, int index) { return luaL_checkudata(L, index, GRAPH_TYPE); }

static ks_graph *check_graph(lua_State *L) { return ks_check_graph(L, GRAPH_SLOT); }

static const ks_object *check_model(lua_State *L) {
    const ks_object *object = ks_to_model(L, MODEL_SLOT);
    luaL_argcheck(L, object, MODEL_SLOT, "a model expected");
    return object;
}

/* core.graph() -> graph */
static int new_graph(lua_State *L) {
    ks_new_userdata(L, GRAPH_TYPE, sizeof(ks_graph));
    lua_newtable(L);
    ks_set_attachment(L, -2);
    return 1;
}

static int close_graph(lua_State *L) {
    ks_graph_free(check_graph(L));
    return 0;
}

/* The graph borrows its objects, so their models are kept from the collector by address. */
static void set_kept(lua_State *L, const ks_object *object, bool is_kept) {
    ks_push_attachment(L, GRAPH_SLOT);
    lua_pushlightuserdata(L, (void *)object);
    is_kept ? lua_pushvalue(L, MODEL_SLOT) : lua_pushnil(L);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

static void remove_uid(lua_State *L, ks_graph *graph, ks_text uid) {
    ks_node *node = ks_graph_find(graph, uid);
    const ks_object *object = node ? node->object : NULL;
    if (!object) return;
    ks_graph_remove(graph, node);
    set_kept(L, object, false);
}

static void add(ks_call *call, ks_graph *graph, const ks_object *object) {
    if (!ks_graph_add(graph, &call->arena, object, 1)) luaL_error(call->L, "not enough memory");
}

/* graph:put(model) -> names_new_owner */
static int put(lua_State *L) {
    ks_graph *graph = check_graph(L);
    const ks_object *object = check_model(L);
    ks_call call;
    ks_begin_call(&call, L, MODEL_SLOT, KS_READ_EVERYTHING);
    bool names_new_owner = false;
    KS_EACH(ks_owner, owner, object->meta.owners) {
        const ks_node *known = ks_graph_find(graph, owner->uid);
        names_new_owner |= (!known || !(known->object || known->to_absent)) &&
                           !ks_kind_named(owner->kind, owner->api_version)->is_workload;
    }
    remove_uid(L, graph, object->meta.uid);
    set_kept(L, object, true);
    add(&call, graph, object);
    lua_pushboolean(L, names_new_owner);
    return 1;
}

/* graph:remove(uid) */
static int remove_one(lua_State *L) {
    remove_uid(L, check_graph(L), ks_check_text(L, 2));
    return 0;
}

/* graph:note_read(kind, api_version) */
static int note_read(lua_State *L) {
    check_graph(L)->kinds_read |=
        ks_kind_bit(ks_kind_named(ks_check_text(L, 2), ks_check_text(L, 3)));
    return 0;
}

static int push_keys(lua_State *L, ks_texts (*find)(ks_graph *, ks_arena *, const ks_object *)) {
    ks_graph *graph = check_graph(L);
    const ks_object *object = check_model(L);
    ks_call call;
    ks_begin_call(&call, L, MODEL_SLOT, KS_READ_EVERYTHING);
    ks_push_texts(L, find(graph, &call.arena, object));
    return 1;
}

/* graph:above(model) -> keys */
static int above(lua_State *L) { return push_keys(L, ks_keys_above); }

/* graph:owners(model) -> uids */
static int owners(lua_State *L) { return push_keys(L, ks_owners_above); }

void ks_push_needs(lua_State *L, ks_need_list needs) {
    lua_createtable(L, (int)needs.count, 0);
    for (size_t i = 0; i < needs.count; i++) {
        const ks_need *need = &needs.items[i];
        lua_createtable(L, 0, 4);
        ks_set_text(L, "kind", need->kind);
        ks_set_text(L, "api_version", need->api_version);
        ks_set_text(L, "namespace", need->namespace);
        ks_set_text(L, "selector", need->selector);
        ks_set_text(L, "field_selector", need->field_selector);
        ks_set_text(L, "name", need->name);
        if (need->is_minor) ks_set_boolean(L, "is_minor", true);
        lua_rawseti(L, -2, (int)i + 1);
    }
}

static void set_needs(lua_State *L, const char *key, ks_need_list needs) {
    ks_push_needs(L, needs);
    lua_setfield(L, -2, key);
}

/* Pushes the diagnosis and its outlook, or the failure. */
static int resolve(ks_call *call, ks_graph *graph, const ks_object *object, ks_terms terms) {
    lua_State *L = call->L;
    ks_text problem = ks_check_is_object(&call->arena, object);
    if (problem.size) return ks_input_failure(L, problem);
    ks_needs needs = {0};
    const ks_query q = {&call->context, graph, &needs, object, NULL};
    ks_diagnosis diagnosis = ks_explain(&q, terms);
    if (diagnosis.verdict.problem.size) return ks_input_failure(L, diagnosis.verdict.problem);
    ks_push_diagnosis(call, &q, &diagnosis, 0);

    lua_createtable(L, 0, 4);
    set_needs(L, "objects", needs.objects);
    set_needs(L, "events", needs.events);
    set_needs(L, "references", needs.references);
    ks_set_int(L, "recheck", call->context.recheck);
    if (diagnosis.verdict.may_be_stale) ks_set_boolean(L, "may_be_stale", true);
    if (ks_is_stage_of_crash_loop(diagnosis.finding.blame.cause))
        ks_set_boolean(L, "is_crash", true);
    return 2;
}

/* graph:explain(model, now?, terms?) -> diagnosis, outlook */
static int explain(lua_State *L) {
    ks_graph *graph = check_graph(L);
    const ks_object *object = check_model(L);
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    return resolve(&call, graph, object, ks_terms_argument(L, 4));
}

/* core.explain(object, related, now?, terms?) -> diagnosis, outlook */
static int explain_by_list(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    const ks_object *object;
    ks_objects related;
    ks_text problem = ks_object_argument(&call, 1, NULL, &object);
    if (problem.size == 0) problem = ks_list_argument(&call, 2, NULL, &related);
    if (problem.size) return ks_input_failure(L, problem);
    ks_graph *graph = ks_new_userdata(L, GRAPH_TYPE, sizeof *graph);
    for (size_t i = 0; i < related.count; i++) add(&call, graph, related.items[i]);
    int results = resolve(&call, graph, object, ks_terms_argument(L, 4));
    ks_graph_free(graph);
    return results;
}

/* graph:uptime(model) -> uptime */
static int uptime(lua_State *L) {
    ks_call call;
    const ks_query q = {&call.context, check_graph(L), NULL, check_model(L), NULL};
    ks_begin_call(&call, L, MODEL_SLOT, KS_READ_EVERYTHING);
    ks_uptime found = ks_uptime_of(&q);
    lua_createtable(L, 0, 5);
    ks_set_text(L, "runs", (ks_text){(const char *)&found.runs, sizeof found.runs});
    if (!found.pod) return 1;
    ks_set_text_even_if_empty(L, "pod", found.pod->meta.name);
    ks_set_text_even_if_empty(L, "container", found.container);
    ks_set_int(L, "started", found.started);
    return 1;
}

static void push_container(lua_State *L, const ks_started_container *c) {
    const ks_containers *declared = &c->pod->spec.containers;
    lua_createtable(L, 0, 8);
    ks_set_text(L, "uid", c->pod->meta.uid);
    ks_set_text(L, "namespace", c->pod->meta.namespace);
    ks_set_text(L, "pod", c->pod->meta.name);
    ks_set_text_even_if_empty(L, "container", c->status->name);
    ks_set_int(L, "restarts", ks_int_of(ks_or(c->status->restarts, 0)));
    ks_set_int(L, "created", c->pod->meta.created);
    ks_set_boolean(L, "is_first",
                   declared->count && ks_same(declared->items->name, c->status->name));
    ks_set_boolean(L, "is_running", c->status->state.running != NULL);
    ks_set_boolean(L, "keeps_running", c->keeps_running);
}

/* graph:containers(model) -> containers, {objects = needs} */
static int containers(lua_State *L) {
    ks_call call;
    ks_needs needs = {0};
    const ks_query q = {&call.context, check_graph(L), &needs, check_model(L), NULL};
    ks_begin_call(&call, L, MODEL_SLOT, KS_READ_EVERYTHING);
    ks_started_containers found = ks_started_containers_of(&q);
    lua_createtable(L, (int)found.count, 0);
    for (size_t i = 0; i < found.count; i++) {
        push_container(L, &found.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_createtable(L, 0, 1);
    set_needs(L, "objects", needs.objects);
    return 2;
}

void ks_open_graph(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"put", put},       {"remove", remove_one},     {"note_read", note_read},
        {"above", above},   {"owners", owners},         {"explain", explain},
        {"uptime", uptime}, {"containers", containers}, {0},
    };
    static const luaL_Reg functions[] = {{"graph", new_graph}, {"explain", explain_by_list}, {0}};
    ks_register_type(L, GRAPH_TYPE, methods, close_graph);
    ks_add_functions(L, functions);
}
