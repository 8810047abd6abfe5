#include "explain/kill.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

/* The kubelet sends a burst of about 25 events of a type for each pod, and then one in five
 * minutes. A run that it kills takes four Normal ones. So a long loop's latest runs have few
 * events, or none. */
enum { EVENT_BURST = 24, RUNS_IN_BURST = 6 };

enum { EXIT_ON_SIGKILL = 137, EXIT_ON_SIGTERM = 143 };

/* The newest of each for one container. */
typedef struct {
    ks_event_cause kill;
    const ks_object *failed_probe, *start;
    bool is_rate_limited;
} history;

static ks_cause cause_of_kill(const ks_object *event) {
    ks_text reason = ks_event_of(event)->reason, message = event->message;
    if (ks_is(reason, "FailedPostStartHook")) return KS_CAUSE_START_ERROR;
    if (!ks_is(reason, "Killing")) return KS_NO_CAUSE;
    if (ks_is(message, "FailedPostStartHook")) return KS_CAUSE_START_ERROR;
    bool is_for_probe =
        ks_mentions(message, "liveness probe") || ks_mentions(message, "startup probe");
    return is_for_probe ? KS_CAUSE_PROBE_FAILED : KS_NO_CAUSE;
}

static bool is_failed_liveness_or_startup(const ks_object *event) {
    ks_text message = event->message;
    return ks_is(ks_event_of(event)->reason, "Unhealthy") &&
           (ks_mentions(message, "Liveness probe") || ks_mentions(message, "Startup probe"));
}

/* Of a hook's two events, the warning has the more exact message. */
static void note_kill(history *h, const ks_object *event, ks_cause cause) {
    const ks_object *known = h->kill.event;
    bool repeats = known && ks_is(event->message, "FailedPostStartHook") &&
                   !ks_above(ks_event_time(event), ks_event_time(known));
    if (!repeats && ks_newer_event(known, event) == event) h->kill = (ks_event_cause){cause, event};
}

static history history_of(ks_text container, const ks_terminated *ending, ks_objects events) {
    history h = {0};
    int64_t sent[2] = {0};
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        int64_t *of_type = &sent[ks_is(ks_event_of(event)->type, "Warning")];
        if (*of_type < EVENT_BURST) *of_type += ks_event_count(event);
        h.is_rate_limited |= *of_type >= EVENT_BURST;
        if (!ks_same(ks_event_container(event), container)) continue;

        ks_cause cause = cause_of_kill(event);
        bool is_of_next_run = ending && ks_has(ending->finished) &&
                              ks_above(ks_event_first_time(event), ending->finished);
        if (cause) note_kill(&h, event, cause);
        if (ks_is(ks_event_of(event)->reason, "Started")) h.start = ks_newer_event(h.start, event);
        if (is_failed_liveness_or_startup(event) && !is_of_next_run) {
            h.failed_probe = ks_newer_event(h.failed_probe, event);
        }
    }
    return h;
}

static bool is_since_start(const ks_object *event, const ks_terminated *ending) {
    return event && !(ending && ks_above(ending->started, ks_event_time(event)));
}

/* After an hour the events have expired, and only the spec says who may have sent the signal. */
static ks_cause only_possible_cause(const ks_container *spec) {
    bool has_probe = spec && (spec->liveness_probe || spec->startup_probe);
    bool has_hook = spec && spec->lifecycle.post_start;
    if (has_probe == has_hook) return KS_NO_CAUSE;
    return has_probe ? KS_CAUSE_PROBE_FAILED : KS_CAUSE_START_ERROR;
}

ks_event_cause ks_find_restart_loop(ks_objects events) {
    const ks_object *back_off = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (ks_is(ks_event_of(event)->reason, "BackOff") &&
            ks_mentions(event->message, "restarting"))
            back_off = ks_newer_event(back_off, event);
    }
    if (!back_off) return (ks_event_cause){0};
    ks_event_cause kill = history_of(ks_event_container(back_off), NULL, events).kill;
    return kill.cause ? kill : (ks_event_cause){KS_CAUSE_CRASH_LOOP, back_off};
}

ks_event_cause ks_find_kill(const ks_object *pod, ks_text container, ks_objects events) {
    const ks_container_status *status = ks_container_named(pod, container);
    if (!status) return (ks_event_cause){0};
    const ks_terminated *ending = ks_last_exit(status);
    history h = history_of(container, ending, events);
    if (is_since_start(h.kill.event, ending)) return h.kill;

    int64_t code = ending ? ks_or(ending->exit_code, 0) : 0;
    bool was_signalled = code == EXIT_ON_SIGKILL || code == EXIT_ON_SIGTERM;
    bool may_lack_events = h.is_rate_limited || ks_or(status->restarts, 0) >= RUNS_IN_BURST;
    const ks_event_cause probe = {KS_CAUSE_PROBE_FAILED, h.failed_probe};
    /* A program that is about to crash fails its probes too, so that alone is not enough. */
    if (is_since_start(h.failed_probe, ending) &&
        (was_signalled || (h.kill.event && (code == 0 || h.is_rate_limited)))) {
        return probe;
    }
    if (!may_lack_events) return (ks_event_cause){0};
    bool is_latest_event =
        h.is_rate_limited && h.kill.event &&
        !(h.start && ks_above(ks_event_time(h.start), ks_event_time(h.kill.event)));
    if (is_latest_event || (was_signalled && h.kill.event)) return h.kill;
    if (!was_signalled) return (ks_event_cause){0};
    if (h.failed_probe) return probe;
    return (ks_event_cause){
        h.is_rate_limited ? only_possible_cause(ks_container_spec(pod, container)) : KS_NO_CAUSE,
        NULL};
}
