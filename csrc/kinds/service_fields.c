#include "kinds/service_fields.h"

#include "graph/selection.h"
#include "rules/ports.h"

static bool is_serving(const ks_object *pod) {
    return pod && ks_is_pod(pod) && !ks_pod_finished(pod) && !ks_is_deleting(pod);
}

static ks_text target_of(const ks_service_port *port) {
    return ks_either(port->target, port->number);
}

static bool is_named(const ks_service_port *port) { return !ks_has(ks_int_parse(target_of(port))); }

/* `containerPort` is optional, so a container that declares none may have any number. */
static bool may_serve(const ks_object *pod, const ks_service_port *port) {
    ks_text target = target_of(port), protocol = ks_protocol(port->protocol);
    if (ks_declared_port(pod, target, protocol)) return true;
    if (is_named(port)) return false;
    if (ks_is(protocol, "TCP") && ks_is_probed(pod, target)) return true;
    return !ks_do_all_declare_ports(pod) && !ks_declared_port(pod, target, (ks_text){0});
}

/* One of its pods, if none of them may serve the port. */
static const ks_object *pod_without(const ks_edge *pods, const ks_service_port *port) {
    const ks_object *newest = NULL;
    for (const ks_edge *edge = pods; edge && target_of(port).size; edge = edge->next_child) {
        const ks_object *pod = edge->child->object;
        if (!is_serving(pod)) continue;
        if (may_serve(pod, port)) return NULL;
        if (!newest || ks_is_newer(pod, newest)) newest = pod;
    }
    return newest;
}

static ks_setting port_setting(ks_arena *arena, const ks_service_fields *own,
                               const ks_service_port *port, const ks_object *pod) {
    ks_texts declared = {0};
    KS_EACH(ks_container, c, pod->spec.containers) ks_describe_ports(arena, c, &declared);
    ks_text name =
        ks_either(port->name, ks_format(arena, "%d", (int64_t)(port - own->ports.items)));
    bool is_protocol = ks_declared_port(pod, target_of(port), (ks_text){0});
    ks_text others = declared.count ? ks_join(arena, declared, ", ") : ks_text_of("no port");
    return (ks_setting){
        ks_format(arena, "ports[%t].%s", name, is_protocol ? "protocol" : "targetPort"),
        is_protocol ? ks_protocol(port->protocol) : target_of(port),
        ks_format(arena, "Its pods declare %t", others)};
}

/* The endpoints leave out a name that no pod has, although they are ready. */
bool ks_blame_target_port(const ks_query *q, ks_diagnosis *d, const ks_edge *pods) {
    ks_arena *arena = q->context->arena;
    const ks_service_fields *own = d->object->own;
    const ks_service_port *odd = NULL;
    KS_EACH(ks_service_port, port, own->ports) {
        /* A headless Service's clients choose the port. */
        bool is_moot = !is_named(port) && (odd || ks_is(own->cluster_ip, "None"));
        const ks_object *pod = is_moot ? NULL : pod_without(pods, port);
        if (!pod) continue;
        odd = port;
        d->field = port_setting(arena, own, port, pod);
        if (is_named(port)) break;
    }
    if (!odd) return false;
    bool is_protocol = ks_ends_with(d->field.path, "protocol");
    ks_text protocol = is_protocol ? ks_format(arena, "%t ", d->field.value) : (ks_text){0};
    if (!is_named(odd)) {
        ks_warn(arena, &d->verdict, "PortMismatch",
                ks_format(arena, "It sends to %tport %t, which its pods do not declare", protocol,
                          target_of(odd)));
        return false;
    }
    d->hint = ks_format(arena, "Correct the %s of Service %t, or give its pods a %tport named %t.",
                        is_protocol ? "protocol" : "targetPort", d->object->meta.name, protocol,
                        odd->target);
    return ks_blame_setting(
        d, "NoTargetPort",
        ks_format(arena, "None of its pods has a %tport named %t", protocol, odd->target));
}

/* The letters that two texts have alike at their starts and their ends, in percent. */
static size_t likeness(ks_text a, ks_text b) {
    size_t least = a.size < b.size ? a.size : b.size, start = 0, end = 0;
    while (start < least && a.data[start] == b.data[start]) start++;
    while (start + end < least && a.data[a.size - 1 - end] == b.data[b.size - 1 - end]) end++;
    return ks_same(a, b) ? 100 : 100 * (start + end) / (a.size + b.size - least + 1);
}

static bool bears_on(const ks_pair *label, ks_map selector) {
    KS_EACH(ks_pair, wanted, selector) {
        if (ks_same(wanted->key, label->key) || ks_same(wanted->value, label->value)) return true;
    }
    return false;
}

/* 0 if it has no key and no value of the selector. */
static size_t nearness(const ks_object *service, const ks_object *candidate) {
    ks_map labels = candidate->type->pod_labels(candidate),
           selector = service->type->selects(service);
    size_t sum = 0;
    KS_EACH(ks_pair, wanted, selector) {
        ks_text value = ks_map_find(labels, wanted->key);
        size_t best = value.data ? 1 + likeness(value, wanted->value) : 0;
        KS_EACH(ks_pair, label, labels) {
            if (best < 80 && ks_same(label->value, wanted->value)) best = 80;
        }
        sum += best;
    }
    return sum ? sum + likeness(service->meta.name, candidate->meta.name) / 2 : 0;
}

static const ks_object *nearest_among(const ks_query *q, bool are_pods) {
    ks_objects all = ks_labelled_beside(q->graph, q->context->arena, q->subject, are_pods);
    const ks_object *nearest = NULL;
    size_t best = 0;
    for (size_t i = 0; i < all.count; i++) {
        size_t score = nearness(q->subject, all.items[i]);
        if (score > best || (nearest && score == best && ks_is_newer(all.items[i], nearest)))
            nearest = all.items[i], best = score;
    }
    return nearest;
}

ks_setting ks_unmatched_selector(const ks_query *q) {
    ks_arena *arena = q->context->arena;
    ks_setting setting = {ks_text_of("selector"), .value = ks_selector_of(arena, q->subject)};
    const ks_object *nearest = nearest_among(q, false);
    if (!nearest) {
        ks_need_reference(arena, q->needs, ks_need_of(&ks_pod_kind, q->subject->meta.namespace));
        nearest = nearest_among(q, true);
    }
    if (!nearest) return setting;
    ks_texts shown = {0};
    ks_map labels = nearest->type->pod_labels(nearest);
    KS_EACH(ks_pair, label, labels) {
        if (bears_on(label, q->subject->type->selects(q->subject)))
            ks_texts_add(arena, &shown, ks_format(arena, "%t=%t", label->key, label->value));
    }
    ks_texts_sort(shown);
    setting.message = ks_format(arena, "The nearest labels are %t, of %t %t",
                                ks_join(arena, shown, ","), nearest->kind, nearest->meta.name);
    return setting;
}
