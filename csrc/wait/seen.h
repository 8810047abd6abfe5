/* The last states of objects that a wait has seen, in an index by a key of the caller's. */
#ifndef KS_WAIT_SEEN_H
#define KS_WAIT_SEEN_H

#include "wait/goal.h"

typedef struct {
    ks_link link;
    ks_text key;
    ks_record *record, *before;
    bool is_deleted, is_counted;
} ks_seen;

/* NULL if there is none. */
ks_seen *ks_find_seen(const ks_index *index, ks_text key);
ks_seen *ks_remember(ks_arena *arena, ks_index *index, ks_text key, const ks_goal_change *change);
void ks_forget(ks_index *index, ks_seen *seen);
void ks_forget_all(ks_index *index);

/* Its name and its uid. */
ks_text ks_key_to_remember(ks_arena *arena, const ks_record *record);

#endif
