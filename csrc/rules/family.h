/* Related objects, joined by uid and never by name: who owns what, and which events tell of it. */
#ifndef KS_RULES_FAMILY_H
#define KS_RULES_FAMILY_H

#include "model/object.h"

typedef struct {
    ks_text parent_uid;
    const ks_object *object;
    ks_reader kind;
    size_t position;
    bool was_visited;
} ks_link;

typedef KS_LIST(ks_link) ks_family;

ks_family ks_family_of(ks_arena *arena, ks_objects related);

/* The part of the family that `parent` owns or that tells of it, in an order that does not
 * depend on how they were given. */
ks_family ks_links_of(ks_family family, const ks_object *parent);

/* Stand-ins for the pods that a controller's events say it created, for when those are gone. They
 * have a name and a uid, by which their own events are found, and nothing else. */
ks_objects ks_former_pods_of(ks_arena *arena, ks_family family, const ks_object *controller);

/* Those of them that are of one of `kinds`. */
ks_objects ks_children_of(ks_arena *arena, ks_family family, const ks_object *parent,
                          ks_readers kinds);

/* When it last happened, when it first did, and how often. */
ks_int ks_event_time(const ks_object *event);
ks_int ks_event_first_time(const ks_object *event);
int64_t ks_event_count(const ks_object *event);

/* The kubelet follows each real error about an image with one that only names a waiting reason. */
bool ks_is_echo(const ks_object *event);

/* The container that an event's fieldPath names, if any. */
ks_text ks_event_container(const ks_object *event);

/* Whichever event happened last. `newest` may be NULL. */
static inline const ks_object *ks_newer_event(const ks_object *newest, const ks_object *event) {
    return newest && ks_above(ks_event_time(newest), ks_event_time(event)) ? newest : event;
}

/* The newest of an object's events, or NULL; of those with one reason, unless that is NULL. */
const ks_object *ks_newest_event(ks_family family, const ks_object *object, const char *reason);

/* Whether `a` was created after `b`. Times are whole seconds; names keep ties repeatable. */
bool ks_is_newer(const ks_object *a, const ks_object *b);

/* The last to be created, or NULL if there are none. */
const ks_object *ks_newest_of(ks_objects objects);

#endif
