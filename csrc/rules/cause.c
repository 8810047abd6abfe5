#include "rules/cause.h"

enum { WORKLOAD, CONFIGURATION, INFRASTRUCTURE, UNKNOWN };

const char *const ks_fault_names[KS_FAULT_COUNT] = {[WORKLOAD] = "workload",
                                                    [CONFIGURATION] = "configuration",
                                                    [INFRASTRUCTURE] = "infrastructure",
                                                    [UNKNOWN] = "unknown"};

static const struct {
    const char *name;
    int fault;
} causes[KS_CAUSE_COUNT] = {
    [KS_CAUSE_OOM] = {"OOM", WORKLOAD},
    [KS_CAUSE_APP_ERROR] = {"AppError", WORKLOAD},
    [KS_CAUSE_CRASH_LOOP] = {"CrashLoop", WORKLOAD},
    [KS_CAUSE_START_ERROR] = {"StartError", WORKLOAD},
    [KS_CAUSE_PROBE_FAILED] = {"ProbeFailed", WORKLOAD},
    [KS_CAUSE_DEADLINE_EXCEEDED] = {"DeadlineExceeded", WORKLOAD},
    [KS_CAUSE_INVALID_IMAGE] = {"InvalidImage", CONFIGURATION},
    [KS_CAUSE_IMAGE_PULL] = {"ImagePull", CONFIGURATION},
    [KS_CAUSE_CONFIG_ERROR] = {"ConfigError", CONFIGURATION},
    [KS_CAUSE_VOLUME_MOUNT] = {"VolumeMount", CONFIGURATION},
    [KS_CAUSE_QUOTA_EXCEEDED] = {"QuotaExceeded", CONFIGURATION},
    [KS_CAUSE_ADMISSION_DENIED] = {"AdmissionDenied", CONFIGURATION},
    [KS_CAUSE_SUSPENDED] = {"Suspended", CONFIGURATION},
    [KS_CAUSE_UNCLAIMED] = {"Unclaimed", CONFIGURATION},
    [KS_CAUSE_EVICTED] = {"Evicted", INFRASTRUCTURE},
    [KS_CAUSE_PREEMPTED] = {"Preempted", INFRASTRUCTURE},
    [KS_CAUSE_NODE_LOST] = {"NodeLost", INFRASTRUCTURE},
    [KS_CAUSE_NODE_REJECTED] = {"NodeRejected", INFRASTRUCTURE},
    [KS_CAUSE_UNSCHEDULABLE] = {"Unschedulable", INFRASTRUCTURE},
    [KS_CAUSE_SANDBOX_ERROR] = {"SandboxError", INFRASTRUCTURE},
    [KS_CAUSE_NODE_SILENT] = {"NodeSilent", INFRASTRUCTURE},
    [KS_CAUSE_PROGRESS_DEADLINE] = {"ProgressDeadline", UNKNOWN},
    [KS_CAUSE_UNKNOWN] = {"Unknown", UNKNOWN},
};

const char *ks_cause_name(ks_cause cause) { return causes[cause].name; }

bool ks_is_self_inflicted_eviction(const ks_blame *blame) {
    return blame->cause == KS_CAUSE_EVICTED &&
           ks_mentions(ks_after(blame->detail, "exceed"), "limit");
}

const char *ks_fault_name(const ks_blame *blame) {
    int fault = ks_is_self_inflicted_eviction(blame) ? WORKLOAD : causes[blame->cause].fault;
    return ks_fault_names[fault];
}
