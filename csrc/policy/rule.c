#include "policy/rule.h"

#include "base/duration.h"
#include "base/suggest.h"
#include "kinds/spelling.h"
#include "policy/names.h"
#include "policy/pattern.h"

const char *const ks_action_names[KS_ACTION_COUNT] = {NULL, "fail", "retry", "wait", "accept"};

const char *const ks_trait_names[KS_TRAIT_COUNT] = {
    [KS_TRAIT_CAUSE] = "cause",         [KS_TRAIT_FAULT] = "fault",
    [KS_TRAIT_STATUS] = "status",       [KS_TRAIT_NAMESPACE] = "namespace",
    [KS_TRAIT_NAME] = "name",           [KS_TRAIT_CONTAINER] = "container",
    [KS_TRAIT_EXIT_CODE] = "exit_code", [KS_TRAIT_KIND] = "kind",
    [KS_TRAIT_REASON] = "reason"};

static ks_name_check *const name_checks[KS_TRAIT_COUNT] = {
    [KS_TRAIT_CAUSE] = ks_check_cause_name,   [KS_TRAIT_FAULT] = ks_check_fault_name,
    [KS_TRAIT_STATUS] = ks_check_status_name, [KS_TRAIT_NAMESPACE] = ks_check_namespace_name,
    [KS_TRAIT_NAME] = ks_check_object_name,   [KS_TRAIT_CONTAINER] = ks_check_container_name,
    [KS_TRAIT_KIND] = ks_check_kind_name,     [KS_TRAIT_REASON] = ks_check_reason_name};

/* All that read a value return what it should have been, or nothing. */

static ks_text unless(bool is_sound, const char *expected) {
    return ks_text_of(is_sound ? "" : expected);
}

static ks_text read_integer(ks_arena *arena, ks_rule_value value, int64_t least, ks_int *integer) {
    double number = value.number;
    bool fits = value.type == KS_GIVEN_NUMBER && number >= (double)least && number < 0x1p53;
    if (!fits || number != (double)(int64_t)number)
        return ks_format(arena, "a whole number, %d or more", least);
    *integer = ks_int_of((int64_t)number);
    return (ks_text){0};
}

static ks_text read_wanted(ks_arena *arena, ks_trait trait, ks_rule_value value, ks_text *wanted) {
    *wanted = value.text;
    if (name_checks[trait]) return name_checks[trait](arena, wanted);
    ks_int code = {0};
    ks_text expected = read_integer(arena, value, INT32_MIN, &code);
    *wanted = ks_format(arena, "%d", ks_or(code, 0));
    return expected;
}

static ks_text read_trait(ks_arena *arena, ks_rule *rule, ks_trait trait, ks_rule_value value) {
    bool is_list = value.type == KS_GIVEN_LIST;
    ks_texts *wanted = &rule->wanted[trait];
    for (size_t i = 0; i < (is_list ? value.list.count : 1); i++) {
        ks_text expected = read_wanted(arena, trait, is_list ? value.list.items[i] : value,
                                       KS_ADD(arena, *wanted));
        if (expected.size) return expected;
    }
    ks_texts_sort(*wanted);
    return unless(wanted->count, "a value or a list that is not empty");
}

static ks_text read_action(ks_arena *arena, ks_rule *rule, ks_rule_value value) {
    ks_texts actions = {0};
    for (ks_rule_action action = KS_NO_ACTION + 1; action < KS_ACTION_COUNT; action++) {
        ks_texts_add(arena, &actions, ks_text_of(ks_action_names[action]));
        if (ks_is(value.text, ks_action_names[action])) rule->action = action;
    }
    return ks_check_choice(arena, value.text, actions);
}

static ks_text read_message(ks_arena *arena, ks_rule *rule, ks_rule_value value) {
    if (value.type != KS_GIVEN_TEXT) return ks_text_of("a string");
    rule->message = value.text;
    rule->hyphenated = ks_hyphenated_pattern(arena, value.text);
    return unless(rule->hyphenated.data || ks_is_phrase(value.text),
                  "a valid Lua pattern; put % before each of ( ) [ % that stands for itself");
}

