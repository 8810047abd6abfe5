#include "decode/json_tree.h"

#include "base/format.h"
#include "decode/json_token.h"

static ks_json_shape *new_shape(ks_arena *arena) {
    return memset(ks_allocate(arena, sizeof(ks_json_shape)), 0, sizeof(ks_json_shape));
}

KS_INLINE uint64_t bit_for(ks_text key) { return UINT64_C(1) << key.size % 64; }

KS_INLINE ks_json_shape *find_member(const ks_json_shape *shape, ks_text key) {
    ks_json_shape *member = shape->key_sizes & bit_for(key) ? shape->first_member : NULL;
    while (member && !ks_same_key(member->key, key)) member = member->next_member;
    return member;
}

ks_json_shape *ks_shape_of_member(ks_arena *arena, ks_json_shape *shape, ks_text key) {
    ks_json_shape *member = find_member(shape, key);
    if (member) return member;
    member = new_shape(arena);
    member->key = key;
    shape->key_sizes |= bit_for(key);
    member->next_member = shape->first_member;
    return shape->first_member = member;
}

ks_json_shape *ks_shape_of_items(ks_arena *arena, ks_json_shape *shape) {
    if (!shape->items) shape->items = new_shape(arena);
    return shape->items;
}

ks_json_node *ks_json_add_child(ks_arena *arena, ks_json_node *parent, ks_text key) {
    ks_json_node *child = KS_ADD(arena, parent->children);
    child->key = key;
    child->position = (uint32_t)parent->children.count;
    return child;
}

static int member_order(const void *left, const void *right) {
    const ks_json_node *a = left, *b = right;
    int order = ks_alphabetical_order(a->key, b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

void ks_json_sort_members(ks_json_node *object) {
    ks_json_node *members = object->children.items;
    size_t count = object->children.count, kept = 0;
    if (count > 1) qsort(members, count, sizeof *members, member_order);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || !ks_same(members[i].key, members[i + 1].key))
            members[kept++] = members[i];
    }
    object->children.count = kept;
}

static const ks_json_shape whole = {.is_whole = true};

static const char *read_node(ks_input *in, const char *p, const ks_json_shape *shape,
                             ks_json_node *node, int depth);

static const ks_outline *outline_at(const ks_outlines *outlines, const char *brace) {
    for (size_t i = 0; outlines && i < outlines->count; i++) {
        if (outlines->items[i].start == brace && outlines->items[i].end) return &outlines->items[i];
    }
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): KS_MAX_BUILT_DEPTH bounds it. */
static const char *read_outlined(ks_input *in, const ks_outline *outline,
                                 const ks_json_shape *shape, ks_json_node *object, int depth) {
    for (size_t i = 0; i < outline->count; i++) {
        const ks_json_shape *member = find_member(shape, outline->members[i].key);
        if (!member) continue;
        ks_json_node *child = ks_json_add_child(in->builder.arena, object, member->key);
        const char *value = ks_json_token(outline->members[i].value, in->end);
        if (!value || !read_node(in, value, member, child, depth)) return NULL;
    }
    return outline->end;
}

static const char *read_members(ks_input *in, const char *p, const ks_json_shape *shape,
                                ks_json_node *object, int depth) {
    bool reads_all = shape->is_whole || shape->is_whole_if_object;
    const ks_outline *outline = reads_all ? NULL : outline_at(in->outlines, p);
    if (outline) return read_outlined(in, outline, shape, object, depth);
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = ks_json_separator(in, p, '}')) {
        ks_text key;
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        const ks_json_shape *member = reads_all ? &whole : find_member(shape, key);
        p = member
                ? read_node(in, p, member, ks_json_add_child(in->builder.arena, object, key), depth)
                : ks_json_skip(in, p, depth);
    }
    if (p && reads_all) ks_json_sort_members(object);
    return p ? p + 1 : NULL;
}

static const char *read_items(ks_input *in, const char *p, const ks_json_shape *shape,
                              ks_json_node *array, int depth) {
    const ks_json_shape *items = shape->is_whole ? &whole : shape->items;
    for (p = ks_json_token(p + 1, in->end); p && *p != ']'; p = ks_json_separator(in, p, ']')) {
        p = items && *p != 'n'
                ? read_node(in, p, items, ks_json_add_child(in->builder.arena, array, (ks_text){0}),
                            depth)
                : ks_json_skip(in, p, depth);
    }
    return p ? p + 1 : NULL;
}

static const char *read_node(ks_input *in, const char *p, const ks_json_shape *shape,
                             ks_json_node *node, int depth) {
    const char *end;
    if (*p == '"') {
        node->type = KS_JSON_STRING;
        return ks_json_string(in, p, &node->text);
    }
    if (*p == '{' || *p == '[') {
        if (depth >= KS_MAX_BUILT_DEPTH) return ks_malformed(in, p, KS_BUILT_TOO_DEEP);
        node->type = *p == '{' ? KS_JSON_OBJECT : KS_JSON_ARRAY;
        end = (*p == '{' ? read_members : read_items)(in, p, shape, node, depth + 1);
    } else {
        if (*p != 'n') node->type = *p == 't' || *p == 'f' ? KS_JSON_BOOLEAN : KS_JSON_NUMBER;
        end = ks_json_word(in, p);
    }
    if (end) node->text = ks_text_between(p, end);
    return end;
}
/* NOLINTEND(misc-no-recursion) */

const char *ks_json_read_tree(ks_input *in, const char *p, const ks_json_shape *shape,
                              ks_json_node *node) {
    return read_node(in, p, shape, node, 0);
}

/* strtod takes its decimal point from the host's locale, so it is given none: 1.5 is 15e-1. */
double ks_json_double(ks_arena *arena, ks_text number) {
    const char *end = number.data + number.size, *letter = number.data;
    while (letter < end && (*letter | ' ') != 'e') letter++;
    ks_text digits = ks_text_between(number.data, letter), fraction = ks_after(digits, ".");
    int64_t exponent = 0;
    for (const char *p = letter; p < end; p++) {
        if (ks_is_digit(*p)) exponent = ks_at_most(exponent * 10 + (*p - '0'), INT32_MAX);
    }
    if (letter < end && letter[1] == '-') exponent = -exponent;
    ks_text plain = ks_format(arena, "%t%te%d%t", ks_either(ks_before(digits, "."), digits),
                              fraction, exponent - (int64_t)fraction.size, (ks_text){"", 1});
    return strtod(plain.data, NULL);
}
