#include "capture/placeholders.h"

#include "model/lookup.h"

typedef struct {
    ks_link link;
    ks_text key;
} secret;

static ks_text hide(ks_hider *hider, ks_text value) {
    ks_placeholders *all = (ks_placeholders *)hider;
    ks_text key = ks_format(hider->arena, "%t\n%t", all->family, value);
    uint64_t hash = ks_hash(key, (uintptr_t)all);
    secret *found = ks_index_find(&all->seen, hash);
    while (found && !ks_same(found->key, key)) found = ks_index_find_next(&all->seen, found);
    if (!found) {
        found =
            ks_allocated(hider->arena, ks_index_add(&all->seen, hash, sizeof *found + key.size));
        found->key = (ks_text){memcpy(found + 1, key.data, key.size), key.size};
    }
    return ks_format(hider->arena, "hidden-%d", (int64_t)found->link.row + 1);
}

ks_hider *ks_hider_for(ks_placeholders *placeholders, ks_arena *arena, const ks_object *object) {
    const ks_metadata *meta = &object->meta;
    const ks_owner *owner = ks_controller_of(object);
    if (!owner && meta->owners.count) owner = meta->owners.items;
    bool is_revision = owner && !ks_is_pod(object);
    placeholders->hider = (ks_hider){arena, hide};
    placeholders->family =
        ks_format(arena, "%t/%t/%t", meta->namespace, is_revision ? owner->kind : object->kind,
                  is_revision ? owner->name : meta->name);
    return &placeholders->hider;
}
