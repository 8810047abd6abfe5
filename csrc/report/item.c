#include "report/item.h"

ks_status_id ks_status_of_item(const ks_item *item) {
    for (ks_status_id id = 0; id < KS_STATUS_COUNT; id++) {
        if (ks_is(item->status, ks_status_name(id))) return id;
    }
    return ks_is(item->status, "NotFound") ? KS_FAILED : KS_IN_PROGRESS;
}

static ks_state_id state_by_status(const ks_item *item) {
    return ks_state_of(ks_status_of_item(item), item->cause.data, false);
}

bool ks_stands_as_last_job(const ks_item *item, bool is_of_wait) {
    return !is_of_wait && item->last_job && state_by_status(item->last_job) >= KS_STUCK &&
           (state_by_status(item) == KS_OK || item->has_warnings);
}

ks_state_id ks_state_of_item(const ks_item *item, bool is_of_wait) {
    ks_state_id state =
        state_by_status(ks_stands_as_last_job(item, is_of_wait) ? item->last_job : item);
    bool passes = item->action.size ? ks_is(item->action, "accept") : state == KS_OK;
    if (is_of_wait ? item->is_done : passes) return item->has_warnings ? KS_WARNED : KS_OK;
    if (ks_is(item->action, "fail")) return KS_BROKEN;
    return state == KS_OK ? KS_BUSY : state;
}

bool ks_is_fine(const ks_item *item) {
    for (; item; item = item->last_job) {
        bool has_more = item->cause.data || item->has_warnings || item->has_missing;
        bool is_known = ks_is(item->status, "Current") && !ks_is(item->basis, "none");
        if (has_more || !is_known || item->is_undone) return false;
    }
    return true;
}

int ks_urgency_of(const ks_item *item) {
    if (ks_is_fine(item)) return KS_FINE;
    /* What has yet to appear is no failure. */
    if (ks_is(item->status, "NotFound") && !item->is_final) return KS_BUSY;
    return (int)ks_state_of_item(item, item->is_done || item->is_undone);
}

bool ks_is_held_by_warning(const ks_item *item) {
    return !item->cause.data && !ks_is(item->status, "Current") && item->warnings.count &&
           item->reason.data && ks_same(item->warnings.items[0], item->reason);
}

bool ks_is_needless_warning(const ks_item *item, ks_text reason) {
    return item->last_job && ks_is(item->status, "Failed") && ks_is(reason, "LastRunFailed");
}

ks_text ks_key_of_name(ks_arena *arena, ks_object_name name) {
    return ks_format(arena, "%t/%t/%t", name.kind, name.namespace, name.name);
}
