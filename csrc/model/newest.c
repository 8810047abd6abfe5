#include "model/newest.h"

#include "model/event.h"
#include "model/kind.h"
#include "model/lookup.h"

typedef struct {
    ks_int newest, now;
} search;

static void note(search *s, ks_int time) {
    if (!ks_above(time, s->now)) s->newest = ks_max(s->newest, time);
}

static void note_state(search *s, const ks_state *state) {
    if (state->running) note(s, state->running->started);
    if (state->terminated) note(s, state->terminated->finished);
}

/* A deletionTimestamp is left out: it is a deadline, which may not have come yet. */
ks_int ks_newest_time(const ks_object *object, int64_t now) {
    search s = {{0}, ks_int_of(now)};
    note(&s, object->meta.created);
    if (ks_is_event(object)) note(&s, ks_event_time(object));
    KS_EACH(ks_condition, c, object->status.conditions) {
        note(&s, c->changed);
        note(&s, c->updated);
        note(&s, c->heartbeat);
    }
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(object, i)) != NULL; i++) {
        note_state(&s, &c->state);
        note_state(&s, &c->last_state);
    }
    return s.newest;
}
