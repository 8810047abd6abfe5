#include "kinds/custom/signal.h"

#include "base/timestamp.h"

static bool outranks(const ks_signal *a, const ks_signal *b) {
    if (a->says != b->says) return a->says > b->says;
    if (a->is_final != b->is_final) return a->is_final;
    return a->weight > b->weight;
}

void ks_note_signal(ks_signals *signals, ks_signal signal) {
    if (!signal.says) return;
    if (ks_is_behind(signals->object, signal.observed_generation)) {
        if (!signals->stale.says || signal.weight > signals->stale.weight) signals->stale = signal;
        return;
    }
    if (ks_has(signal.observed_generation) && outranks(&signal, &signals->current))
        signals->current = signal;
    signals->says_healthy |= signal.says == KS_HEALTHY && signal.weight > KS_OF_A_PART;
    if (outranks(&signal, &signals->worst)) signals->worst = signal;
}

void ks_note_doubt(ks_signals *signals, ks_signal signal) {
    if (!ks_is_behind(signals->object, signal.observed_generation) &&
        outranks(&signal, &signals->doubt))
        signals->doubt = signal;
}

/* The first of some keys, with spaces between, that holds a string. */
static ks_text first_string(const ks_value *holder, const char *keys) {
    for (ks_text rest = ks_text_of(keys), key; ks_next_part(&rest, ' ', &key);) {
        const ks_value *value = ks_value_at(holder, key);
        if (value->type == KS_STRING && value->text.size) return value->text;
    }
    return (ks_text){0};
}

static ks_text spelt_as_usual(ks_text status) {
    if (ks_is_among(status, "true TRUE")) return ks_text_of("True");
    return ks_is_among(status, "false FALSE") ? ks_text_of("False") : status;
}

typedef struct {
    ks_condition condition;
    size_t position;
} entry;

static entry entry_of(const ks_value *item, size_t position) {
    ks_text time =
        first_string(item, "lastTransitionTime lastUpdateTime transitionTime lastTransition");
    ks_condition condition = {
        .type = ks_either(first_string(item, "type name"), item->key),
        .status = spelt_as_usual(
            ks_either(ks_word_in(ks_get(item, "status")), first_string(item, "state phase"))),
        .reason = ks_string_at(item, "reason"),
        .message = ks_string_at(item, "message"),
        .changed = ks_time_parse(time),
        .observed_generation = ks_integer_at(item, "observedGeneration"),
    };
    return (entry){condition, position};
}

static int time_order(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = ks_above(a->condition.changed, b->condition.changed) -
                ks_above(b->condition.changed, a->condition.changed);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static int type_order(const void *left, const void *right) {
    int order = ks_text_order(left, right);
    return order ? order : time_order(left, right);
}

typedef KS_LIST(entry) entries;

/* Keeps the latest of each type, and says whether the list is a log. Warnings repeat in any. */
static bool drop_repeats(entries *list) {
    size_t kept = 0, count = list->count;
    bool is_a_log = false;
    qsort(list->items, count, sizeof(entry), type_order);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || ks_text_order(&list->items[i], &list->items[i + 1])) {
            list->items[kept++] = list->items[i];
        } else {
            is_a_log |= !ks_mentions(list->items[i].condition.type, "Warning");
        }
    }
    list->count = kept;
    return is_a_log;
}

static bool is_success(ks_arena *arena, const ks_condition *condition) {
    return ks_is(condition->status, "True") &&
           ks_is_among(condition->type,
                       "Ready ready Available Healthy Running Succeeded Successful") &&
           ks_health_of_words(ks_words_of(arena, condition->reason)) != KS_DEGRADED;
}

static entries entries_of(ks_arena *arena, const ks_value *list) {
    ks_values items = ks_children(list);
    entries all = {0};
    KS_EACH(ks_value, item, items) {
        if (item->type != KS_OBJECT) continue;
        entry next = entry_of(item, all.count);
        *(entry *)KS_ADD(arena, all) = next;
    }
    return all;
}

