/* Questions that many rules ask of an object. */
#ifndef KS_MODEL_LOOKUP_H
#define KS_MODEL_LOOKUP_H

#include "model/object.h"

/* The first condition of a type, or NULL. A NULL `status` matches any. */
static inline const ks_condition *ks_condition_of(const ks_object *object, const char *type,
                                                  const char *status) {
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is(c->type, type) && (!status || ks_is(c->status, status))) return c;
    }
    return NULL;
}

static inline const ks_condition *ks_holds(const ks_object *object, const char *type) {
    return ks_condition_of(object, type, "True");
}

static inline const ks_condition *ks_condition_named(const ks_object *object, ks_text type) {
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_same(c->type, type)) return c;
    }
    return NULL;
}

static inline bool ks_is_true(const ks_condition *condition, const char *type) {
    return ks_is(condition->type, type) && ks_is(condition->status, "True");
}

/* Its `data` is NULL when the key is absent. The last of a repeated key counts. */
static inline ks_text ks_map_find(ks_map map, ks_text key) {
    ks_text value = {0};
    KS_EACH(ks_pair, pair, map) {
        if (ks_same(pair->key, key)) value = pair->value.data ? pair->value : ks_text_of("");
    }
    return value;
}

static inline ks_text ks_map_get(ks_map map, const char *key) {
    return ks_map_find(map, ks_text_of(key));
}

static inline const ks_owner *ks_controller_of(const ks_object *object) {
    KS_EACH(ks_owner, owner, object->meta.owners) {
        if (owner->controller) return owner;
    }
    return NULL;
}

/* Whether `a` was created after `b`. Times are whole seconds; names keep ties repeatable. */
static inline bool ks_is_newer(const ks_object *a, const ks_object *b) {
    if (ks_above(a->meta.created, b->meta.created)) return true;
    if (ks_above(b->meta.created, a->meta.created)) return false;
    return ks_text_order(&a->meta.name, &b->meta.name) > 0;
}

/* The last to be created, or NULL if there are none. */
static inline const ks_object *ks_newest_of(ks_objects objects) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < objects.count; i++) {
        if (!newest || ks_is_newer(objects.items[i], newest)) newest = objects.items[i];
    }
    return newest;
}

static inline bool ks_in_phase(const ks_object *pod, const char *phase) {
    return ks_is(pod->status.phase, phase);
}

static inline bool ks_pod_finished(const ks_object *pod) {
    return ks_in_phase(pod, "Succeeded") || ks_in_phase(pod, "Failed");
}

/* A pod's container statuses as one sequence: the regular ones, then the init ones. */
static inline const ks_container_status *ks_container_at(const ks_object *pod, size_t index) {
    const ks_container_statuses *regular = &pod->status.containers;
    if (index < regular->count) return &regular->items[index];
    index -= regular->count;
    return index < pod->status.init_containers.count ? &pod->status.init_containers.items[index]
                                                     : NULL;
}

static inline const ks_container_status *ks_container_named(const ks_object *pod, ks_text name) {
    const ks_container_status *container;
    for (size_t i = 0; (container = ks_container_at(pod, i)) != NULL; i++) {
        if (ks_same(container->name, name)) break;
    }
    return container;
}

static inline const ks_container *ks_container_spec(const ks_object *pod, ks_text name) {
    KS_EACH(ks_container, c, pod->spec.containers) {
        if (ks_same(c->name, name)) return c;
    }
    KS_EACH(ks_container, c, pod->spec.init_containers) {
        if (ks_same(c->name, name)) return c;
    }
    return NULL;
}

static inline bool ks_waits_with(const ks_container_status *container, const char *reason) {
    return container->state.waiting && ks_is(container->state.waiting->reason, reason);
}

#endif
