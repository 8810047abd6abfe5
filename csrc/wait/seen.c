#include "wait/seen.h"

#include "base/format.h"

ks_seen *ks_find_seen(const ks_index *index, ks_text key) {
    ks_seen *seen = ks_index_find(index, ks_hash(key, (uintptr_t)index));
    while (seen && !ks_same(seen->key, key)) seen = ks_index_find_next(index, seen);
    return seen;
}

ks_seen *ks_remember(ks_arena *arena, ks_index *index, ks_text key, const ks_goal_change *change) {
    ks_seen *seen = ks_find_seen(index, key);
    if (!seen) {
        uint64_t hash = ks_hash(key, (uintptr_t)index);
        seen = ks_allocated(arena, ks_index_add(index, hash, sizeof *seen + key.size));
        seen->key = key;
        ks_move_texts((ks_text *[]){&seen->key, NULL}, seen + 1);
    }
    ks_assign(&seen->record, change->record);
    ks_assign(&seen->before, change->before);
    seen->is_deleted = change->is_deleted;
    return seen;
}

static void clear_seen(void *item) {
    ks_seen *seen = item;
    ks_release(seen->record);
    ks_release(seen->before);
}

void ks_forget(ks_index *index, ks_seen *seen) {
    clear_seen(seen);
    ks_index_delete(index, seen);
}

void ks_forget_all(ks_index *index) { ks_index_free(index, clear_seen); }

ks_text ks_key_to_remember(ks_arena *arena, const ks_record *record) {
    return ks_format(arena, "%t %t", record->object.meta.name, record->object.meta.uid);
}
