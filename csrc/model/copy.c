#include "model/copy.h"

#include "model/kind.h"

/* One walk serves to prepare, when `block` is NULL, and to move. Beside each part of the object it
 * takes `like`, the same part of the base, or NULL if that has none. */
typedef struct {
    char *block;
    size_t used;
} mover;

/* The items of lists that have no schema of their own. */
static const ks_field pair_rows[] = {{.type = KS_FIELD_TEXT, .offset = offsetof(ks_pair, key)},
                                     {.type = KS_FIELD_TEXT, .offset = offsetof(ks_pair, value)}};
static const ks_field text_row = {.type = KS_FIELD_TEXT}, value_row = {.type = KS_FIELD_VALUE};
static const ks_schema pairs = {pair_rows, 2, .size = sizeof(ks_pair)};
static const ks_schema texts = {&text_row, 1, .size = sizeof(ks_text)};
static const ks_schema flaws = {&text_row, 1, .size = sizeof(ks_flaw)};
static const ks_schema values = {&value_row, 1, .size = sizeof(ks_value)};
static const ks_schema integers = {.size = sizeof(ks_int)};

static void move_struct(mover *m, const ks_schema *schema, char *model, const char *like);

static void move_text(mover *m, ks_text *text, const ks_text *like) {
    if (text->size == 0) {
        text->data = NULL;
    } else if (like && (m->block ? text->data == like->data : ks_same(*text, *like))) {
        text->data = like->data;
    } else {
        if (m->block) text->data = memcpy(m->block + m->used, text->data, text->size);
        m->used += text->size;
    }
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_VALUE bound it. */

/* Once all that they point to is shared, equal items have equal bytes. Returns where they are. */
static char *move_items(mover *m, const ks_schema *schema, ks_any_list list, ks_any_list like) {
    size_t start = m->used, size = list.count * schema->size;
    if (size == 0) return NULL;
    if (list.items == like.items) return list.items;
    if (m->block) list.items = memcpy(m->block + ks_aligned(start), list.items, size);
    m->used = ks_aligned(start) + size;
    for (size_t i = 0, at = 0; i < list.count; i++, at += schema->size)
        move_struct(m, schema, list.items + at, i < like.count ? like.items + at : NULL);
    if (m->block || list.count != like.count || memcmp(list.items, like.items, size) != 0)
        return list.items;
    m->used = start;
    return like.items;
}

static void move_list(mover *m, const ks_schema *schema, void *member, const void *like) {
    ks_any_list list, other = {0};
    memcpy(&list, member, sizeof list);
    if (like) memcpy(&other, like, sizeof other);
    list.items = move_items(m, schema, list, other);
    memcpy(member, &list, sizeof list);
}

static void move_optional(mover *m, const ks_schema *schema, void *member, const void *like) {
    char *one, *other = NULL;
    memcpy(&one, member, sizeof one);
    if (!one) return;
    if (like) memcpy(&other, like, sizeof other);
    one = move_items(m, schema, (ks_any_list){one, 1}, (ks_any_list){other, other != NULL});
    memcpy(member, &one, sizeof one);
}

static void move_value(mover *m, ks_value *value, const ks_value *like) {
    if (like && like->type != value->type) like = NULL;
    move_text(m, &value->key, like ? &like->key : NULL);
    if (value->type == KS_STRING) move_text(m, &value->text, like ? &like->text : NULL);
    if (ks_children(value).count)
        move_list(m, &values, &value->children, like ? &like->children : NULL);
}

static void split_off_ends(ks_deferred *json, ks_text like) {
    enum { STEP = 32 };
    const char *start = json->body.data, *end = start + json->body.size;
    size_t most = json->body.size < like.size ? json->body.size : like.size, head = 0, tail = 0;
    while (head + STEP <= most && memcmp(start + head, like.data + head, STEP) == 0) head += STEP;
    while (head + tail + STEP <= most &&
           memcmp(end - tail - STEP, like.data + like.size - tail - STEP, STEP) == 0)
        tail += STEP;
    json->head = (ks_text){start, head};
    json->body = ks_text_between(start + head, end - tail);
    json->tail = (ks_text){end - tail, tail};
}

static void move_deferred(mover *m, ks_deferred *json, const ks_deferred *like) {
    ks_text whole = like ? like->body : (ks_text){0};
    if (!m->block && whole.size && json->body.size && !json->head.size && !json->tail.size)
        split_off_ends(json, whole);
    bool fits = whole.size && json->head.size + json->tail.size <= whole.size;
    size_t tail = json->tail.size;
    move_text(m, &json->head, fits ? &(ks_text){whole.data, json->head.size} : NULL);
    move_text(m, &json->body, NULL);
    move_text(m, &json->tail, fits ? &(ks_text){whole.data + whole.size - tail, tail} : NULL);
    move_value(m, &json->value, NULL);
}

static void move_member(mover *m, const ks_field *field, void *member, const void *like) {
    switch (field->type) {
    case KS_FIELD_PORT:
    case KS_FIELD_TEXT: move_text(m, member, like); break;
    case KS_FIELD_DEFERRED: move_deferred(m, member, like); break;
    case KS_FIELD_VALUE: move_value(m, member, like); break;
    case KS_FIELD_TEXTS: move_list(m, &texts, member, like); break;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: move_list(m, &pairs, member, like); break;
    case KS_FIELD_INTEGERS: move_list(m, &integers, member, like); break;
    case KS_FIELD_LIST: move_list(m, field->schema, member, like); break;
    case KS_FIELD_ENTRIES:
    case KS_FIELD_OPTIONAL: move_optional(m, field->schema, member, like); break;
    case KS_FIELD_STRUCT: move_struct(m, field->schema, member, like); break;
    default: break;
    }
}

static void move_struct(mover *m, const ks_schema *schema, char *model, const char *like) {
    for (size_t i = 0; i < schema->count; i++) {
        const ks_field *field = &schema->fields[i];
        bool is_second_name =
            i > 0 && field->offset == field[-1].offset && field->size && field[-1].size;
        if (!is_second_name)
            move_member(m, field, model + field->offset, like ? like + field->offset : NULL);
    }
}
/* NOLINTEND(misc-no-recursion) */

static size_t move_object(char *block, ks_object *object, const ks_object *base) {
    mover m = {block, sizeof *object};
    move_struct(&m, &ks_schemas[KS_SCHEMA_OBJECT], (char *)object, (const char *)base);
    if (object->own)
        move_optional(&m, object->type->schema, &object->own, base ? &base->own : NULL);
    move_list(&m, &flaws, &object->flaws, NULL);
    return m.used;
}

size_t ks_prepare_copy(ks_object *object, const ks_object *base) {
    return move_object(NULL, object, base);
}

ks_object *ks_copy(const ks_object *object, const ks_object *base, void *block) {
    ks_object *copy = memcpy(block, object, sizeof *object);
    move_object(block, copy, base);
    return copy;
}
