#include "kinds/custom/usual_fields.h"

#include "kinds/custom/usual_conditions.h"

/* Keys that begin with these tell of another time, or of what is wanted. */
static const char not_the_present[] =
    "last previous prev old past history historical desired target expected initial next";

/* Lists whose keys end in these are records of what has happened. */
static const char records[] = "events runs attempts retries revisions versions releases backups "
                              "snapshots jobs executions operations records log logs transitions "
                              "timeline phases";

/* An object in the status, and how it got there. */
typedef struct {
    const ks_value *holder;
    int depth;
    bool is_in_list;
    bool is_side_task; /* such as a backup, which the object can do without */
} place;

static ks_texts words_of(const ks_signals *signals, ks_text text) {
    return ks_words_of(signals->arena, text);
}

static bool has_key_among(const ks_value *holder, const char *keys) {
    ks_values fields = ks_children(holder);
    KS_EACH(ks_value, field, fields) {
        if (ks_is_among(field->key, keys)) return true;
    }
    return false;
}

bool ks_has_end_time(const ks_value *holder) {
    return has_key_among(holder, "completionTime completionTimestamp completedAt finishedAt "
                                 "finishTime endTime endedAt");
}

/* An entry of a log has a time, and nothing that says which part it is about. */
static bool is_past(const ks_signals *signals, const ks_value *item) {
    if (ks_has_end_time(item)) return true;
    if (!has_key_among(item, "time timestamp date lastTransitionTime transitionTime")) return false;
    ks_values fields = ks_children(item);
    KS_EACH(ks_value, field, fields) {
        if (ks_ends_with_word(words_of(signals, field->key),
                              "name id ref namespace cluster node host component kind"))
            return false;
    }
    return true;
}

static bool is_turned_off(const ks_value *part) {
    return ks_is(ks_word_in(ks_get(part, "enabled")), "False");
}

static bool holds_conditions(const ks_value *field, ks_texts key) {
    if (ks_ends_with_word(key, "conditions")) return true;
    if (field->type != KS_ARRAY) return false;
    const ks_value *first = ks_children(field).items;
    return ks_string_at(first, "type").size &&
           ks_is_among(ks_word_in(ks_get(first, "status")), "True False Unknown");
}

static bool is_error_field(ks_texts key, const ks_value *field) {
    if (field->type != KS_STRING || field->text.size == 0) return false;
    return ks_starts_with_word(key, "error err failure") &&
           (key.count == 1 || ks_ends_with_word(key, "message msg reason description details"));
}

/* `syncError`, `errors`, `failedClusters`, `unhealthyNodes`. */
static bool lists_trouble(const ks_signals *signals, ks_texts key, const ks_value *field) {
    if (ks_has_word(key, "no on max allowed ignore ignored tolerated threshold limit"))
        return false;
    if (field->type == KS_INTEGER) {
        return ks_or(field->number, 0) > 0 &&
               (ks_has_word(key, "unhealthy degraded") ||
                (ks_has_word(key, "failed failing") && !signals->is_like_a_run &&
                 ks_has_word(key, "clusters nodes members components resources targets")));
    }
    if (field->type == KS_ARRAY && ks_starts_with_word(key, "failed failing unhealthy degraded"))
        return true;
    bool has_content = field->type == KS_ARRAY || (field->type == KS_STRING && field->text.size &&
                                                   !ks_is_among(field->text, "none None <nil> 0"));
    return has_content &&
           (ks_ends_with_word(key, "error errors err failure failures") ||
            (ks_has_word(key, "error failure") && ks_ends_with_word(key, "message msg")));
}

/* Those of the object itself may never be cleared, but those that name a part are of the present.
 */
static void note_trouble(ks_signals *signals, place at, const ks_value *field, ks_texts key) {
    const ks_value *first = field->type == KS_ARRAY ? ks_children(field).items : field;
    ks_text text = ks_word_in(first);
    if (first->type == KS_OBJECT)
        text = ks_either(ks_string_at(first, "message"), ks_string_at(first, "name"));
    if (first->type == KS_INTEGER) text = ks_format(signals->arena, "%d", ks_or(first->number, 0));
    ks_text message =
        ks_format(signals->arena, text.size ? "%t: %t" : "It has %t", field->key, text);
    bool names_part = field->type != KS_INTEGER &&
                      (at.is_in_list || ks_has_word(key, "failed failing unhealthy degraded"));
    (names_part && !at.is_side_task ? ks_note_signal : ks_note_doubt)(
        signals, (ks_signal){KS_DEGRADED, KS_OF_A_PART, .message = message});
}

/* True, False or "2/3". */
static ks_health_state health_of_readiness(ks_text text) {
    ks_int ready = ks_int_parse(ks_before(text, "/")), wanted = ks_int_parse(ks_after(text, "/"));
    if (ks_has(ready) && ks_has(wanted))
        return ks_above(wanted, ready) ? KS_PROGRESSING : KS_HEALTHY;
    if (ks_is_among(text, "False false")) return KS_PROGRESSING;
    return ks_is_among(text, "True true") ? KS_HEALTHY : KS_NO_SIGNAL;
}

