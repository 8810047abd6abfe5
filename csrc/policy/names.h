/* The words and names in a rule. One that nothing could have is refused, with what to write. */
#ifndef KS_POLICY_NAMES_H
#define KS_POLICY_NAMES_H

#include "base/format.h"

/* Returns what the name should have been, or else nothing and leaves it in its usual form. Its
 * `data` is NULL if it is no string. */
typedef ks_text ks_name_check(ks_arena *arena, ks_text *name);

/* A cause may be spelt as Kubernetes does, such as CrashLoopBackOff. */
ks_name_check ks_check_cause_name;

/* An operator may give any reason, so only what is nearly one of ours, or is a cause, is refused.
 */
ks_name_check ks_check_reason_name;

/* Its usual form is `kind` or `kind.group`, in lower case. */
ks_name_check ks_check_kind_name;

ks_name_check ks_check_fault_name, ks_check_status_name;
ks_name_check ks_check_namespace_name, ks_check_container_name, ks_check_object_name;

/* The same for any other fixed set of words. */
ks_text ks_check_choice(ks_arena *arena, ks_text word, ks_texts choices);

/* Why an object of one of the kinds, or of any if there are none, cannot have one of the names. */
ks_text ks_check_names_for_kinds(ks_arena *arena, ks_texts names, ks_texts kinds);

/* A word of --fail-on or --accept may be a cause, one of our reasons, or both. */
typedef struct {
    bool is_cause, is_reason;
    ks_text problem;
} ks_word_meaning;

ks_word_meaning ks_meaning_of_word(ks_arena *arena, ks_text word);

#endif
