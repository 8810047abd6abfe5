#include "explain/placement.h"

#include "base/quantity.h"
#include "explain/samples.h"
#include "model/lookup.h"
#include "model/references.h"
#include "rules/node_match.h"

#define NODE_TERMS                                                                                 \
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

/* All that this file and node_match.c read of a Node, but for its labels and its name. */
static void add_node_fields(ks_arena *arena, const ks_object *node, ks_texts *fields) {
    const ks_node_fields *own = node->own;
    ks_texts_add(arena, fields, ks_format(arena, "%d", (int64_t)own->taints.count));
    KS_EACH(ks_taint, taint, own->taints) {
        ks_texts_add(arena, fields, taint->key);
        ks_texts_add(arena, fields, taint->value);
        ks_texts_add(arena, fields, taint->effect);
    }
    KS_EACH(ks_pair, offer, own->allocatable) {
        ks_texts_add(arena, fields, offer->key);
        ks_texts_add(arena, fields, offer->value);
    }
}

/* One or two of each sort that the pod could tell apart. */
static ks_objects nodes_for(const ks_query *q, const ks_object *pod) {
    ks_arena *arena = q->context->arena;
    const ks_pod_settings *settings = ks_settings_of(pod);
    ks_aspect aspect = {.add_fields = add_node_fields};
    KS_EACH(ks_pair, label, settings->node_selector)
        ks_texts_add(arena, &aspect.label_keys, label->key);
    KS_EACH(ks_node_term, term, settings->node_terms) {
        KS_EACH(ks_label_requirement, label, term->labels)
            ks_texts_add(arena, &aspect.label_keys, label->key);
        aspect.has_name |= term->fields.count > 0;
    }
    ks_object_name every = ks_node_named((ks_text){0});
    ks_need_named(q, every);
    return ks_samples_under(q, ks_key_of(arena, every), aspect);
}

/* The scheduler gives the first test that each node failed, as in "0/3 nodes are available: 1
 * node(s) had untolerated taint {a: b}, 2 Insufficient cpu. preemption: ...". It tries taints, then
 * the selector, then resources, and then the rest. A node is counted for each resource it lacks. */
typedef struct {
    ks_texts resources, taints;
    bool has_mismatch, has_cordon, has_other;
} refusals;

static refusals refusals_in(ks_arena *arena, ks_text message) {
    ks_text reasons = ks_after(message, "nodes are available: "), reason;
    reasons = ks_either(ks_before(reasons, ". "), reasons);
    if (ks_ends_with(reasons, ".")) reasons.size--;
    refusals found = {.has_other = reasons.size == 0};
    while (ks_next_part(&reasons, ',', &reason)) {
        ks_text resource = ks_after(reason, "Insufficient ");
        if (resource.size) {
            ks_texts_add(arena, &found.resources, resource);
        } else if (ks_mentions(reason, "taint")) {
            ks_texts_add(arena, &found.taints, ks_before(ks_after(reason, "{"), "}"));
        } else if (ks_mentions(reason, "match Pod's node affinity") ||
                   ks_mentions(reason, "match node selector")) {
            found.has_mismatch = true;
        } else if (ks_mentions(reason, "were unschedulable")) {
            found.has_cordon = true;
        } else if (!ks_mentions(reason, "didn't tolerate") &&
                   !ks_mentions(reason, "[NodeAffinity]")) {
            found.has_other = true;
        }
    }
    return found;
}

/* What the scheduler counts at least, and the largest single request in that. */
typedef struct {
    double total, largest;
    ks_text container, value;
} demand;

static double add_request(demand *d, ks_text container, const ks_resources *resources,
                          ks_text resource) {
    ks_text value = ks_map_find(resources->requests, resource);
    double amount = ks_quantity_parse(value);
    if (amount > d->largest) *d = (demand){d->total, amount, container, value};
    return amount;
}

static demand demand_of(const ks_object *pod, ks_text resource) {
    demand d = {0};
    double sum = 0;
    KS_EACH(ks_container, c, pod->spec.containers)
        sum += add_request(&d, c->name, &c->resources, resource);
    KS_EACH(ks_container, c, pod->spec.init_containers) {
        double amount = add_request(&d, c->name, &c->resources, resource);
        if (ks_is(c->restart_policy, "Always")) sum += amount;
    }
    if (pod->spec.resources) add_request(&d, (ks_text){0}, pod->spec.resources, resource);
    d.total = sum > d.largest ? sum : d.largest;
    return d;
}

