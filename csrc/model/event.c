#include "model/event.h"

ks_int ks_event_time(const ks_object *object) {
    const ks_event *event = ks_event_of(object);
    ks_int last = ks_first(event->series.last_observed, event->last_time);
    return ks_first(ks_first(last, event->event_time),
                    ks_first(event->first_time, object->meta.created));
}

ks_int ks_event_first_time(const ks_object *object) {
    const ks_event *event = ks_event_of(object);
    return ks_first(event->first_time, ks_first(event->event_time, ks_event_time(object)));
}

int64_t ks_event_count(const ks_object *event) {
    int64_t count = ks_or(ks_first(ks_event_of(event)->series.count, ks_event_of(event)->count), 1);
    return count > 0 ? count : 1;
}

bool ks_is_echo(const ks_object *event) {
    ks_text message = event->message;
    return ks_starts_with(message, ks_text_of("Error: ")) && ks_mentions(message, "Image") &&
           !ks_mentions(ks_after(message, " "), " ");
}

ks_text ks_event_container(const ks_object *event) {
    return ks_before(ks_after(event->involved->field_path, "ontainers{"), "}");
}

const ks_object *ks_newest_event(ks_objects events, const char *reason) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        if (reason && !ks_is(ks_event_of(events.items[i])->reason, reason)) continue;
        newest = ks_newer_event(newest, events.items[i]);
    }
    return newest;
}
