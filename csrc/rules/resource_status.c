/* The built-in kinds that have a status but run no pods. */
#include "rules/kinds.h"

ks_verdict ks_judge_service(ks_context *context, const ks_object *service, ks_rule_set rules) {
    (void)context;
    if (ks_is(service->spec.type, "LoadBalancer")) {
        const ks_load_balancer *balancer = service->status.load_balancer;
        if (service->spec.cluster_ip.size == 0) {
            return ks_in_progress("NoIPAssigned",
                                  ks_text_of("ClusterIP not set. Service type: LoadBalancer"));
        }
        if (rules == KS_DEFAULT_RULES && (!balancer || balancer->ingress.count == 0)) {
            return ks_in_progress("NoIngress", ks_text_of("The load balancer has no address yet"));
        }
    }
    return ks_current(ks_text_of("Service is ready"));
}

ks_verdict ks_judge_claim(ks_context *context, const ks_object *claim, ks_rule_set rules) {
    (void)rules;
    ks_text phase = claim->status.phase.data ? claim->status.phase : ks_text_of("unknown");
    if (ks_is(phase, "Bound")) return ks_current(ks_text_of("PVC is Bound"));
    return ks_in_progress("NotBound",
                          ks_format(context->arena, "PVC is not Bound. phase: %t", phase));
}

ks_verdict ks_judge_definition(ks_context *context, const ks_object *crd, ks_rule_set rules) {
    (void)context, (void)rules;
    KS_EACH(ks_condition, c, crd->status.conditions) {
        bool is_established = ks_is(c->type, "Established");
        bool is_refusal =
            ks_is(c->type, "NamesAccepted") || (is_established && !ks_is(c->reason, "Installing"));
        if (is_refusal && ks_is(c->status, "False")) {
            return ks_verdict_of(KS_FAILED, c->reason, c->message);
        }
        if (is_established && ks_is(c->status, "True")) {
            return ks_current(ks_text_of("CRD is established"));
        }
    }
    return ks_in_progress("Installing", ks_text_of("Install in progress"));
}
