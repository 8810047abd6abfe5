#include "kinds/custom/vocabulary.h"

enum { MOST_WORDS = 12, LONGEST_TEXT = 160 };

/* Conditions that should be true. */
#define GOALS                                                                                      \
    "ready available healthy succeeded successful success synced synchronized programmed "         \
    "accepted "                                                                                    \
    "reconciled established installed deployed complete completed valid validated admitted "       \
    "provisioned "                                                                                 \
    "initialized bound applied configured resolved reachable connected "

/* Conditions that should be false. */
#define FAILURES                                                                                   \
    "degraded failed failure failures failing error errors errored unhealthy unavailable invalid " \
    "stalled "                                                                                     \
    "terminal conflicted rejected denied broken missing dangling unreachable "                     \
    "irreconcilable recoverable unrecoverable "

/* Conditions that are true while work is under way. */
#define ACTIVITIES                                                                                 \
    "reconciling progressing progress pending provisioning creating updating upgrading "           \
    "installing "                                                                                  \
    "initializing deploying issuing restoring resizing starting restarting "

#define RUNNING "running active started executing "

static const char good[] = GOALS RUNNING
    "green ok okay online up created exists stable done finished operational normal passed pass "
    "date serving listening sync live alive enabled published issued updated true approved "
    "registered "
    "attached streaming replicating watching compliant ";

static const char bad[] = FAILURES
    "fail fails err red fatal critical crash crashed lost aborted timeout timedout offline down "
    "exceeded "
    "expired cancelled canceled unschedulable blocked conflict forbidden unauthorized unsupported "
    "incompatible misconfigured unable cannot impaired corrupted faulted faulty "
    "unsuccessful problem stuck disconnected backoff evicted exception refused dead "
    "exhausted revoked noncompliant notfound ";

static const char busy[] =
    ACTIVITIES "new init initial queued submitted scheduled requested inprogress notready yellow "
               "orange unknown wait "
               "unready unbound unsynced incomplete outdated upgrade update retry false ";

/* With these, a good word names what is still awaited. */
static const char unfinished[] = "waiting awaiting wait pending partially partial ";

static const char paused[] = "paused suspended hibernated hibernating stopped ";
static const char negations[] = "not no non out never ";

static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/* In "TLSReady", the R begins a word. */
static bool begins_word(ks_text text, size_t at) {
    if (!is_upper(text.data[at])) return false;
    return !is_upper(text.data[at - 1]) || (at + 1 < text.size && is_lower(text.data[at + 1]));
}

ks_texts ks_words_of(ks_arena *arena, ks_text text) {
    if (text.size > LONGEST_TEXT) text.size = LONGEST_TEXT;
    char *lower = ks_allocate(arena, text.size);
    ks_texts words = {0};
    for (size_t at = 0; at < text.size && words.count < MOST_WORDS;) {
        size_t start = at;
        for (; at < text.size && ks_is_alphanumeric(text.data[at]) &&
               (at == start || !begins_word(text, at));
             at++) {
            lower[at] = (char)(text.data[at] | ' ');
        }
        if (at == start)
            at++;
        else
            ks_texts_add(arena, &words, (ks_text){lower + start, at - start});
    }
    return words;
}

bool ks_has_word(ks_texts words, const char *among) {
    KS_EACH(ks_text, word, words) {
        if (ks_is_among(*word, among)) return true;
    }
    return false;
}

bool ks_starts_with_word(ks_texts words, const char *among) {
    return words.count && ks_is_among(words.items[0], among);
}

bool ks_ends_with_word(ks_texts words, const char *among) {
    return words.count && ks_is_among(words.items[words.count - 1], among);
}

static ks_health_state health_of_word(ks_text word, bool is_negated) {
    if (ks_is_among(word, bad)) return is_negated ? KS_HEALTHY : KS_DEGRADED;
    if (is_negated && ks_is_among(word, "found valid allowed permitted supported"))
        return KS_DEGRADED;
    if (ks_is_among(word, good)) return is_negated ? KS_PROGRESSING : KS_HEALTHY;
    if (is_negated) return KS_NO_SIGNAL;
    if (ks_is_among(word, paused)) return KS_PAUSED;
    return ks_is_among(word, busy) || (word.size > strlen("thing") && ks_ends_with(word, "ing"))
               ? KS_PROGRESSING
               : KS_NO_SIGNAL;
}

/* Short of a failure the last word counts: "UpgradeComplete" is healthy, and "RunningUpgrade" is
 * not.
 */
ks_health_state ks_health_of_words(ks_texts words) {
    ks_health_state last = KS_NO_SIGNAL;
    bool is_negated = false;
    KS_EACH(ks_text, word, words) {
        ks_health_state health = health_of_word(*word, is_negated);
        if (health == KS_DEGRADED) return health;
        if (health) last = health;
        is_negated = ks_is_among(*word, negations) || (is_negated && !health);
    }
    if ((ks_ends_with_word(words, "out") && ks_has_word(words, "timed")) ||
        (ks_ends_with_word(words, "back") && ks_has_word(words, "rolled")))
        return KS_DEGRADED;
    return ks_has_word(words, unfinished) && last != KS_PAUSED ? KS_PROGRESSING : last;
}

ks_health_state ks_health_of_type(ks_texts words) {
    bool is_negated = ks_has_word(words, negations);
    if (ks_has_word(words, FAILURES)) return is_negated ? KS_HEALTHY : KS_DEGRADED;
    if (ks_ends_with_word(words, "paused suspended")) return is_negated ? KS_NO_SIGNAL : KS_PAUSED;
    if (ks_ends_with_word(words, ACTIVITIES)) return is_negated ? KS_NO_SIGNAL : KS_PROGRESSING;
    if (ks_starts_with_word(words, "rolling scaling") &&
        ks_ends_with_word(words, "out update upgrade restart up down"))
        return KS_PROGRESSING;
    /* UpdateAvailable only informs, and need not be true. */
    if (ks_ends_with_word(words, "available") && ks_has_word(words, "update updates upgrade new"))
        return KS_NO_SIGNAL;
    if (ks_ends_with_word(words, GOALS) || ks_starts_with_word(words, "resolved") ||
        ks_ends_with_word(words, "date"))
        return is_negated ? KS_DEGRADED : KS_HEALTHY;
    return KS_NO_SIGNAL;
}

bool ks_says_failed(ks_texts words) {
    return ks_has_word(words, FAILURES) && !ks_has_word(words, negations);
}

bool ks_says_done(ks_texts words) {
    return ks_ends_with_word(words, GOALS "done finished expected") &&
           !ks_has_word(words, negations) && !ks_has_word(words, unfinished);
}

bool ks_says_unready(ks_texts words) {
    return ks_has_word(words, negations) || ks_has_word(words, unfinished) ||
           ks_has_word(words, ACTIVITIES "notready unready unbound unsynced outdated false");
}

bool ks_says_unused(ks_texts words) {
    if (ks_has_word(words, FAILURES)) return false;
    return ks_has_word(words, "disabled skipped unused unmanaged") ||
           (ks_has_word(words, "not") &&
            ks_ends_with_word(words, "enabled required requested needed applicable used"));
}

bool ks_only_informs(ks_texts words) {
    return ks_has_word(words, "warning warnings deprecated deprecation upgradeable upgradable "
                              "recommended recommendation info");
}

bool ks_says_running(ks_texts words) { return ks_ends_with_word(words, RUNNING "created"); }