static ks_text read_value(ks_arena *arena, ks_rule *rule, ks_text key, ks_rule_value value) {
    for (ks_trait trait = 0; trait < KS_TRAIT_COUNT; trait++) {
        if (ks_is(key, ks_trait_names[trait])) return read_trait(arena, rule, trait, value);
    }
    if (ks_is(key, "action")) return read_action(arena, rule, value);
    if (ks_is(key, "message")) return read_message(arena, rule, value);
    if (ks_is(key, "min_restarts")) return read_integer(arena, value, 0, &rule->min_restarts);
    if (ks_is(key, "max_attempts")) return read_integer(arena, value, 1, &rule->max_attempts);
    if (ks_is(key, "outdated")) {
        rule->outdated = ks_int_of(value.number != 0);
        return unless(value.type == KS_GIVEN_BOOLEAN, "a boolean");
    }
    if (ks_is(key, "after")) {
        rule->has_after = true;
        rule->after = value.type == KS_GIVEN_NUMBER ? value.number : ks_duration_parse(value.text);
        return unless(rule->after >= 0, "seconds or a duration such as \"90s\"");
    }
    rule->has_when = true;
    return unless(value.type == KS_GIVEN_FUNCTION, "a function");
}

#define KEYS                                                                                       \
    "action after cause container exit_code fault kind max_attempts message min_restarts name "    \
    "namespace outdated reason status when"

ks_text ks_set_rule_key(ks_arena *arena, ks_rule *rule, ks_text key, ks_rule_value value) {
    if (!ks_is_among(key, KEYS)) {
        ks_text guess = ks_suggest(arena, key, ks_with_words(arena, (ks_texts){0}, KEYS));
        return ks_format(arena, "unknown key %t%t", key, guess);
    }
    ks_text expected = read_value(arena, rule, key, value);
    return expected.size ? ks_format(arena, "%t must be %t", key, expected) : expected;
}

ks_text ks_check_whole_rule(ks_arena *arena, const ks_rule *rule) {
    if (!rule->action) return ks_text_of("action is missing: fail, retry, wait or accept");
    if (ks_has(rule->max_attempts) && rule->action != KS_ACTION_RETRY)
        return ks_text_of("max_attempts goes only with the action retry");
    return ks_check_names_for_kinds(arena, rule->wanted[KS_TRAIT_NAME],
                                    rule->wanted[KS_TRAIT_KIND]);
}

const ks_notice *ks_warning_named_by(const ks_rule *rule, const ks_subject *subject) {
    KS_EACH(ks_notice, warning, subject->warnings) {
        if (ks_texts_have(rule->wanted[KS_TRAIT_REASON], warning->reason)) return warning;
    }
    return NULL;
}

static bool has_kind(ks_arena *arena, ks_texts wanted, const ks_subject *subject) {
    ks_arena mark = *arena;
    ks_text kind = subject->traits[KS_TRAIT_KIND];
    const ks_text names[] = {ks_lower_case(arena, kind), ks_guess_plural(arena, kind)};
    bool is_found = false;
    for (size_t i = 0; i < KS_COUNT(names) && !is_found; i++) {
        is_found = ks_texts_have(wanted, names[i]) ||
                   ks_texts_have(wanted, ks_format(arena, "%t.%t", names[i], subject->group));
    }
    ks_arena_rewind(arena, mark);
    return is_found;
}

bool ks_rule_describes(ks_arena *arena, const ks_rule *rule, const ks_subject *subject) {
    for (ks_trait trait = 0; trait < KS_TRAIT_COUNT; trait++) {
        ks_texts wanted = rule->wanted[trait];
        if (wanted.count == 0) continue;
        bool is_met = trait == KS_TRAIT_KIND ? has_kind(arena, wanted, subject)
                                             : ks_texts_have(wanted, subject->traits[trait]);
        if (!is_met && !(trait == KS_TRAIT_REASON && ks_warning_named_by(rule, subject)))
            return false;
    }
    return ks_or(rule->outdated, subject->is_outdated) == subject->is_outdated &&
           subject->restarts >= (double)ks_or(rule->min_restarts, 0);
}