const ks_condition *ks_latest_condition(ks_arena *arena, const ks_value *list, ks_text type) {
    entries all = entries_of(arena, list);
    const entry *latest = NULL;
    KS_EACH(entry, e, all) {
        if (ks_same_but_for_case(e->condition.type, type) && (!latest || time_order(e, latest) > 0))
            latest = e;
    }
    return latest ? &latest->condition : NULL;
}

ks_conditions ks_current_conditions(ks_arena *arena, const ks_value *list) {
    entries all = entries_of(arena, list);
    ks_conditions current = {0};
    if (all.count == 0) return current;
    bool is_a_log = drop_repeats(&all);
    qsort(all.items, all.count, sizeof(entry), time_order);
    /* In a log, a success supersedes the entries before it, except Ready and Stalled. */
    const entry *first = all.items;
    KS_EACH(entry, e, all) {
        if (is_a_log && is_success(arena, &e->condition)) first = e;
    }
    KS_EACH(entry, e, all) {
        if (e >= first || ks_is_among(e->condition.type, "Ready Stalled"))
            *(ks_condition *)KS_ADD(arena, current) = e->condition;
    }
    return current;
}

ks_signal ks_signal_of_condition(ks_arena *arena, const ks_condition *c, ks_health_state says,
                                 ks_weight weight) {
    ks_signal signal = {says,
                        weight,
                        c->reason,
                        c->message,
                        c->changed,
                        c->observed_generation,
                        .is_condition = true};
    if (ks_is(c->type, "Ready") && weight == KS_OF_THE_WHOLE) signal.weight = KS_READY_CONDITION;
    if (says == KS_HEALTHY) {
        signal.message = ks_format(arena, "Resource is %t", c->type);
        if (!ks_is(c->type, "Ready"))
            signal.message = ks_format(arena, "%t is %t", c->type, c->status);
    } else if (signal.weight < KS_READY_CONDITION && c->message.size == 0) {
        signal.message = ks_format(arena, "%t is %t", c->type, c->status);
    }
    return signal;
}

bool ks_note_standard_condition(ks_signals *signals, const ks_condition *condition) {
    bool is_stalled = ks_is(condition->type, "Stalled");
    if (!is_stalled && !ks_is(condition->type, "Reconciling")) return false;
    if (!ks_is(condition->status, "True")) return true;
    ks_signal signal =
        ks_signal_of_condition(signals->arena, condition, is_stalled ? KS_DEGRADED : KS_PROGRESSING,
                               KS_STANDARD_CONDITION);
    signal.is_final = is_stalled;
    ks_note_signal(signals, signal);
    return true;
}

static bool can_be_a_reason(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && text.data[i] != '_') return false;
    }
    return text.size > 0;
}

ks_signal ks_signal_of_field(ks_arena *arena, const ks_value *holder, const ks_value *field,
                             ks_health_state says) {
    ks_text word = ks_word_in(field);
    ks_text own =
        says == KS_HEALTHY
            ? (ks_text){0}
            : first_string(holder, "errorMessage failureMessage error error.message message "
                                   "statusMessage phaseReason reason description");
    return (ks_signal){says, KS_OF_THE_WHOLE,
                       field->type == KS_STRING && can_be_a_reason(word) ? word : (ks_text){0},
                       .message = own.size ? own : ks_format(arena, "%t is %t", field->key, word)};
}

static ks_int first_integer(const ks_value *holder, const char *keys) {
    for (ks_text rest = ks_text_of(keys), key; ks_next_part(&rest, ' ', &key);) {
        const ks_value *value = ks_value_at(holder, key);
        if (value->type == KS_INTEGER) return value->number;
    }
    return (ks_int){0};
}

static void note_count(ks_signals *signals, const char *reason, const char *label, ks_int count,
                       ks_int wanted) {
    ks_text message =
        ks_format(signals->arena, "%s: %d/%d", label, ks_or(count, 0), ks_or(wanted, 0));
    ks_note_signal(signals, (ks_signal){ks_above(wanted, count) ? KS_PROGRESSING : KS_HEALTHY,
                                        KS_OF_A_PART, ks_text_of(reason), .message = message});
}

