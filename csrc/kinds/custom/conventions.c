#include "kinds/custom/conventions.h"

/* Keys that begin with these tell of another time, or of what is wanted. */
static const char not_the_present[] =
    "last previous prev old past history historical desired target expected initial next";

static const char state_keys[] = "phase state status health";

typedef struct {
    ks_signals *signals;
    bool is_run;
} survey;

static ks_texts words_of(const survey *s, ks_text text) {
    return ks_words_of(s->signals->arena, text);
}

/* Only a guess. It makes a wait last longer, and ends none. */
static bool is_named_like_a_run(ks_texts kind) {
    return ks_ends_with_word(
               kind,
               "run job backup restore workflow migration build execution experiment task test") &&
           !ks_has_word(kind, "cron scheduled scaled session");
}

static ks_state_of_health sense_of_state(const survey *s, ks_text state) {
    ks_texts words = words_of(s, state);
    ks_state_of_health sense = ks_sense_of(words);
    return sense == KS_WELL && s->is_run && ks_says_running(words) ? KS_BUSY : sense;
}

static ks_state_of_health sense_when_true(const survey *s, ks_texts type, ks_texts reason) {
    ks_state_of_health sense = ks_sense_of_type(type);
    /* NotReady is also said of what is only starting. */
    if (sense == KS_BROKEN && ks_has_word(type, "not") && ks_sense_of(reason) == KS_BUSY)
        return KS_BUSY;
    /* As in a Deployment, Progressing may stay true once it is done. */
    if (sense == KS_BUSY && ks_says_done(reason)) return KS_SILENT;
    if (ks_ends_with_word(type, "complete completed finished") && ks_says_failed(reason))
        return KS_BROKEN;
    if (type.count == 1 && ks_has_word(type, "running")) return s->is_run ? KS_BUSY : KS_WELL;
    return sense;
}

static ks_state_of_health sense_when_false(ks_texts type, ks_texts reason) {
    ks_state_of_health when_true = ks_sense_of_type(type);
    if (when_true == KS_BROKEN || when_true == KS_PAUSED) return KS_SILENT;
    if (when_true == KS_SILENT) return ks_says_failed(reason) ? KS_BROKEN : KS_SILENT;
    if (ks_sense_of(reason) == KS_BROKEN) return KS_BROKEN;
    return when_true == KS_WELL ? KS_BUSY : KS_SILENT;
}

static ks_state_of_health sense_of_condition(const survey *s, const ks_condition *c,
                                             ks_texts type) {
    ks_texts reason = words_of(s, c->reason);
    if (ks_is(c->status, "True")) return sense_when_true(s, type, reason);
    if (ks_is(c->status, "False")) return sense_when_false(type, reason);
    ks_state_of_health own = ks_is(c->status, "Unknown") ? KS_SILENT : sense_of_state(s, c->status);
    if (own) return own;
    return ks_sense_of_type(type) == KS_WELL || ks_is(c->type, "Progressing") ? KS_BUSY : KS_SILENT;
}

static void read_conditions(const survey *s, const ks_value *list, bool is_top) {
    ks_signals *signals = s->signals;
    ks_conditions conditions = ks_current_conditions(signals->arena, list);
    KS_EACH(ks_condition, c, conditions) {
        signals->is_ready |= is_top && ks_is(c->type, "Ready") && ks_is(c->status, "True");
    }
    KS_EACH(ks_condition, c, conditions) {
        if (is_top && ks_note_standard_condition(signals, c)) continue;
        ks_texts type = words_of(s, c->type);
        ks_state_of_health says = sense_of_condition(s, c, type);
        ks_weight weight =
            is_top && type.count <= 1 && !ks_says_running(type) ? KS_OF_THE_WHOLE : KS_OF_A_PART;
        /* Ready sums up the parts that matter. One that is optional may never be ready. */
        if (signals->is_ready && says == KS_BUSY && weight == KS_OF_A_PART &&
            !ks_is(c->status, "True"))
            continue;
        ks_note_signal(signals, ks_signal_of_condition(signals->arena, c, says, weight));
    }
}

static bool tells_of_an_error(ks_texts key, const ks_value *field) {
    if (field->type != KS_STRING || field->text.size == 0) return false;
    return ks_starts_with_word(key, "error err failure") &&
           (key.count == 1 || ks_ends_with_word(key, "message msg reason description details"));
}

