#include "store/selector.h"

#include "decode/json.h"
#include "model/event.h"

enum { LONGEST_NAME = 63, LONGEST_PREFIX = 253 };

static bool take(ks_text *rest, const char *word) {
    while (rest->size && strchr(" \t\r\n", *rest->data) && *rest->data) rest->data++, rest->size--;
    size_t size = strlen(word);
    if (!ks_starts_with(*rest, (ks_text){word, size})) return false;
    *rest = (ks_text){rest->data + size, rest->size - size};
    return true;
}

static ks_text take_word(ks_text *rest) {
    take(rest, "");
    ks_text word = {rest->data, 0};
    for (; rest->size; rest->data++, rest->size--, word.size++) {
        if (!ks_is_alphanumeric(*rest->data) && !(*rest->data && strchr("-_./", *rest->data)))
            break;
    }
    return word;
}

/* A label's value, or its key after the prefix. */
static bool is_name(ks_text name) {
    return name.size && name.size <= LONGEST_NAME && !ks_mentions(name, "/") &&
           ks_is_alphanumeric(name.data[0]) && ks_is_alphanumeric(name.data[name.size - 1]);
}

static bool is_key(ks_text key) {
    ks_text prefix = ks_before(key, "/"), part;
    if (!prefix.data) return is_name(key);
    bool is_sound = prefix.size && prefix.size <= LONGEST_PREFIX && !ks_ends_with(prefix, ".");
    for (size_t i = 0; i < prefix.size; i++)
        is_sound &= prefix.data[i] != '_' && (prefix.data[i] < 'A' || prefix.data[i] > 'Z');
    while (ks_next_part(&prefix, '.', &part))
        is_sound &= part.size && part.data[0] != '-' && !ks_ends_with(part, "-");
    return is_sound && is_name(ks_after(key, "/"));
}

static ks_int integer_in(ks_text text) {
    bool is_integer = text.size > 0;
    for (size_t i = 0; i < text.size; i++)
        is_integer &= ks_is_digit(text.data[i]) || (i == 0 && text.size > 1 && *text.data == '-');
    return is_integer ? ks_int_parse(text) : (ks_int){0};
}

/* Reads and tests a selector in one pass. `is_malformed` is only meaningful without labels. */
typedef struct {
    ks_text rest;
    const ks_map *labels;
    bool is_malformed;
    ks_arena *arena; /* if given, `named` gains each label that is compared */
    ks_map named;
    ks_text key;
} label_test;

static bool is_next_value(label_test *test, ks_text actual) {
    ks_text value = take_word(&test->rest);
    test->is_malformed |= !test->labels && value.size && !is_name(value);
    if (test->arena) *(ks_pair *)KS_ADD(test->arena, test->named) = (ks_pair){test->key, value};
    return actual.data && ks_same(actual, value);
}

static bool is_among_values(label_test *test, ks_text actual) {
    bool is_among = false;
    test->is_malformed |= !take(&test->rest, "(");
    do {
        is_among |= is_next_value(test, actual);
    } while (take(&test->rest, ","));
    test->is_malformed |= !take(&test->rest, ")");
    return is_among;
}

static bool meets_next_requirement(label_test *test) {
    ks_text *rest = &test->rest, actual = {0};
    bool is_negated = take(rest, "!");
    ks_text key = test->key = take_word(rest);
    test->is_malformed |= !test->labels && !is_key(key);
    KS_EACH(ks_pair, label, test->labels ? *test->labels : (ks_map){0}) {
        if (ks_same(label->key, key)) actual = ks_either(label->value, ks_text_of(""));
    }
    if (is_negated) return !actual.data;
    if (take(rest, "==") || take(rest, "=")) return is_next_value(test, actual);
    if (take(rest, "!=")) return !is_next_value(test, actual);
    if (take(rest, "in")) return is_among_values(test, actual);
    if (take(rest, "notin")) return !is_among_values(test, actual);
    bool is_upper_bound = take(rest, "<");
    if (!is_upper_bound && !take(rest, ">")) return actual.data != NULL;
    ks_int bound = integer_in(take_word(rest)), number = integer_in(actual);
    test->is_malformed |= ks_or(bound, -1) < 0;
    return ks_has(number) && (is_upper_bound ? ks_above(bound, number) : ks_above(number, bound));
}

