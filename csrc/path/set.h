/* Named paths that are read together, in one pass over an object's JSON. */
#ifndef KS_PATH_SET_H
#define KS_PATH_SET_H

#include "model/object.h"
#include "path/jsonpath.h"

typedef struct {
    ks_text name;
    ks_jsonpath path;
} ks_named_path;

/* A zeroed one is empty. It lives as long as the arena that its paths were added with. */
typedef struct {
    KS_LIST(ks_named_path) paths;
    ks_json_shape shape;
} ks_path_set;

/* As ks_parse_jsonpath. After a problem the set must not be used. */
ks_text ks_add_path(ks_arena *arena, ks_path_set *set, ks_text name, ks_text path,
                    bool takes_value);

/* The tree to select in with the set's paths, in the input's arena. Raises if the object's JSON
 * is malformed, or is empty since it was not kept. */
ks_json_node ks_read_for_paths(const ks_input *in, const ks_path_set *set, const ks_object *object,
                               ks_text json);

#endif
