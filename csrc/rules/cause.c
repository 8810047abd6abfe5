#include "rules/cause.h"

const char *const ks_fault_names[KS_FAULT_COUNT] = {[KS_FAULT_WORKLOAD] = "workload",
                                                    [KS_FAULT_CONFIGURATION] = "configuration",
                                                    [KS_FAULT_INFRASTRUCTURE] = "infrastructure",
                                                    [KS_FAULT_UNKNOWN] = "unknown"};

static const struct {
    const char *name;
    ks_fault fault;
    ks_cause_class class;
} causes[KS_CAUSE_COUNT] = {
    [KS_CAUSE_OOM] = {"OOM", KS_FAULT_WORKLOAD, KS_CLASS_CRASH},
    [KS_CAUSE_APP_ERROR] = {"AppError", KS_FAULT_WORKLOAD, KS_CLASS_OTHER},
    [KS_CAUSE_CRASH_LOOP] = {"CrashLoop", KS_FAULT_WORKLOAD, KS_CLASS_CRASH},
    [KS_CAUSE_START_ERROR] = {"StartError", KS_FAULT_WORKLOAD, KS_CLASS_CRASH},
    [KS_CAUSE_PROBE_FAILED] = {"ProbeFailed", KS_FAULT_WORKLOAD, KS_CLASS_OTHER},
    [KS_CAUSE_DEADLINE_EXCEEDED] = {"DeadlineExceeded", KS_FAULT_WORKLOAD, KS_CLASS_OTHER},
    [KS_CAUSE_INVALID_IMAGE] = {"InvalidImage", KS_FAULT_CONFIGURATION, KS_CLASS_PERMANENT},
    [KS_CAUSE_IMAGE_PULL] = {"ImagePull", KS_FAULT_CONFIGURATION, KS_CLASS_PERSISTENT},
    [KS_CAUSE_CONFIG_ERROR] = {"ConfigError", KS_FAULT_CONFIGURATION, KS_CLASS_PERSISTENT},
    [KS_CAUSE_VOLUME_MOUNT] = {"VolumeMount", KS_FAULT_CONFIGURATION, KS_CLASS_OTHER},
    [KS_CAUSE_QUOTA_EXCEEDED] = {"QuotaExceeded", KS_FAULT_CONFIGURATION, KS_CLASS_OTHER},
    [KS_CAUSE_ADMISSION_DENIED] = {"AdmissionDenied", KS_FAULT_CONFIGURATION, KS_CLASS_PERSISTENT},
    [KS_CAUSE_SUSPENDED] = {"Suspended", KS_FAULT_CONFIGURATION, KS_CLASS_OTHER},
    [KS_CAUSE_UNCLAIMED] = {"Unclaimed", KS_FAULT_CONFIGURATION, KS_CLASS_HARMLESS},
    [KS_CAUSE_EVICTED] = {"Evicted", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_PREEMPTED] = {"Preempted", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_NODE_LOST] = {"NodeLost", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_NODE_REJECTED] = {"NodeRejected", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_UNSCHEDULABLE] = {"Unschedulable", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_SANDBOX_ERROR] = {"SandboxError", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_NODE_SILENT] = {"NodeSilent", KS_FAULT_INFRASTRUCTURE, KS_CLASS_OTHER},
    [KS_CAUSE_PROVISIONING_FAILED] = {"ProvisioningFailed", KS_FAULT_INFRASTRUCTURE,
                                      KS_CLASS_OTHER},
    [KS_CAUSE_PROGRESS_DEADLINE] = {"ProgressDeadline", KS_FAULT_UNKNOWN, KS_CLASS_OTHER},
    [KS_CAUSE_READINESS_GATE] = {"ReadinessGate", KS_FAULT_UNKNOWN, KS_CLASS_OTHER},
    [KS_CAUSE_FINALIZER] = {"Finalizer", KS_FAULT_UNKNOWN, KS_CLASS_OTHER},
    [KS_CAUSE_RECONCILE_FAILED] = {"ReconcileFailed", KS_FAULT_UNKNOWN, KS_CLASS_OTHER},
    [KS_CAUSE_UNKNOWN] = {"Unknown", KS_FAULT_UNKNOWN, KS_CLASS_OTHER},
};

ks_cause_class ks_class_of(ks_cause cause) { return causes[cause].class; }

const char *ks_cause_name(ks_cause cause) { return causes[cause].name; }

ks_cause ks_cause_named(ks_text name) {
    ks_cause cause = name.size ? KS_CAUSE_COUNT - 1 : KS_NO_CAUSE;
    while (cause && !ks_is(name, causes[cause].name)) cause--;
    return cause;
}

bool ks_is_self_inflicted_eviction(const ks_blame *blame) {
    return blame->cause == KS_CAUSE_EVICTED &&
           ks_mentions(ks_after(blame->detail, "exceed"), "limit");
}

ks_fault ks_fault_of(const ks_blame *blame) {
    if (blame->is_misconfiguration) return KS_FAULT_CONFIGURATION;
    if (blame->is_transient) return KS_FAULT_INFRASTRUCTURE;
    return ks_is_self_inflicted_eviction(blame) ? KS_FAULT_WORKLOAD : causes[blame->cause].fault;
}

const char *ks_fault_name(const ks_blame *blame) { return ks_fault_names[ks_fault_of(blame)]; }
