#include "base/format.h"
#include "base/limits.h"
#include "path/jsonpath.h"

/* NOLINTBEGIN(misc-no-recursion): the parser bounds filters, and the decoder a tree's depth. */
static void add_steps(ks_arena *arena, ks_json_shape *shape, ks_path_steps steps) {
    KS_EACH(ks_path_step, step, steps) {
        if (step->type == KS_STEP_DESCENDANTS) break;
        shape->is_whole_if_object |= step->type == KS_STEP_CHILDREN;
        shape = step->type == KS_STEP_MEMBER ? ks_shape_of_member(arena, shape, step->key)
                                             : ks_shape_of_items(arena, shape);
        const ks_path_filter *filter = step->filter;
        if (filter && filter->left.is_path) add_steps(arena, shape, filter->left.steps);
        if (filter && filter->right.is_path) add_steps(arena, shape, filter->right.steps);
    }
    shape->is_whole = true;
}

void ks_add_to_shape(ks_arena *arena, ks_json_shape *shape, const ks_jsonpath *path) {
    add_steps(arena, shape, path->steps);
}

/* Each `..` can multiply the work by the tree's depth, so it is counted. */
typedef struct {
    ks_arena *arena;
    const ks_jsonpath *path;
    size_t visited;
} selection;

static void refuse(const selection *s, const char *problem) {
    ks_raise_any(s->arena,
                 ks_format(s->arena, "cannot use the JSONPath %t: %s", s->path->text, problem));
}

static void add(selection *s, ks_json_nodes *found, const ks_json_node *node) {
    if (!node || node->type == KS_JSON_NULL) return;
    *(const ks_json_node **)ks_list_add(s->arena, found, sizeof(const ks_json_node *)) = node;
}

static const ks_json_node *member_of(const ks_json_node *object, ks_text key) {
    for (size_t i = object->type == KS_JSON_OBJECT ? object->children.count : 0; i-- > 0;) {
        if (ks_same_key(object->children.items[i].key, key)) return &object->children.items[i];
    }
    return NULL;
}

static size_t place_among(int64_t index, size_t count) {
    int64_t from_start = index < 0 ? index + (int64_t)count : index;
    return (size_t)ks_at_most(ks_at_least(from_start, 0), (int64_t)count);
}

static int order_of_numbers(ks_arena *arena, ks_text a, ks_text b) {
    ks_int whole_a = ks_int_parse(a), whole_b = ks_int_parse(b);
    if (ks_has(whole_a) && ks_has(whole_b))
        return ks_above(whole_a, whole_b) - ks_above(whole_b, whole_a);
    double near_a = ks_json_double(arena, a), near_b = ks_json_double(arena, b);
    return (near_a > near_b) - (near_a < near_b);
}

static bool compares(ks_arena *arena, const ks_json_node *a, unsigned holds_if,
                     const ks_json_node *b) {
    if (!a || !b || a->type != b->type || ks_json_is_nested(a)) return false;
    int order = a->type == KS_JSON_NUMBER ? order_of_numbers(arena, a->text, b->text)
                                          : ks_alphabetical_order(a->text, b->text);
    /* Booleans differ, but have no order. */
    if (order && a->type == KS_JSON_BOOLEAN) return holds_if == (KS_LESS | KS_GREATER);
    return holds_if & (order < 0 ? KS_LESS : order > 0 ? KS_GREATER : KS_EQUAL);
}

static ks_json_nodes follow(selection *s, ks_path_steps steps, const ks_json_node *root);

static const ks_json_node *value_of(selection *s, const ks_path_operand *operand,
                                    const ks_json_node *item) {
    if (!operand->is_path) return &operand->constant;
    ks_json_nodes found = follow(s, operand->steps, item);
    return found.count ? found.items[0] : NULL;
}

static bool passes(selection *s, const ks_path_filter *filter, const ks_json_node *item) {
    const ks_json_node *left = value_of(s, &filter->left, item);
    if (!filter->holds_if) return left != NULL;
    return compares(s->arena, left, filter->holds_if, value_of(s, &filter->right, item));
}

static void take_step(selection *s, const ks_path_step *step, const ks_json_node *node,
                      ks_json_nodes *found) {
    size_t count = node->children.count, items = node->type == KS_JSON_ARRAY ? count : 0;
    if ((s->visited += 1 + count) > KS_MAX_PATH_VISITS) refuse(s, KS_TOO_MANY_VISITS);
    switch (step->type) {
    case KS_STEP_MEMBER: add(s, found, member_of(node, step->key)); break;
    case KS_STEP_ITEM:
    case KS_STEP_SLICE:
        for (size_t i = place_among(step->first, items); i < place_among(step->limit, items); i++)
            add(s, found, &node->children.items[i]);
        break;
    case KS_STEP_CHILDREN:
        KS_EACH(ks_json_node, child, node->children) add(s, found, child);
        break;
    case KS_STEP_FILTER:
        for (size_t i = 0; i < items; i++) {
            if (passes(s, step->filter, &node->children.items[i]))
                add(s, found, &node->children.items[i]);
        }
        break;
    case KS_STEP_DESCENDANTS:
        add(s, found, node);
        KS_EACH(ks_json_node, child, node->children) {
            if (ks_json_is_nested(child)) take_step(s, step, child, found);
        }
        break;
    }
}

static ks_json_nodes follow(selection *s, ks_path_steps steps, const ks_json_node *root) {
    const ks_path_step *step = steps.items, *end = step ? step + steps.count : NULL;
    ks_json_nodes found = {0};
    /* Most paths are mostly keys, which need no list. */
    for (; root && step != end && step->type == KS_STEP_MEMBER; step++) {
        s->visited += root->children.count;
        root = member_of(root, step->key);
    }
    add(s, &found, root);
    for (; step != end && found.count; step++) {
        ks_json_nodes from = found;
        found = (ks_json_nodes){0};
        for (size_t i = 0; i < from.count; i++) take_step(s, step, from.items[i], &found);
    }
    return found;
}
/* NOLINTEND(misc-no-recursion) */

ks_json_nodes ks_select_path(ks_arena *arena, const ks_jsonpath *path, const ks_json_node *root) {
    selection s = {arena, path, 0};
    ks_json_nodes found = follow(&s, path->steps, root);
    /* After `..` they may lie within each other, and each will be copied. */
    size_t size = 0;
    for (size_t i = 0; i < found.count; i++) {
        size += found.items[i]->text.size;
        if (size > KS_MAX_OBJECT_SIZE) refuse(&s, KS_SELECTION_TOO_LARGE);
    }
    return found;
}
