/* The default rules, and those of fail_fast. */
#ifndef KS_POLICY_BUILT_IN_H
#define KS_POLICY_BUILT_IN_H

#include "policy/rule.h"
#include "rules/cause.h"

/* What fail_fast reads of a diagnosis. */
typedef struct {
    ks_text kind, fault, detail;
    bool is_in_job, has_exit_code, has_root;
    ks_text field; /* its path, whose `data` is NULL if there is none */
    bool is_field_a_number;
    ks_texts changes; /* their paths */
} ks_trouble;

typedef struct {
    ks_rule_action action; /* none ends a list. No rule fails a pod of an older revision */
    ks_cause_class class;  /* its causes are of this class, or else are listed */
    ks_cause causes[3];
    int after; /* if not 0, it also has `ks_gives_up` for a `when` */
    bool (*test)(const ks_trouble *trouble);
} ks_built_in_rule;

extern const ks_built_in_rule ks_default_rules[], ks_fail_fast_rules[];

ks_texts ks_causes_of_rule(ks_arena *arena, const ks_built_in_rule *rule);

/* It leaves out what the cluster itself may yet mend. */
bool ks_gives_up(const ks_built_in_rule *rule, const ks_trouble *trouble);

#endif
