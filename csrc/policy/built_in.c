#include "policy/built_in.h"

#include "kinds/lifecycle.h"
#include "kinds/registry.h"

/* They never fail what might still recover. */
const ks_built_in_rule ks_default_rules[] = {
    {KS_ACTION_FAIL, .class = KS_CLASS_PERMANENT},
    {KS_ACTION_ACCEPT, .class = KS_CLASS_HARMLESS},
    {0},
};

static bool restarts_for_ever(const ks_trouble *trouble) {
    return !trouble->is_in_job &&
           !ks_limits_own_retries(ks_kind_named(trouble->kind, (ks_text){0}));
}

/* A readiness probe only fails, while a liveness or startup probe ends a run. */
static bool is_loop_of_kills(const ks_trouble *trouble) {
    return trouble->has_exit_code && restarts_for_ever(trouble);
}

/* Whether a volume lacks its Secret or ConfigMap, which is the root, or a key. */
static bool lacks_configuration(const ks_trouble *trouble) {
    return trouble->has_root || ks_mentions(trouble->detail, "references non-existent");
}

/* A slow program may yet open a port or a path, so those count only if the rollout changed them. */
static bool has_wrong_field(const ks_trouble *trouble) {
    ks_text field = trouble->field;
    if (!field.data) return false;
    if (ks_texts_include(trouble->changes, field)) return true;
    return !ks_ends_with(field, ".path") &&
           !(ks_ends_with(field, ".port") && trouble->is_field_a_number);
}

#define GIVE_UP_ON(...)                                                                            \
    { KS_ACTION_FAIL, .after = 60, __VA_ARGS__ }

/* To opt into: give up on what has not cleared in a minute. */
const ks_built_in_rule ks_fail_fast_rules[] = {
    GIVE_UP_ON(.class = KS_CLASS_PERSISTENT),
    GIVE_UP_ON(.class = KS_CLASS_CRASH, .test = restarts_for_ever),
    GIVE_UP_ON(.causes = {KS_CAUSE_PROBE_FAILED}, .test = is_loop_of_kills),
    GIVE_UP_ON(.causes = {KS_CAUSE_VOLUME_MOUNT}, .test = lacks_configuration),
    GIVE_UP_ON(.causes = {KS_CAUSE_PROBE_FAILED, KS_CAUSE_UNSCHEDULABLE,
                          KS_CAUSE_PROVISIONING_FAILED},
               .test = has_wrong_field),
    {0},
};

ks_texts ks_causes_of_rule(ks_arena *arena, const ks_built_in_rule *rule) {
    ks_texts names = {0};
    for (ks_cause id = 0; rule->class && id < KS_CAUSE_COUNT; id++) {
        if (ks_class_of(id) == rule->class)
            ks_texts_add(arena, &names, ks_text_of(ks_cause_name(id)));
    }
    for (size_t i = 0; i < KS_COUNT(rule->causes) && rule->causes[i]; i++)
        ks_texts_add(arena, &names, ks_text_of(ks_cause_name(rule->causes[i])));
    return names;
}

bool ks_gives_up(const ks_built_in_rule *rule, const ks_trouble *trouble) {
    return !ks_is(trouble->fault, ks_fault_names[KS_FAULT_INFRASTRUCTURE]) &&
           (!rule->test || rule->test(trouble));
}
