#include "model/copy.h"

#include "model/kind.h"

/* A member of the object, the same member of the base or NULL, and its offset in the block. */
typedef struct {
    char *own;
    const char *like;
    size_t at;
} place;

static inline place within(place outer, size_t offset) {
    return (place){outer.own + offset, outer.like ? outer.like + offset : NULL, outer.at + offset};
}

/* The items of lists that have no schema of their own. */
static const ks_field pair_rows[] = {{.type = KS_FIELD_TEXT, .offset = offsetof(ks_pair, key)},
                                     {.type = KS_FIELD_TEXT, .offset = offsetof(ks_pair, value)}};
static const ks_field text_row = {.type = KS_FIELD_TEXT}, value_row = {.type = KS_FIELD_VALUE};
static const ks_schema pairs = {pair_rows, 2, .size = sizeof(ks_pair)};
static const ks_schema texts = {&text_row, 1, .size = sizeof(ks_text)};
static const ks_schema flaws = {&text_row, 1, .size = sizeof(ks_flaw)};
static const ks_schema values = {&value_row, 1, .size = sizeof(ks_value)};
static const ks_schema integers = {.size = sizeof(ks_int)};

static void plan_struct(ks_copy_plan *plan, const ks_schema *schema, char *own, const char *like,
                        size_t at);

/* Pieces are taken back too, so their count does not tell the capacity, as it does for KS_ADD. */
static void grow(ks_copy_plan *plan) {
    enum { FIRST_CAPACITY = 64 };
    size_t size = sizeof(ks_copied_piece), count = plan->pieces.count;
    plan->capacity = count ? 2 * count : FIRST_CAPACITY;
    void *room = ks_allocate(plan->arena, plan->capacity * size);
    plan->pieces.items = count ? memcpy(room, plan->pieces.items, count * size) : room;
}

static inline void add_piece(ks_copy_plan *plan, ks_text bytes, size_t pointer_at) {
    if (plan->pieces.count == plan->capacity) grow(plan);
    plan->pieces.items[plan->pieces.count++] = (ks_copied_piece){bytes, plan->size, pointer_at};
    plan->size += bytes.size;
}

/* Most texts are a word or two, for which a call to memcmp costs more than the comparison. */
static inline bool is_same(ks_text a, ks_text b) {
    enum { HALF = 4, WORD = 8, LONGEST = 2 * WORD };
    if (a.size != b.size || a.size < HALF || a.size > LONGEST) return ks_same(a, b);
    if (a.size < WORD)
        return memcmp(a.data, b.data, HALF) == 0 &&
               memcmp(a.data + a.size - HALF, b.data + a.size - HALF, HALF) == 0;
    return memcmp(a.data, b.data, WORD) == 0 &&
           memcmp(a.data + a.size - WORD, b.data + a.size - WORD, WORD) == 0;
}

