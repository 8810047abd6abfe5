/* Verdicts, summaries and diagnoses. */
#include "bind/arguments.h"
#include "bind/modules.h"
#include "bind/summary.h"
#include "bind/tally.h"
#include "model/lookup.h"
#include "rules/columns.h"
#include "rules/evidence.h"
#include "rules/hint.h"
#include "rules/indexes.h"
#include "rules/restart.h"

static void set_conditions(lua_State *L, const ks_verdict *verdict) {
    lua_newtable(L);
    if (verdict->status == KS_IN_PROGRESS || verdict->status == KS_FAILED) {
        lua_createtable(L, 0, 4);
        ks_set_string(L, "type", verdict->status == KS_FAILED ? "Stalled" : "Reconciling");
        ks_set_string(L, "status", "True");
        ks_set_text_even_if_empty(L, "reason", verdict->reason);
        ks_set_text_even_if_empty(L, "message", verdict->condition_message);
        lua_rawseti(L, -2, 1);
    }
    ks_mark_array(L);
    lua_setfield(L, -2, "conditions");
}

static void push_verdict(lua_State *L, const ks_object *object, const ks_verdict *verdict) {
    lua_createtable(L, 0, 8);
    ks_set_text(L, "kind", object->kind);
    ks_set_text(L, "namespace", object->meta.namespace);
    ks_set_text(L, "name", object->meta.name);
    ks_set_text(L, "uid", object->meta.uid);
    ks_set_string(L, "status", ks_status_name(verdict->status));
    ks_set_text(L, "reason", verdict->reason);
    ks_set_text_even_if_empty(L, "message", verdict->message);
    ks_set_boolean(L, "final", verdict->final);
    set_conditions(L, verdict);
    if (ks_kind_of(object) == KS_DEPLOYMENT) {
        ks_set_boolean(L, "available", ks_holds(object, "Available"));
    }
}

static ks_health health_argument(lua_State *L, int index) {
    if (!lua_istable(L, index)) return (ks_health){0};
    return (ks_health){ks_text_field(L, index, "status"), ks_text_field(L, index, "message")};
}

/* core.status(object, compat?, now?, health?) -> verdict | nil, message, failure */
static int status(lua_State *L) {
    static const char *const rule_sets[] = {[KS_DEFAULT_RULES] = "default",
                                            [KS_KSTATUS_RULES] = "kstatus",
                                            [KS_HELM_RULES] = "helm",
                                            NULL};
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_rule_set rules = (ks_rule_set)luaL_checkoption(L, 2, "default", rule_sets);
    ks_set_now(&call, 3);
    ks_health health = health_argument(L, 4);
    const ks_object *object;
    ks_text problem = ks_object_argument(&call, 1, 0, &object);
    if (problem.size) return ks_input_failure(L, problem);
    ks_verdict verdict = ks_script_decides(object, health) ? ks_script_verdict(health)
                                                           : ks_judge(&call.context, object, rules);
    if (verdict.problem.size) return ks_input_failure(L, verdict.problem);
    push_verdict(L, object, &verdict);
    return 1;
}

/* core.pod(pod, now?, with_labels?) -> summary | nil, message, failure */
static int pod(lua_State *L) {
    bool with_labels = lua_toboolean(L, 3);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_set_now(&call, 2);
    const ks_object *object;
    ks_summary_writer writer;
    ks_start_summaries(&writer, &call, with_labels ? KS_WHOLE_WITH_LABELS : KS_WHOLE);
    ks_text problem = ks_object_argument(&call, 1, KS_POD, &object);
    if (problem.size == 0) problem = ks_push_summary(&writer, object);
    return problem.size ? ks_input_failure(L, problem) : 1;
}

/* core.tally(pod, now?, tally) -> true | nil, message, failure */
static int tally(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    ks_set_now(&call, 2);
    luaL_checktype(L, 3, LUA_TTABLE);
    ks_tally counts = {.call = &call, .slot = 3};
    const ks_object *object;
    ks_text problem = ks_object_argument(&call, 1, KS_POD, &object);
    if (problem.size == 0) problem = ks_tally_pod(&counts, object);
    if (problem.size) return ks_input_failure(L, problem);
    ks_flush_tally(&counts);
    lua_pushboolean(L, true);
    return 1;
}

static void set_evidence(lua_State *L, ks_evidence evidence) {
    lua_createtable(L, (int)evidence.count, 0);
    for (size_t i = 0; i < evidence.count; i++) {
        const ks_step *step = &evidence.items[i];
        lua_createtable(L, 0, 4);
        ks_set_text(L, "kind", step->kind);
        ks_set_text(L, "name", step->name);
        ks_set_text(L, "reason", step->reason);
        ks_set_text(L, "message", step->message);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "evidence");
}

