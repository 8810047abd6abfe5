/* Policies: ordered rules that say what to do about a diagnosis. The first that matches decides. */
#ifndef KS_POLICY_POLICY_H
#define KS_POLICY_POLICY_H

#include "policy/rule.h"

typedef struct {
    KS_LIST(ks_rule) rules;
    size_t own_rules;    /* the rest are the defaults */
    size_t reason_rules; /* how many name a reason */
} ks_policy;

/* In a wait, a rule that names a reason counts `after` from when it first matched. */
typedef struct {
    double now;
    const double *before; /* for each such rule since when it had matched, or NAN */
    double *since;        /* the same, for those that match now */
} ks_reason_times;

typedef enum { KS_TEST_MESSAGE, KS_TEST_WHEN, KS_TEST_COUNT } ks_rule_test;

typedef struct ks_question {
    ks_subject subject;
    bool has_lost_warnings; /* that rules have accepted on the way */
    double age;             /* of its cause */
    int64_t attempt;
    bool only_reasons; /* nothing is wrong, so only the rules that name a reason are asked */
    const ks_reason_times *times; /* without them, `age` serves for all rules */

    /* Runs one of the tests that take Lua. */
    bool (*passes)(const struct ks_question *question, size_t rule, ks_rule_test test);
    void *host;
    size_t round; /* tells the host its questions apart */
} ks_question;

typedef struct {
    ks_rule_action action; /* none if no rule matches, or will with time */
    const ks_rule *rule;   /* that has matched */
    ks_notice warning;     /* that decides, or will */
    double again;          /* seconds until age alone could change it, or INFINITY */
    bool is_by_default;
    bool is_spent; /* it is `fail` because the attempts are used up */
} ks_decision;

ks_decision ks_ask_policy(ks_arena *arena, const ks_policy *policy, ks_question question);

/* Whether any cause could turn a final failure into something else. */
bool ks_can_override_failure(const ks_policy *policy);

#endif
