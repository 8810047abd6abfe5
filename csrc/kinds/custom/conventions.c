#include "kinds/custom/conventions.h"

#include "kinds/custom/fields.h"
#include "kinds/custom/usual_conditions.h"
#include "kinds/custom/usual_fields.h"

static ks_texts words_of(const ks_signals *signals, ks_text text) {
    return ks_words_of(signals->arena, text);
}

/* Only a guess. It makes a wait last longer, and ends none. */
bool ks_is_named_like_a_run(ks_arena *arena, const ks_object *object) {
    ks_texts kind = ks_words_of(arena, object->kind);
    return ks_ends_with_word(
               kind,
               "run job backup restore workflow migration build execution experiment task test") &&
           !ks_has_word(kind, "cron scheduled scaled session");
}

/* What the operator says of the object as a whole is needed to weigh all the rest. */
static void read_overall_state(ks_signals *signals) {
    ks_values fields = ks_children(signals->status);
    KS_EACH(ks_value, field, fields) {
        ks_text word = ks_word_in(field);
        signals->is_ready |= ks_is(field->key, "ready") && ks_is(word, "True");
        if (!ks_is_among(field->key, KS_STATE_KEYS) ||
            ks_health_of_state(signals, word) != KS_HEALTHY)
            continue;
        signals->has_good_state = true;
        /* What only runs may not be ready yet. */
        signals->is_ready |= ks_ends_with_word(words_of(signals, word), "ready healthy");
    }
}

/* With no signal for the whole object, a last attempt that failed or is under way counts. Beside a
 * healthy state, one that failed is worth a warning. */
static void read_last_attempt(ks_signals *signals) {
    const ks_value *status = signals->status;
    ks_values fields = ks_children(status);
    KS_EACH(ks_value, field, fields) {
        ks_texts key = words_of(signals, field->key);
        const ks_value *holder = field->type == KS_OBJECT ? field : status;
        const ks_value *state = field->type == KS_OBJECT ? ks_get(field, "state") : field;
        bool is_outcome = ks_starts_with_word(key, "last") &&
                          (state != field || ks_ends_with_word(key, KS_STATE_KEYS) ||
                           ks_ends_with_word(key, "result"));
        if (state->type != KS_STRING || state->text.size == 0) continue;
        ks_texts words = words_of(signals, state->text);
        ks_health_state says = is_outcome ? ks_health_of_words(words) : KS_NO_SIGNAL;
        if (ks_is_among(field->key, "message reason") &&
            ks_starts_with_word(words, "failed error unable cannot"))
            says = KS_DEGRADED;
        if (ks_is_among(field->key, "lastError lastErrorMessage")) says = KS_DEGRADED;
        if (says <= KS_PAUSED) continue;
        ks_signal signal = ks_signal_of_field(signals->arena, holder, state, says);
        if (!signals->says_healthy) {
            ks_note_signal(signals, signal);
        } else if (says == KS_DEGRADED && ks_is_well(signals) &&
                   !ks_is_among(field->key, "lastState lastPhase lastStatus")) {
            ks_note_doubt(signals, signal);
        }
    }
}

/* A protobuf enum is written as its number. That says nothing, but a healthy object has no reason.
 */
static void read_numbered_state(ks_signals *signals) {
    ks_text reason = ks_string_at(signals->status, "reason");
    if (!ks_has(ks_integer_at(signals->status, "state")) || reason.size == 0) return;
    ks_note_signal(signals, (ks_signal){KS_PROGRESSING, KS_OF_THE_WHOLE, .message = reason});
}

bool ks_is_like_an_ended_run(const ks_object *object) {
    const ks_custom *own = ks_custom_fields(object);
    return own->is_named_like_a_run && ks_has_end_time(&own->status);
}

void ks_read_by_conventions(ks_signals *signals, ks_int wanted_replicas) {
    signals->is_like_a_run = ks_custom_fields(signals->object)->is_named_like_a_run;
    signals->wants_no_pods = ks_or(wanted_replicas, 1) == 0;
    signals->basis = KS_BY_CONVENTIONS;
    if (signals->status->type != KS_OBJECT) {
        ks_health_state says = signals->status->type == KS_STRING
                                   ? ks_health_of_state(signals, signals->status->text)
                                   : KS_NO_SIGNAL;
        ks_value field = *signals->status;
        field.key = ks_text_of("status");
        ks_note_signal(signals, ks_signal_of_field(signals->arena, &field, &field, says));
        return;
    }
    read_overall_state(signals);
    ks_read_usual_conditions(signals, ks_get(signals->status, "conditions"), true);
    ks_read_usual_fields(signals);
    ks_note_replicas(signals, wanted_replicas);
    if (signals->worst.says <= KS_HEALTHY) read_last_attempt(signals);
    if (!signals->worst.says) read_numbered_state(signals);
    if (!ks_is_well(signals)) ks_note_signal(signals, signals->doubt);
    signals->worst.is_final |= signals->worst.says == KS_DEGRADED && !signals->says_healthy &&
                               signals->is_like_a_run && ks_has_end_time(signals->status);
}
