#include "compat/rollup.h"

#include "rules/status.h"

/* From best to worst. */
typedef enum { OK, UPDATING, UNAVAILABLE, FAILURE } health;

static const char *const names[] = {
    [OK] = "OK", [UPDATING] = "Updating", [UNAVAILABLE] = "Unavailable", [FAILURE] = "Failure"};

static const ks_condition *last_condition(const ks_object *deployment, const char *type) {
    const ks_condition *last = NULL;
    KS_EACH(ks_condition, c, deployment->status.conditions) {
        if (ks_is(c->type, type)) last = c;
    }
    return last;
}

static bool is_true(const ks_condition *c) { return c && ks_is(c->status, "True"); }

static health health_of(ks_context *context, const ks_object *deployment, bool as_spinnaker) {
    const ks_condition *available = last_condition(deployment, "Available");
    if (as_spinnaker && is_true(available)) return OK;
    if (is_true(last_condition(deployment, "ReplicaFailure"))) return FAILURE;
    if (!as_spinnaker) {
        /* Available=True is as true of the old pods, so it says nothing about a rollout. */
        ks_verdict verdict = ks_judge(context, deployment, KS_DEFAULT_RULES);
        if (verdict.status == KS_FAILED) return FAILURE;
        if (verdict.status == KS_CURRENT && !verdict.problem.size && is_true(available)) return OK;
    }
    return available ? UPDATING : UNAVAILABLE;
}

ks_rollup ks_rollup_of(ks_context *context, ks_objects deployments, ks_text container_prefix,
                       bool as_spinnaker) {
    ks_rollup rollup = {0};
    health whole = OK;
    for (size_t i = 0; i < deployments.count; i++) {
        const ks_object *deployment = deployments.items[i];
        health own = health_of(context, deployment, as_spinnaker);
        if (as_spinnaker ? own != OK : own > whole) whole = own;
        *(ks_service *)KS_ADD(context->arena, rollup.services) = (ks_service){
            deployment, ks_summarise_deployment(deployment, container_prefix), names[own]};
    }
    rollup.status = deployments.count ? names[whole] : "N/A";
    return rollup;
}
