#include "policy/names.h"

#include "base/suggest.h"
#include "explain/startup.h"
#include "kinds/spelling.h"
#include "rules/container_cause.h"
#include "rules/reasons.h"
#include "rules/status.h"

#define MATCH_ANY "leave the key out to match any"
#define NO_PATTERNS "there are no patterns: list each, or use when in Lua"
#define SPACES " \t\n\v\f\r"

static const ks_text sound = {0};

static bool has_any_of(ks_text text, const char *characters) {
    for (size_t i = 0; i < text.size; i++) {
        if (ks_is_one_of(text.data[i], characters)) return true;
    }
    return false;
}

static bool is_alphanumeric_or(ks_text text, const char *others) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && !ks_is_one_of(text.data[i], others)) return false;
    }
    return true;
}

static ks_texts causes(ks_arena *arena) {
    ks_texts names = {0};
    for (ks_cause id = KS_NO_CAUSE + 1; id < KS_CAUSE_COUNT; id++)
        ks_texts_add(arena, &names, ks_text_of(ks_cause_name(id)));
    return names;
}

static ks_text unknown(ks_arena *arena, ks_text word, ks_text guess) {
    return guess.size ? ks_format(arena, "a known value, not %t%t", word, guess) : sound;
}

ks_text ks_check_choice(ks_arena *arena, ks_text word, ks_texts choices) {
    if (ks_texts_include(choices, word)) return sound;
    return ks_either(unknown(arena, word, ks_suggest(arena, word, choices)),
                     ks_format(arena, "one of %t", ks_join(arena, choices, ", ")));
}

ks_text ks_check_cause_name(ks_arena *arena, ks_text *name) {
    ks_cause meant = ks_cause_of_container_reason(*name);
    if (!meant) meant = ks_cause_of_event_reason(*name);
    if (ks_is(*name, "ProgressDeadlineExceeded")) meant = KS_CAUSE_PROGRESS_DEADLINE;
    if (meant) *name = ks_text_of(ks_cause_name(meant));
    return ks_check_choice(arena, *name, causes(arena));
}

ks_text ks_check_fault_name(ks_arena *arena, ks_text *name) {
    ks_texts faults = {0};
    for (ks_fault id = 0; id < KS_FAULT_COUNT; id++)
        ks_texts_add(arena, &faults, ks_text_of(ks_fault_names[id]));
    return ks_check_choice(arena, *name, faults);
}

ks_text ks_check_status_name(ks_arena *arena, ks_text *name) {
    ks_texts statuses = {0};
    for (ks_status_id id = 0; id < KS_STATUS_COUNT; id++)
        ks_texts_add(arena, &statuses, ks_text_of(ks_status_name(id)));
    return ks_check_choice(arena, *name, statuses);
}

ks_text ks_check_reason_name(ks_arena *arena, ks_text *name) {
    if (name->size == 0 || !is_alphanumeric_or(*name, "_")) return ks_text_of("one word");
    if (ks_is_among(*name, KS_REASONS)) return sound;
    if (ks_cause_named(*name)) return ks_format(arena, "no cause; write cause: %t", *name);
    ks_texts reasons = ks_with_words(arena, (ks_texts){0}, KS_REASONS);
    return unknown(arena, *name, ks_suggest_within(arena, *name, reasons, 1));
}

ks_word_meaning ks_meaning_of_word(ks_arena *arena, ks_text word) {
    ks_text cause = word;
    ks_word_meaning meaning = {ks_check_cause_name(arena, &cause).size == 0,
                               .is_reason = ks_is_among(word, KS_REASONS)};
    if (meaning.is_cause || meaning.is_reason) return meaning;
    ks_texts known = ks_with_words(arena, causes(arena), KS_REASONS);
    ks_text advice = ks_either(ks_suggest(arena, word, known),
                               ks_text_of("; for an operator's own reason, write a policy"));
    meaning.problem = ks_format(arena, "%t is no known cause, reason or warning%t", word, advice);
    return meaning;
}

/* For the mistakes that any name may have. */
static ks_text advice_for(ks_arena *arena, ks_text name) {
    if (name.size == 0) return ks_text_of(MATCH_ANY);
    if (has_any_of(name, "*?+^$|[")) return ks_text_of(NO_PATTERNS);
    if (ks_is_one_of(name.data[0], SPACES) || ks_is_one_of(name.data[name.size - 1], SPACES))
        return ks_text_of("remove the space around it");
    if (!has_any_of(name, "," SPACES)) return sound;
    ks_texts items = {0};
    for (size_t start = 0, at = 0; at <= name.size; at++) {
        if (at < name.size && !ks_is_one_of(name.data[at], "," SPACES)) continue;
        if (at > start) ks_texts_add(arena, &items, (ks_text){name.data + start, at - start});
        start = at + 1;
    }
    return ks_format(arena, "write a list, as in [%t]", ks_join(arena, items, ", "));
}

static ks_text refusal(ks_arena *arena, const char *what, ks_text name, ks_text advice) {
    if (!name.data) return ks_text_of("a string");
    return advice.size ? ks_format(arena, "%s, not \"%t\"; %t", what, name, advice) : sound;
}

