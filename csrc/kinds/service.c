#include "kinds/service.h"

#include "graph/selection.h"
#include "kinds/endpoint_slice.h"
#include "kinds/load_balancer.h"
#include "kinds/service_fields.h"

/* clang-format off */
static const ks_schema port_schema = KS_OWN_SCHEMA(sizeof(ks_service_port),
    KS_OWN_OPTIONAL(ks_service_port, TEXT, "name", name),
    KS_OWN_OPTIONAL(ks_service_port, PORT, "port", number),
    KS_OWN_OPTIONAL(ks_service_port, PORT, "targetPort", target),
    KS_OWN_OPTIONAL(ks_service_port, TEXT, "protocol", protocol));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ks_service_fields),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_LABELS(ks_service_fields),
        KS_OWN(ks_service_fields, TEXT, "type", type),
        KS_OWN(ks_service_fields, TEXT, "clusterIP", cluster_ip),
        KS_OWN_OPTIONAL(ks_service_fields, TEXTS, "ipFamilies", families),
        KS_OWN_LIST(ks_service_fields, port_schema, "ports", ports, KS_LENIENT)),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OBJECT("loadBalancer", KS_RULED,
            KS_OWN_LIST(ks_service_fields, ks_schemas[KS_SCHEMA_OPAQUE], "ingress", addresses, KS_RULED))));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context;
    const ks_service_fields *own = object->own;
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

/* Some controllers also take the port that the Service forwards to. */
bool ks_service_has_port(const ks_object *object, ks_text wanted) {
    const ks_service_fields *own = object->own;
    KS_EACH(ks_service_port, p, own->ports) {
        if (ks_same(p->name, wanted) || ks_same(p->number, wanted) || ks_same(p->target, wanted))
            return true;
    }
    return own->ports.count == 0 || ks_is(own->type, "ExternalName");
}

static ks_map selects(const ks_object *object) {
    const ks_service_fields *own = object->own;
    return ks_is(own->type, "ExternalName") ? (ks_map){0} : own->selector.labels;
}

static bool need(const ks_query *q, const ks_kind *kind, ks_text selector, bool is_minor) {
    ks_need wanted = ks_need_of(kind, q->subject->meta.namespace);
    wanted.selector = selector;
    wanted.is_minor = is_minor;
    return ks_need_listed(q, wanted);
}

/* A headless Service may only give names, and another's controller may keep its pods elsewhere. */
static bool must_select(const ks_object *object) {
    const ks_service_fields *own = object->own;
    return !ks_is(own->cluster_ip, "None") && !ks_controller_of(object) &&
           ks_can_select_templates(own->selector.labels);
}

/* Says whether any has been listed. */
static bool need_templates(const ks_query *q) {
    bool is_any_listed = false;
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if ((*kind)->pod_labels && *kind != &ks_pod_kind)
            is_any_listed |= need(q, *kind, (ks_text){0}, true);
    }
    return is_any_listed;
}

static ks_text why_unready(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    ks_diagnosis own = ks_diagnose_child(q, pod);
    const ks_blame *blame = &own.finding.blame;
    if (!blame->cause) return ks_format(arena, "waiting on %t", own.awaited.what);
    return ks_format(arena, "%s in pod %t%s%t", ks_cause_name(blame->cause), pod->meta.name,
                     blame->detail.size ? ": " : "", blame->detail);
}

static ks_text why_none_is_ready(const ks_query *q, const ks_edge *pods, size_t slices,
                                 size_t endpoints) {
    ks_arena *arena = q->context->arena;
    const ks_object *newest = NULL;
    for (const ks_edge *edge = pods; edge; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (!pod || !ks_is_pod(pod)) continue;
        if (ks_holds(pod, "Ready") && !ks_is_deleting(pod)) {
            return ks_text_of(slices ? "It has ready pods, but its EndpointSlices have none of them"
                                     : "It has ready pods, but no EndpointSlice");
        }
        bool is_unready = !ks_pod_finished(pod) && !ks_holds(pod, "Ready");
        if (is_unready && (!newest || ks_is_newer(pod, newest))) newest = pod;
    }
    if (newest) return ks_format(arena, "None of its pods is ready: %t", why_unready(q, newest));
    if (endpoints) return ks_text_of("None of its endpoints is ready");
    return ks_format(arena, "No pod that has an address matches its selector, %t",
                     ks_selector_of(arena, q->subject));
}

/* A pod that has no address yet is in no slice, so only the pods can say that nothing matches. */
static bool verify_pods(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_metadata *meta = &d->object->meta;
    bool are_slices_listed = need(q, &ks_endpoint_slice_kind,
                                  ks_format(arena, KS_SERVICE_NAME_LABEL "=%t", meta->name), false);
    ks_objects slices =
        ks_objects_under(q, ks_slices_key(arena, meta->namespace, meta->name), NULL);
    ks_endpoint_counts endpoints = ks_count_endpoints(slices);
    ks_text selector = ks_selector_of(arena, d->object);
    bool are_pods_listed = need(q, &ks_pod_kind, selector, endpoints.ready || !are_slices_listed);
    const ks_edge *pods = ks_first_selected(q->graph, arena, d->object, true);
    if (ks_blame_target_port(q, d, pods)) return true;
    if (endpoints.ready || !ks_are_needs_answered(q)) return false;
    if (!endpoints.all && !pods && must_select(d->object)) {
        bool are_templates_listed = need_templates(q);
        bool is_known = are_pods_listed || (are_slices_listed && are_templates_listed);
        if (is_known && !ks_first_selected(q->graph, arena, d->object, false) &&
            ks_are_needs_answered(q)) {
            d->field = ks_unmatched_selector(q);
            d->hint =
                ks_format(arena, "Correct the selector of Service %t, or the labels of its pods.",
                          meta->name);
            return ks_blame_setting(d, "NoPodsSelected",
                                    ks_format(arena, "No pod%s matches its selector, %t",
                                              are_templates_listed ? " or workload" : "",
                                              selector));
        }
    }
    if (are_slices_listed || slices.count)
        ks_warn(arena, &d->verdict, "NoEndpoints",
                why_none_is_ready(q, pods, slices.count, endpoints.all));
    return false;
}

static bool verify(const ks_query *q, ks_diagnosis *d) {
    const ks_service_fields *own = d->object->own;
    if (q->above) return false;
    return (selects(d->object).count && verify_pods(q, d)) ||
           (ks_is(own->type, "LoadBalancer") && ks_blame_refused_update(q, d));
}

static void edges(ks_arena *arena, const ks_object *object, ks_reference_edges *found) {
    ks_add_edge(arena, found, ks_slices_key(arena, object->meta.namespace, object->meta.name),
                false);
    ks_edge_by_name(arena, object, found);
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
    .blame = ks_blame_load_balancer,
    .verify = verify,
    .edges = edges,
    .selects = selects,
    .is_shown_if_troubled = true,
};
