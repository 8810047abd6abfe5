#include "explain/kill.h"

#include "explain/liveness.h"
#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

/* The kubelet sends a burst of about 25 events for each pod, and then one in five minutes. Since
 * 1.32 each type has its own burst. A run that it kills takes four Normal events and its probe's
 * warnings. So a long loop's latest runs have few events, or none. */
enum { EVENT_BURST = 24, RUNS_IN_BURST = 6 };

enum { EXIT_ON_SIGKILL = 137, EXIT_ON_SIGTERM = 143 };

/* The newest of each for one container. */
typedef struct {
    ks_event_cause kill;
    const ks_object *failed_probe, *start;
    int64_t kills, starts; /* that the events count */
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

static void add_up_to_burst(int64_t *sum, const ks_object *event) {
    if (*sum < EVENT_BURST) *sum += ks_event_count(event);
}

bool ks_is_rate_limited(ks_objects events) {
    int64_t sent = 0;
    for (size_t i = 0; i < events.count; i++) add_up_to_burst(&sent, events.items[i]);
    return sent >= EVENT_BURST;
}

static history history_of(ks_text container, const ks_terminated *ending, ks_objects events) {
    history h = {.is_rate_limited = ks_is_rate_limited(events)};
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (!ks_same(ks_event_container(event), container)) continue;

        ks_cause cause = cause_of_kill(event);
        bool is_of_next_run = ending && ks_has(ending->finished) &&
                              ks_above(ks_event_first_time(event), ending->finished);
        if (cause) note_kill(&h, event, cause);
        if (cause && ks_is(ks_event_of(event)->reason, "Killing")) add_up_to_burst(&h.kills, event);
        if (ks_is(ks_event_of(event)->reason, "Started")) {
            h.start = ks_newer_event(h.start, event);
            add_up_to_burst(&h.starts, event);
        }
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

/* A run that was shorter than its probe takes to kill has ended by itself. */
static bool could_be_probe_kill(const ks_container *spec, const ks_terminated *ending) {
    const ks_container_probe *probe = !spec                 ? NULL
                                      : spec->startup_probe ? spec->startup_probe
                                                            : spec->liveness_probe;
    if (!probe || !ending) return false;
    int64_t lasted = ks_or(ending->finished, 0) - ks_or(ending->started, 0);
    int64_t least = ks_seconds_to_kill(probe) - ks_seconds_to_run(probe);
    if (spec->startup_probe && spec->liveness_probe) least = 0;
    return lasted >= least;
}

const ks_object *ks_kill_of_run(const ks_container_status *running, ks_objects events) {
    const ks_object *kill = history_of(running->name, NULL, events).kill.event;
    bool is_of_run = kill && ks_above(ks_event_time(kill), running->state.running->started);
    return is_of_run && cause_of_kill(kill) == KS_CAUSE_PROBE_FAILED ? kill : NULL;
}

static bool is_back_off(const ks_object *event) {
    return ks_is(ks_event_of(event)->reason, "BackOff") &&
           ks_mentions(event->message, "restarting");
}

ks_int ks_start_of_loop(ks_text container, ks_objects events) {
    ks_int first = {0};
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if ((cause_of_kill(event) || is_back_off(event)) &&
            ks_same(ks_event_container(event), container))
            first = ks_min(first, ks_event_first_time(event));
    }
    return first;
}

ks_event_cause ks_find_restart_loop(ks_objects events) {
    const ks_object *back_off = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (is_back_off(event)) back_off = ks_newer_event(back_off, event);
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
    /* The burst may run out within a run, so that the last start has no kill after it. */
    bool were_all_killed = h.is_rate_limited && h.kills && h.kills + 1 >= h.starts &&
                           !is_since_start(h.start, ending) &&
                           could_be_probe_kill(ks_container_spec(pod, container), ending);
    if (is_latest_event || were_all_killed || (was_signalled && h.kill.event)) return h.kill;
    if (!was_signalled) return (ks_event_cause){0};
    if (h.failed_probe) return probe;
    return (ks_event_cause){
        h.is_rate_limited ? only_possible_cause(ks_container_spec(pod, container)) : KS_NO_CAUSE,
        NULL};
}