/* Under a key that is not understood, only the plainest word counts. */
static ks_health_state health_of_other_word(const ks_signals *signals, place at, ks_text text) {
    bool is_map_of_states =
        ks_ends_with_word(words_of(signals, at.holder->key), "statuses states health components");
    if (at.depth > 0 && !is_map_of_states) return KS_NO_SIGNAL;
    ks_texts words = words_of(signals, text);
    bool is_bad = ks_has_word(words, "degraded failed faulted unhealthy") ||
                  (is_map_of_states && ks_has_word(words, "error"));
    return words.count == 1 && is_bad ? KS_DEGRADED : KS_NO_SIGNAL;
}

static ks_health_state health_of_flag(place at, ks_texts key, bool is_true) {
    if (at.depth > 0) {
        if (key.count > 1 && !(key.count == 2 && ks_starts_with_word(key, "is")))
            return KS_NO_SIGNAL;
        if (is_true)
            return ks_has_word(key, "failed degraded unhealthy") ? KS_DEGRADED : KS_NO_SIGNAL;
        return ks_has_word(key, "ready healthy available applied synced accepted valid")
                   ? KS_PROGRESSING
                   : KS_NO_SIGNAL;
    }
    if (is_true) return ks_starts_with_word(key, "ready") ? KS_HEALTHY : ks_health_of_type(key);
    return ks_starts_with_word(key, "ready healthy available success succeeded pass passed valid "
                                    "applied synced")
               ? KS_PROGRESSING
               : KS_NO_SIGNAL;
}

static ks_health_state health_of_field(const ks_signals *signals, place at, const ks_value *field,
                                       ks_texts key) {
    if (field->type == KS_BOOLEAN) return health_of_flag(at, key, field->is_true);
    if (field->type != KS_STRING) return KS_NO_SIGNAL;
    if (ks_ends_with_word(key, KS_STATE_KEYS)) return ks_health_of_state(signals, field->text);
    if (is_error_field(key, field) ||
        (ks_is(at.holder->key, "error") && ks_is(field->key, "message")))
        return KS_DEGRADED;
    return ks_is_among(field->key, "ready healthy")
               ? health_of_readiness(field->text)
               : health_of_other_word(signals, at, field->text);
}

/* What is well as a whole may have a feature that is stopped, or of which nothing is known. */
static bool is_aside(const ks_signals *signals, place at, const ks_value *field,
                     ks_health_state says) {
    ks_texts words = words_of(signals, ks_word_in(field));
    if (says == KS_HEALTHY)
        return at.is_in_list || (at.depth > 0 && ks_is_among(field->key, "ready healthy"));
    if (ks_says_unused(words) || (says == KS_PAUSED && at.is_in_list)) return true;
    if (says == KS_DEGRADED || !ks_is_well(signals)) return false;
    if (says == KS_PAUSED) return at.depth == 0;
    if (at.is_side_task || ks_has_word(words, "unknown warning")) return true;
    /* One of several peers counts, but a lone part may be optional. */
    if (field->type == KS_BOOLEAN)
        return at.depth == 1 && ks_is_among(field->key, "ready available");
    return at.is_in_list && !ks_says_unready(words);
}

static void read_field(ks_signals *signals, place at, const ks_value *field, ks_texts key) {
    ks_health_state says = health_of_field(signals, at, field, key);
    bool is_part = at.depth > 0 || key.count > 1;
    if (!says && lists_trouble(signals, key, field)) note_trouble(signals, at, field, key);
    if (!says || (is_part && is_aside(signals, at, field, says))) return;
    ks_signal signal = ks_signal_of_field(signals->arena, at.holder, field, says);
    signals->is_incomplete |= says == KS_PAUSED && field->type == KS_STRING;
    if (at.depth > 0) signal.weight = KS_OF_A_PART;
    (says == KS_DEGRADED && at.is_side_task ? ks_note_doubt : ks_note_signal)(signals, signal);
}

/* NOLINTBEGIN(misc-no-recursion): KS_DEEPEST_VALUE bounds it. */
static void read_place(ks_signals *signals, place at) {
    if (at.depth > 0 && is_turned_off(at.holder)) return;
    if (at.depth > 0) ks_note_replicas_of_part(signals, at.holder);
    ks_values fields = ks_children(at.holder);
    KS_EACH(ks_value, field, fields) {
        ks_texts key = words_of(signals, field->key);
        bool is_list = field->type == KS_ARRAY;
        if (ks_starts_with_word(key, not_the_present) || ks_ends_with_word(key, "history") ||
            (is_list && (ks_ends_with_word(key, records) || ks_has_word(key, "recent"))) ||
            (at.holder->type == KS_ARRAY && is_past(signals, field)))
            continue;
        place here = at;
        here.is_side_task |= ks_is_side_task(signals, key);
        if (holds_conditions(field, key)) {
            if (at.depth > 0 || !ks_is(field->key, "conditions"))
                ks_read_usual_conditions(signals, field,
                                         at.depth == 0 && ks_ends_with_word(key, "conditions"));
            continue;
        }
        if (at.holder->type != KS_ARRAY) read_field(signals, here, field, key);
        if (is_list || field->type == KS_OBJECT)
            read_place(signals,
                       (place){field, at.depth + 1, at.is_in_list || is_list, here.is_side_task});
    }
}
/* NOLINTEND(misc-no-recursion) */

void ks_read_usual_fields(ks_signals *signals) {
    read_place(signals, (place){.holder = signals->status});
}
