#include "kinds/custom/usual_conditions.h"

/* What a list says as a whole. */
typedef struct {
    const ks_condition *ready, *success, *any; /* the latest that is true, of each sort */
    ks_int well_since; /* when the last one that speaks for the whole turned healthy */
    bool denies_failure;
} overview;

static ks_texts words_of(const ks_signals *signals, ks_text text) {
    return ks_words_of(signals->arena, text);
}

ks_health_state ks_health_of_state(const ks_signals *signals, ks_text state) {
    ks_texts words = words_of(signals, state);
    ks_health_state health = ks_health_of_words(words);
    return health == KS_HEALTHY && signals->is_like_a_run && ks_says_running(words) ? KS_PROGRESSING
                                                                                    : health;
}

bool ks_is_side_task(const ks_signals *signals, ks_texts words) {
    static const char tasks[] = "backup backups snapshot archiving metrics monitoring monitor "
                                "telemetry dashboard dashboards cleanup notification last";
    return words.count && ks_has_word(words, tasks) &&
           !ks_has_word(words_of(signals, signals->object->kind), tasks);
}

static bool is_only(ks_texts type, const char *among) {
    return type.count == 1 && ks_has_word(type, among);
}

static ks_health_state health_when_true(const ks_signals *signals, const ks_condition *c,
                                        ks_texts type) {
    ks_texts reason = words_of(signals, c->reason);
    ks_health_state health = ks_health_of_type(type);
    /* NotReady is also said of what is only starting. */
    if (health == KS_DEGRADED && ks_has_word(type, "not") &&
        ks_health_of_words(reason) == KS_PROGRESSING)
        return KS_PROGRESSING;
    /* As in a Deployment, Progressing may stay true once it is done. */
    if (health == KS_PROGRESSING && ks_says_done(reason)) return KS_NO_SIGNAL;
    if (ks_ends_with_word(type, "complete completed finished") && ks_says_failed(reason))
        return KS_DEGRADED;
    /* Operators built with Ansible say this of themselves, and not of what they run. */
    if (is_only(type, "running"))
        return signals->is_like_a_run || ks_mentions(c->message, "Running reconciliation")
                   ? KS_PROGRESSING
                   : KS_HEALTHY;
    /* A first step that has been taken says nothing of the rest. */
    if (is_only(type, "initialized") ||
        (signals->is_like_a_run && is_only(type, "accepted admitted validated valid")))
        return KS_NO_SIGNAL;
    return !health && ks_says_failed(reason) ? KS_DEGRADED : health;
}

static ks_health_state health_when_false(const ks_signals *signals, const ks_condition *c,
                                         ks_texts type, const overview *list) {
    ks_texts reason = words_of(signals, c->reason);
    ks_health_state when_true = ks_health_of_type(type);
    if (when_true == KS_DEGRADED || when_true == KS_PAUSED) return KS_NO_SIGNAL;
    if (!is_only(type, "ready available") && ks_says_unused(reason)) return KS_NO_SIGNAL;
    if (is_only(type, "running") && ks_health_of_words(reason) == KS_PROGRESSING)
        return KS_PROGRESSING;
    if (is_only(type, "available") && signals->wants_no_pods && !ks_says_failed(reason))
        return KS_NO_SIGNAL;
    /* The reason of a type that is not understood is a guess, which a plain denial outweighs. */
    if (when_true == KS_NO_SIGNAL)
        return ks_says_failed(reason) && !list->denies_failure ? KS_DEGRADED : KS_NO_SIGNAL;
    if (ks_health_of_words(reason) == KS_DEGRADED) return KS_DEGRADED;
    return when_true == KS_HEALTHY ? KS_PROGRESSING : KS_NO_SIGNAL;
}

static ks_health_state health_of_condition(const ks_signals *signals, const ks_condition *c,
                                           ks_texts type, const overview *list) {
    if (ks_only_informs(type)) return KS_NO_SIGNAL;
    /* A failure with no status holds by being there. */
    if (c->status.size == 0 && ks_health_of_type(type) == KS_DEGRADED) return KS_DEGRADED;
    if (ks_is(c->status, "True")) return health_when_true(signals, c, type);
    if (ks_is(c->status, "False")) return health_when_false(signals, c, type, list);
    ks_health_state own =
        ks_is(c->status, "Unknown") ? KS_NO_SIGNAL : ks_health_of_state(signals, c->status);
    if (own) return own;
    return ks_health_of_type(type) == KS_HEALTHY || ks_is(c->type, "Progressing") ? KS_PROGRESSING
                                                                                  : KS_NO_SIGNAL;
}

