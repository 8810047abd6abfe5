#include "kinds/custom/known.h"

#include "kinds/custom/fields.h"

static bool is_in_group(ks_text group, const char *pattern) {
    return *pattern == '*' ? ks_ends_with(group, pattern + 1) : ks_is(group, pattern);
}

static bool has_spec(const ks_object *object, ks_spec_match match) {
    if (match == KS_ANY_SPEC) return true;
    if (!object->own || !object->type->is_custom) return false;
    const ks_custom *own = object->own;
    if (match == KS_OF_TYPE_OCI) return ks_is(own->type, "oci");
    if (match == KS_FOR_A_PROVIDER) return own->for_provider.type != KS_NOTHING;
    if (match == KS_AS_A_DAEMON_SET) return ks_is(own->mode, "DaemonSet");
    if (match == KS_INACTIVE) return ks_is(own->desired_state, "Inactive");
    return ks_is(own->rebalance_template, "true");
}

static ks_values parent_refs_of(const ks_object *object) {
    const ks_value *refs = &ks_custom_fields(object)->parent_refs;
    return refs->type == KS_ARRAY ? ks_children(refs) : (ks_values){0};
}

/* The first row from `known` on that has its group and kind, or the one that ends the table. */
static const ks_known_kind *next_row(const ks_object *object, const ks_known_kind *known) {
    ks_text group = known->group ? ks_group_of(object->api_version) : (ks_text){0};
    while (known->group && !(is_in_group(group, known->group) &&
                             (!known->kinds || ks_is_among(object->kind, known->kinds))))
        known++;
    return known;
}

size_t ks_first_row_for(const ks_object *object) {
    return (size_t)(next_row(object, ks_known_kinds) - ks_known_kinds);
}

static const ks_known_kind *row_of(const ks_object *object) {
    size_t first = object->own && object->type->is_custom ? ks_custom_fields(object)->first_row : 0;
    const ks_known_kind *known = next_row(object, ks_known_kinds + first);
    while (known->group && !has_spec(object, known->spec)) known = next_row(object, known + 1);
    return known->group ? known : NULL;
}

const ks_known_kind *ks_known_kind_of(const ks_object *object) {
    const ks_known_kind *row = row_of(object);
    return row && !row->may_lack_status ? row : NULL;
}

bool ks_may_lack_status(const ks_object *object) {
    const ks_known_kind *row = row_of(object);
    return row && row->may_lack_status;
}

typedef struct {
    ks_signals *signals;
    const ks_known_kind *known;
    bool has_known_field; /* it has a field or a goal that the row names */
} check;

static const ks_condition *first_of(ks_conditions conditions, ks_text alternatives) {
    for (ks_text type; ks_next_part(&alternatives, '|', &type);) {
        KS_EACH(ks_condition, c, conditions) {
            if (ks_same(c->type, type)) return c;
        }
    }
    return NULL;
}

static void note_absent(const check *k, ks_text what) {
    ks_text message = ks_format(k->signals->arena, "Its controller has not written %t yet", what);
    ks_note_signal(k->signals, (ks_signal){KS_PROGRESSING, KS_OF_A_PART, ks_text_of("NoStatus"),
                                           .message = message});
}

static bool only_waits(const ks_known_kind *known, const ks_condition *c) {
    if (ks_is_among(c->reason, known->wait_reasons)) return true;
    for (size_t i = 0; i < KS_COUNT(known->wait_phrases) && known->wait_phrases[i]; i++) {
        if (ks_mentions(c->message, known->wait_phrases[i])) return true;
    }
    return false;
}

static void note_goal(check *k, const ks_condition *c) {
    k->has_known_field = true;
    ks_arena *arena = k->signals->arena;
    ks_health_state reason = ks_health_of_words(ks_words_of(arena, c->reason)),
                    says = KS_PROGRESSING;
    bool is_failure = k->known->false_is_failure ? k->known->is_run || reason != KS_PROGRESSING
                                                 : reason == KS_DEGRADED;
    bool is_waiting = ks_is(c->status, "False") && only_waits(k->known, c);
    if (ks_is(c->status, "False") && is_failure && !is_waiting) says = KS_DEGRADED;
    if (ks_is_among(c->reason, k->known->pause_reasons)) says = KS_PAUSED;
    if (ks_is(c->status, "True")) says = KS_HEALTHY;
    ks_signal signal = ks_signal_of_condition(arena, c, says, KS_OF_THE_WHOLE);
    if (is_waiting) signal.weight = KS_WHAT_IS_AWAITED;
    /* Each is demanded, so none may be left over from an earlier spec. */
    if (ks_is_behind(k->signals->object, c->observed_generation))
        signal.weight = KS_READY_CONDITION;
    ks_note_signal(k->signals, signal);
}

static ks_health_state health_when_true(const ks_known_kind *known, ks_text type) {
    if (ks_is_among(type, known->failures)) return KS_DEGRADED;
    if (ks_is_among(type, known->activities)) return KS_PROGRESSING;
    return ks_is_among(type, known->pauses) ? KS_PAUSED : KS_NO_SIGNAL;
}

