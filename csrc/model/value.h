/* A value of any shape, for what has no schema: a custom resource's status. */
#ifndef KS_MODEL_VALUE_H
#define KS_MODEL_VALUE_H

#include "base/format.h"
#include "base/integer.h"

/* No rule looks further down than the conditions in a list within a list. */
enum { KS_DEEPEST_VALUE = 8 };

/* Deeper than any pod template goes. */
enum { KS_DEEPEST_DEFERRED = 16 };

/* Null, a fraction, and an empty object or array are all KS_NOTHING, and are left out. */
typedef enum { KS_NOTHING, KS_STRING, KS_INTEGER, KS_BOOLEAN, KS_OBJECT, KS_ARRAY } ks_value_type;

typedef struct ks_value {
    ks_text key; /* in its object */
    uint32_t position;
    ks_value_type type;
    union {
        ks_text text;
        ks_int number;
        bool is_true;
        KS_LIST(struct ks_value) children;
    };
} ks_value;

typedef KS_LIST(const ks_value) ks_values;

/* An object that is seldom read, so its JSON is kept as text. A record takes `head` and `tail` from
 * its sibling, since one revision differs little from the next. From a Lua table it is `value`. */
typedef struct {
    ks_text head, body, tail;
    ks_value value;
} ks_deferred;

/* For decoders. The child is zeroed, and stays in place until the next is added. */
ks_value *ks_add_child(ks_arena *arena, ks_value *parent, ks_text key);

/* For decoders. Members get one order, whether they came from JSON or from a Lua table. */
void ks_close_value(ks_value *value);

/* These take a value of any type, and give nothing when it is not the right one. */

ks_values ks_children(const ks_value *value);

/* Never NULL. The path is keys with dots between. */
const ks_value *ks_value_at(const ks_value *value, ks_text path);

static inline const ks_value *ks_get(const ks_value *value, const char *path) {
    return ks_value_at(value, ks_text_of(path));
}

static inline ks_text ks_string_at(const ks_value *value, const char *path) {
    value = ks_get(value, path);
    return value->type == KS_STRING ? value->text : (ks_text){0};
}

static inline ks_int ks_integer_at(const ks_value *value, const char *path) {
    value = ks_get(value, path);
    return value->type == KS_INTEGER ? value->number : (ks_int){0};
}

/* A string, or a boolean as Kubernetes spells a condition's status. */
static inline ks_text ks_word_in(const ks_value *value) {
    if (value->type == KS_BOOLEAN) return ks_text_of(value->is_true ? "True" : "False");
    return value->type == KS_STRING ? value->text : (ks_text){0};
}

#endif
