#include "kinds/endpoint_slice.h"

#include "kinds/kind.h"
#include "kinds/service_fields.h"
#include "rules/ports.h"

typedef struct {
    ks_value ready, serving, terminating;
    ks_texts addresses;
    ks_text node, target_kind, target_name;
} endpoint;

typedef struct {
    ks_text name;
    ks_int number;
} slice_port;

typedef struct {
    ks_text family;
    KS_LIST(slice_port) ports;
    KS_LIST(endpoint) endpoints;
} endpoint_slice;

/* clang-format off */
static const ks_schema endpoint_schema = KS_OWN_SCHEMA(sizeof(endpoint),
    KS_OWN_OPTIONAL(endpoint, TEXTS, "addresses", addresses),
    KS_OWN_OPTIONAL(endpoint, TEXT, "nodeName", node),
    KS_OWN_OBJECT("targetRef", KS_LENIENT,
        KS_OWN_OPTIONAL(endpoint, TEXT, "kind", target_kind),
        KS_OWN_OPTIONAL(endpoint, TEXT, "name", target_name)),
    KS_OWN_OBJECT("conditions", KS_LENIENT,
        KS_OWN_OPTIONAL(endpoint, VALUE, "ready", ready),
        KS_OWN_OPTIONAL(endpoint, VALUE, "serving", serving),
        KS_OWN_OPTIONAL(endpoint, VALUE, "terminating", terminating)));
static const ks_schema port_schema = KS_OWN_SCHEMA(sizeof(slice_port),
    KS_OWN_OPTIONAL(slice_port, TEXT, "name", name),
    KS_OWN_OPTIONAL(slice_port, INTEGER, "port", number));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(endpoint_slice),
    KS_OWN_OPTIONAL(endpoint_slice, TEXT, "addressType", family),
    KS_OWN_LIST(endpoint_slice, port_schema, "ports", ports, KS_LENIENT),
    KS_OWN_LIST(endpoint_slice, endpoint_schema, "endpoints", endpoints, KS_LENIENT));
/* clang-format on */

/* An absent `ready` or `serving` is true, and an absent `terminating` is false. */
static bool says(const ks_value *condition, const char *word) {
    return ks_is(ks_word_in(condition), word);
}

ks_endpoint_counts ks_count_endpoints(ks_objects slices) {
    ks_endpoint_counts counts = {0};
    for (size_t i = 0; i < slices.count; i++) {
        const endpoint_slice *own = slices.items[i]->own;
        counts.all += own->endpoints.count;
        KS_EACH(endpoint, e, own->endpoints) counts.ready += !says(&e->ready, "False");
    }
    return counts;
}

/* NULL for a Service that has none, as a headless one may. One number may be both TCP and UDP. */
static const ks_service_port *port_meant(ks_arena *arena, const ks_object *service, ks_text asked) {
    const ks_service_fields *own = service->own;
    if (asked.size == 0 && own->ports.count <= 1) return own->ports.count ? own->ports.items : NULL;
    const ks_service_port *found = NULL;
    KS_EACH(ks_service_port, port, own->ports) {
        if (asked.size && ks_same(port->name, asked)) return port;
        bool is_better = !found || ks_is(ks_protocol(port->protocol), "TCP");
        if (asked.size && ks_same(port->number, asked) && is_better) found = port;
    }
    if (found) return found;
    ks_texts ports = {0};
    KS_EACH(ks_service_port, port, own->ports) {
        ks_texts_add(arena, &ports,
                     port->name.size ? ks_format(arena, "%t (%t)", port->number, port->name)
                                     : port->number);
    }
    ks_text name = service->meta.name;
    ks_text all = ks_either(ks_join(arena, ports, ", "), ks_text_of("none"));
    ks_raise_any(arena,
                 asked.size
                     ? ks_format(arena, "service/%t has no port %t; it has %t", name, asked, all)
                     : ks_format(arena, "service/%t has the ports %t; say which", name, all));
    return NULL;
}