/* Among the nodes that the pod may use. */
typedef struct {
    ks_text most;
    bool is_too_little; /* for certain */
    bool is_of_all;
    const ks_taint *in_the_way; /* of another node that has enough */
} supply;

static supply supply_of(ks_objects nodes, const ks_object *pod, ks_text resource) {
    supply s = {.is_too_little = nodes.count > 0, .is_of_all = true};
    double wanted = demand_of(pod, resource).total;
    for (size_t i = 0; i < nodes.count; i++) {
        const ks_object *node = nodes.items[i];
        const ks_node_fields *own = node->own;
        const ks_taint *taint = ks_lasting_obstacle(node, ks_settings_of(pod));
        bool matches = ks_node_matches(node, ks_settings_of(pod));
        ks_text offer = ks_map_find(own->allocatable, resource);
        if (taint && matches && !ks_is_more(wanted, ks_quantity_parse(offer))) s.in_the_way = taint;
        s.is_of_all &= matches && !taint;
        if (taint || !matches) continue;
        /* A node that names a device and has none has lost its plugin. */
        if (own->allocatable.count == 0 || (offer.data && ks_quantity_parse(offer) == 0))
            s.is_too_little = false;
        if (offer.size && ks_quantity_parse(offer) >= ks_quantity_parse(s.most)) s.most = offer;
    }
    s.is_too_little &= ks_is_more(wanted, ks_quantity_parse(s.most));
    return s;
}

/* Newer schedulers do not name the taint. */
static bool is_taint_lasting(ks_objects nodes, ks_text named) {
    if (named.size) return !ks_is_passing_taint(named);
    for (size_t i = 0; i < nodes.count; i++) {
        const ks_node_fields *node = nodes.items[i]->own;
        KS_EACH(ks_taint, taint, node->taints) {
            if (ks_is_passing_taint(taint->key)) return false;
        }
    }
    return nodes.count > 0;
}

bool ks_could_never_fit(const ks_query *q, const ks_diagnosis *d) {
    refusals r = refusals_in(q->context->arena, d->finding.blame.detail);
    ks_objects nodes = nodes_for(q, d->finding.pod);
    KS_EACH(ks_text, resource, r.resources) {
        if (supply_of(nodes, d->finding.pod, *resource).is_too_little) return true;
    }
    KS_EACH(ks_text, taint, r.taints) {
        if (!is_taint_lasting(nodes, *taint)) return false;
    }
    return r.resources.count == 0 && !r.has_cordon && !r.has_other;
}

static ks_text values_on(ks_arena *arena, ks_objects nodes, ks_text key) {
    enum { MOST_VALUES = 6 };
    ks_texts values = {0};
    for (size_t i = 0; i < nodes.count && values.count <= MOST_VALUES; i++) {
        ks_text value = ks_map_find(nodes.items[i]->meta.labels, key);
        if (value.data) ks_texts_add_once(arena, &values, ks_format(arena, "%t=%t", key, value));
    }
    if (values.count > MOST_VALUES) values.items[MOST_VALUES] = ks_text_of("and more");
    if (values.count) return ks_format(arena, "Nodes have %t", ks_join(arena, values, ", "));
    return nodes.count ? ks_format(arena, "No node has the label %t", key) : (ks_text){0};
}

static bool is_met_by_any(ks_objects nodes, const ks_label_requirement *wanted) {
    for (size_t i = 0; i < nodes.count; i++) {
        if (ks_meets(wanted, ks_map_find(nodes.items[i]->meta.labels, wanted->key))) return true;
    }
    return false;
}

static bool is_matched_by_any(ks_objects nodes, const ks_pod_settings *pod) {
    for (size_t i = 0; i < nodes.count; i++) {
        if (ks_node_matches(nodes.items[i], pod)) return true;
    }
    return false;
}

