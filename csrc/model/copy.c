#include "model/copy.h"

#include "model/kind.h"

/* One walk serves to measure, when `block` is NULL, and to move. */
typedef struct {
    char *block;
    size_t used;
} mover;

static void move_struct(mover *m, const ks_schema *schema, char *model);

/* Moves what `*pointer` refers to and returns where to go on walking. */
static char *move_unaligned(mover *m, void *pointer, size_t size) {
    char *bytes;
    memcpy(&bytes, pointer, sizeof bytes);
    if (m->block) {
        bytes = size ? memcpy(m->block + m->used, bytes, size) : NULL;
        memcpy(pointer, &bytes, sizeof bytes);
    }
    m->used += size;
    return bytes;
}

static char *move_bytes(mover *m, void *pointer, size_t size) {
    if (size) m->used = ks_aligned(m->used);
    return move_unaligned(m, pointer, size);
}

static void move_text(mover *m, ks_text *text) { move_unaligned(m, &text->data, text->size); }

static void move_texts(mover *m, ks_texts *texts) {
    move_bytes(m, &texts->items, texts->count * sizeof *texts->items);
    for (size_t i = 0; i < texts->count; i++) move_text(m, &texts->items[i]);
}

static void move_map(mover *m, ks_map *map) {
    move_bytes(m, &map->items, map->count * sizeof *map->items);
    for (size_t i = 0; i < map->count; i++) {
        move_text(m, &map->items[i].key);
        move_text(m, &map->items[i].value);
    }
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_VALUE bound it. */
static void move_value(mover *m, ks_value *value) {
    move_text(m, &value->key);
    if (value->type == KS_STRING) move_text(m, &value->text);
    size_t count = ks_children(value).count;
    if (count) move_bytes(m, &value->children.items, count * sizeof *value);
    for (size_t i = 0; i < count; i++) move_value(m, &value->children.items[i]);
}

static void move_structs(mover *m, const ks_schema *schema, void *pointer, size_t count) {
    char *items = move_bytes(m, pointer, count * schema->size);
    for (size_t i = 0; i < count; i++) move_struct(m, schema, items + i * schema->size);
}

static void move_member(mover *m, const ks_field *field, void *member) {
    const ks_schema *schema = field->schema;
    ks_any_list list;
    switch (field->type) {
    case KS_FIELD_TEXT: move_text(m, member); break;
    case KS_FIELD_TEXTS: move_texts(m, member); break;
    case KS_FIELD_VALUE: move_value(m, member); break;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: move_map(m, member); break;
    case KS_FIELD_INTEGERS:
        move_bytes(m, member, ((ks_ints *)member)->count * sizeof(ks_int));
        break;
    case KS_FIELD_STRUCT:
    case KS_FIELD_ENTRIES: move_struct(m, schema, member); break;
    case KS_FIELD_OPTIONAL:
        memcpy(&list.items, member, sizeof list.items);
        move_structs(m, schema, member, list.items != NULL);
        break;
    case KS_FIELD_LIST:
        memcpy(&list, member, sizeof list);
        move_structs(m, schema, member, list.count);
        break;
    default: break;
    }
}

static void move_struct(mover *m, const ks_schema *schema, char *model) {
    for (size_t i = 0; i < schema->count; i++) {
        const ks_field *field = &schema->fields[i];
        bool is_second_name = i > 0 && field->offset == field[-1].offset;
        if (!is_second_name) move_member(m, field, model + field->offset);
    }
}
/* NOLINTEND(misc-no-recursion) */

static size_t move_object(char *block, ks_object *object) {
    mover m = {block, sizeof *object};
    move_struct(&m, &ks_schemas[KS_SCHEMA_OBJECT], (char *)object);
    if (object->own) move_structs(&m, object->type->schema, &object->own, 1);
    move_bytes(&m, &object->flaws.items, object->flaws.count * sizeof(ks_flaw));
    for (size_t i = 0; i < object->flaws.count; i++) move_text(&m, &object->flaws.items[i].message);
    return m.used;
}

size_t ks_copy_size(const ks_object *object) {
    ks_object measured = *object;
    return ks_aligned(move_object(NULL, &measured));
}

ks_object *ks_copy(const ks_object *object, void *block) {
    ks_object *copy = memcpy(block, object, sizeof *object);
    move_object(block, copy);
    return copy;
}
