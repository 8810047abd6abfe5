/* The table of known kinds. Each row's facts are from its operator's own API types or manual. */
#include "kinds/custom/known.h"

/* clang-format off */
const ks_known_kind ks_known_kinds[] = {
    /* Kubernetes' own */
    {"", "PodTemplate", .has_no_status = true},
    {"rbac.authorization.k8s.io", .has_no_status = true},

    /* Gateway API */
    {"gateway.networking.k8s.io", "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute",
        .required = "Accepted", .optional = "ResolvedRefs", .parts = "parents", .false_is_failure = true},

    /* cert-manager */
    {"cert-manager.io", "Certificate", .required = "Ready",
        .child_kind = "CertificateRequest", .child_version = "cert-manager.io/v1"},

    /* Argo */
    {"argoproj.io", "Rollout", .fields = {{"phase", "Healthy", .failed = "Degraded", .paused = "Paused"}}},

    /* Tekton */
    {"tekton.dev", "PipelineRun TaskRun", .required = "Succeeded", .false_is_failure = true, .is_run = true},

    /* Strimzi */
    {"kafka.strimzi.io", "Kafka", .required = "Ready", .failures = "NotReady"},
    {0},
};
/* clang-format on */
