#include "kinds/containers.h"

#include "decode/json.h"
#include "kinds/custom/known.h"
#include "kinds/custom/owned.h"
#include "kinds/kind.h"
#include "rules/restart.h"

static bool has_pods(const ks_object *object) {
    const ks_known_kind *known = object->type->is_custom ? ks_known_kind_of(object) : NULL;
    return object->type->owns && !(known && known->has_no_status);
}

void ks_need_containers(const ks_query *q) {
    const ks_kind *kind = q->subject->type;
    if (!has_pods(q->subject)) return;
    (kind->is_custom ? ks_need_owned_by_custom : ks_need_owned)(q);
    if (kind->selector) return;
    /* Only its Jobs know the labels of a CronJob's pods. */
    ks_objects below = ks_objects_below(q->graph, q->context->arena, q->subject);
    for (size_t i = 0; i < below.count; i++) {
        if (below.items[i]->type->selector)
            ks_need_owned(&(ks_query){q->context, q->graph, q->needs, below.items[i], q});
    }
}

static ks_objects find_pods(ks_graph *graph, ks_arena *arena, const ks_object *object) {
    ks_objects pods = {0}, below = {0};
    if (ks_is_pod(object)) ks_objects_add(arena, &pods, object);
    if (has_pods(object)) below = ks_objects_below(graph, arena, object);
    for (size_t i = 0; i < below.count; i++) {
        if (ks_is_pod(below.items[i])) ks_objects_add(arena, &pods, below.items[i]);
    }
    return pods;
}

static int newest_first(const void *left, const void *right) {
    const ks_object *a = *(const ks_object *const *)left, *b = *(const ks_object *const *)right;
    return ks_is_newer(b, a) - ks_is_newer(a, b);
}

static void add(ks_arena *arena, ks_started_containers *found, const ks_restart_policies *policies,
                const ks_container_status *c, bool is_init) {
    if (!c->state.running && !ks_last_exit(c)) return;
    *(ks_started_container *)KS_ADD(arena, *found) =
        (ks_started_container){policies->pod, c, ks_keeps_running(policies, c, is_init)};
}

static void add_all(ks_arena *arena, ks_started_containers *found, const ks_object *pod) {
    ks_restart_policies policies = ks_restart_policies_of(arena, pod);
    KS_EACH(ks_container_status, c, pod->status.init_containers)
        add(arena, found, &policies, c, true);
    KS_EACH(ks_container_status, c, pod->status.containers) add(arena, found, &policies, c, false);
}

ks_started_container ks_started_container_in(ks_arena *arena, const ks_object *pod, ks_text name) {
    ks_started_containers found = {0};
    if (pod && name.size) add_all(arena, &found, pod);
    KS_EACH(ks_started_container, c, found) {
        if (ks_same(c->status->name, name)) return *c;
    }
    return (ks_started_container){0};
}

ks_started_containers ks_started_containers_of(ks_graph *graph, ks_arena *arena,
                                               const ks_object *object) {
    ks_objects pods = find_pods(graph, arena, object);
    ks_started_containers found = {0};
    if (pods.count > 1) qsort(pods.items, pods.count, sizeof(const ks_object *), newest_first);
    for (size_t i = 0; i < pods.count; i++) {
        if (!pods.items[i]->removed) add_all(arena, &found, pods.items[i]);
    }
    return found;
}

ks_log_preference ks_log_preference_of(const ks_started_container *c, const ks_diagnosis *d) {
    enum { FIRST = 1, BLAMED = 2, OF_BLAMED_POD = 4 };
    const ks_finding *blamed = d->last_job ? &d->last_job->finding : &d->finding;
    const ks_containers *declared = &c->pod->spec.containers;
    bool is_blamed = blamed->pod && ks_same(blamed->blame.container, c->status->name);
    bool is_first = declared->count && ks_same(declared->items->name, c->status->name);
    int rank = is_blamed ? BLAMED : is_first ? FIRST : 0;
    if (blamed->pod && ks_same(blamed->pod->meta.name, c->pod->meta.name)) rank += OF_BLAMED_POD;
    return (ks_log_preference){rank, is_first && !is_blamed};
}

typedef struct {
    ks_text name;
} named;

typedef KS_LIST(named) names;

/* No rule reads the annotation or the ephemeral containers, so the model lacks them. */
typedef struct {
    ks_text annotated;
    names containers, init, ephemeral;
} declared_names;

/* clang-format off */
static const ks_schema name_schema = KS_OWN_SCHEMA(sizeof(named),
    KS_OWN_OPTIONAL(named, TEXT, "name", name));
static const ks_schema names_schema = KS_OWN_SCHEMA(sizeof(declared_names),
    KS_OWN_OBJECT("metadata", KS_LENIENT,
        KS_OWN_OBJECT("annotations", KS_LENIENT,
            KS_OWN_OPTIONAL(declared_names, TEXT, "kubectl.kubernetes.io/default-container",
                            annotated))),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_LIST(declared_names, name_schema, "containers", containers, KS_LENIENT),
        KS_OWN_LIST(declared_names, name_schema, "initContainers", init, KS_LENIENT),
        KS_OWN_LIST(declared_names, name_schema, "ephemeralContainers", ephemeral, KS_LENIENT)));
/* clang-format on */

ks_text ks_default_container(ks_input *in, ks_text pod_json) {
    declared_names pod = {0};
    if (pod_json.size) ks_json_decode_own(in, pod_json, &names_schema, &pod);
    const names lists[] = {pod.containers, pod.init, pod.ephemeral};
    for (size_t i = 0; i < KS_COUNT(lists) && pod.annotated.size; i++) {
        KS_EACH(named, c, lists[i]) {
            if (ks_same(c->name, pod.annotated)) return c->name;
        }
    }
    return pod.containers.count ? pod.containers.items->name : (ks_text){0};
}
