#include "kinds/kind.h"

void ks_edge_by_name(ks_arena *arena, const ks_object *object, ks_reference_edges *edges) {
    const ks_kind *kind = object->type;
    ks_text namespace = kind->is_cluster_scoped ? (ks_text){0} : object->meta.namespace;
    ks_text name = kind->name ? ks_text_of(kind->name) : object->kind;
    ks_object_name named = {name, namespace, object->meta.name};
    ks_add_edge(arena, edges, ks_key_of(arena, named), true);
}
