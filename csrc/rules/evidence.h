/* Lays out a diagnosis as the steps that a person would follow to check it. */
#ifndef KS_RULES_EVIDENCE_H
#define KS_RULES_EVIDENCE_H

#include "rules/explain.h"

typedef struct {
    ks_text kind, name, reason, message;
} ks_step;

typedef KS_LIST(ks_step) ks_evidence;

/* The target, what it owns down to the pod, the container, and then events, oldest first. */
ks_evidence ks_evidence_of(ks_arena *arena, ks_family family, const ks_diagnosis *diagnosis);

#endif
