#include "bind/diagnosis.h"

#include "base/timestamp.h"
#include "explain/evidence.h"
#include "explain/hint.h"
#include "graph/join.h"
#include "kinds/registry.h"
#include "model/lookup.h"
#include "rules/columns.h"
#include "rules/restart.h"

enum { VERDICT_FIELDS = 9, CAUSE_FIELDS = 20 };

static void set_conditions(lua_State *L, const ks_verdict *verdict, int no_conditions) {
    if (verdict->status == KS_IN_PROGRESS || verdict->status == KS_FAILED) {
        lua_createtable(L, 1, 0);
        lua_createtable(L, 0, 4);
        ks_set_string(L, "type", verdict->status == KS_FAILED ? "Stalled" : "Reconciling");
        ks_set_string(L, "status", "True");
        ks_set_text_even_if_empty(L, "reason", verdict->reason);
        ks_set_text_even_if_empty(L, "message", verdict->condition_message);
        lua_rawseti(L, -2, 1);
    } else if (no_conditions) {
        lua_pushvalue(L, no_conditions);
    } else {
        lua_newtable(L);
        ks_mark_array(L);
    }
    lua_setfield(L, -2, "conditions");
}

void ks_set_warnings(lua_State *L, const ks_verdict *verdict) {
    if (verdict->warnings.count == 0) return;
    lua_createtable(L, (int)verdict->warnings.count, 0);
    for (size_t i = 0; i < verdict->warnings.count; i++) {
        lua_createtable(L, 0, 2);
        ks_set_string(L, "reason", verdict->warnings.items[i].reason);
        ks_set_text_even_if_empty(L, "message", verdict->warnings.items[i].message);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "warnings");
}

static void set_verdict(lua_State *L, const ks_object *object, const ks_verdict *verdict,
                        ks_rule_set rules, int no_conditions) {
    ks_set_text(L, "kind", object->kind);
    if (object->type == &ks_custom_kind && rules == KS_DEFAULT_RULES) {
        ks_set_text(L, "group", ks_before(object->api_version, "/"));
    }
    ks_set_text(L, "namespace", object->meta.namespace);
    ks_set_text(L, "name", object->meta.name);
    ks_set_text(L, "uid", ks_given_uid(object->meta.uid));
    ks_set_string(L, "status", ks_status_name(verdict->status));
    if (rules == KS_DEFAULT_RULES) ks_set_string(L, "basis", ks_basis_name(verdict->basis));
    ks_set_text(L, "reason", verdict->reason);
    ks_set_text_even_if_empty(L, "message", verdict->message);
    ks_set_boolean(L, "final", verdict->final);
    set_conditions(L, verdict, no_conditions);
    ks_set_warnings(L, verdict);
    if (object->type->reports_availability) {
        ks_set_boolean(L, "available", ks_holds(object, "Available"));
    }
}

void ks_push_verdict(lua_State *L, const ks_object *object, const ks_verdict *verdict,
                     ks_rule_set rules) {
    lua_createtable(L, 0, VERDICT_FIELDS);
    set_verdict(L, object, verdict, rules, 0);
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
    const ks_finding *finding = &diagnosis->finding;
    const ks_container_status *blamed = ks_container_named(finding->pod, finding->blame.container);
    int64_t restarts = ks_restarts_of(&call->arena, finding->pod);
    ks_set_text(L, "pod", finding->pod->meta.name);
    if (diagnosis->object->meta.namespace.size == 0) {
        ks_set_text(L, "pod_namespace", finding->pod->meta.namespace);
    }
    if (ks_int_fits(restarts)) ks_set_int(L, "restarts", ks_int_of(restarts));
    ks_set_text(L, "container", finding->blame.container);
    ks_set_int(L, "exit_code", finding->blame.exit_code);
    const ks_owner *owner = ks_controller_of(finding->pod);
    if (owner && ks_is(owner->kind, "Job")) ks_set_boolean(L, "in_job", true);
    if (blamed && ks_has(finding->blame.exit_code) && ks_is_exit_of_previous_run(blamed)) {
        ks_set_boolean(L, "previous_run", true);
    }
}

void ks_set_root(lua_State *L, ks_object_name root) {
    if (root.name.size == 0) return;
    lua_createtable(L, 0, 3);
    ks_set_text(L, "kind", root.kind);
    ks_set_text(L, "namespace", root.namespace);
    ks_set_text(L, "name", root.name);
    lua_setfield(L, -2, "root");
}

static void set_field(lua_State *L, const ks_setting *field) {
    if (field->path.size == 0) return;
    lua_createtable(L, 0, 3);
    ks_set_text(L, "path", field->path);
    ks_set_text(L, "value", field->value);
    ks_set_text(L, "message", field->message);
    lua_setfield(L, -2, "field");
}

