#include "rules/family.h"

#include "model/kind.h"

#include <stdlib.h>

static int link_order(const void *left, const void *right) {
    const ks_link *a = left, *b = right;
    int order = ks_text_order(&a->parent_uid, &b->parent_uid);
    if (!order) order = ks_text_order(&a->object->meta.name, &b->object->meta.name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The items of an API list carry no kind, so these two are also known by their shape. */
static ks_reader kind_of(const ks_object *object) {
    if (object->kind.size) return ks_kind_of(object);
    if (object->event.involved) return KS_EVENT;
    return object->spec.containers.count || object->status.containers.count ? KS_POD : KS_CUSTOM;
}

static void add_link(ks_arena *arena, ks_family *family, ks_text parent_uid, ks_link link) {
    if (parent_uid.size == 0) return;
    link.parent_uid = parent_uid;
    link.position = family->count;
    *(ks_link *)KS_ADD(arena, *family) = link;
}

ks_family ks_family_of(ks_arena *arena, ks_objects related) {
    ks_family family = {0};
    for (size_t i = 0; i < related.count; i++) {
        const ks_object *object = related.items[i];
        ks_link link = {.object = object, .kind = kind_of(object)};
        if (link.kind != KS_EVENT) {
            KS_EACH(ks_owner, owner, object->meta.owners) {
                add_link(arena, &family, owner->uid, link);
            }
        } else if (object->event.involved) {
            add_link(arena, &family, object->event.involved->uid, link);
        }
    }
    if (family.count) qsort(family.items, family.count, sizeof *family.items, link_order);
    return family;
}

static ks_family links_to(ks_family family, ks_text uid) {
    size_t first = 0, past = family.count;
    while (first < past) {
        size_t middle = first + (past - first) / 2;
        if (ks_text_order(&family.items[middle].parent_uid, &uid) < 0) {
            first = middle + 1;
        } else {
            past = middle;
        }
    }
    while (past < family.count && ks_same(family.items[past].parent_uid, uid)) past++;
    return first < past ? (ks_family){family.items + first, past - first} : (ks_family){0};
}

ks_family ks_links_of(ks_family family, const ks_object *parent) {
    /* A static pod's events name the kubelet's own copy of it. */
    ks_text mirrored = parent->meta.annotations.mirror_of;
    ks_family links = links_to(family, mirrored);
    return links.count ? links : links_to(family, parent->meta.uid);
}

ks_objects ks_former_pods_of(ks_arena *arena, ks_family family, const ks_object *controller) {
    ks_texts names = {0};
    ks_family links = ks_links_of(family, controller);
    KS_EACH(ks_link, link, links) {
        ks_text name = ks_after(link->object->event.message, "Created pod: ");
        if (link->kind == KS_EVENT && name.size) ks_texts_add(arena, &names, name);
    }
    ks_texts_sort(names);
    ks_objects pods = {0};
    ks_text last_uid = {0};
    KS_EACH(ks_link, link, family) {
        const ks_reference *pod = link->kind == KS_EVENT ? link->object->event.involved : NULL;
        if (!pod || ks_same(pod->uid, last_uid) || !ks_texts_have(names, pod->name)) continue;
        ks_object *former = ks_allocate(arena, sizeof *former);
        *former =
            (ks_object){.meta = {pod->name, controller->meta.namespace, pod->uid}, .removed = true};
        ks_objects_add(arena, &pods, former);
        last_uid = pod->uid;
    }
    return pods;
}

ks_objects ks_children_of(ks_arena *arena, ks_family family, const ks_object *parent,
                          ks_readers kinds) {
    ks_family links = ks_links_of(family, parent);
    ks_objects children = {0};
    KS_EACH(ks_link, link, links) {
        if (link->kind & kinds) ks_objects_add(arena, &children, link->object);
    }
    return children;
}

ks_int ks_event_time(const ks_object *object) {
    const ks_event *event = &object->event;
    ks_int last = ks_first(event->series.last_observed, event->last_time);
    return ks_first(ks_first(last, event->event_time),
                    ks_first(event->first_time, object->meta.created));
}

ks_int ks_event_first_time(const ks_object *object) {
    const ks_event *event = &object->event;
    return ks_first(event->first_time, ks_first(event->event_time, ks_event_time(object)));
}

int64_t ks_event_count(const ks_object *event) {
    int64_t count = ks_or(ks_first(event->event.series.count, event->event.count), 1);
    return count > 0 ? count : 1;
}

bool ks_is_echo(const ks_object *event) {
    ks_text message = event->event.message;
    return ks_starts_with(message, ks_text_of("Error: ")) && ks_mentions(message, "Image") &&
           !ks_mentions(ks_after(message, " "), " ");
}

ks_text ks_event_container(const ks_object *event) {
    return ks_before(ks_after(event->event.involved->field_path, "ontainers{"), "}");
}

const ks_object *ks_newest_event(ks_family family, const ks_object *object, const char *reason) {
    ks_family links = ks_links_of(family, object);
    const ks_object *newest = NULL;
    KS_EACH(ks_link, link, links) {
        if (link->kind != KS_EVENT) continue;
        if (reason && !ks_is(link->object->event.reason, reason)) continue;
        newest = ks_newer_event(newest, link->object);
    }
    return newest;
}

bool ks_is_newer(const ks_object *a, const ks_object *b) {
    if (ks_above(a->meta.created, b->meta.created)) return true;
    if (ks_above(b->meta.created, a->meta.created)) return false;
    return ks_text_order(&a->meta.name, &b->meta.name) > 0;
}

const ks_object *ks_newest_of(ks_objects objects) {
    if (objects.count == 0) return NULL;
    const ks_object *newest = objects.items[0];
    for (size_t i = 1; i < objects.count; i++) {
        if (ks_is_newer(objects.items[i], newest)) newest = objects.items[i];
    }
    return newest;
}