/* A dual-stack pod is in a slice of each family, and must count once. */
static ks_text usual_family(const ks_service_fields *service, ks_objects slices) {
    ks_text primary = service->families.count ? *service->families.items : ks_text_of("IPv4");
    ks_text other = primary;
    for (size_t i = 0; i < slices.count; i++) {
        ks_text family = ((const endpoint_slice *)slices.items[i]->own)->family;
        if (ks_same(family, primary)) return primary;
        if (ks_is_among(family, "IPv4 IPv6")) other = family;
    }
    return other;
}

static void add_endpoints(ks_arena *arena, const endpoint_slice *slice, const ks_service_port *port,
                          ks_endpoints *all) {
    ks_int number = {0};
    KS_EACH(slice_port, served, slice->ports) {
        if (port && ks_same(served->name, port->name)) number = served->number;
    }
    KS_EACH(endpoint, e, slice->endpoints) {
        /* Under publishNotReadyAddresses, every endpoint is said to be ready. */
        bool is_usable = !says(&e->ready, "False") && !says(&e->serving, "False") &&
                         !says(&e->terminating, "True");
        if (e->addresses.count == 0 || (port && !ks_has(number))) continue;
        ks_text pod = ks_is(e->target_kind, "Pod") ? e->target_name : (ks_text){0};
        /* Any further address is the same endpoint's. */
        *(ks_endpoint *)KS_ADD(arena, *all) =
            (ks_endpoint){*e->addresses.items, pod, e->node, number, is_usable};
    }
}

/* Of one pod's copies, those that are not usable come first. */
static int endpoint_order(const void *left, const void *right) {
    const ks_endpoint *a = left, *b = right;
    int order = ks_alphabetical_order(a->ip, b->ip);
    if (order == 0) order = ks_above(a->port, b->port) - ks_above(b->port, a->port);
    if (order == 0) order = ks_alphabetical_order(a->pod, b->pod);
    return order ? order : a->is_usable - b->is_usable;
}

static bool is_same_address(const ks_endpoint *a, const ks_endpoint *b) {
    return ks_same(a->ip, b->ip) && ks_or(a->port, 0) == ks_or(b->port, 0);
}

/* An endpoint that moves is in two slices for a while, and either copy may be the newer. A new pod
 * may also have the address of one that has yet to leave. */
static ks_endpoints usable_among(ks_arena *arena, ks_endpoints all) {
    ks_endpoints usable = {ks_allocate(arena, all.count * sizeof *all.items), 0};
    if (all.count > 1) qsort(all.items, all.count, sizeof *all.items, endpoint_order);
    KS_EACH(ks_endpoint, e, all) {
        bool is_copy = e > all.items && is_same_address(e, e - 1) && ks_same(e->pod, e[-1].pod);
        bool is_taken = usable.count && is_same_address(e, &usable.items[usable.count - 1]);
        if (e->is_usable && !is_copy && !is_taken) usable.items[usable.count++] = *e;
    }
    return usable;
}

ks_endpoints ks_ready_endpoints(ks_arena *arena, const ks_object *service, ks_objects slices,
                                ks_text port, ks_text family) {
    const ks_service_fields *own = service->own;
    if (ks_is(own->type, "ExternalName")) {
        ks_raise_any(arena,
                     ks_format(arena, "service/%t is an ExternalName, which has no endpoints",
                               service->meta.name));
    }
    const ks_service_port *meant = port_meant(arena, service, port);
    family = ks_either(family, usual_family(own, slices));
    ks_endpoints all = {0};
    for (size_t i = 0; i < slices.count; i++) {
        const endpoint_slice *slice = slices.items[i]->own;
        if (slice->family.size == 0) {
            ks_raise_any(arena, ks_format(arena, "endpointslice/%t has no addressType",
                                          slices.items[i]->meta.name));
        }
        if (ks_same(slice->family, family)) add_endpoints(arena, slice, meant, &all);
    }
    return usable_among(arena, all);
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
