#include "path/set.h"

#include "base/format.h"
#include "decode/json_token.h"

ks_text ks_add_path(ks_arena *arena, ks_path_set *set, ks_text name, ks_text path,
                    bool takes_value) {
    ks_named_path *added = KS_ADD(arena, set->paths);
    added->name = ks_copy_text(arena, name);
    ks_text problem = ks_parse_jsonpath(arena, path, takes_value, &added->path);
    if (problem.size == 0) ks_add_to_shape(arena, &set->shape, &added->path);
    return problem;
}

static void set_string(ks_arena *arena, ks_json_node *object, const char *key, ks_text text) {
    if (text.size == 0) return;
    ks_json_node *member = ks_json_add_child(arena, object, ks_text_of(key));
    member->type = KS_JSON_STRING;
    member->text = text;
}

ks_json_node ks_read_for_paths(const ks_input *in, const ks_path_set *set, const ks_object *object,
                               ks_text json) {
    ks_arena *arena = in->builder.arena;
    ks_json_node root = {0};
    if (json.size == 0) {
        ks_raise_any(arena, ks_text_of("protobuf and captures give summaries and verdicts, but no "
                                       "whole objects, which fields and paths are read from"));
        return root;
    }
    ks_input own = *in;
    own.end = json.data + json.size;
    const char *start = ks_json_token(json.data, own.end);
    if (!start || !ks_json_read_tree(&own, start, &set->shape, &root)) {
        ks_raise_any(arena,
                     ks_format(arena, "cannot read the JSON of the %t %t: %s",
                               ks_either(object->kind, ks_text_of("object")), object->meta.name,
                               own.problem ? own.problem : "brackets do not match"));
    }
    /* The items of a list leave these out. */
    set_string(arena, &root, "apiVersion", object->api_version);
    set_string(arena, &root, "kind", object->kind);
    if (set->shape.is_whole || set->shape.is_whole_if_object) ks_json_sort_members(&root);
    return root;
}
