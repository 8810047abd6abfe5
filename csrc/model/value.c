#include "model/value.h"

ks_value *ks_add_child(ks_arena *arena, ks_value *parent, ks_text key) {
    ks_value *child = KS_ADD(arena, parent->children);
    child->key = key;
    child->position = (uint32_t)parent->children.count;
    return child;
}

static int member_order(const void *left, const void *right) {
    const ks_value *a = left, *b = right;
    int order = ks_text_order(&a->key, &b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

void ks_close_value(ks_value *value) {
    ks_value *items = value->children.items;
    size_t count = value->children.count, kept = 0;
    bool is_object = value->type == KS_OBJECT;
    if (is_object) KS_SORT(value->children, member_order);
    for (size_t i = 0; i < count; i++) {
        bool is_repeated = is_object && i + 1 < count && ks_same(items[i].key, items[i + 1].key);
        if (items[i].type != KS_NOTHING && !is_repeated) items[kept++] = items[i];
    }
    value->children.count = kept;
    if (kept == 0) value->type = KS_NOTHING;
}

ks_values ks_children(const ks_value *value) {
    if (value->type != KS_OBJECT && value->type != KS_ARRAY) return (ks_values){0};
    return (ks_values){value->children.items, value->children.count};
}

const ks_value *ks_value_at(const ks_value *value, ks_text path) {
    static const ks_value nothing = {0};
    for (ks_text key; value && ks_next_part(&path, '.', &key);) {
        if (value->type != KS_OBJECT) return &nothing;
        value = bsearch(&key, value->children.items, value->children.count, sizeof *value,
                        ks_text_order);
    }
    return value ? value : &nothing;
}