/* cert-manager stops Issuing when it fails, and says so nowhere else. It leaves that in place if
 * the spec then goes back to one that needs no issuing. */
static bool has_stopped_trying(const check *k, const ks_condition *activity) {
    if (ks_is_behind(k->signals->object, activity->observed_generation)) return false;
    if (k->known->success_reason) return !ks_is(activity->reason, k->known->success_reason);
    return ks_says_failed(ks_words_of(k->signals->arena, activity->reason));
}

static ks_health_state health_of_condition(const check *k, const ks_condition *c) {
    ks_health_state says = health_when_true(k->known, c->type);
    if (!says) return says;
    ks_texts reason = ks_words_of(k->signals->arena, c->reason);
    /* Argo CD's have no status, and hold by being there. */
    if (c->status.size && !ks_is(c->status, "True"))
        return says == KS_PROGRESSING && has_stopped_trying(k, c) ? KS_DEGRADED : KS_NO_SIGNAL;
    /* Strimzi is NotReady both while it creates a cluster and when it cannot. */
    bool is_waiting =
        says == KS_DEGRADED && !k->known->is_run && ks_health_of_words(reason) == KS_PROGRESSING;
    return is_waiting ? KS_PROGRESSING : says;
}

static void read_conditions(check *k, const ks_value *holder, bool is_required) {
    ks_arena *arena = k->signals->arena;
    const ks_known_kind *known = k->known;
    ks_conditions conditions = ks_current_conditions(arena, ks_get(holder, "conditions"));
    KS_EACH(ks_condition, c, conditions) {
        if (ks_note_standard_condition(k->signals, c)) continue;
        if (ks_is_among(c->type, known->optional)) note_goal(k, c);
        ks_health_state says = health_of_condition(k, c);
        ks_note_signal(k->signals, ks_signal_of_condition(arena, c, says, KS_OF_THE_WHOLE));
    }
    for (ks_text rest = ks_text_of(known->required ? known->required : ""), types;
         ks_next_part(&rest, ' ', &types);) {
        const ks_condition *goal = first_of(conditions, types);
        if (goal) note_goal(k, goal);
        k->signals->is_incomplete |= !goal && is_required;
        if (!goal && is_required && k->signals->worst.says != KS_PAUSED)
            note_absent(
                k, ks_format(arena, "the condition %t", ks_either(ks_before(types, "|"), types)));
    }
}

static bool is_listed(ks_text value, const char *values) {
    for (ks_text rest = ks_text_of(values ? values : ""), one; ks_next_part(&rest, '|', &one);) {
        if (ks_same(one, value) || ks_is(one, "*")) return true;
    }
    return false;
}

static void read_field(check *k, const ks_known_field *rule, const ks_value *root) {
    ks_text path = ks_text_of(rule->path);
    const char *dot = strrchr(rule->path, '.');
    const ks_value *field = ks_value_at(root, path);
    const ks_value *holder = dot ? ks_value_at(root, ks_text_between(rule->path, dot)) : root;
    ks_text word = ks_word_in(field);
    if (word.size == 0) {
        if (rule->done) note_absent(k, ks_format(k->signals->arena, "status.%t", path));
        return;
    }
    k->has_known_field = true;
    ks_health_state says =
        rule->done || is_listed(word, rule->busy) ? KS_PROGRESSING : KS_NO_SIGNAL;
    if (is_listed(word, rule->done))
        says = KS_HEALTHY;
    else if (is_listed(word, rule->paused))
        says = KS_PAUSED;
    else if (is_listed(word, rule->failed))
        says = KS_DEGRADED;
    k->signals->is_incomplete |= says == KS_PAUSED;
    ks_value named = *field;
    named.key = path;
    ks_note_signal(k->signals, ks_signal_of_field(k->signals->arena, holder, &named, says));
}

static void read_fields(check *k) {
    const ks_value *status = k->signals->status;
    for (size_t i = 0; i < KS_COUNT(k->known->fields) && k->known->fields[i].path; i++) {
        const ks_known_field *rule = &k->known->fields[i];
        ks_values roots = rule->each ? ks_children(ks_get(status, rule->each))
                                     : (ks_values){.items = status, .count = 1};
        KS_EACH(ks_value, root, roots) read_field(k, rule, root);
    }
}

static void read_tally(const check *k, ks_known_tally tally) {
    const ks_value *status = k->signals->status;
    ks_text names = ks_text_of(tally.part), name = ks_either(ks_before(names, "|"), names);
    int64_t part = 0, whole = ks_or(ks_integer_at(status, tally.whole), 0);
    for (ks_text one; ks_next_part(&names, '|', &one);) {
        const ks_value *count = ks_value_at(status, one);
        bool is_kept = tally.sign && ks_get(status, tally.sign)->type != KS_NOTHING;
        if (count->type != KS_INTEGER && !is_kept) continue;
        name = one;
        part = count->type == KS_INTEGER ? ks_or(count->number, 0) : 0;
        break;
    }
    if (part >= whole) return;
    ks_text message = ks_format(k->signals->arena, "%t: %d/%d", name, part, whole);
    ks_note_signal(k->signals, (ks_signal){KS_PROGRESSING, KS_OF_A_PART, ks_text_of("LessReady"),
                                           .message = message});
}

