#include "capture/object.h"

#include "base/timestamp.h"
#include "capture/format.h"
#include "capture/status.h"
#include "decode/json.h"
#include "graph/join.h"
#include "model/lookup.h"
#include "rules/container_cause.h"

typedef struct {
    ks_arena *arena;
    const ks_object *object; /* NULL if there is nothing to hide */
    ks_hider *hider;
} walk;

static ks_value string(ks_text text) { return (ks_value){.type = KS_STRING, .text = text}; }

static ks_value integer(ks_int number) {
    return (ks_value){.type = ks_has(number) ? KS_INTEGER : KS_NOTHING, .number = number};
}

static void add(ks_arena *arena, ks_value *parent, ks_text key, ks_value value) {
    ks_value *child = ks_add_child(arena, parent, key);
    value.key = key;
    value.position = child->position;
    *child = value;
}

static bool is_named(const ks_field *field, const char *names) {
    return ks_is_among((ks_text){field->name, field->name_size}, names);
}

static ks_text safe_text(const walk *w, const ks_schema *schema, const ks_field *field,
                         ks_text text) {
    if (!w->object) return text;
    if (is_named(field, "uid")) return ks_given_uid(text);
    if (is_named(field, "image")) return ks_hide_login(w->hider, text);
    if (is_named(field, "path")) return ks_hide_query(w->hider, text);
    bool is_secret =
        schema->id == KS_SCHEMA_HEADER ? is_named(field, "value") : is_named(field, "certificate");
    return is_secret ? w->hider->hide(w->hider, text) : text;
}

/* Whether the pod's own status says that this program could not be started. */
static bool is_quoted(const ks_object *pod, ks_text program) {
    const ks_container_status *c;
    for (size_t i = 0; program.size && (c = ks_container_at(pod, i)) != NULL; i++) {
        const ks_terminated *ending = c->state.terminated, *last = c->last_state.terminated;
        if ((c->state.waiting && ks_same(ks_program_in(c->state.waiting->message), program)) ||
            (ending && ks_same(ks_program_in(ending->message), program)) ||
            (last && ks_same(ks_program_in(last->message), program)))
            return true;
    }
    return false;
}

/* Of a container's command, rules read that it runs a script, and which program failed to start. */
static ks_text safe_word(const walk *w, const ks_schema *schema, const ks_field *field,
                         ks_texts words, size_t index) {
    if (!w->object || !is_named(field, "command args")) return words.items[index];
    bool is_of_container = schema->id != KS_SCHEMA_EXEC;
    if (is_of_container && index < 2 && is_named(field, "command") && ks_runs_script(words))
        return index ? words.items[1] : ks_text_of("sh");
    if (is_of_container && index == 0 && is_quoted(w->object, *words.items)) return *words.items;
    return w->hider->hide(w->hider, words.items[index]);
}

static ks_value parent_names(ks_arena *arena, const ks_value *refs) {
    ks_value list = {.type = KS_ARRAY};
    KS_EACH(ks_value, ref, ks_children(refs)) {
        ks_value names = {.type = KS_OBJECT};
        KS_EACH(ks_value, member, ks_children(ref)) {
            if (member->type == KS_STRING && ks_is_among(member->key, "kind namespace name"))
                add(arena, &names, member->key, *member);
        }
        add(arena, &list, (ks_text){0}, names);
    }
    return refs->type == KS_ARRAY ? list : (ks_value){0};
}

/* Of any other such field, rules read only that it is there, or that it is false. */
static ks_value safe_value(const walk *w, const ks_field *field, const ks_value *value) {
    if (is_named(field, "status")) return ks_needed_status(w->arena, w->object);
    if (is_named(field, "parentRefs")) return parent_names(w->arena, value);
    bool is_plain = value->type == KS_NOTHING || ks_is_among(ks_word_in(value), "True False");
    return is_plain ? *value : string(ks_text_of("hidden"));
}

static ks_value safe_template(const walk *w, const ks_field *field, const ks_deferred *json) {
    ks_value whole = ks_parse_deferred(w->arena, json);
    return is_named(field, "spec") ? ks_hide_in_spec(w->hider, &whole)
                                   : ks_hide_in_annotations(w->hider, &whole);
}

static ks_value port(ks_arena *arena, ks_text text) {
    ks_int number = ks_int_parse(text);
    bool is_number = ks_has(number) && ks_same(text, ks_format(arena, "%d", ks_or(number, 0)));
    return is_number ? integer(number) : string(text);
}

static ks_value unless_empty(ks_value value) {
    bool is_empty = value.type == KS_STRING ? value.text.size == 0 : !ks_children(&value).count;
    return is_empty ? (ks_value){0} : value;
}