static bool meets_requirements(label_test *test) {
    bool meets_all = true;
    if (take(&test->rest, "") && test->rest.size == 0) return true;
    do {
        meets_all &= meets_next_requirement(test);
    } while ((meets_all || !test->labels) && take(&test->rest, ","));
    return meets_all;
}

ks_alternatives ks_required_labels(ks_arena *arena, ks_text selector) {
    ks_alternatives required = {0};
    label_test test = {selector, .arena = arena};
    do {
        test.named = (ks_map){0};
        /* With no labels, only the requirements that exclude are met. */
        if (!meets_next_requirement(&test) && test.named.count)
            *(ks_map *)KS_ADD(arena, required) = test.named;
    } while (take(&test.rest, ","));
    return required;
}

typedef struct {
    ks_text whole, field, value;
    bool is_negated, is_malformed;
} field_term;

static bool next_term(ks_arena *arena, ks_text *rest, field_term *term) {
    while (rest->size && *rest->data == ',') rest->data++, rest->size--;
    if (rest->size == 0) return false;
    const char *start = rest->data;
    char *value = ks_allocate(arena, rest->size);
    *term = (field_term){.field = take_word(rest), .value = {value, 0}};
    term->is_malformed = rest->size && *rest->data != '!' && *rest->data != '=';
    term->is_negated = take(rest, "!=");
    term->is_malformed |= !(term->is_negated || take(rest, "==") || take(rest, "="));
    for (; rest->size && *rest->data != ','; rest->data++, rest->size--) {
        bool is_escape = *rest->data == '\\' && rest->size > 1 && strchr("\\,=", rest->data[1]);
        term->is_malformed |= !is_escape && (*rest->data == '\\' || *rest->data == '=');
        if (is_escape) rest->data++, rest->size--;
        value[term->value.size++] = *rest->data;
    }
    term->whole = ks_text_between(start, rest->data);
    term->is_malformed |= term->field.size == 0 || term->field.data != start;
    return true;
}

/* A field's entry in the kind's `selectable`, or nothing. */
static ks_text declaration_of(const ks_kind *kind, ks_text field) {
    ks_text all = ks_text_of(kind->selectable ? kind->selectable : ""), declaration;
    while (ks_next_part(&all, ' ', &declaration)) {
        ks_text rest = declaration;
        if (ks_same(take_word(&rest), field)) return declaration;
    }
    return (ks_text){0};
}

ks_text ks_check_selector(ks_arena *arena, const ks_selector *selector, ks_text kind_name,
                          const ks_kind *kind) {
    ks_text rest = selector->fields;
    for (field_term term; next_term(arena, &rest, &term);) {
        if (term.is_malformed) {
            return ks_format(arena,
                             "\"%t\" is not a field selector; write one like status.phase=Failed",
                             term.whole);
        }
        if (!ks_is_among(term.field, "metadata.name metadata.namespace") &&
            declaration_of(kind, term.field).size == 0)
            return ks_format(arena, "a %t cannot be selected by the field %t", kind_name,
                             term.field);
    }
    label_test test = {.rest = selector->labels};
    meets_requirements(&test);
    if (!test.is_malformed && test.rest.size == 0) return (ks_text){0};
    return ks_format(arena, "\"%t\" is not a label selector; write one like app=web,tier in (a,b)",
                     selector->labels);
}