static bool is_anagram(ks_text a, ks_text b) {
    int surplus[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < a.size; i++) surplus[(uint8_t)a.data[i]]++;
    for (size_t i = 0; i < b.size; i++) {
        if (--surplus[(uint8_t)b.data[i]] < 0) return false;
    }
    return a.size == b.size;
}

/* Many real kinds are close to a built-in one: CronTab, KService, Endpoint, Pool. So only swapped
 * letters count, or one other edit in a longer word, and never the first letter. */
static bool is_typo_of(ks_arena *arena, ks_text word, ks_text name) {
    if (*word.data != *name.data || word.size > name.size + 1) return false;
    size_t edits = ks_edit_distance(arena, word, name);
    if (is_anagram(word, name)) return edits <= 2;
    bool is_singular = ks_starts_with(name, word) && ks_ends_with(name, "s");
    return edits == 1 && word.size > 4 && !is_singular;
}

static bool is_typo_of_kind(ks_arena *arena, ks_text word, const ks_kind *kind) {
    enum { FULL_NAMES = 2 };
    ks_texts names = ks_names_of_kind(arena, kind);
    for (size_t i = 0; i < names.count; i++) {
        ks_text name = names.items[i];
        if ((i < FULL_NAMES || name.size > 4) && is_typo_of(arena, word, name)) return true;
    }
    return false;
}

/* For what is not built in. There is none if it may be a custom kind. */
static ks_text advice_for_kind(ks_arena *arena, ks_text name) {
    ks_text group, word = ks_split_kind(arena, name, &group);
    /* The group of a custom kind has a dot. */
    const ks_kind *meant = ks_mentions(group, ".") ? NULL : ks_kind_spelt(arena, word);
    if (meant) return ks_format(arena, "did you mean %s?", meant->name);
    if (ks_same_but_for_case(name, ks_text_of("all"))) return ks_text_of(MATCH_ANY);
    bool has_letter_first = word.size && *word.data >= 'a' && *word.data <= 'z';
    if (!(has_letter_first && is_alphanumeric_or(name, ".-"))) {
        return ks_text_of(
            "write the kind alone, as in Deployment or Widget.example.com, and a name under name");
    }
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if (group.size && !ks_same(group, ks_group_of(ks_text_of((*kind)->api_version)))) continue;
        if (!is_typo_of_kind(arena, word, *kind)) continue;
        return ks_format(arena,
                         "did you mean %s? If it is a kind of its own, write it as Kind.group",
                         (*kind)->name);
    }
    return sound;
}

ks_text ks_check_kind_name(ks_arena *arena, ks_text *name) {
    const ks_kind *built_in = ks_kind_spelt(arena, *name);
    ks_text given = *name, advice = advice_for(arena, given);
    if (advice.size == 0 && !built_in) advice = advice_for_kind(arena, given);
    *name = ks_lower_case(arena, built_in ? ks_text_of(built_in->name) : given);
    return refusal(arena, "a kind", given, advice);
}

static ks_text advice_for_label(ks_arena *arena, ks_text name) {
    bool is_label =
        name.size && is_alphanumeric_or(name, "-") && *name.data != '-' && !ks_ends_with(name, "-");
    if (!is_label) {
        return ks_either(advice_for(arena, name),
                         ks_text_of("it has only lower-case letters, digits and -"));
    }
    ks_text lower = ks_lower_case(arena, name);
    return ks_same(lower, name) ? sound : ks_format(arena, "did you mean %t?", lower);
}

ks_text ks_check_namespace_name(ks_arena *arena, ks_text *name) {
    return refusal(arena, "a namespace's name", *name, advice_for_label(arena, *name));
}

ks_text ks_check_container_name(ks_arena *arena, ks_text *name) {
    return refusal(arena, "a container's name", *name, advice_for_label(arena, *name));
}

static ks_text advice_for_object(ks_arena *arena, ks_text name) {
    ks_text advice = advice_for(arena, name);
    if (advice.size) return advice;
    const char *slash = memrchr(name.data, '/', name.size);
    if (slash) {
        return ks_format(arena, "write kind: %t and name: %t", ks_text_between(name.data, slash),
                         ks_text_between(slash + 1, name.data + name.size));
    }
    return ks_mentions(name, "%") || ks_ends_with(name, "-") ? ks_text_of(NO_PATTERNS) : sound;
}

ks_text ks_check_object_name(ks_arena *arena, ks_text *name) {
    return refusal(arena, "an object's name", *name, advice_for_object(arena, *name));
}

/* Some kinds, such as roles, may have almost any name, and theirs mostly have a colon. */
ks_text ks_check_names_for_kinds(ks_arena *arena, ks_texts names, ks_texts kinds) {
    KS_EACH(ks_text, spelling, kinds) {
        const ks_kind *kind = ks_kind_spelt(arena, *spelling);
        if (!(kind && kind->is_workload)) return sound;
    }
    KS_EACH(ks_text, name, names) {
        if (is_alphanumeric_or(*name, ".-") && ks_same(*name, ks_lower_case(arena, *name)))
            continue;
        if (kinds.count == 0 && has_any_of(*name, ":_")) continue;
        return ks_format(arena,
                         "name cannot be \"%t\": a workload's has only lower-case letters, digits, "
                         "- and .; if another kind is meant, give it",
                         *name);
    }
    return sound;
}