/* Says whether it is hibernating. */
static bool note_hibernation(check *k) {
    if (!k->known->hibernation) return false;
    ks_arena *arena = k->signals->arena;
    const ks_condition *c =
        first_of(ks_current_conditions(arena, ks_get(k->signals->status, "conditions")),
                 ks_text_of(k->known->hibernation));
    if (!c || !ks_is(c->status, "True")) return false;
    ks_note_signal(k->signals, ks_signal_of_condition(arena, c, KS_PAUSED, KS_OF_THE_WHOLE));
    return true;
}

static bool is_stale(const ks_signals *signals, const ks_value *part) {
    ks_values conditions = ks_children(ks_get(part, "conditions"));
    return conditions.count &&
           ks_is_behind(signals->object, ks_integer_at(conditions.items, "observedGeneration"));
}

static bool may_be_same(const ks_value *a, const ks_value *b, const char *key) {
    ks_text left = ks_string_at(a, key), right = ks_string_at(b, key);
    return !left.size || !right.size || ks_same(left, right);
}

/* Controllers fill in defaults, and may write one entry for several listeners of a Gateway. */
static bool answers(const ks_value *part, const ks_value *ref) {
    const ks_value *parent = ks_get(part, "parentRef");
    return ks_same(ks_string_at(parent, "name"), ks_string_at(ref, "name")) &&
           may_be_same(parent, ref, "namespace") && may_be_same(parent, ref, "kind");
}

static void note_missing_parent(const check *k, ks_values parts) {
    enum { MOST_PARENTS = 32 }; /* that the API lets a route have */
    ks_values refs = parent_refs_of(k->signals->object);
    for (size_t i = 0; i < refs.count && i < MOST_PARENTS; i++) {
        ks_text name = ks_string_at(&refs.items[i], "name");
        bool is_answered = name.size == 0;
        KS_EACH(ks_value, part, parts) is_answered |= answers(part, &refs.items[i]);
        if (is_answered) continue;
        ks_text message = ks_format(k->signals->arena, "Its parent %t has not answered yet", name);
        ks_note_signal(k->signals, (ks_signal){KS_PROGRESSING, KS_OF_THE_WHOLE,
                                               ks_text_of("NoStatus"), .message = message});
    }
}

/* A controller that has seen this spec may still have left an entry for a parent that it dropped.
 */
static void read_parts(check *k, ks_values parts, bool are_required) {
    ks_texts up_to_date = {0};
    KS_EACH(ks_value, part, parts) {
        ks_text controller = ks_string_at(part, "controllerName");
        if (controller.size && !is_stale(k->signals, part))
            ks_texts_add(k->signals->arena, &up_to_date, controller);
    }
    ks_texts_sort(up_to_date);
    KS_LIST(ks_value) kept = {0};
    KS_EACH(ks_value, part, parts) {
        bool is_left_over = is_stale(k->signals, part) &&
                            ks_texts_have(up_to_date, ks_string_at(part, "controllerName"));
        if (!is_left_over) *(ks_value *)KS_ADD(k->signals->arena, kept) = *part;
    }
    parts = (ks_values){.items = kept.items, .count = kept.count};
    if (k->known->has_parents) note_missing_parent(k, parts);
    KS_EACH(ks_value, part, parts) read_conditions(k, part, are_required);
}

static bool demands_nothing(const ks_known_kind *known) {
    for (size_t i = 0; i < KS_COUNT(known->fields); i++) {
        if (known->fields[i].done) return false;
    }
    return !known->required;
}

bool ks_read_as_known(ks_signals *signals, const ks_known_kind *known, ks_int wanted_replicas) {
    check k = {signals, known, false};
    ks_values parts =
        known->parts ? ks_children(ks_get(signals->status, known->parts)) : (ks_values){0};
    read_fields(&k);
    if (note_hibernation(&k)) return true;
    /* An object that has conditions of its own demands them there, and of its parts only if they
     * say. */
    bool has_own = ks_get(signals->status, "conditions")->type != KS_NOTHING || parts.count == 0;
    if (has_own) read_conditions(&k, signals->status, true);
    read_parts(&k, parts, !has_own);
    if (known->counts_replicas) ks_note_replicas(signals, wanted_replicas);
    if (known->tally.part) read_tally(&k, known->tally);
    if (demands_nothing(known)) {
        ks_text message = ks_text_of("Resource is current");
        ks_note_signal(signals, (ks_signal){KS_HEALTHY, KS_OF_THE_WHOLE, .message = message});
    }
    ks_health_state says = signals->worst.says;
    signals->worst.is_final |= known->is_run && (says == KS_HEALTHY || says == KS_DEGRADED);
    return k.has_known_field;
}
