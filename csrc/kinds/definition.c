#include "kinds/kind.h"

static ks_verdict judge(ks_context *context, const ks_object *crd, ks_rule_set rules) {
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

const ks_kind ks_definition_kind = {
    .name = "CustomResourceDefinition",
    .api_version = "apiextensions.k8s.io/v1",
    .plural = "customresourcedefinitions",
    .short_names = "crd crds",
    .is_cluster_scoped = true,
    .judge = judge,
    .has_kstatus_rule = true,
};