static void set_rollout(lua_State *L, const ks_rollout *rollout) {
    ks_set_int(L, "revision", rollout->revision);
    ks_set_int(L, "previous_revision", rollout->previous_revision);
    ks_set_int(L, "serving", rollout->serving);
    if (rollout->is_serving_mixed && ks_has(rollout->previous_revision))
        ks_set_boolean(L, "serving_mixed", true);
    if (rollout->changes.count == 0) return;
    lua_createtable(L, (int)rollout->changes.count, 0);
    for (size_t i = 0; i < rollout->changes.count; i++) {
        const ks_change *change = &rollout->changes.items[i];
        lua_createtable(L, 0, 3);
        ks_set_text_even_if_empty(L, "path", change->path);
        ks_set_text(L, "from", change->from);
        ks_set_text(L, "to", change->to);
        if (change->is_added) ks_set_boolean(L, "added", true);
        if (change->is_removed) ks_set_boolean(L, "removed", true);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "changes");
}

static void set_awaited(ks_call *call, const ks_query *q, const ks_diagnosis *diagnosis) {
    int64_t now = call->context.now, since = ks_or(diagnosis->awaited.since, now);
    ks_text age = ks_age_format(&call->arena, now > since ? now - since : 0);
    ks_set_text(call->L, "waiting_on",
                ks_format(&call->arena, "%t, for %t", diagnosis->awaited.what, age));
    ks_set_int(call->L, "since", ks_int_of(since));
    if (diagnosis->has_unfinished_child) set_evidence(call->L, ks_evidence_of(q, diagnosis));
}

static void push_one(ks_call *call, const ks_query *q, const ks_diagnosis *diagnosis,
                     int no_conditions) {
    lua_State *L = call->L;
    const ks_blame *blame = &diagnosis->finding.blame;
    lua_createtable(L, 0, blame->cause ? CAUSE_FIELDS : VERDICT_FIELDS);
    set_verdict(L, diagnosis->object, &diagnosis->verdict, KS_DEFAULT_RULES, no_conditions);
    ks_set_text(L, "failed_indexes", diagnosis->failed_indexes);
    set_field(L, &diagnosis->field);
    set_rollout(L, &diagnosis->rollout);
    if (diagnosis->blocks_rollout || blame->cause || diagnosis->hint.size) {
        ks_set_text(L, "hint", ks_hint_for(&call->arena, diagnosis));
    } else if (diagnosis->verdict.status != KS_CURRENT) {
        ks_set_string(L, "hint", diagnosis->awaited.hint);
    }
    if (!blame->cause) {
        if (diagnosis->verdict.status != KS_CURRENT) set_awaited(call, q, diagnosis);
        return;
    }
    ks_set_string(L, "cause", ks_cause_name(blame->cause));
    ks_set_string(L, "fault", ks_fault_name(blame));
    ks_set_text(L, "detail", blame->detail);
    ks_set_int(L, "since", ks_first(blame->since, ks_int_of(call->context.now)));
    ks_set_root(L, diagnosis->root);
    if (diagnosis->outdated) ks_set_boolean(L, "outdated", true);
    if (diagnosis->finding.pod) set_pod(call, diagnosis);
    set_evidence(L, ks_evidence_of(q, diagnosis));
}

void ks_push_diagnosis(ks_call *call, const ks_query *q, const ks_diagnosis *diagnosis,
                       int no_conditions) {
    push_one(call, q, diagnosis, no_conditions);
    if (!diagnosis->last_job) return;
    push_one(call, q, diagnosis->last_job, no_conditions);
    lua_setfield(call->L, -2, "last_job");
}

/* An integer, or text such as "80%". */
static ks_min_ready min_ready_field(lua_State *L, int index) {
    ks_int count = ks_int_field(L, index, "min_ready");
    if (ks_has(count)) return (ks_min_ready){ks_or(count, 0), false};
    ks_text digits = ks_before(ks_text_field(L, index, "min_ready"), "%");
    return (ks_min_ready){digits.size ? ks_or(ks_int_parse(digits), 0) : 0, true};
}

ks_terms ks_terms_argument(lua_State *L, int index) {
    if (!lua_istable(L, index)) return (ks_terms){0};
    return (ks_terms){{ks_text_field(L, index, "status"), ks_text_field(L, index, "message")},
                      .is_strict = ks_boolean_field(L, index, "strict"),
                      .lacks_status_subresource =
                          ks_boolean_field(L, index, "lacks_status_subresource"),
                      .is_of_wait = ks_boolean_field(L, index, "is_of_wait"),
                      .has_probation = ks_boolean_field(L, index, "has_probation"),
                      .unapplied = ks_text_field(L, index, "unapplied"),
                      .warning = {ks_text_field(L, index, "warning").data,
                                  ks_text_field(L, index, "warning_message")},
                      .min_ready = min_ready_field(L, index)};
}
