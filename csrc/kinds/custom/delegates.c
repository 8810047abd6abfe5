#include "kinds/custom/delegates.h"

#include "kinds/custom/fields.h"
#include "kinds/custom/known.h"
#include "kinds/custom/owned.h"
#include "kinds/kind.h"

static const ks_known_kind *row_with_delegates(const ks_object *object) {
    const ks_known_kind *known = object->type->is_custom ? ks_known_kind_of(object) : NULL;
    return known && known->delegates ? known : NULL;
}

static bool delegates_to(const ks_known_kind *known, const ks_object *child) {
    return known && ks_is_among(child->kind, known->child_kinds) &&
           ks_same(ks_group_of(child->api_version), ks_group_of(ks_text_of(known->child_version)));
}

bool ks_is_delegate(const ks_query *q) {
    return delegates_to(row_with_delegates(q->above->subject), q->subject);
}

/* It has no name if the status gives none. */
static ks_object_name named_delegate(const ks_known_kind *known, const ks_object *object) {
    if (!known || !known->child_name) return (ks_object_name){0};
    return (ks_object_name){ks_text_of(known->child_kinds), object->meta.namespace,
                            ks_string_at(&ks_custom_fields(object)->status, known->child_name)};
}

void ks_edge_to_delegate(ks_arena *arena, const ks_object *object, ks_reference_edges *edges) {
    ks_object_name named = named_delegate(row_with_delegates(object), object);
    if (named.name.size) ks_add_edge(arena, edges, ks_key_of(arena, named), false);
}

ks_objects ks_named_delegates(const ks_query *q) {
    ks_object_name named = named_delegate(row_with_delegates(q->subject), q->subject);
    if (named.name.size == 0) return (ks_objects){0};
    return ks_objects_under(q, ks_key_of(q->context->arena, named), NULL);
}

static bool take_worst(const ks_query *q, ks_diagnosis *d, const ks_known_kind *known,
                       ks_objects children) {
    ks_arena *arena = q->context->arena;
    ks_diagnosis worst = {0};
    for (size_t i = 0; i < children.count; i++) {
        const ks_object *object = children.items[i];
        bool is_leaving = ks_is_deleting(object) && !known->child_name;
        if (!delegates_to(known, object) || is_leaving || !ks_follow(q, object)) continue;
        ks_diagnosis child = ks_diagnose_child(q, object);
        if (known->child_name && d->verdict.status == KS_CURRENT)
            ks_pass_up_warnings(arena, &child.verdict, &d->verdict);
        if (child.verdict.status > d->verdict.status &&
            (!worst.object || ks_outranks(&child, &worst)))
            worst = child;
    }
    if (!worst.object) return false;
    ks_hold_back_for(arena, d, worst.object, worst.verdict.status == KS_FAILED);
    if (worst.verdict.message.size)
        d->verdict.message = ks_format(arena, "%t: %t", d->verdict.message, worst.verdict.message);
    d->verdict.condition_message = d->verdict.message;
    ks_become_child(d, worst);
    return true;
}

/* Notes the need for the first kind. Any other may be one that the cluster does not have. */
static bool are_listed(const ks_query *q, ks_diagnosis *d, const ks_known_kind *known,
                       ks_text name) {
    ks_text kinds = ks_text_of(known->child_kinds);
    ks_need need = {ks_either(ks_before(kinds, " "), kinds), ks_text_of(known->child_version),
                    ks_namespace_of(q), .name = name};
    if (ks_need_listed(q, need)) return true;
    if (d->verdict.status == KS_CURRENT && !q->needs->is_closed_world &&
        ks_coverage_of(q, need) == KS_REFUSED)
        ks_warn(q->context->arena, &d->verdict, "Unverified",
                ks_format(q->context->arena,
                          "No %t may be listed, so only its own status says that it is done",
                          need.kind));
    return false;
}

bool ks_judge_by_delegates(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_known_kind *known = row_with_delegates(d->object);
    bool is_current = d->verdict.status == KS_CURRENT;
    if (known && !known->child_name && is_current) {
        ks_need_child_kinds(q);
        are_listed(q, d, known, (ks_text){0});
        return take_worst(q, d, known, ks_children_of(q, d->object, NULL));
    }
    ks_object_name named = named_delegate(known, d->object);
    if (named.name.size == 0 || !(is_current || d->verdict.status == KS_IN_PROGRESS)) return false;
    ks_need_owned_by_custom(q);
    bool is_listed = are_listed(q, d, known, named.name);
    ks_objects found = ks_named_delegates(q);
    if (found.count == 0 && is_listed && is_current) {
        d->verdict = ks_in_progress(
            "WorkloadNotDone", ks_format(arena, "%t %t does not exist", named.kind, named.name));
        return true;
    }
    if (!take_worst(q, d, known, found)) return false;
    if (d->root.name.size == 0) d->root = named;
    return true;
}