static inline void plan_text(ks_copy_plan *plan, ks_text *text, const ks_text *like, size_t at) {
    if (text->size == 0) {
        text->data = NULL;
    } else if (like && is_same(*text, *like)) {
        text->data = like->data;
    } else {
        add_piece(plan, *text, at);
    }
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_VALUE bound it. */

/* Once all that they point to is shared, equal items have equal bytes. Returns where they are. */
static char *plan_items(ks_copy_plan *plan, const ks_schema *schema, ks_any_list list,
                        ks_any_list like, size_t pointer_at) {
    size_t before = plan->size, start = ks_aligned(before), size = list.count * schema->size;
    if (size == 0) return NULL;
    if (list.items == like.items) return list.items;
    plan->size = start;
    size_t piece = plan->pieces.count;
    add_piece(plan, (ks_text){list.items, size}, pointer_at);
    for (size_t i = 0, at = 0; i < list.count; i++, at += schema->size) {
        const char *other = i < like.count ? like.items + at : NULL;
        plan_struct(plan, schema, list.items + at, other, start + at);
    }
    if (list.count != like.count || memcmp(list.items, like.items, size) != 0) return list.items;
    plan->size = before;
    plan->pieces.count = piece;
    return like.items;
}

static inline void plan_list(ks_copy_plan *plan, const ks_schema *schema, place member) {
    ks_any_list list, other = {0};
    memcpy(&list, member.own, sizeof list);
    if (!list.items) return;
    if (member.like) memcpy(&other, member.like, sizeof other);
    list.items = plan_items(plan, schema, list, other, member.at);
    memcpy(member.own, &list.items, sizeof list.items);
}

static inline void plan_optional(ks_copy_plan *plan, const ks_schema *schema, place member) {
    char *one, *other = NULL;
    memcpy(&one, member.own, sizeof one);
    if (!one) return;
    if (member.like) memcpy(&other, member.like, sizeof other);
    one = plan_items(plan, schema, (ks_any_list){one, 1}, (ks_any_list){other, other != NULL},
                     member.at);
    memcpy(member.own, &one, sizeof one);
}

static void plan_value(ks_copy_plan *plan, ks_value *value, const ks_value *like, size_t at) {
    if (like && like->type != value->type) like = NULL;
    plan_text(plan, &value->key, like ? &like->key : NULL, at + offsetof(ks_value, key));
    if (value->type == KS_STRING) {
        plan_text(plan, &value->text, like ? &like->text : NULL, at + offsetof(ks_value, text));
    } else if (ks_children(value).count) {
        place whole = {(char *)value, (const char *)like, at};
        plan_list(plan, &values, within(whole, offsetof(ks_value, children)));
    }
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

static void plan_deferred(ks_copy_plan *plan, ks_deferred *json, const ks_deferred *like,
                          size_t at) {
    ks_text whole = like ? like->body : (ks_text){0};
    if (whole.size && json->body.size && !json->head.size && !json->tail.size)
        split_off_ends(json, whole);
    ks_text head = ks_front(whole, json->head.size), tail = ks_back(whole, json->tail.size);
    plan_text(plan, &json->head, &head, at + offsetof(ks_deferred, head));
    plan_text(plan, &json->body, NULL, at + offsetof(ks_deferred, body));
    plan_text(plan, &json->tail, &tail, at + offsetof(ks_deferred, tail));
    plan_value(plan, &json->value, NULL, at + offsetof(ks_deferred, value));
}

/* Most members are absent. All but those that lie inline start with their pointer. */
static inline bool has_nothing_to_copy(const ks_field *field, const char *member) {
    enum {
        INLINE = 1 << KS_FIELD_STRUCT | 1 << KS_FIELD_VALUE | 1 << KS_FIELD_DEFERRED,
        SCALAR = 1 << KS_FIELD_INTEGER | 1 << KS_FIELD_GENERATION | 1 << KS_FIELD_BOOLEAN |
                 1 << KS_FIELD_TIME | 1 << KS_FIELD_MARK,
    };
    if (1 << field->type & (INLINE | SCALAR)) return 1 << field->type & SCALAR;
    const void *pointer;
    memcpy(&pointer, member, sizeof pointer);
    return !pointer;
}

static void plan_member(ks_copy_plan *plan, const ks_field *field, char *own, const char *like,
                        size_t at) {
    place member = {own, like, at};
    switch (field->type) {
    case KS_FIELD_DEFERRED: plan_deferred(plan, (void *)own, (const void *)like, at); break;
    case KS_FIELD_VALUE: plan_value(plan, (void *)own, (const void *)like, at); break;
    case KS_FIELD_TEXTS: plan_list(plan, &texts, member); break;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: plan_list(plan, &pairs, member); break;
    case KS_FIELD_INTEGERS: plan_list(plan, &integers, member); break;
    case KS_FIELD_LIST: plan_list(plan, field->schema, member); break;
    case KS_FIELD_ENTRIES:
    case KS_FIELD_OPTIONAL: plan_optional(plan, field->schema, member); break;
    case KS_FIELD_STRUCT: plan_struct(plan, field->schema, own, like, at); break;
    default: break;
    }
}

static void plan_struct(ks_copy_plan *plan, const ks_schema *schema, char *own, const char *like,
                        size_t at) {
    for (size_t i = 0, count = schema->count; i < count; i++) {
        const ks_field *field = &schema->fields[i];
        if (has_nothing_to_copy(field, own + field->offset)) continue;
        bool is_second_name =
            i > 0 && field->offset == field[-1].offset && field->size && field[-1].size;
        if (is_second_name) continue;
        place it = within((place){own, like, at}, field->offset);
        if (field->type == KS_FIELD_TEXT || field->type == KS_FIELD_PORT) {
            plan_text(plan, (void *)it.own, (const void *)it.like, it.at);
        } else {
            plan_member(plan, field, it.own, it.like, it.at);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

ks_copy_plan ks_plan_copy(ks_arena *arena, ks_object *object, const ks_object *base) {
    ks_copy_plan plan = {arena, object, .size = sizeof *object};
    place whole = {(char *)object, (const char *)base, 0};
    plan_struct(&plan, &ks_schemas[KS_SCHEMA_OBJECT], whole.own, whole.like, 0);
    if (object->own)
        plan_optional(&plan, object->type->schema, within(whole, offsetof(ks_object, own)));
    whole.like = NULL;
    plan_list(&plan, &flaws, within(whole, offsetof(ks_object, flaws)));
    return plan;
}

/* A piece comes after the one that points to it. */
ks_object *ks_copy(const ks_copy_plan *plan, void *block) {
    char *start = memcpy(block, plan->object, sizeof *plan->object);
    KS_EACH(ks_copied_piece, piece, plan->pieces) {
        char *copy = memcpy(start + piece->at, piece->bytes.data, piece->bytes.size);
        memcpy(start + piece->pointer_at, &copy, sizeof copy);
    }
    return block;
}
