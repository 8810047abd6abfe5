/* kubectl's JSONPath. A path is compiled once, and then selects values in trees of JSON. */
#ifndef KS_PATH_JSONPATH_H
#define KS_PATH_JSONPATH_H

#include "decode/json_tree.h"

typedef KS_LIST(struct ks_path_step) ks_path_steps;

/* A side of a filter: a path from the item, or else a constant. */
typedef struct {
    bool is_path;
    ks_path_steps steps;
    ks_json_node constant;
} ks_path_operand;

/* How two values compare. An operator is the set of those for which it holds. */
enum { KS_LESS = 1, KS_EQUAL = 2, KS_GREATER = 4 };

typedef struct {
    ks_path_operand left, right;
    unsigned holds_if; /* 0 if the left side need only exist */
} ks_path_filter;

typedef enum {
    KS_STEP_MEMBER,      /* .key */
    KS_STEP_ITEM,        /* [first] */
    KS_STEP_SLICE,       /* [first:limit] */
    KS_STEP_CHILDREN,    /* [*] and .* */
    KS_STEP_FILTER,      /* [?(...)] */
    KS_STEP_DESCENDANTS, /* .. selects a value, and every object and array within it */
} ks_path_step_type;

typedef struct ks_path_step {
    ks_path_step_type type;
    ks_text key;
    int64_t first, limit; /* from 0, or from the end if negative */
    const ks_path_filter *filter;
} ks_path_step;

typedef struct {
    ks_text text; /* as it was written */
    ks_path_steps steps;
    bool is_definite; /* it selects one value at most */
    ks_text wanted;   /* what follows its `=`, if anything does */
} ks_jsonpath;

/* Compiles a path such as {.status.phase}, whose braces and first dot are optional. With
 * `takes_value`, `=` and a value may follow. Returns what is wrong, if anything is. The path keeps
 * nothing of `text`. */
ks_text ks_parse_jsonpath(ks_arena *arena, ks_text text, bool takes_value, ks_jsonpath *path);

/* Adds to a shape the parts of a value that the path looks at. */
void ks_add_to_shape(ks_arena *arena, ks_json_shape *shape, const ks_jsonpath *path);

typedef KS_LIST(const ks_json_node *) ks_json_nodes;

/* For a tree of a shape that has the path. No null is selected. Raises if it takes too much. */
ks_json_nodes ks_select_path(ks_arena *arena, const ks_jsonpath *path, const ks_json_node *root);

#endif
