/* Joins objects whose uids were removed, or redacted to one value, by kind, namespace and name.
 * Each gets a uid that is made of those, so that nothing else need know. */
#ifndef KS_GRAPH_JOIN_H
#define KS_GRAPH_JOIN_H

#include "model/object.h"

/* It follows what the input had, and is in no valid UTF-8. */
#define KS_MADE_UID_MARK "\xff"

/* Replaces each object that lacks a usable uid, or refers by one, with a copy in the arena.
 * False if every uid is usable. */
bool ks_join_by_name(ks_arena *arena, ks_objects objects);

/* The uid as the input had it, which is what outputs show. */
static inline ks_text ks_given_uid(ks_text uid) {
    const char *mark = uid.size ? memchr(uid.data, *KS_MADE_UID_MARK, uid.size) : NULL;
    return mark ? ks_text_between(uid.data, mark) : uid;
}

/* Its own, or an owner's. One such object has all joined by name. */
bool ks_lacks_a_uid(const ks_object *object);

#endif
