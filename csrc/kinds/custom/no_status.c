#include "kinds/custom/no_status.h"

#include "kinds/custom/fields.h"
#include "kinds/custom/known.h"
#include "kinds/definition.h"
#include "kinds/kind.h"

/* Under it are the objects of this one's kind that have a status. */
static ks_text peers_key(ks_arena *arena, const ks_object *object) {
    return ks_format(arena, "status/%t.%t", object->kind, ks_group_of(object->api_version));
}

static ks_text definition_key(ks_arena *arena, const ks_object *object) {
    return ks_status_column_key(arena, object->kind, ks_group_of(object->api_version));
}

void ks_edges_for_status(ks_arena *arena, const ks_object *object, ks_reference_edges *edges) {
    if (ks_may_lack_status(object)) return;
    if (ks_is_blank(object)) {
        ks_add_edge(arena, edges, peers_key(arena, object), false);
        ks_add_edge(arena, edges, definition_key(arena, object), false);
    } else {
        *(ks_reference_edge *)KS_ADD(arena, *edges) =
            (ks_reference_edge){peers_key(arena, object), true, .is_witness = true};
    }
}

static bool has_witness(const ks_query *q, ks_need need, ks_text key) {
    need.is_minor = true;
    return ks_need_listed(q, need) &&
           ks_first_child(ks_graph_find(q->graph, key), KS_OTHER_CHILDREN) != NULL;
}

static bool gets_status(const ks_query *q, const ks_object *object) {
    ks_arena *arena = q->context->arena;
    ks_text group = ks_group_of(object->api_version);
    ks_need definition = ks_need_of(&ks_definition_kind, (ks_text){0});
    definition.name = ks_format(arena, "%t.%t", q->needs->plural, group);
    ks_need peers = {object->kind, object->api_version, .namespace = object->meta.namespace};
    /* Both are noted, so that they are fetched side by side. */
    bool is_printed = has_witness(q, definition, definition_key(arena, object));
    if (has_witness(q, peers, peers_key(arena, object)) || is_printed) return true;
    if (!ks_are_needs_answered(q)) return false;
    peers.namespace = (ks_text){0};
    return has_witness(q, peers, peers_key(arena, object));
}

void ks_await_status(const ks_query *q, ks_diagnosis *d) {
    const ks_object *object = d->object;
    if (!ks_is_blank(object) || ks_may_lack_status(object) || !gets_status(q, object)) return;
    d->verdict =
        ks_in_progress("NoStatus", ks_text_of("Its controller has not written a status yet"));
    d->verdict.basis = KS_BY_NOTHING;
    ks_hint_at_operator(q->context->arena, d);
}

void ks_hint_at_operator(ks_arena *arena, ks_diagnosis *d) {
    if (!ks_is_blank(d->object) || !ks_is(d->verdict.reason, "NoStatus") || d->chain) return;
    d->hint = ks_format(arena,
                        "The operator for %t may not be running: check its pods, and that it "
                        "watches this %t.",
                        ks_group_of(d->object->api_version), d->object->kind);
}