static ks_int ready_replicas(const ks_value *holder) {
    ks_int ready =
        first_integer(holder, "readyReplicas availableReplicas numberReady readyInstances ready");
    /* Go leaves out a count of zero, so another count must show that these are kept at all. */
    bool are_kept = ks_has(first_integer(holder, "updatedReplicas unavailableReplicas"));
    return are_kept ? ks_first(ready, ks_int_of(0)) : ready;
}

void ks_note_replicas(ks_signals *signals, ks_int wanted) {
    const ks_value *status = signals->status;
    wanted = ks_first(
        wanted,
        first_integer(status, "desiredReplicas desiredNumberScheduled replicas instances size"));
    ks_int ready = ready_replicas(status);
    if (!ks_has(wanted) || !ks_has(ready)) return;
    note_count(signals, "LessReady", "Ready", ready, wanted);
    ks_int updated = first_integer(status, "updatedReplicas");
    if (ks_has(updated)) note_count(signals, "LessUpdated", "Updated", updated, wanted);
}

void ks_note_replicas_of_part(ks_signals *signals, const ks_value *part) {
    ks_int wanted = ks_integer_at(part, "replicas"), ready = ready_replicas(part);
    if (ks_has(wanted) && ks_has(ready) && ks_above(wanted, ready))
        note_count(signals, "LessReady", "Ready", ready, wanted);
}

static ks_verdict verdict_by(const ks_signals *signals, const ks_signal *worst, int64_t now) {
    ks_verdict verdict = ks_verdict_of(worst->says == KS_DEGRADED ? KS_FAILED : KS_IN_PROGRESS,
                                       worst->reason, worst->message);
    if (worst->says <= KS_HEALTHY)
        verdict = ks_current(worst->says ? worst->message : ks_text_of("Resource is current"));
    verdict.basis = worst->says ? signals->basis : KS_BY_NOTHING;
    verdict.since = worst->is_condition ? ks_first(worst->since, ks_int_of(now)) : worst->since;
    verdict.final = worst->is_final;
    verdict.is_suspended = worst->says == KS_PAUSED;
    if (verdict.status == KS_CURRENT && signals->doubt.says)
        ks_warn(signals->arena, &verdict, "Outweighed", signals->doubt.message);
    return verdict;
}

/* Some controllers, such as Flux's, move `status.observedGeneration` only when they succeed. */
ks_verdict ks_verdict_while_behind(const ks_signals *signals, ks_int observed, int64_t now) {
    const ks_signal *worst = &signals->worst;
    if (signals->current.says > KS_PAUSED) return verdict_by(signals, &signals->current, now);
    ks_verdict verdict = ks_not_observed(signals->arena, signals->object, observed);
    if (worst->says == KS_DEGRADED || (worst->says == KS_PROGRESSING && worst->is_condition)) {
        ks_text words = ks_either(worst->message, worst->reason);
        if (words.size)
            verdict.message = verdict.condition_message =
                ks_format(signals->arena, "%t; its status says: %t", verdict.message, words);
    }
    return verdict;
}

ks_verdict ks_verdict_of_signals(const ks_signals *signals, int64_t now) {
    const ks_signal *worst = &signals->worst, *stale = &signals->stale;
    /* A Ready that names no generation outweighs old trouble, but may be as old as a stale goal. */
    bool is_ready_now = signals->is_ready && (stale->says != KS_HEALTHY || signals->current.says ||
                                              ks_has(signals->object->status.observed_generation));
    /* A condition that speaks for the whole has yet to be written for this spec. */
    if (stale->says &&
        (!worst->says || (stale->weight >= KS_READY_CONDITION && worst->says != KS_DEGRADED) ||
         (stale->weight > KS_OF_A_PART && worst->says == KS_HEALTHY && !is_ready_now))) {
        return ks_not_observed(signals->arena, signals->object, stale->observed_generation);
    }
    return verdict_by(signals, worst, now);
}
