#include "explain/named_root.h"
#include "kinds/load_balancer.h"
#include "kinds/service.h"

typedef struct {
    ks_text service, port_name, port_number;
} backend;

typedef KS_LIST(backend) backends;

typedef struct {
    backends paths;
} rule;

typedef struct {
    backend fallback;
    KS_LIST(rule) rules;
    KS_LIST(ks_opaque) addresses;
} ingress;

/* clang-format off */
/* These fill the start of a struct, which is where an Ingress has its default backend. */
static const ks_schema port_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OPTIONAL(backend, TEXT, "name", port_name),
    KS_OWN_OPTIONAL(backend, PORT, "number", port_number));
static const ks_schema backend_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OBJECT("service", KS_LENIENT,
        KS_OWN_OPTIONAL(backend, TEXT, "name", service),
        KS_OWN_PART("port", KS_LENIENT, port_schema)));
static const ks_schema path_schema = KS_OWN_SCHEMA(sizeof(backend),
    KS_OWN_PART("backend", KS_LENIENT, backend_schema));
static const ks_schema rule_schema = KS_OWN_SCHEMA(sizeof(rule),
    KS_OWN_OBJECT("http", KS_LENIENT,
        KS_OWN_LIST(rule, path_schema, "paths", paths, KS_LENIENT)));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ingress),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_PART("defaultBackend", KS_LENIENT, backend_schema),
        KS_OWN_LIST(ingress, rule_schema, "rules", rules, KS_LENIENT)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OBJECT("loadBalancer", KS_RULED,
            KS_OWN_LIST(ingress, ks_schemas[KS_SCHEMA_OPAQUE], "ingress", addresses, KS_RULED))));
/* clang-format on */

/* Some controllers never write an address, so the lack of one cannot hold an Ingress back. */
static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const ingress *own = object->own;
    if (own->addresses.count) return;
    ks_warn(context->arena, verdict, "NoAddress",
            ks_text_of("No ingress controller has given it an address"));
}

/* With the port `use-annotation`, the name is that of an action of AWS's controller. */
static void add_backend(ks_arena *arena, backends *found, const backend *one) {
    if (one->service.size && !ks_is(one->port_name, "use-annotation"))
        *(backend *)KS_ADD(arena, *found) = *one;
}

static backends backends_of(ks_arena *arena, const ks_object *object) {
    const ingress *own = object->own;
    backends found = {0};
    add_backend(arena, &found, &own->fallback);
    KS_EACH(rule, r, own->rules) {
        KS_EACH(backend, path, r->paths) add_backend(arena, &found, path);
    }
    return found;
}

static ks_object_name service_of(const ks_object *object, const backend *b) {
    return (ks_object_name){ks_text_of("Service"), object->meta.namespace, b->service};
}

static bool blame_backend(const ks_query *q, ks_diagnosis *d, const backend *b) {
    ks_arena *arena = q->context->arena;
    ks_object_name named = service_of(d->object, b);
    const ks_object *service = ks_named_in_graph(q, named);
    ks_text port = ks_either(b->port_name, b->port_number), name = ks_describe_name(arena, named);
    if (service && (port.size == 0 || ks_service_has_port(service, port))) return false;
    d->root = named;
    d->hint = ks_format(arena, "%s %t, or correct the backend of Ingress %t.",
                        service ? "Add that port to" : "Create", name, d->object->meta.name);
    return ks_blame_setting(
        d, "NoBackend",
        service ? ks_format(arena, "Its backend Service %t has no port %t", b->service, port)
                : ks_format(arena, "Its backend Service %t does not exist", b->service));
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    enum { MOST_NAMES = 24 };
    if (q->above) return false;
    backends all = backends_of(q->context->arena, d->object);
    bool is_blamed = false;
    KS_EACH(backend, b, all) {
        ks_need need = ks_need_of(&ks_service_kind, d->object->meta.namespace);
        if (all.count <= MOST_NAMES) need.name = b->service;
        if (ks_need_listed(q, need) && !is_blamed) is_blamed = blame_backend(q, d, b);
    }
    return is_blamed || ks_blame_refused_update(q, d);
}

static void edges(ks_arena *arena, const ks_object *object, ks_reference_edges *found) {
    backends all = backends_of(arena, object);
    KS_EACH(backend, b, all)
        ks_add_edge(arena, found, ks_key_of(arena, service_of(object, b)), false);
}

const ks_kind ks_ingress_kind = {
    .name = "Ingress",
    .api_version = "networking.k8s.io/v1",
    .plural = "ingresses",
    .short_names = "ing",
    .schema = &schema,
    .warn = warn,
    .takes_scripts = true,
    .verify = verify,
    .edges = edges,
    .is_shown_if_troubled = true,
};
