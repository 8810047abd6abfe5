/* The causes of trouble, and whose fault each is. */
#ifndef KS_RULES_CAUSE_H
#define KS_RULES_CAUSE_H

#include "model/object.h"

typedef enum {
    KS_NO_CAUSE,
    KS_CAUSE_OOM,
    KS_CAUSE_APP_ERROR,
    KS_CAUSE_CRASH_LOOP,
    KS_CAUSE_START_ERROR,
    KS_CAUSE_PROBE_FAILED,
    KS_CAUSE_DEADLINE_EXCEEDED,
    KS_CAUSE_INVALID_IMAGE,
    KS_CAUSE_IMAGE_PULL,
    KS_CAUSE_CONFIG_ERROR,
    KS_CAUSE_VOLUME_MOUNT,
    KS_CAUSE_QUOTA_EXCEEDED,
    KS_CAUSE_ADMISSION_DENIED,
    KS_CAUSE_SUSPENDED,
    KS_CAUSE_UNCLAIMED,
    KS_CAUSE_EVICTED,
    KS_CAUSE_PREEMPTED,
    KS_CAUSE_NODE_LOST,
    KS_CAUSE_NODE_REJECTED,
    KS_CAUSE_UNSCHEDULABLE,
    KS_CAUSE_SANDBOX_ERROR,
    KS_CAUSE_NODE_SILENT,
    KS_CAUSE_PROVISIONING_FAILED,
    KS_CAUSE_PROGRESS_DEADLINE,
    KS_CAUSE_READINESS_GATE,
    KS_CAUSE_FINALIZER,
    KS_CAUSE_RECONCILE_FAILED,
    KS_CAUSE_UNKNOWN,
    KS_CAUSE_COUNT,
} ks_cause;

/* A cause, with the cluster's own words and, where there is one, the container to blame. */
typedef struct {
    ks_cause cause;
    ks_text detail, container;
    ks_int exit_code, since;
    /* Though the cause is usually another's fault. */
    bool is_misconfiguration, is_transient;
} ks_blame;

/* A cause, and the event that shows it if one does. */
typedef struct {
    ks_cause cause;
    const ks_object *event;
} ks_event_cause;

/* A zeroed finding means that no pod has a cause. */
typedef struct {
    const ks_object *pod;
    const ks_object *event; /* the one that decided the cause, if one did */
    ks_blame blame;
} ks_finding;

/* A row of a table of the cluster's reasons. The last has none, and gives the default. */
typedef struct {
    const char *reason;
    ks_cause cause;
} ks_reason_row;

static inline ks_cause ks_cause_meant_by(const ks_reason_row *table, ks_text reason) {
    while (table->reason && !ks_is(reason, table->reason)) table++;
    return table->cause;
}

typedef enum {
    KS_FAULT_WORKLOAD,
    KS_FAULT_CONFIGURATION,
    KS_FAULT_INFRASTRUCTURE,
    KS_FAULT_UNKNOWN,
    KS_FAULT_COUNT,
} ks_fault;

extern const char *const ks_fault_names[KS_FAULT_COUNT];

/* How likely a cause is to clear by itself, which the built-in policies go by. */
typedef enum {
    KS_CLASS_OTHER,
    KS_CLASS_HARMLESS,   /* nothing is wrong */
    KS_CLASS_PERMANENT,  /* it never clears */
    KS_CLASS_PERSISTENT, /* it seldom clears once it has lasted */
    KS_CLASS_CRASH,      /* the same, for a container that is started again and again */
} ks_cause_class;

ks_cause_class ks_class_of(ks_cause cause);
const char *ks_cause_name(ks_cause cause);
ks_cause ks_cause_named(ks_text name);
ks_fault ks_fault_of(const ks_blame *blame);
const char *ks_fault_name(const ks_blame *blame);

/* A looping container has no cause while it runs, and may pass through all of these. */
static inline bool ks_is_stage_of_crash_loop(ks_cause cause) {
    return cause == KS_CAUSE_CRASH_LOOP || cause == KS_CAUSE_OOM || cause == KS_CAUSE_START_ERROR ||
           cause == KS_CAUSE_PROBE_FAILED;
}

/* An eviction for passing the pod's own storage limit, and not for the node's lack of room. */
bool ks_is_self_inflicted_eviction(const ks_blame *blame);

#endif
