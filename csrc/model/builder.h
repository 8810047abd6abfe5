/* What the JSON, protobuf and Lua table decoders share while they fill a model. */
#ifndef KS_MODEL_BUILDER_H
#define KS_MODEL_BUILDER_H

#include "model/projection.h"

typedef struct {
    ks_projection *projection;
    ks_arena *arena;
    ks_flaws flaws;
    ks_field_groups spoiled;
} ks_builder;

/* Where a decoder is, as a chain on the C stack. It becomes text only when there is a flaw. */
typedef struct ks_path {
    const struct ks_path *parent;
    const ks_field *field;
    size_t item; /* within a list or map, counted from 1; 0 for the field itself */
} ks_path;

/* Note that the value at `path` has the wrong type, or is null. */
void ks_note_wrong_type(ks_builder *builder, const ks_path *path);
void ks_note_null(ks_builder *builder, const ks_path *path);

/* Stores a string in a TEXT, PORT, TIME or MARK member. Any other field has the wrong type. */
void ks_store_string(ks_builder *builder, const ks_path *path, void *member, ks_text string);

/* The zeroed struct to fill for a member that nests, or for a LIST's next item. */
static inline void *ks_open_struct(ks_builder *builder, const ks_field *field, void *member) {
    size_t size = field->schema->size;
    if (field->type == KS_FIELD_STRUCT) return member;
    if (field->type == KS_FIELD_LIST) return ks_list_add(builder->arena, member, size);
    void *target = memset(ks_allocate(builder->arena, size), 0, size);
    memcpy(member, &target, sizeof target);
    return target;
}

static inline void ks_store_pair(ks_builder *builder, ks_map *map, ks_text key, ks_text value) {
    *(ks_pair *)KS_ADD(builder->arena, *map) = (ks_pair){key, value};
}

/* Says whether there was a number. */
static inline bool ks_store_port(ks_builder *builder, ks_text *port, ks_int number) {
    if (ks_has(number)) *port = ks_format(builder->arena, "%d", ks_or(number, 0));
    return ks_has(number);
}

static inline void ks_store_item(ks_builder *builder, ks_ints *list, ks_int item) {
    *(ks_int *)KS_ADD(builder->arena, *list) = item;
}

/* Hands over the flaws noted so far, and is ready for the next object. */
static inline ks_flaws ks_take_flaws(ks_builder *builder) {
    ks_flaws flaws = builder->flaws;
    builder->flaws = (ks_flaws){0};
    builder->spoiled = 0;
    return flaws;
}

#endif
