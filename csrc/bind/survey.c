/* core.survey: the stages of report/survey.h, for Lua. */
#include "bind/survey.h"

#include "bind/diagnosis.h"
#include "bind/graph.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/tally.h"
#include "kinds/registry.h"
#include "model/lookup.h"
#include "report/survey.h"

#define SURVEY_TYPE "kubestatus.Survey"

struct ks_survey_handle {
    ks_survey survey;
    int64_t now;
    const ks_kind *expected;
    bool is_reported; /* that kind */
    int64_t taken;    /* of that kind */
};

enum { SURVEY_SLOT = 1, STEPS_PER_CALL = 128 };

ks_survey_handle *ks_check_survey(lua_State *L, int index) {
    ks_survey_handle *handle = luaL_checkudata(L, index, SURVEY_TYPE);
    if (!handle->survey.graph) luaL_error(L, "the survey is closed");
    return handle;
}

static void raise_out_of_memory(void *call) {
    luaL_error(((ks_call *)call)->L, "not enough memory");
}

static ks_survey *enter(ks_survey_handle *handle, ks_call *call) {
    call->context.now = handle->now;
    handle->survey.caller = call;
    return &handle->survey;
}

static ks_survey *begin(ks_call *call, lua_State *L, int arguments) {
    ks_survey_handle *handle = ks_check_survey(L, SURVEY_SLOT);
    ks_begin_call(call, L, arguments, KS_READ_EVERYTHING);
    return enter(handle, call);
}

static int succeed_unless(lua_State *L, ks_text problem) {
    if (problem.size) return ks_input_failure(L, problem);
    lua_pushboolean(L, true);
    return 1;
}

/* core.survey(graph, now, strict?) -> survey */
static int new_survey(lua_State *L) {
    ks_graph *graph = ks_check_graph(L, 1);
    ks_int now = ks_to_int(L, 2);
    luaL_argcheck(L, ks_has(now), 2, "whole seconds expected");
    bool is_strict = lua_toboolean(L, 3);
    ks_survey_handle *handle = ks_new_userdata(L, SURVEY_TYPE, sizeof *handle);
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "graph");
    ks_set_attachment(L, -2);
    ks_survey_init(&handle->survey, graph, is_strict);
    handle->survey.out_of_memory = raise_out_of_memory;
    handle->now = ks_or(now, 0);
    return 1;
}

static int close_survey(lua_State *L) {
    ks_survey_free(&((ks_survey_handle *)luaL_checkudata(L, SURVEY_SLOT, SURVEY_TYPE))->survey);
    return 0;
}

/* survey:add({model, terms}, is_selected) -> true */
static int add(lua_State *L) {
    ks_call call;
    ks_survey *survey = begin(&call, L, 3);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_getfield(L, 2, "model");
    lua_getfield(L, 2, "terms");
    const ks_object *object = ks_to_model(L, -2);
    luaL_argcheck(L, object, 2, "a model expected");
    ks_terms terms = ks_terms_argument(L, lua_gettop(L));
    /* Kept from the collector, at its place among the survey's objects. */
    ks_push_attachment(L, SURVEY_SLOT);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, (int)survey->objects.count + 1);
    return succeed_unless(
        L, ks_survey_add_object(survey, &call.context, object, lua_toboolean(L, 3), terms));
}

/* survey:expect(kind, is_reported) */
static int expect(lua_State *L) {
    ks_survey_handle *handle = ks_check_survey(L, SURVEY_SLOT);
    const ks_kind *kind = ks_kind_named(ks_check_text(L, 2), (ks_text){0});
    luaL_argcheck(L, kind == (handle->survey.placed ? &ks_event_kind : &ks_pod_kind), 2,
                  "pods come before placing, and events after");
    if (kind == &ks_pod_kind) ks_survey_drop_pods(&handle->survey);
    handle->expected = kind;
    handle->is_reported = lua_toboolean(L, 3);
    handle->taken = 0;
    return 0;
}

bool ks_survey_expects(const ks_survey_handle *handle, const ks_object *object) {
    return object->type == handle->expected;
}

ks_text ks_survey_take(ks_survey_handle *handle, ks_call *call, const ks_object *object,
                       bool is_selected) {
    ks_survey *survey = enter(handle, call);
    handle->taken++;
    if (ks_is_event(object)) {
        ks_survey_add_event(survey, &call->arena, object);
        return (ks_text){0};
    }
    ks_selection selection = is_selected ? KS_SELECTED : KS_UNSELECTED;
    return ks_survey_add_pod(survey, &call->context, object,
                             handle->is_reported ? selection : KS_NOT_REPORTED);
}

