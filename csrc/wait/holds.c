#include "wait/holds.h"

#include "base/duration.h"
#include "explain/min_ready.h"
#include "explain/uptime.h"
#include "model/lookup.h"
#include "wait/delays.h"

static const ks_notice none = {0};

static ks_notice because(const char *reason, ks_text message) {
    return (ks_notice){ks_text_of(reason), message};
}

static ks_notice for_generation(const ks_review *r) {
    ks_int generation = r->state.object->meta.generation, wanted = r->demands.generation;
    if (!(ks_has(generation) && ks_above(wanted, generation))) return none;
    return because(KS_GENERATION_NOT_OBSERVED,
                   ks_format(r->context->arena, "generation is %d, not yet %d",
                             ks_or(generation, 0), ks_or(wanted, 0)));
}

static ks_notice for_criteria(const ks_review *r) {
    ks_text unmet = r->diagnosis.unmet;
    return unmet.size && ks_stands_as(r, KS_CURRENT) ? because("ConditionNotMet", unmet) : none;
}

static ks_notice for_its_end(const ks_review *r) {
    const ks_object *object = r->state.object;
    bool may_run_on = ks_is_pod(object) && !ks_pod_finished(object) && !r->diagnosis.is_final;
    if (r->demands.awaits_end && may_run_on)
        return because("PodNotFinished", ks_text_of("Pod is running and has not finished"));
    if (r->state.unfinished_job.size == 0) return none;
    return because(
        "JobNotFinished",
        ks_format(r->context->arena, "Its Job %t may have more to start", r->state.unfinished_job));
}

static ks_notice for_first_status(ks_review *r) {
    const ks_object *object = r->state.object;
    if (r->demands.has_criteria || r->diagnosis.is_by_rule) return none;
    bool is_blank = object->type->is_blank && object->type->is_blank(object);
    if (!(r->demands.has_status_subresource && is_blank)) return none;
    /* Creation times are cut to whole seconds. */
    ks_int created = object->meta.created;
    double age = ks_has(created) ? r->server_time - (double)(ks_or(created, 0) + 1) : 0;
    double left = KS_FIRST_STATUS_DELAY - ks_later(age, r->now - r->memory.first_seen);
    r->depends_on_time = true;
    if (left <= 0) return none;
    ks_review_again_by(r, r->now + left);
    return because("NoStatus", ks_text_of("Its controller has not written a status yet"));
}

static bool has_troubled_siblings(const ks_subject *subject) {
    KS_EACH(ks_notice, warning, subject->warnings) {
        if (ks_is(warning->reason, "PartlyReady")) return true;
    }
    return false;
}

static ks_notice for_probation(ks_review *r, const ks_uptime *uptime) {
    ks_member_diagnosis *d = &r->diagnosis;
    r->depends_on_time = true;
    /* A node's clock may be ahead, so the wait's own bounds it. */
    double left = r->memory.stable.period.since + (double)ks_or(uptime->seconds, 0) - r->now;
    double seen = ks_has(r->seen_until) ? (double)ks_or(r->seen_until, 0) : r->server_time;
    if (ks_has(uptime->until)) left = ks_earlier(left, (double)ks_or(uptime->until, 0) - seen);
    if (left <= 0) return none;
    ks_notice notice = because(uptime->reason, uptime->message);
    bool is_doubted = uptime->has_restarted || has_troubled_siblings(&d->subject);
    if (!r->is_past_deadline || r->demands.is_strict || is_doubted) {
        ks_review_again_by(r, r->now + left);
        return notice;
    }
    /* What is unverified has that warning already. */
    if (ks_has(uptime->until)) {
        *(ks_notice *)KS_ADD(r->context->arena, d->subject.warnings) = notice;
        d->has_other_warnings = true;
    }
    return none;
}

static ks_uptime uptime_of(const ks_review *r) {
    ks_store *store = r->query->store;
    bool is_scripted = r->diagnosis.is_by_script;
    ks_needs needs = ks_needs_of(store);
    const ks_query q = {r->context, &store->graph, &needs, r->state.object, NULL};
    const ks_member *member = is_scripted ? NULL : ks_member_for(r->query, NULL, q.subject);
    ks_objects counted =
        member ? ks_pods_for_min_ready(&q, member->target->terms) : (ks_objects){0};
    return counted.count ? ks_uptime_of_pods(&q, counted) : ks_uptime_of(&q, is_scripted);
}

static ks_notice for_staying_up(ks_review *r) {
    double stable_for = r->demands.stable_for;
    if (stable_for == 0 || r->diagnosis.is_final) return none;
    ks_uptime uptime = uptime_of(r);
    ks_period *stable = &r->memory.stable.period;
    if (!ks_lasts_into(*stable, r->state.object) || r->memory.stable.runs != uptime.runs)
        *stable = ks_period_from_now(r);
    r->memory.stable.runs = uptime.runs;
    if (ks_is_down(&uptime)) return because(uptime.reason, uptime.message);
    if (stable_for < 0) return uptime.reason ? for_probation(r, &uptime) : none;
    if (r->now >= stable->since + stable_for) return none;
    ks_review_again_by(r, stable->since + stable_for);
    ks_arena *arena = r->context->arena;
    return because("NotStable", ks_format(arena, "It is not yet stable (%t wanted)",
                                          ks_duration_format(arena, stable_for)));
}

static bool hold_back(ks_review *r, ks_notice hold) {
    if (hold.reason.size == 0) return false;
    ks_member_diagnosis *d = &r->diagnosis;
    ks_subject held = ks_subject_restated(&d->subject, KS_IN_PROGRESS, hold.reason);
    held.group = d->subject.group;
    d->subject = held;
    d->hold = hold;
    d->is_final = false;
    d->has_other_warnings = true;
    if (!ks_has(r->memory.held_since)) r->memory.held_since = ks_int_of((int64_t)r->server_time);
    return true;
}

bool ks_hold_before_policy(ks_review *r, bool passes) {
    if (hold_back(r, for_generation(r))) return true;
    if (!passes) return hold_back(r, for_criteria(r));
    return hold_back(r, for_its_end(r)) || hold_back(r, for_first_status(r));
}

void ks_hold_for_warning(ks_review *r, ks_notice warning) {
    ks_notices warnings = r->diagnosis.subject.warnings;
    hold_back(r, warning);
    r->diagnosis.subject.warnings = warnings;
}

bool ks_hold_for_staying_up(ks_review *r) { return hold_back(r, for_staying_up(r)); }