/* For the types that have no schema. */
static ks_value value_of(const walk *w, const ks_schema *schema, const ks_field *field,
                         const void *member) {
    ks_arena *arena = w->arena;
    const ks_text *text = member;
    const ks_texts *texts = member;
    ks_value all = {.type = KS_ARRAY};
    switch (field->type) {
    case KS_FIELD_TEXT:
        return text->size ? unless_empty(string(safe_text(w, schema, field, *text)))
                          : (ks_value){0};
    case KS_FIELD_PORT: return text->size ? port(arena, *text) : (ks_value){0};
    case KS_FIELD_INTEGER:
    case KS_FIELD_GENERATION: return integer(*(const ks_int *)member);
    case KS_FIELD_TIME:
    case KS_FIELD_MARK: return unless_empty(string(ks_time_format(arena, *(const ks_int *)member)));
    case KS_FIELD_BOOLEAN:
        return (ks_value){.type = *(const bool *)member ? KS_BOOLEAN : KS_NOTHING, .is_true = true};
    case KS_FIELD_VALUE: return safe_value(w, field, member);
    case KS_FIELD_DEFERRED: return safe_template(w, field, member);
    case KS_FIELD_TEXTS:
        for (size_t i = 0; i < texts->count; i++)
            add(arena, &all, (ks_text){0}, string(safe_word(w, schema, field, *texts, i)));
        break;
    case KS_FIELD_INTEGERS:
        KS_EACH(ks_int, number, *(const ks_ints *)member)
            add(arena, &all, (ks_text){0}, integer(*number));
        break;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES:
        all.type = KS_OBJECT;
        KS_EACH(ks_pair, pair, *(const ks_map *)member)
            add(arena, &all, pair->key, string(pair->value));
        break;
    default: break;
    }
    return unless_empty(all);
}

/* A second name for a member, or a message that only protobuf has. */
static bool is_redundant(const ks_schema *schema, const ks_field *field) {
    if (field > schema->fields && field->offset == field[-1].offset && field->size &&
        field[-1].size)
        return true;
    return field->type == KS_FIELD_STRUCT &&
           is_named(field, "handler volumeSource localObjectReference");
}

/* NOLINTBEGIN(misc-no-recursion): the field table bounds it. */
static void fill(const walk *w, const ks_schema *schema, const char *model, ks_value *object);

/* `value` has what another schema has put under the same key, if any. */
static void fill_member(const walk *w, const ks_schema *schema, const ks_field *field,
                        const char *member, ks_value *value) {
    const char *target = member;
    ks_any_list list;
    switch (field->type) {
    case KS_FIELD_OPTIONAL:
    case KS_FIELD_ENTRIES: memcpy(&target, member, sizeof target); /* fall through */
    case KS_FIELD_STRUCT:
        if (!target || (value->type && value->type != KS_OBJECT)) return;
        bool must_stay = value->type || field->type == KS_FIELD_OPTIONAL;
        fill(w, field->schema, target, value);
        if (!must_stay) *value = unless_empty(*value);
        return;
    case KS_FIELD_LIST:
        memcpy(&list, member, sizeof list);
        if (list.count == 0 || (value->type && value->type != KS_ARRAY)) return;
        value->type = KS_ARRAY;
        for (size_t i = 0; i < list.count; i++) {
            if (i == value->children.count) ks_add_child(w->arena, value, (ks_text){0});
            fill(w, field->schema, list.items + i * field->schema->size, &value->children.items[i]);
        }
        return;
    default:
        if (!value->type) *value = value_of(w, schema, field, member);
    }
}

static void fill(const walk *w, const ks_schema *schema, const char *model, ks_value *object) {
    object->type = KS_OBJECT;
    size_t shared = object->children.count;
    for (size_t i = 0; i < schema->count; i++) {
        const ks_field *field = &schema->fields[i];
        if (is_redundant(schema, field)) continue;
        ks_text key = {field->name, field->name_size};
        ks_value fresh = {0}, *value = &fresh;
        for (size_t j = 0; j < shared; j++) {
            if (ks_same(object->children.items[j].key, key)) value = &object->children.items[j];
        }
        fill_member(w, schema, field, model + field->offset, value);
        if (fresh.type) add(w->arena, object, key, fresh);
    }
}
/* NOLINTEND(misc-no-recursion) */

ks_value ks_value_of_struct(ks_arena *arena, const ks_schema *schema, const void *model) {
    ks_value value = {0};
    fill(&(walk){.arena = arena}, schema, model, &value);
    return value;
}

ks_value ks_captured_object(ks_arena *arena, ks_placeholders *placeholders,
                            const ks_object *object) {
    const walk w = {arena, object, ks_hider_for(placeholders, arena, object)};
    /* The decoder has tried a pod's fields on every kind, and a Status's too. */
    ks_object shared = *object;
    if (object->type->is_custom)
        shared = (ks_object){object->api_version, object->kind, .meta = object->meta};
    if (!ks_is_event(object)) shared.message = (ks_text){0};
    ks_value value = {0};
    fill(&w, &ks_schemas[KS_SCHEMA_OBJECT], (const char *)&shared, &value);
    if (object->own) fill(&w, object->type->schema, object->own, &value);
    ks_marks marks = ks_marks_of(object);
    fill(&w, &ks_marks_schema, (const char *)&marks, &value);
    return value;
}
