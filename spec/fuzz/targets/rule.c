/* The input is a policy's rule: its lines are keys and values in turn. */
#include "../trial.h"

#include "policy/names.h"
#include "policy/policy.h"

static bool passes(const ks_question *question, size_t rule, ks_rule_test test) {
    (void)question, (void)rule, (void)test;
    return true;
}

/* A rule that was taken must match the names that it was given, as it keeps them. */
static void require_match(trial *t, ks_rule *rule) {
    ks_question question = {.age = rule->after, .passes = passes};
    for (ks_trait trait = 0; trait < KS_TRAIT_COUNT; trait++) {
        if (rule->wanted[trait].count) question.subject.traits[trait] = *rule->wanted[trait].items;
    }
    ks_policy policy = {{rule, 1}, .own_rules = 1};
    REQUIRE(ks_ask_policy(&t->arena, &policy, question).rule == rule);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    trial t;
    begin_trial(&t);
    ks_rule rule = {.action = KS_ACTION_RETRY};
    ks_text rest = {(const char *)data, size}, key, text, problem = {0};
    while (!problem.size && ks_next_part(&rest, '\n', &key) && ks_next_part(&rest, '\n', &text)) {
        /* A block of its exact size, so that ASan sees a read past its end. */
        text = ks_copy_text(&t.arena, text);
        note_text(&t, ks_meaning_of_word(&t.arena, text).problem);
        problem =
            ks_set_rule_key(&t.arena, &rule, key, (ks_rule_value){KS_GIVEN_TEXT, .text = text});
    }
    if (!problem.size) problem = ks_check_whole_rule(&t.arena, &rule);
    note_text(&t, problem);
    note_text(&t, rule.hyphenated);
    if (!problem.size) require_match(&t, &rule);
    end_trial(&t);
    return 0;
}