/* survey:take(model, is_selected) -> true */
static int take(lua_State *L) {
    ks_survey_handle *handle = ks_check_survey(L, SURVEY_SLOT);
    const ks_object *object = ks_to_model(L, 2);
    luaL_argcheck(L, object, 2, "a model expected");
    luaL_argcheck(L, handle->expected, SURVEY_SLOT, "it expects no kind yet");
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    if (!ks_survey_expects(handle, object)) {
        return ks_input_failure(L, ks_format(&call.arena, "expected a list of kind %s, got a %t",
                                             handle->expected->name, object->kind));
    }
    return succeed_unless(L, ks_survey_take(handle, &call, object, lua_toboolean(L, 3)));
}

/* survey:count() -> how many it has taken of the kind that it expects */
static int count(lua_State *L) {
    ks_push_integer(L, ks_check_survey(L, SURVEY_SLOT)->taken);
    return 1;
}

static void tally_pod(void *tally, const ks_object *pod, size_t copies) {
    ks_tally_pod(tally, pod, (int64_t)copies);
}

/* survey:place(tally, has_events) -> is_done */
static int place(lua_State *L) {
    ks_call call;
    ks_survey *survey = begin(&call, L, 3);
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_tally tally = {.call = &call, .slot = 2};
    survey->has_events = lua_toboolean(L, 3);
    bool has_more = true;
    for (int step = 0; has_more && step < STEPS_PER_CALL; step++) {
        ks_arena_reset(&call.arena);
        has_more = ks_survey_place_next(survey, &call.context, (ks_pod_counter){tally_pod, &tally});
    }
    ks_flush_tally(&tally);
    lua_pushboolean(L, !has_more);
    return 1;
}

/* survey:needs() -> references, open_ended_items */
static int needs(lua_State *L) {
    const ks_survey *survey = &ks_check_survey(L, SURVEY_SLOT)->survey;
    ks_push_attachment(L, SURVEY_SLOT);
    int objects = lua_gettop(L), found = 0;
    ks_push_needs(L, survey->references);
    lua_newtable(L);
    for (size_t i = 0; i < survey->objects.count; i++) {
        if (!survey->objects.items[i]->is_item || !survey->objects.items[i]->is_open_ended)
            continue;
        lua_rawgeti(L, objects, (int)i + 1);
        lua_rawseti(L, -2, ++found);
    }
    return 2;
}

static void push_item(ks_call *call, const ks_item *item, int no_conditions) {
    lua_State *L = call->L;
    const ks_diagnosis *d = &item->diagnosis;
    ks_push_diagnosis(call, &item->query, d, no_conditions);
    const ks_owner *owner = ks_controller_of(d->object);
    if (owner && ks_is_pod(d->object) && d->verdict.status != KS_CURRENT) {
        ks_set_text(L, "owner_kind", owner->kind);
        ks_set_text(L, "owner_name", owner->name);
    }
    if (item->affected_pods == 0) return;
    d->last_job ? (void)lua_getfield(L, -1, "last_job") : lua_pushvalue(L, -1);
    ks_set_int(L, "affected_pods", ks_int_of((int64_t)item->affected_pods));
    lua_pop(L, 1);
}

/* survey:next_items(no_conditions) -> items | false after the last */
static int next_items(lua_State *L) {
    ks_call call;
    ks_survey *survey = begin(&call, L, 2);
    lua_createtable(L, STEPS_PER_CALL, 0);
    if (ks_survey_sort_more(survey)) return 1;
    int given = 0;
    for (ks_item item; given < STEPS_PER_CALL; lua_rawseti(L, -2, ++given)) {
        ks_arena_reset(&call.arena);
        if (!ks_survey_next_item(survey, &call.context, &item)) break;
        ks_text problem = item.diagnosis.verdict.problem;
        if (problem.size) return ks_input_failure(L, problem);
        push_item(&call, &item, 2);
    }
    if (given == 0) lua_pushboolean(L, false);
    return 1;
}

void ks_open_survey(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"add", add},
        {"expect", expect},
        {"take", take},
        {"count", count},
        {"place", place},
        {"needs", needs},
        {"next_items", next_items},
        {0},
    };
    static const luaL_Reg functions[] = {{"survey", new_survey}, {0}};
    ks_register_type(L, SURVEY_TYPE, methods, close_survey);
    ks_add_functions(L, functions);
}
