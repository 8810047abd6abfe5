#include "kinds/criteria.h"

#include "base/words.h"
#include "decode/json_token.h"
#include "kinds/condition.h"
#include "model/kind.h"

enum { LONGEST_VALUE = 100 };

void ks_demand_condition(ks_arena *arena, ks_criteria *criteria, ks_text text) {
    text = ks_copy_text(arena, text);
    ks_pair condition = {ks_before(text, "="), ks_after(text, "=")};
    if (!condition.key.data) condition = (ks_pair){text, ks_text_of("True")};
    if (condition.key.size == 0 || condition.value.size == 0) {
        ks_raise_any(arena, ks_format(arena,
                                      "cannot use the condition \"%t\": write TYPE or TYPE=STATUS, "
                                      "as in Ready=False",
                                      text));
    }
    *(ks_pair *)KS_ADD(arena, criteria->conditions) = condition;
}

void ks_demand_path(ks_arena *arena, ks_criteria *criteria, ks_text text) {
    ks_raise_any(arena, ks_add_path(arena, &criteria->paths, (ks_text){0}, text, true));
}

/* A number has many spellings: a whole one must be wanted in digits, and any other in any. */
static ks_text spelling_of(ks_arena *arena, const ks_json_node *value, ks_text wanted) {
    if (value->type != KS_JSON_NUMBER) return value->text;
    ks_int whole = ks_int_parse(value->text);
    if (ks_has(whole)) return ks_format(arena, "%d", ks_or(whole, 0));
    double number = ks_json_double(arena, value->text);
    bool is_exact = number > -0x1p53 && number < 0x1p53 && ks_json_is_number(wanted);
    return is_exact && number == ks_json_double(arena, wanted) ? wanted : value->text;
}

static ks_text check_path(ks_arena *arena, const ks_jsonpath *path, const ks_object *object,
                          const ks_json_node *root) {
    ks_json_nodes values = ks_select_path(arena, path, root);
    if (values.count == 0) return ks_format(arena, "%t is not set", path->text);
    for (size_t i = 0; path->wanted.size && i < values.count; i++) {
        if (ks_json_is_nested(values.items[i])) {
            ks_text label = ks_label(arena, object->kind, object->meta.name, (ks_text){0});
            ks_raise_any(
                arena, ks_format(arena, "%t of %t is a list or an object, which no value can equal",
                                 path->text, label));
        }
        ks_text actual = spelling_of(arena, values.items[i], path->wanted);
        if (ks_same(ks_trimmed(actual, KS_SPACES), path->wanted)) continue;
        /* What a Secret holds is not for messages. */
        if (object->type->is_judged_by_metadata) return ks_format(arena, "%t differs", path->text);
        return ks_format(arena, "%t is \"%t\", not \"%t\"", path->text,
                         ks_excerpt(arena, actual, LONGEST_VALUE), path->wanted);
    }
    return (ks_text){0};
}

ks_text ks_check_criteria(const ks_input *in, const ks_criteria *criteria, const ks_object *object,
                          ks_text json) {
    ks_arena *arena = in->builder.arena;
    ks_json_node root = {0};
    ks_text unmet = {0};
    if (criteria->paths.paths.count) root = ks_read_for_paths(in, &criteria->paths, object, json);
    KS_EACH(ks_pair, condition, criteria->conditions) {
        if (!unmet.size)
            unmet = ks_check_condition(arena, object, condition->key, condition->value);
    }
    KS_EACH(ks_named_path, one, criteria->paths.paths) {
        if (!unmet.size) unmet = check_path(arena, &one->path, object, &root);
    }
    return unmet;
}
