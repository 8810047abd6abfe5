/* Kinds whose operators document how they report health: a row of facts for each. */
#ifndef KS_KINDS_CUSTOM_KNOWN_H
#define KS_KINDS_CUSTOM_KNOWN_H

#include "kinds/custom/signal.h"

/* A field of the status, by a path with dots between. Any value that is not listed means that work
 * is under way. Values have bars between; `*` is any, and a boolean is True or False. */
typedef struct {
    const char *path;
    const char *done; /* without any, the field can only tell of trouble, and may be absent */
    const char *failed, *paused;
    const char *busy; /* for a field that has no `done` */
    const char *each; /* a list or a map in the status, whose entries have the field */
} ks_known_field;

/* Two counts in the status, of which the first must reach the second. The first may be `A|B`, and
 * is zero if it is absent. */
typedef struct {
    const char *part, *whole;
    const char *sign; /* a field that only the releases which keep `A` have, so `B` is not read */
} ks_known_tally;

/* What a row may ask of the object, where the group and the kind do not say enough. */
typedef enum {
    KS_ANY_SPEC,
    KS_OF_TYPE_OCI,
    KS_FOR_A_PROVIDER,
    KS_INACTIVE,
    KS_AS_A_DAEMON_SET,
    KS_REBALANCE_TEMPLATE
} ks_spec_match;

/* Lists have spaces between. Reconciling and Stalled count for every kind. A row that demands
 * nothing is done until its status tells of trouble. */
typedef struct {
    const char *group; /* `*.` before it takes its subgroups */
    const char *kinds; /* NULL for all of the group's that no earlier row has */
    ks_spec_match spec;
    bool has_no_status;
    bool may_lack_status; /* for good. That is all the row says: the kind is not known */

    const char *required; /* conditions that must be true; `A|B` is A, or B if there is no A */
    const char *optional; /* those that must be true if they are there */
    const char *failures, *activities, *pauses; /* those that tell of that when they are true */
    const char *pause_reasons; /* why a goal may be false only because its controller is paused */
    const char *wait_reasons, *wait_phrases[2]; /* or only because it waits for something else */
    const char *hibernation; /* a pause that takes its pods away, so that only its fields count */
    const char *success_reason; /* an activity that has stopped for any other has failed */
    const char *parts;          /* a list in the status, whose entries have the conditions */

    ks_known_field fields[3];
    ks_known_tally tally;
    const char *child_kinds, *child_version; /* what it owns that no pod would lead to */
    const char *child_name; /* the field of the status that names one which it does not own */

    bool has_parents;      /* each of `spec.parentRefs` must have an entry in `parts` */
    bool false_is_failure; /* for its goals, whatever the reason, unless that says it is waiting */
    bool counts_replicas;
    bool is_run;         /* once it is done or has failed, it stays so */
    bool delegates;      /* to those children, so it is not done until they are */
    bool runs_no_pods;   /* so nothing is fetched to confirm that it is done */
    bool is_referred_to; /* by name, so a rule can look it up */
} ks_known_kind;

/* It ends in a row with no group. */
extern const ks_known_kind ks_known_kinds[];

/* Where the search for its row can begin, whatever its spec. */
size_t ks_first_row_for(const ks_object *object);

/* NULL if it is not known. */
const ks_known_kind *ks_known_kind_of(const ks_object *object);

bool ks_may_lack_status(const ks_object *object);

/* Returns whether the status has any field or goal that the row names. */
bool ks_read_as_known(ks_signals *signals, const ks_known_kind *known, ks_int wanted_replicas);

#endif
