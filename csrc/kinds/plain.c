/* The built-in kinds that are done once they exist. */
#include "kinds/kind.h"

ks_verdict ks_judge_always_ready(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context, (void)object, (void)rules;
    return ks_current(ks_text_of("Resource is always ready"));
}

static ks_verdict judge_budget(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context, (void)object, (void)rules;
    return ks_current(ks_text_of("AllowedDisruptions has been computed."));
}

/* clang-format off */
const ks_kind ks_config_map_kind = {"ConfigMap", "v1", "configmaps", "cm",
    .judge = ks_judge_always_ready, .has_kstatus_rule = true,
    .has_no_status = true, .is_judged_by_metadata = true};
const ks_kind ks_secret_kind = {"Secret", "v1", "secrets", .selectable = "type",
    .judge = ks_judge_always_ready, .has_kstatus_rule = true,
    .has_no_status = true, .is_judged_by_metadata = true};
const ks_kind ks_budget_kind = {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", "pdb",
    .judge = judge_budget, .has_kstatus_rule = true};
const ks_kind ks_quota_kind = {"ResourceQuota", "v1", "resourcequotas", "quota",
    .takes_scripts = true};
const ks_kind ks_service_account_kind = {"ServiceAccount", "v1", "serviceaccounts", "sa",
    .has_no_status = true, .takes_scripts = true};
const ks_kind ks_limit_range_kind = {"LimitRange", "v1", "limitranges", "limits",
    .has_no_status = true, .takes_scripts = true};
const ks_kind ks_endpoints_kind = {"Endpoints", "v1", "endpoints", "ep",
    .has_no_status = true, .takes_scripts = true};
const ks_kind ks_network_policy_kind = {"NetworkPolicy", "networking.k8s.io/v1", "networkpolicies",
    "netpol", .has_no_status = true, .takes_scripts = true};
/* clang-format on */
