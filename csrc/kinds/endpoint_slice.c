#include "kinds/endpoint_slice.h"

#include "kinds/kind.h"

typedef struct {
    ks_value ready; /* an absent one is true */
} endpoint;

typedef struct {
    KS_LIST(endpoint) endpoints;
} endpoint_slice;

/* clang-format off */
static const ks_schema endpoint_schema = KS_OWN_SCHEMA(sizeof(endpoint),
    KS_OWN_OBJECT("conditions", KS_LENIENT,
        KS_OWN_OPTIONAL(endpoint, VALUE, "ready", ready)));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(endpoint_slice),
    KS_OWN_LIST(endpoint_slice, endpoint_schema, "endpoints", endpoints, KS_LENIENT));
/* clang-format on */

ks_endpoint_counts ks_count_endpoints(ks_objects slices) {
    ks_endpoint_counts counts = {0};
    for (size_t i = 0; i < slices.count; i++) {
        const endpoint_slice *own = slices.items[i]->own;
        counts.all += own->endpoints.count;
        KS_EACH(endpoint, e, own->endpoints) counts.ready += !ks_is(ks_word_in(&e->ready), "False");
    }
    return counts;
}

ks_text ks_slices_key(ks_arena *arena, ks_text namespace, ks_text service) {
    return ks_key_of(arena, (ks_object_name){ks_text_of("slices"), namespace, service});
}

static void edges(ks_arena *arena, const ks_object *slice, ks_reference_edges *found) {
    ks_text service = ks_map_get(slice->meta.labels, KS_SERVICE_NAME_LABEL);
    KS_EACH(ks_owner, owner, slice->meta.owners) {
        if (ks_is(owner->kind, "Service")) service = ks_either(service, owner->name);
    }
    if (service.size)
        ks_add_edge(arena, found, ks_slices_key(arena, slice->meta.namespace, service), true);
}

const ks_kind ks_endpoint_slice_kind = {
    .name = "EndpointSlice",
    .api_version = "discovery.k8s.io/v1",
    .plural = "endpointslices",
    .schema = &schema,
    .has_no_status = true,
    .takes_scripts = true,
    .edges = edges,
};
