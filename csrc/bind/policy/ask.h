/* Puts questions about Lua tables to a policy.
 *
 * A rule's `when` may yield, so C cannot call it. A function that asks a policy takes a table of
 * answers as its first argument. If one is missing, it drops what it has found and returns the
 * call to make; Lua notes the answer, and calls it again. */
#ifndef KS_BIND_POLICY_ASK_H
#define KS_BIND_POLICY_ASK_H

#include "bind/call.h"
#include "policy/policy.h"

/* Its attachment has `has_message`, and each rule's `when` by position. */
#define KS_POLICY_TYPE "kubestatus.CompiledPolicy"

enum { KS_ANSWERS_SLOT = 1 };

/* nil, the answer's key, the function, and its two arguments. */
enum { KS_VALUES_OF_A_CALL = 5 };

typedef struct ks_asking {
    ks_call *call;
    int policy_slot;
    /* Pushes the diagnosis that is being asked about. */
    void (*push_diagnosis)(const struct ks_asking *asking);
    bool has_call; /* it is on top of the stack */
} ks_asking;

/* For a ks_question whose host is a ks_asking. */
bool ks_passes_in_lua(const ks_question *question, size_t rule, ks_rule_test test);

/* These copy what they read, since a user's table may make its fields up as it is asked. */

/* Its `data` is NULL unless the value at an absolute index is a table with such a string. */
ks_text ks_copied_field(ks_call *call, int index, const char *key);

/* The field `key` of each item of the array `list`. */
ks_texts ks_copied_column(ks_call *call, int index, const char *list, const char *key);

ks_subject ks_subject_argument(ks_call *call, int index);

/* In the table on top, unless there are none. */
void ks_set_notices(lua_State *L, ks_notices warnings);

#endif