static ks_text value_in_json(ks_arena *arena, ks_text json, ks_text declaration) {
    ks_value object = ks_json_value(arena, json);
    ks_text paths = ks_either(ks_before(declaration, "="), declaration), path;
    if (ks_mentions(paths, ":")) paths = ks_after(paths, ":");
    while (ks_next_part(&paths, ':', &path)) {
        const ks_value *value = path.size ? ks_value_at(&object, path) : NULL;
        if (!value) continue;
        if (value->type == KS_STRING && value->text.size) return value->text;
        if (value->type == KS_BOOLEAN) return ks_text_of(value->is_true ? "true" : "false");
        if (value->type == KS_INTEGER) return ks_format(arena, "%d", ks_or(value->number, 0));
    }
    return ks_after(declaration, "=");
}

static ks_text value_of(ks_arena *arena, ks_text field, ks_candidate candidate, ks_text *problem) {
    const ks_object *object = candidate.object;
    ks_reference subject = object->involved ? *object->involved : (ks_reference){0};
    if (ks_is(field, "metadata.name")) return object->meta.name;
    if (ks_is(field, "metadata.namespace")) return object->meta.namespace;
    if (ks_is(field, "status.phase")) return object->status.phase;
    if (ks_is(field, "spec.nodeName")) return object->spec.node_name;
    if (ks_is(field, "involvedObject.uid")) return subject.uid;
    if (ks_is(field, "involvedObject.name")) return subject.name;
    if (ks_is(field, "reason") && ks_is_event(object)) return ks_event_of(object)->reason;
    ks_text json = candidate.record ? ks_json_in(arena, candidate.record) : candidate.json;
    if (json.size == 0)
        *problem =
            ks_format(arena, "protobuf cannot be selected by %t, and nor can a capture", field);
    return value_in_json(arena, json, declaration_of(object->type, field));
}

/* The model has each of these. */
static const char *const INDEXED_FIELDS[] = {"spec.nodeName", "involvedObject.name",
                                             "involvedObject.uid"};

ks_map ks_indexed_fields_of(ks_arena *arena, const ks_object *object) {
    ks_map found = {0};
    for (size_t i = 0; i < KS_COUNT(INDEXED_FIELDS); i++) {
        ks_text field = ks_text_of(INDEXED_FIELDS[i]);
        ks_text value = value_of(arena, field, (ks_candidate){.object = object}, &(ks_text){0});
        if (value.size) *(ks_pair *)KS_ADD(arena, found) = (ks_pair){field, value};
    }
    return found;
}

ks_map ks_required_fields(ks_arena *arena, ks_text selector) {
    ks_map found = {0};
    for (field_term term; next_term(arena, &selector, &term);) {
        for (size_t i = 0; i < KS_COUNT(INDEXED_FIELDS); i++) {
            if (ks_is(term.field, INDEXED_FIELDS[i]) && !term.is_negated && term.value.size)
                *(ks_pair *)KS_ADD(arena, found) = (ks_pair){term.field, term.value};
        }
    }
    return found;
}

static bool has_owner(const ks_metadata *meta, ks_text uid) {
    KS_EACH(ks_owner, owner, meta->owners) {
        if (ks_same(owner->uid, uid)) return true;
    }
    return false;
}

bool ks_selects(ks_arena *arena, const ks_selector *selector, ks_candidate candidate,
                ks_text *problem) {
    const ks_metadata *meta = &candidate.object->meta;
    if (selector->namespace.size && !ks_same(selector->namespace, meta->namespace)) return false;
    if (selector->name.size && !ks_same(selector->name, meta->name)) return false;
    if (selector->owner.size && !has_owner(meta, selector->owner)) return false;
    if (selector->labels.size) {
        *problem = ks_check_fields(arena, candidate.object, KS_LABELS);
        if (!meets_requirements(&(label_test){selector->labels, .labels = &meta->labels}))
            return false;
    }
    ks_text rest = selector->fields;
    for (field_term term; !problem->size && next_term(arena, &rest, &term);) {
        if (ks_same(value_of(arena, term.field, candidate, problem), term.value) == term.is_negated)
            return false;
    }
    return problem->size == 0;
}