static ks_setting unmet_affinity(ks_arena *arena, ks_objects nodes, const ks_pod_settings *pod) {
    ks_label_requirements wanted = pod->node_terms.items->labels;
    for (size_t i = 0; i < wanted.count && (nodes.count || wanted.count == 1); i++) {
        const ks_label_requirement *one = &wanted.items[i];
        if (is_met_by_any(nodes, one)) continue;
        ks_text values = ks_join(arena, one->values, ", ");
        return (ks_setting){
            ks_format(arena, NODE_TERMS "[0].matchExpressions[%d]", (int64_t)i),
            ks_format(arena, values.size ? "%t %t (%t)" : "%t %t", one->key, one->relation, values),
            values_on(arena, nodes, one->key)};
    }
    return (ks_setting){ks_text_of(NODE_TERMS),
                        .message = ks_text_of("No node meets all of a term")};
}

/* Without Nodes, only a pod that has a single constraint shows which is unmet. */
static ks_setting unmet_selector(ks_arena *arena, ks_objects nodes, const ks_pod_settings *pod) {
    bool is_alone = pod->node_selector.count == 1 && pod->node_terms.count == 0;
    KS_EACH(ks_pair, label, pod->node_selector) {
        ks_text value = label->value;
        ks_label_requirement wanted = {label->key, .values = {&value, 1}};
        if ((nodes.count || is_alone) && !is_met_by_any(nodes, &wanted)) {
            return (ks_setting){ks_format(arena, "nodeSelector.%t", label->key), value,
                                values_on(arena, nodes, label->key)};
        }
    }
    const ks_pod_settings selector = {.node_selector = pod->node_selector};
    if (pod->node_terms.count &&
        (selector.node_selector.count == 0 || is_matched_by_any(nodes, &selector)))
        return unmet_affinity(arena, nodes, pod);
    if (selector.node_selector.count == 0 || (nodes.count == 0 && pod->node_terms.count))
        return (ks_setting){0};
    return (ks_setting){ks_text_of("nodeSelector"),
                        .message = ks_text_of("No node has all of these labels")};
}

static bool blame_selector(ks_arena *arena, ks_diagnosis *d, ks_objects nodes, const refusals *r) {
    const ks_pod_settings *pod = ks_settings_of(d->finding.pod);
    bool is_only_reason = r->has_mismatch && !r->taints.count && !r->has_cordon;
    if (r->resources.count || r->has_other || !(r->has_mismatch || r->taints.count) ||
        (nodes.count ? is_matched_by_any(nodes, pod) : !is_only_reason))
        return false;
    d->field = unmet_selector(arena, nodes, pod);
    if (d->field.path.size == 0) return false;
    d->hint = ks_format(arena, "Correct the pod's %s, or give a node the label that it asks for.",
                        *d->field.path.data == 'n' ? "nodeSelector" : "node affinity");
    return true;
}

static void blame_toleration(ks_arena *arena, ks_diagnosis *d, ks_text taint) {
    d->field =
        (ks_setting){ks_text_of("tolerations"),
                     .message = ks_format(arena, "It does not tolerate the taint %t", taint)};
    d->hint = ks_text_of("Add a toleration for that taint, or add a node that lacks it.");
}

/* As kubectl writes it. */
static ks_text describe_taint(ks_arena *arena, const ks_taint *taint) {
    return ks_format(arena, "%t%s%t:%t", taint->key, taint->value.size ? "=" : "", taint->value,
                     taint->effect);
}

/* A node gives its memory and disk to the byte. */
static ks_text describe_amount(ks_arena *arena, ks_text resource, ks_text amount) {
    double mebibytes = ks_quantity_parse(amount) / (1 << 20);
    if (!ks_is_among(resource, "memory ephemeral-storage") || mebibytes < 1 || mebibytes > 1e15)
        return amount;
    int64_t whole = (int64_t)mebibytes;
    if (whole < 10 * 1024L && whole % 1024) return ks_format(arena, "%dMi", whole);
    return whole % 1024 < 103 ? ks_format(arena, "%dGi", whole / 1024)
                              : ks_format(arena, "%d.%dGi", whole / 1024, whole % 1024 * 10 / 1024);
}

