/* JSON to a tree of only the parts that someone has asked for. The rest is skipped, not parsed. */
#ifndef KS_DECODE_JSON_TREE_H
#define KS_DECODE_JSON_TREE_H

#include "decode/input.h"

/* The parts of a value to read. A zeroed one has none of its members or items. */
typedef struct ks_json_shape {
    ks_text key;        /* in its object */
    uint64_t key_sizes; /* of its members, as bits: most other keys are told by that alone */
    bool is_whole;
    bool is_whole_if_object;
    struct ks_json_shape *items, *first_member, *next_member;
} ks_json_shape;

/* These give the shape of a part, which they add if it is new. */
ks_json_shape *ks_shape_of_member(ks_arena *arena, ks_json_shape *shape, ks_text key);
ks_json_shape *ks_shape_of_items(ks_arena *arena, ks_json_shape *shape);

typedef enum {
    KS_JSON_NULL,
    KS_JSON_BOOLEAN,
    KS_JSON_NUMBER,
    KS_JSON_STRING,
    KS_JSON_ARRAY,
    KS_JSON_OBJECT,
} ks_json_type;

/* As in a decoded table, an array has no nulls, and the last of a repeated key counts. An object
 * that was read whole has been sorted. */
typedef struct ks_json_node {
    ks_text key;  /* in its object */
    ks_text text; /* a string's characters, and any other value's JSON */
    uint32_t position;
    ks_json_type type;
    KS_LIST(struct ks_json_node) children;
} ks_json_node;

/* Fills a zeroed node from the value at `p`. */
const char *ks_json_read_tree(ks_input *in, const char *p, const ks_json_shape *shape,
                              ks_json_node *node);

/* The child is zeroed, and stays in place until the next is added. */
ks_json_node *ks_json_add_child(ks_arena *arena, ks_json_node *parent, ks_text key);

/* Puts the members in the order of their keys, each key once. */
void ks_json_sort_members(ks_json_node *object);

static inline bool ks_json_is_nested(const ks_json_node *node) {
    return node->type == KS_JSON_ARRAY || node->type == KS_JSON_OBJECT;
}

/* ks_same, with no call for a key of the usual length. */
static inline bool ks_same_key(ks_text a, ks_text b) {
    if (a.size != b.size || a.size < 4 || a.size > 16) return ks_same(a, b);
    if (a.size < 8)
        return !memcmp(a.data, b.data, 4) && !memcmp(a.data + a.size - 4, b.data + a.size - 4, 4);
    return !memcmp(a.data, b.data, 8) && !memcmp(a.data + a.size - 8, b.data + a.size - 8, 8);
}

/* The nearest double to a number in JSON's syntax. */
double ks_json_double(ks_arena *arena, ks_text number);

#endif
