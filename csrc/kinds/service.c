#include "kinds/endpoint_slice.h"
#include "kinds/workload.h"

typedef struct {
    ks_label_selector selector;
    ks_text type, cluster_ip;
    KS_LIST(ks_opaque) addresses;
} service;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(service),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_LABELS(service),
        KS_OWN(service, TEXT, "type", type),
        KS_OWN(service, TEXT, "clusterIP", cluster_ip)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OBJECT("loadBalancer", KS_RULED,
            KS_OWN_LIST(service, ks_schemas[KS_SCHEMA_OPAQUE], "ingress", addresses, KS_RULED))));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context;
    const service *own = object->own;
    if (ks_is(own->type, "LoadBalancer")) {
        if (own->cluster_ip.size == 0) {
            return ks_in_progress("NoIPAssigned",
                                  ks_text_of("ClusterIP not set. Service type: LoadBalancer"));
        }
        if (rules == KS_DEFAULT_RULES && own->addresses.count == 0) {
            return ks_in_progress("NoIngress", ks_text_of("The load balancer has no address yet"));
        }
    }
    return ks_current(ks_text_of("Service is ready"));
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    if (d->verdict.status != KS_IN_PROGRESS) return false;
    const ks_object *failure =
        ks_provisioning_failure(ks_events_of(q, d->object), "EnsuredLoadBalancer");
    if (!failure) return false;
    d->hint = ks_format(
        q->context->arena,
        "Give the load balancer's controller what its event says it lacks, or correct Service %t.",
        d->object->meta.name);
    return ks_blame_event(d, KS_CAUSE_PROVISIONING_FAILED, failure);
}

static bool selects(const service *own, const ks_object *pod) {
    KS_EACH(ks_pair, wanted, own->selector.labels) {
        bool has_it = false;
        KS_EACH(ks_pair, label, pod->meta.labels)
            has_it |= ks_same(label->key, wanted->key) && ks_same(label->value, wanted->value);
        if (!has_it) return false;
    }
    return true;
}

static bool need(const ks_query *q, const ks_kind *kind, ks_text selector) {
    ks_need wanted = ks_need_of(kind, q->subject->meta.namespace);
    wanted.selector = selector;
    return ks_need_listed(q, wanted);
}

static ks_text why_unready(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    ks_diagnosis own = ks_diagnose_child(q, pod);
    const ks_blame *blame = &own.finding.blame;
    if (!blame->cause) return ks_format(arena, "waiting on %t", own.awaited.what);
    return ks_format(arena, "%s in pod %t%s%t", ks_cause_name(blame->cause), pod->meta.name,
                     blame->detail.size ? ": " : "", blame->detail);
}

/* A pod that has no address yet is in no slice, so only the pods can say that nothing matches. */
static ks_text why_none_is_ready(const ks_query *q, size_t endpoints) {
    ks_arena *arena = q->context->arena;
    const ks_object *object = q->subject, *newest = NULL;
    ks_text selector = ks_selector_of(arena, object);
    need(q, &ks_pod_kind, selector);
    ks_objects unready =
        ks_objects_under(q, ks_unready_pods_key(arena, object->meta.namespace), NULL);
    for (size_t i = 0; i < unready.count; i++) {
        const ks_object *pod = unready.items[i];
        if (selects(object->own, pod) && (!newest || ks_is_newer(pod, newest))) newest = pod;
    }
    if (newest) return ks_format(arena, "None of its pods is ready: %t", why_unready(q, newest));
    if (endpoints) return ks_text_of("None of its endpoints is ready");
    return ks_format(arena, "No pod that has an address matches its selector, %t", selector);
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_metadata *meta = &d->object->meta;
    const service *own = d->object->own;
    if (q->above || own->selector.labels.count == 0 || ks_is(own->type, "ExternalName"))
        return false;
    bool is_listed =
        need(q, &ks_endpoint_slice_kind, ks_format(arena, KS_SERVICE_NAME_LABEL "=%t", meta->name));
    ks_objects slices =
        ks_objects_under(q, ks_slices_key(arena, meta->namespace, meta->name), NULL);
    ks_endpoint_counts endpoints = ks_count_endpoints(slices);
    if (endpoints.ready || (slices.count == 0 && !is_listed)) return false;
    ks_warn(arena, &d->verdict, "NoEndpoints", why_none_is_ready(q, endpoints.all));
    return false;
}

static void edges(ks_arena *arena, const ks_object *object, ks_reference_edges *found) {
    ks_add_edge(arena, found, ks_slices_key(arena, object->meta.namespace, object->meta.name),
                false);
    ks_add_edge(arena, found, ks_unready_pods_key(arena, object->meta.namespace), false);
}

const ks_kind ks_service_kind = {
    .name = "Service",
    .api_version = "v1",
    .plural = "services",
    .is_in_all = true,
    .short_names = "svc",
    .selectable = "spec.clusterIP spec.type",
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .blame = blame,
    .verify = verify,
    .edges = edges,
};
