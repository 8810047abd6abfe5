/* One rule of a policy: checked when it is made, so that a typo cannot match nothing in silence. */
#ifndef KS_POLICY_RULE_H
#define KS_POLICY_RULE_H

#include "base/format.h"
#include "base/integer.h"

typedef enum {
    KS_NO_ACTION,
    KS_ACTION_FAIL,
    KS_ACTION_RETRY,
    KS_ACTION_WAIT,
    KS_ACTION_ACCEPT,
    KS_ACTION_COUNT
} ks_rule_action;

extern const char *const ks_action_names[KS_ACTION_COUNT];

/* The fields of a diagnosis for which a rule may list values. */
typedef enum {
    KS_TRAIT_CAUSE,
    KS_TRAIT_FAULT,
    KS_TRAIT_STATUS,
    KS_TRAIT_NAMESPACE,
    KS_TRAIT_NAME,
    KS_TRAIT_CONTAINER,
    KS_TRAIT_EXIT_CODE, /* in decimal */
    KS_TRAIT_KIND,
    KS_TRAIT_REASON,
    KS_TRAIT_COUNT
} ks_trait;

extern const char *const ks_trait_names[KS_TRAIT_COUNT];

typedef struct {
    ks_text reason, message;
} ks_notice;

typedef KS_LIST(ks_notice) ks_notices;

/* What rules read of a diagnosis, which a user may have made or saved. */
typedef struct {
    ks_text traits[KS_TRAIT_COUNT], group;
    ks_notices warnings;
    double restarts;
    bool is_outdated;
} ks_subject;

/* A zeroed one matches everything. */
typedef struct {
    ks_rule_action action;
    ks_texts wanted[KS_TRAIT_COUNT]; /* sorted */
    ks_int outdated, min_restarts, max_attempts;
    double after;
    bool has_after, has_when;
    ks_text message;    /* its `data` is NULL if there is none */
    ks_text hyphenated; /* the same as a pattern, if it is one */
} ks_rule;

/* A value as it was written. */
typedef struct ks_rule_value {
    enum {
        KS_GIVEN_TEXT,
        KS_GIVEN_NUMBER,
        KS_GIVEN_BOOLEAN,
        KS_GIVEN_FUNCTION,
        KS_GIVEN_LIST,
        KS_GIVEN_OTHER
    } type;
    ks_text text;
    double number; /* of a boolean, 0 or 1 */
    KS_LIST(struct ks_rule_value) list;
} ks_rule_value;

/* These return what is wrong, if anything. The rule keeps the value's texts, and uses the arena. */
ks_text ks_set_rule_key(ks_arena *arena, ks_rule *rule, ks_text key, ks_rule_value value);
ks_text ks_check_whole_rule(ks_arena *arena, const ks_rule *rule);

static inline bool ks_names_reason(const ks_rule *rule) {
    return rule->wanted[KS_TRAIT_REASON].count > 0;
}

/* The first of the warnings that it names, or NULL. */
const ks_notice *ks_warning_named_by(const ks_rule *rule, const ks_subject *subject);

/* Whether all of it holds but `message`, `after` and `when`. */
bool ks_rule_describes(ks_arena *arena, const ks_rule *rule, const ks_subject *subject);

#endif