static overview overview_of(const ks_signals *signals, ks_conditions conditions) {
    overview list = {0};
    KS_EACH(ks_condition, c, conditions) {
        if (ks_is_behind(signals->object, c->observed_generation)) continue;
        ks_texts type = words_of(signals, c->type);
        bool is_true = ks_is(c->status, "True");
        if (is_true) list.any = c;
        if (is_true && is_only(type, "ready")) list.ready = c;
        if (is_true && is_only(type, "succeeded complete completed")) list.success = c;
        if (is_true && type.count == 1 &&
            (c == list.ready || c == list.success ||
             (signals->has_good_state && ks_says_done(type))))
            list.well_since = ks_max(list.well_since, c->changed);
        list.denies_failure |= ks_is(c->status, "False") && is_only(type, "degraded failing");
    }
    return list;
}

/* Than the object's health. One that names a generation is kept up, however old it is. */
static bool is_older(const overview *list, const ks_condition *c) {
    return ks_has(c->changed) && !ks_has(c->observed_generation) &&
           ks_above(list->well_since, c->changed);
}

/* Some operators never turn off the condition of a stage that they have left. */
static bool is_past_stage(const ks_signals *signals, const overview *list, const ks_condition *c,
                          ks_texts type) {
    if (!ks_is(c->status, "True")) return false;
    bool is_start = is_only(type, "pending creating initializing provisioning installing starting");
    /* As in a Deployment, Progressing may keep its time from one rollout to the next. */
    bool is_left = is_start ? c < list->any : is_older(list, c) && !is_only(type, "progressing");
    if (signals->has_good_state && is_left) return true;
    return (is_start && list->ready && c < list->ready) ||
           ((is_start || is_only(type, "running restarting")) && list->success &&
            c < list->success);
}

/* Ready sums up the parts that matter. One that is optional may never be ready. */
static bool may_be_optional(const ks_signals *signals, const overview *list, const ks_condition *c,
                            ks_texts type) {
    if (ks_is_well(signals) && ks_is_side_task(signals, type)) return true;
    if (type.count < 2 || ks_is(c->status, "True")) return false;
    if (ks_ends_with_word(type, "synced reconciled applied")) return false;
    return signals->is_ready ||
           (signals->has_good_state && (is_older(list, c) || !ks_is(c->status, "False")));
}

/* A failure may be a guess from a reason, be about a side task, or have been left from before the
 * object got well. Some can hold beside Ready, or say that the spec is not applied. */
static bool is_doubtful(const ks_signals *signals, const overview *list, const ks_condition *c,
                        ks_texts type) {
    bool is_guess =
        !ks_health_of_type(type) &&
        !ks_has_word(
            type,
            "finished reconcile reconciliation sync apply deploy deployment install upgrade update "
            "release released rollout config configuration validation");
    bool is_left = is_older(list, c) &&
                   !ks_has_word(type, "degraded unhealthy healthy synced reconciled applied ready");
    return is_guess || is_left || ks_is_side_task(signals, type);
}

void ks_read_usual_conditions(ks_signals *signals, const ks_value *value, bool is_top) {
    ks_conditions conditions = ks_current_conditions(signals->arena, value);
    const overview list = overview_of(signals, conditions);
    signals->is_ready |= is_top && list.ready;
    KS_EACH(ks_condition, c, conditions) {
        if (is_top && ks_note_standard_condition(signals, c)) continue;
        ks_texts type = words_of(signals, c->type);
        ks_health_state says = health_of_condition(signals, c, type, &list);
        if (says == KS_PROGRESSING &&
            (is_past_stage(signals, &list, c, type) || may_be_optional(signals, &list, c, type)))
            continue;
        ks_weight weight =
            is_top && type.count <= 1 && !ks_says_running(type) ? KS_OF_THE_WHOLE : KS_OF_A_PART;
        ks_signal signal = ks_signal_of_condition(signals->arena, c, says, weight);
        bool is_doubt = says == KS_DEGRADED && is_doubtful(signals, &list, c, type);
        (is_doubt ? ks_note_doubt : ks_note_signal)(signals, signal);
    }
}