static ks_state_of_health sense_of_field(const survey *s, const ks_value *holder,
                                         const ks_value *field, ks_texts key, int depth) {
    if (field->type == KS_STRING && ks_ends_with_word(key, state_keys))
        return sense_of_state(s, field->text);
    if (tells_of_an_error(key, field) ||
        (ks_is(holder->key, "error") && ks_is(field->key, "message")))
        return KS_BROKEN;
    if (field->type != KS_BOOLEAN || depth > 0) return KS_SILENT;
    ks_state_of_health when_true =
        ks_starts_with_word(key, "ready") ? KS_WELL : ks_sense_of_type(key);
    if (field->is_true) return when_true;
    return ks_starts_with_word(key, "ready healthy available success succeeded pass passed valid")
               ? KS_BUSY
               : KS_SILENT;
}

/* NOLINTBEGIN(misc-no-recursion): KS_DEEPEST_VALUE bounds it. */
static void read_fields(const survey *s, const ks_value *holder, int depth, bool is_in_list) {
    ks_values fields = ks_children(holder);
    KS_EACH(ks_value, field, fields) {
        ks_texts key = words_of(s, field->key);
        if (ks_starts_with_word(key, not_the_present) || ks_ends_with_word(key, "history"))
            continue;
        if (ks_ends_with_word(key, "conditions")) {
            if (depth > 0 || !ks_is(field->key, "conditions"))
                read_conditions(s, field, depth == 0);
        } else if (field->type == KS_OBJECT || field->type == KS_ARRAY) {
            read_fields(s, field, depth + 1, is_in_list || field->type == KS_ARRAY);
        } else if (!is_in_list) {
            ks_state_of_health says = sense_of_field(s, holder, field, key, depth);
            if (!says) continue;
            ks_signal signal = ks_signal_of_field(s->signals->arena, holder, field, says);
            s->signals->is_midway |= says == KS_PAUSED && field->type == KS_STRING;
            if (depth > 0) signal.weight = KS_OF_A_PART;
            ks_note_signal(s->signals, signal);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

/* With nothing else to go by, bad news of the last attempt is better than none. */
static void read_last_attempt(const survey *s) {
    const ks_value *status = s->signals->status;
    ks_values fields = ks_children(status);
    KS_EACH(ks_value, field, fields) {
        ks_texts key = words_of(s, field->key);
        const ks_value *holder = field->type == KS_OBJECT ? field : status;
        const ks_value *state = field->type == KS_OBJECT ? ks_get(field, "state") : field;
        bool is_outcome = ks_starts_with_word(key, "last") &&
                          (state != field || ks_ends_with_word(key, state_keys) ||
                           ks_ends_with_word(key, "result"));
        if (state->type != KS_STRING) continue;
        ks_texts words = words_of(s, state->text);
        ks_state_of_health says = is_outcome ? ks_sense_of(words) : KS_SILENT;
        if (ks_is_among(field->key, "message reason") &&
            ks_starts_with_word(words, "failed error unable cannot"))
            says = KS_BROKEN;
        if (says > KS_PAUSED)
            ks_note_signal(s->signals, ks_signal_of_field(s->signals->arena, holder, state, says));
    }
}

/* A protobuf enum is written as its number. That says nothing, but what is well needs no reason. */
static void read_numbered_state(ks_signals *signals) {
    ks_text reason = ks_string_at(signals->status, "reason");
    if (!ks_has(ks_integer_at(signals->status, "state")) || reason.size == 0) return;
    ks_note_signal(signals, (ks_signal){KS_BUSY, KS_OF_THE_WHOLE, .message = reason});
}

static bool has_end_time(const ks_value *status) {
    ks_values fields = ks_children(status);
    KS_EACH(ks_value, field, fields) {
        if (ks_is_among(
                field->key,
                "completionTime completionTimestamp completedAt finishedAt finishTime endTime"))
            return true;
    }
    return false;
}

void ks_read_by_conventions(ks_signals *signals, ks_int wanted_replicas) {
    const survey s = {signals,
                      is_named_like_a_run(ks_words_of(signals->arena, signals->object->kind))};
    signals->basis = KS_BY_CONVENTIONS;
    if (signals->status->type != KS_OBJECT) {
        ks_state_of_health says = signals->status->type == KS_STRING
                                      ? sense_of_state(&s, signals->status->text)
                                      : KS_SILENT;
        ks_value field = *signals->status;
        field.key = ks_text_of("status");
        ks_note_signal(signals, ks_signal_of_field(signals->arena, &field, &field, says));
        return;
    }
    read_conditions(&s, ks_get(signals->status, "conditions"), true);
    read_fields(&s, signals->status, 0, false);
    ks_note_replicas(signals, wanted_replicas);
    if (!signals->worst.says) read_last_attempt(&s);
    if (!signals->worst.says) read_numbered_state(signals);
    signals->worst.is_final |=
        signals->worst.says == KS_BROKEN && s.is_run && has_end_time(signals->status);
}
