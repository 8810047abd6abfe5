/* Questions about an event, whichever of its two APIs gave it. */
#ifndef KS_MODEL_EVENT_H
#define KS_MODEL_EVENT_H

#include "model/object.h"

static inline const ks_event *ks_event_of(const ks_object *event) { return event->own; }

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

/* The newest of the events, or NULL; of those with one reason, unless that is NULL. */
const ks_object *ks_newest_event(ks_objects events, const char *reason);

#endif