static void set_pod(ks_call *call, const ks_diagnosis *diagnosis) {
    lua_State *L = call->L;
    const ks_suspect *suspect = &diagnosis->suspect;
    const ks_container_status *blamed = ks_container_named(suspect->pod, suspect->blame.container);
    int64_t restarts = ks_restarts_of(&call->arena, suspect->pod);
    ks_set_text(L, "pod", suspect->pod->meta.name);
    if (diagnosis->object->meta.namespace.size == 0) {
        ks_set_text(L, "pod_namespace", suspect->pod->meta.namespace);
    }
    if (ks_int_fits(restarts)) ks_set_int(L, "restarts", ks_int_of(restarts));
    ks_set_text(L, "container", suspect->blame.container);
    ks_set_int(L, "exit_code", suspect->blame.exit_code);
    const ks_owner *owner = ks_controller_of(suspect->pod);
    if (owner && ks_is(owner->kind, "Job")) ks_set_boolean(L, "in_job", true);
    if (blamed && ks_has(suspect->blame.exit_code) &&
        ks_last_exit(blamed) != blamed->state.terminated) {
        ks_set_boolean(L, "previous_run", true);
    }
}

static void push_diagnosis(ks_call *call, ks_family family, const ks_diagnosis *diagnosis) {
    lua_State *L = call->L;
    const ks_blame *blame = &diagnosis->suspect.blame;
    push_verdict(L, diagnosis->object, &diagnosis->verdict);
    ks_set_text(L, "failed_indexes", ks_failed_indexes(diagnosis->object));
    if (diagnosis->blocks_rollout || blame->cause) {
        ks_set_text(L, "hint", ks_hint_for(&call->arena, diagnosis));
    }
    if (!blame->cause) return;
    ks_set_string(L, "cause", ks_cause_name(blame->cause));
    ks_set_string(L, "fault", ks_fault_name(blame));
    ks_set_text(L, "detail", blame->detail);
    ks_set_int(L, "since", blame->since);
    if (diagnosis->outdated) ks_set_boolean(L, "outdated", true);
    if (diagnosis->suspect.pod) set_pod(call, diagnosis);
    set_evidence(L, ks_evidence_of(&call->arena, family, diagnosis));
}

/* A custom resource among them is passed over if it cannot be judged; the rest must be sound. */
static ks_text check_family(ks_arena *arena, ks_family family) {
    KS_EACH(ks_link, link, family) {
        ks_text problem = ks_check_fields(arena, link->object, link->kind & ~(ks_readers)KS_CUSTOM);
        if (problem.size) return problem;
    }
    return (ks_text){0};
}

/* core.explain(object, related, now?, health?) -> diagnosis, recheck? | nil, message, failure */
static int explain(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    ks_health health = health_argument(L, 4);
    const ks_object *object;
    ks_objects related;
    ks_text problem = ks_object_argument(&call, 1, 0, &object);
    if (problem.size == 0) problem = ks_list_argument(&call, 2, 0, &related);
    if (problem.size) return ks_input_failure(L, problem);

    ks_family family = ks_family_of(&call.arena, related);
    ks_diagnosis diagnosis = ks_explain(&call.context, family, object, health);
    problem = ks_either(diagnosis.verdict.problem, check_family(&call.arena, family));
    if (problem.size) return ks_input_failure(L, problem);
    push_diagnosis(&call, family, &diagnosis);
    if (diagnosis.last_job) {
        push_diagnosis(&call, family, diagnosis.last_job);
        lua_setfield(L, -2, "last_job");
    }
    if (!ks_has(call.context.recheck)) return 1;
    ks_push_integer(L, ks_or(call.context.recheck, 0));
    return 2;
}

static void set_names(lua_State *L, const char *key, const char *const *names, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, names[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, key);
}

static void set_vocabulary(lua_State *L) {
    const char *causes[KS_CAUSE_COUNT], *statuses[KS_STATUS_COUNT];
    for (ks_cause id = 0; id < KS_CAUSE_COUNT; id++) causes[id] = ks_cause_name(id);
    for (ks_status_id id = 0; id < KS_STATUS_COUNT; id++) statuses[id] = ks_status_name(id);
    set_names(L, "causes", causes + 1, KS_CAUSE_COUNT - 1);
    set_names(L, "statuses", statuses, KS_STATUS_COUNT);
    set_names(L, "faults", ks_fault_names, KS_FAULT_COUNT);
}

void ks_open_classify(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"status", status}, {"pod", pod}, {"tally", tally}, {"explain", explain}, {0}};
    ks_add_functions(L, functions);
    set_vocabulary(L);
}