/* Of which the pod wants the largest share of a node. Under a tenth, the nodes are simply full.
 * Without Nodes, there must be only one. */
static const ks_text *scarcest(ks_objects nodes, const ks_object *pod, const refusals *r) {
    bool is_only = nodes.count == 0 && r->resources.count == 1 && !r->has_other;
    const ks_text *chosen = is_only ? r->resources.items : NULL;
    double largest = 0.1;
    KS_EACH(ks_text, resource, r->resources) {
        supply s = supply_of(nodes, pod, *resource);
        double most = ks_quantity_parse(s.most);
        if (s.is_too_little) return resource;
        double share = most > 0 && !r->has_other ? demand_of(pod, *resource).total / most : 0;
        if (share > largest) chosen = resource, largest = share;
    }
    return chosen;
}

static bool blame_request(ks_arena *arena, ks_diagnosis *d, ks_objects nodes, const refusals *r) {
    const ks_object *pod = d->finding.pod;
    const ks_text *lacking = scarcest(nodes, pod, r);
    demand wanted = lacking ? demand_of(pod, *lacking) : (demand){0};
    if (!lacking || wanted.value.size == 0) return false;
    supply s = supply_of(nodes, pod, *lacking);
    /* Nodes with a device are often kept for the pods that tolerate a taint. */
    if (s.most.size == 0 && s.in_the_way) {
        blame_toleration(arena, d, describe_taint(arena, s.in_the_way));
        return true;
    }
    const char *which = s.is_of_all ? "" : " that it may use";
    ks_text place = wanted.container.size
                        ? ks_format(arena, "%t.", ks_container_path(arena, pod, wanted.container))
                        : (ks_text){0};
    d->field = (ks_setting){ks_format(arena, "%tresources.requests.%t", place, *lacking),
                            .value = wanted.value};
    if (s.most.size) {
        bool is_taken = !s.is_too_little && ks_quantity_parse(s.most) > 0;
        d->field.message = ks_format(arena, "The most that any node%s has is %t%s", which,
                                     describe_amount(arena, *lacking, s.most),
                                     is_taken ? ", and other pods hold too much of that" : "");
    } else if (s.is_too_little) {
        d->field.message = ks_format(arena, "No node%s has any %t", which, *lacking);
    }
    d->hint = ks_format(arena,
                        s.is_too_little
                            ? "Lower the pod's request for %t, or add a node that has that much."
                            : "Add nodes, free some, or lower the pod's request for %t.",
                        *lacking);
    return true;
}

/* Empty unless every node that the pod selects has one. */
static ks_text common_obstacle(ks_arena *arena, ks_objects nodes, const ks_pod_settings *pod) {
    const ks_taint *chosen = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        if (!ks_node_matches(nodes.items[i], pod)) continue;
        const ks_taint *taint = ks_lasting_obstacle(nodes.items[i], pod);
        if (!taint) return (ks_text){0};
        /* Few pods are meant for the control plane. */
        if (!chosen || ks_mentions(chosen->key, "node-role.")) chosen = taint;
    }
    return chosen ? describe_taint(arena, chosen) : (ks_text){0};
}

static void blame_taint(ks_arena *arena, ks_diagnosis *d, ks_objects nodes, const refusals *r) {
    if (r->taints.count == 0 || r->resources.count || r->has_other) return;
    ks_text taint = common_obstacle(arena, nodes, ks_settings_of(d->finding.pod));
    if (nodes.count == 0 && !r->has_mismatch && !r->has_cordon) {
        KS_EACH(ks_text, named, r->taints) {
            if (!is_taint_lasting(nodes, *named)) return;
            if (taint.size == 0 || ks_mentions(taint, "node-role.")) taint = *named;
        }
    }
    if (taint.size) blame_toleration(arena, d, taint);
}

void ks_find_constraint(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    refusals r = refusals_in(arena, d->finding.blame.detail);
    if (!r.resources.count && !r.taints.count && !r.has_mismatch) return;
    ks_objects nodes = nodes_for(q, d->finding.pod);
    if (!blame_selector(arena, d, nodes, &r) && !blame_request(arena, d, nodes, &r))
        blame_taint(arena, d, nodes, &r);
}
