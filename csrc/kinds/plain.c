/* The built-in kinds that are ready once they exist, and those that are known only by name. */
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
    .judge = ks_judge_always_ready, .is_judged_by_metadata = true};
const ks_kind ks_secret_kind = {"Secret", "v1", "secrets", .selectable = "type",
    .judge = ks_judge_always_ready, .is_judged_by_metadata = true};
const ks_kind ks_budget_kind = {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", "pdb",
    .judge = judge_budget};

const ks_kind ks_service_account_kind = {"ServiceAccount", "v1", "serviceaccounts", "sa",
    .takes_scripts = true};
const ks_kind ks_quota_kind = {"ResourceQuota", "v1", "resourcequotas", "quota",
    .takes_scripts = true};
const ks_kind ks_limit_range_kind = {"LimitRange", "v1", "limitranges", "limits",
    .takes_scripts = true};
const ks_kind ks_endpoints_kind = {"Endpoints", "v1", "endpoints", "ep",
    .takes_scripts = true};
const ks_kind ks_volume_kind = {"PersistentVolume", "v1", "persistentvolumes", "pv",
    .is_cluster_scoped = true, .takes_scripts = true};
const ks_kind ks_namespace_kind = {"Namespace", "v1", "namespaces", "ns",
    .selectable = "status.phase", .is_cluster_scoped = true, .takes_scripts = true};
const ks_kind ks_node_kind = {"Node", "v1", "nodes", "no",
    .selectable = "spec.unschedulable=false", .is_cluster_scoped = true, .takes_scripts = true};
const ks_kind ks_autoscaler_kind = {"HorizontalPodAutoscaler", "autoscaling/v2",
    "horizontalpodautoscalers", "hpa", .takes_scripts = true};
const ks_kind ks_ingress_kind = {"Ingress", "networking.k8s.io/v1", "ingresses", "ing",
    .takes_scripts = true};
const ks_kind ks_network_policy_kind = {"NetworkPolicy", "networking.k8s.io/v1", "networkpolicies",
    "netpol", .takes_scripts = true};
const ks_kind ks_signing_request_kind = {"CertificateSigningRequest", "certificates.k8s.io/v1",
    "certificatesigningrequests", "csr",
    .selectable = "spec.signerName", .is_cluster_scoped = true, .takes_scripts = true};
/* clang-format on */
