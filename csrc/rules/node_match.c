#include "rules/node_match.h"

#include "model/lookup.h"

bool ks_meets(const ks_label_requirement *requirement, ks_text value) {
    ks_text relation = requirement->relation;
    if (ks_is_among(relation, "Exists DoesNotExist"))
        return ks_is(relation, "Exists") == (value.data != NULL);
    if (ks_is_among(relation, "Gt Lt") && requirement->values.count) {
        ks_int have = ks_int_parse(value), bound = ks_int_parse(requirement->values.items[0]);
        return ks_has(have) && ks_has(bound) &&
               (ks_is(relation, "Gt") ? ks_above(have, bound) : ks_above(bound, have));
    }
    bool is_listed = false;
    KS_EACH(ks_text, listed, requirement->values)
        is_listed |= value.data && ks_same(*listed, value);
    return ks_is(relation, "NotIn") ? !is_listed : is_listed;
}

/* The only field that a term can ask about is the node's name. */
static bool meets_term(const ks_object *node, const ks_node_term *term) {
    KS_EACH(ks_label_requirement, requirement, term->labels) {
        if (!ks_meets(requirement, ks_map_find(node->meta.labels, requirement->key))) return false;
    }
    KS_EACH(ks_label_requirement, requirement, term->fields) {
        if (!ks_meets(requirement, node->meta.name)) return false;
    }
    return term->labels.count || term->fields.count;
}

bool ks_node_matches(const ks_object *node, const ks_pod_settings *pod) {
    KS_EACH(ks_pair, wanted, pod->node_selector) {
        ks_text value = ks_map_find(node->meta.labels, wanted->key);
        if (!value.data || !ks_same(value, wanted->value)) return false;
    }
    KS_EACH(ks_node_term, term, pod->node_terms) {
        if (meets_term(node, term)) return true;
    }
    return pod->node_terms.count == 0;
}

bool ks_is_passing_taint(ks_text key) {
    return ks_mentions_any(key, "node.kubernetes.io/|node.cloudprovider.|karpenter.sh/|"
                                "ClusterAutoscaler|not-ready|startup-taint");
}

static bool tolerates(const ks_pod_settings *pod, const ks_taint *taint) {
    KS_EACH(ks_toleration, t, pod->tolerations) {
        if ((t->effect.size == 0 || ks_same(t->effect, taint->effect)) &&
            (t->key.size == 0 || ks_same(t->key, taint->key)) &&
            (ks_is(t->relation, "Exists") || ks_same(t->value, taint->value)))
            return true;
    }
    return false;
}

const ks_taint *ks_lasting_obstacle(const ks_object *node, const ks_pod_settings *pod) {
    const ks_node_fields *own = node->own;
    KS_EACH(ks_taint, taint, own->taints) {
        if (!ks_is(taint->effect, "PreferNoSchedule") && !ks_is_passing_taint(taint->key) &&
            !tolerates(pod, taint))
            return taint;
    }
    return NULL;
}
