#include "graph/join.h"

#include "model/copy.h"
#include "model/event.h"
#include "model/references.h"

typedef struct {
    ks_text key; /* of its kind, namespace and name */
    ks_text uid; /* its own, or the one that it is given */
    const ks_object *object;
} named;

typedef struct {
    ks_arena *arena;
    ks_text redacted;
    KS_LIST(named) by_key;
} join;

static bool is_usable(const join *j, ks_text uid) { return uid.size && !ks_same(uid, j->redacted); }

bool ks_lacks_a_uid(const ks_object *object) {
    KS_EACH(ks_owner, owner, object->meta.owners) {
        if (owner->uid.size == 0) return true;
    }
    return object->meta.uid.size == 0;
}

/* If all have one uid, so do any two neighbours. Says whether any uid is unusable. */
static bool find_unusable(join *j, ks_objects objects) {
    enum { AHEAD = 4 };
    bool lacks_any = false;
    for (size_t i = 0; i < objects.count; i++) {
        const ks_object *object = objects.items[i], *last = objects.items[i ? i - 1 : 0];
        if (i + AHEAD < objects.count) ks_prefetch_copy(objects.items[i + AHEAD]);
        ks_text uid = object->meta.uid;
        if (uid.size && ks_same(uid, last->meta.uid) &&
            !(ks_same(object->meta.name, last->meta.name) && ks_same(object->kind, last->kind) &&
              ks_same(object->meta.namespace, last->meta.namespace)))
            j->redacted = uid;
        lacks_any |= ks_lacks_a_uid(object);
    }
    return lacks_any || j->redacted.size;
}

static ks_text made_uid(const join *j, ks_text given, ks_object_name name, ks_text api_version) {
    return ks_format(j->arena, "%t%s%t/%t", given, KS_MADE_UID_MARK, ks_key_of(j->arena, name),
                     ks_group_of(api_version));
}

static ks_text uid_of(const join *j, const ks_object *object) {
    if (is_usable(j, object->meta.uid) || object->meta.name.size == 0) return object->meta.uid;
    return made_uid(j, object->meta.uid, ks_name_of(object), object->api_version);
}

/* Groups may share a kind, as Knative's Service does. The API version tells them apart. */
static const named *find(const join *j, ks_object_name name, ks_text api_version) {
    ks_text key = ks_key_of(j->arena, name);
    const named *first = j->by_key.items, *end = first + j->by_key.count;
    const named *any = bsearch(&key, first, j->by_key.count, sizeof *first, ks_text_order);
    while (any && any > first && ks_same(any[-1].key, key)) any--;
    for (const named *one = any; one && one < end && ks_same(one->key, key); one++) {
        if (ks_same(ks_group_of(one->object->api_version), ks_group_of(api_version))) return one;
    }
    return any;
}

/* A static pod runs before the API has its mirror. */
static bool is_created_after(const ks_object *object, ks_int time) {
    return ks_above(object->meta.created, time) && ks_annotations_of(object).mirror_of.size == 0;
}

/* `time` is an event's. One that is older than an object tells of an earlier one of that name. */
static ks_text uid_meant(const join *j, ks_text namespace, ks_owner reference, ks_int time) {
    ks_object_name name = {reference.kind, namespace, reference.name};
    const named *found = find(j, name, reference.api_version);
    if (!found)
        found = find(j, (ks_object_name){name.kind, .name = name.name}, reference.api_version);
    if (found && ks_has(time) && is_created_after(found->object, time)) {
        found = NULL;
        name.name = ks_format(j->arena, "%t/earlier", name.name);
    }
    bool is_exact =
        is_usable(j, reference.uid) && (!found || is_usable(j, found->object->meta.uid));
    if (is_exact || reference.name.size == 0) return reference.uid;
    return found ? found->uid : made_uid(j, reference.uid, name, reference.api_version);
}

static void *copy_of(const join *j, const void *from, size_t size) {
    return size ? memcpy(ks_allocate(j->arena, size), from, size) : NULL;
}

static const ks_object *joined(const join *j, const ks_object *object) {
    ks_object copy = *object;
    ks_metadata *meta = &copy.meta;
    meta->uid = uid_of(j, object);
    bool has_changed = !ks_same(meta->uid, object->meta.uid);
    meta->owners.items = copy_of(j, meta->owners.items, meta->owners.count * sizeof(ks_owner));
    for (size_t i = 0; i < meta->owners.count; i++) {
        ks_owner *owner = &meta->owners.items[i];
        owner->uid = uid_meant(j, meta->namespace, *owner, (ks_int){0});
        has_changed |= !ks_same(owner->uid, object->meta.owners.items[i].uid);
    }
    if (ks_is_event(object) && object->involved) {
        ks_reference *subject = copy.involved = copy_of(j, object->involved, sizeof *subject);
        ks_owner reference = {.kind = subject->kind, .name = subject->name, .uid = subject->uid};
        subject->uid = uid_meant(j, meta->namespace, reference, ks_event_time(object));
        has_changed |= !ks_same(subject->uid, object->involved->uid);
    }
    return has_changed ? copy_of(j, &copy, sizeof copy) : object;
}

bool ks_join_by_name(ks_arena *arena, ks_objects objects) {
    join j = {.arena = arena};
    if (!find_unusable(&j, objects)) return false;
    for (size_t i = 0; i < objects.count; i++) {
        const ks_object *object = objects.items[i];
        named one = {ks_key_of(arena, ks_name_of(object)), uid_of(&j, object), object};
        /* The caller may free an object before it has copied those that refer to it. */
        one.uid = ks_copy_text(arena, one.uid);
        *(named *)KS_ADD(arena, j.by_key) = one;
    }
    qsort(j.by_key.items, j.by_key.count, sizeof(named), ks_text_order);
    for (size_t i = 0; i < objects.count; i++) objects.items[i] = joined(&j, objects.items[i]);
    return true;
}
