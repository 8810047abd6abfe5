#include "kinds/event.h"

#include "kinds/kind.h"

ks_text ks_created_pod(const ks_object *event) {
    if (!ks_is(ks_event_of(event)->reason, "SuccessfulCreate")) return (ks_text){0};
    return ks_after(event->message, "Created pod: ");
}

ks_text ks_pod_name_key(ks_arena *arena, ks_text namespace, ks_text name) {
    return ks_key_of(arena, (ks_object_name){ks_text_of("Pod"), namespace, name});
}

static void edges(ks_arena *arena, const ks_object *event, ks_reference_edges *found) {
    const ks_reference *subject = event->involved;
    ks_text namespace = event->meta.namespace, created = ks_created_pod(event);
    if (!subject) return;
    ks_add_edge(arena, found, subject->uid, true);
    if (created.size) ks_add_edge(arena, found, ks_pod_name_key(arena, namespace, created), false);
    if (ks_is(subject->kind, "Pod") && (ks_is(ks_event_of(event)->type, "Warning") ||
                                        ks_is(ks_event_of(event)->reason, "Killing"))) {
        ks_add_edge(arena, found, ks_pod_name_key(arena, namespace, subject->name), true);
    }
}

const ks_kind ks_event_kind = {
    .name = "Event",
    .api_version = "v1",
    .plural = "events",
    .short_names = "ev",
    .other_group = "events.k8s.io",
    .selectable = "involvedObject.kind involvedObject.namespace involvedObject.name "
                  "involvedObject.uid involvedObject.apiVersion involvedObject.resourceVersion "
                  "involvedObject.fieldPath reportingComponent reason type "
                  "source:source.component:reportingComponent",
    .schema = &ks_schemas[KS_SCHEMA_EVENT],
    .has_no_status = true,
    .edges = edges,
    .field_group = KS_EVENT,
};
