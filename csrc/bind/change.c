#include "bind/change.h"

#include "bind/diagnosis.h"
#include "bind/record.h"
#include "model/lookup.h"

void ks_push_target(lua_State *L, const ks_target *target) {
    lua_rawgeti(L, KS_TARGETS_SLOT, (int)target->link.row + 1);
}

static void push_container(lua_State *L, const ks_started_container *c) {
    lua_createtable(L, 0, 9);
    ks_set_text(L, "uid", c->pod->meta.uid);
    ks_set_text(L, "namespace", c->pod->meta.namespace);
    ks_set_text(L, "pod", c->pod->meta.name);
    ks_set_text_even_if_empty(L, "container", c->status->name);
    ks_set_int(L, "restarts", ks_int_of(ks_or(c->status->restarts, 0)));
    ks_set_int(L, "created", c->pod->meta.created);
    ks_set_boolean(L, "is_running", c->status->state.running != NULL);
    ks_set_boolean(L, "keeps_running", c->keeps_running);
}

void ks_push_containers(lua_State *L, ks_started_containers containers, const ks_diagnosis *d) {
    lua_createtable(L, (int)containers.count, 0);
    for (size_t i = 0; i < containers.count; i++) {
        push_container(L, &containers.items[i]);
        if (d) {
            ks_log_preference preference = ks_log_preference_of(&containers.items[i], d);
            ks_set_int(L, "rank", ks_int_of(preference.rank));
            ks_set_boolean(L, "is_guess", preference.is_guess);
        }
        lua_rawseti(L, -2, (int)i + 1);
    }
}

static void set_suspect(ks_call *call, const ks_diagnosis *d) {
    ks_started_container suspect =
        d->finding.pod
            ? ks_started_container_in(&call->arena, d->finding.pod, d->finding.blame.container)
            : ks_started_container_in(&call->arena, d->awaited.pod, d->awaited.container);
    if (!suspect.status) return;
    push_container(call->L, &suspect);
    lua_setfield(call->L, -2, "suspect");
}

static void set_flag(lua_State *L, const char *key, bool is_set) {
    if (is_set) ks_set_boolean(L, key, true);
}

static void set_item_fields(lua_State *L, const ks_examination *found) {
    const ks_diagnosis *d = &found->diagnosis;
    const ks_owner *owner = ks_controller_of(d->object);
    if (owner && ks_is_pod(d->object) && d->verdict.status != KS_CURRENT) {
        ks_set_text(L, "owner_kind", owner->kind);
        ks_set_text(L, "owner_name", owner->name);
    }
    if (found->affected_pods == 0) return;
    d->last_job ? (void)lua_getfield(L, -1, "last_job") : lua_pushvalue(L, -1);
    ks_set_int(L, "affected_pods", ks_int_of((int64_t)found->affected_pods));
    lua_pop(L, 1);
}

static void set_awaited(lua_State *L, const ks_diagnosis *d) {
    const ks_awaited *awaited = d->last_job ? &d->last_job->awaited : &d->awaited;
    if (!awaited->is_init || awaited->container.size == 0) return;
    lua_createtable(L, 0, 3);
    ks_set_text(L, "namespace", awaited->pod->meta.namespace);
    ks_set_text(L, "pod", awaited->pod->meta.name);
    ks_set_text(L, "container", awaited->container);
    lua_setfield(L, -2, "awaited");
}

static void set_diagnosis(ks_call *call, const ks_member *member, const ks_examination *found,
                          bool is_report) {
    lua_State *L = call->L;
    const ks_diagnosis *d = &found->diagnosis;
    ks_push_diagnosis(call, &found->query, d, is_report ? KS_NO_CONDITIONS_SLOT : 0);
    if (is_report) set_item_fields(L, found);
    if (found->missing.count) {
        ks_push_texts(L, found->missing);
        lua_setfield(L, -2, "missing");
    }
    lua_setfield(L, -2, "diagnosis");
    set_awaited(L, d);
    if (member->target->purpose != KS_ITEMS) set_suspect(call, d);
    if (found->defers_containers) {
        ks_set_boolean(L, "defers_containers", true);
    } else if (member->target->needs_pods) {
        ks_push_containers(L, found->containers, d);
        lua_setfield(L, -2, "containers");
    }
    if (member->target->purpose != KS_PROGRESS) return;
    set_flag(L, "has_finished", found->has_finished);
    if (found->unfinished_job) ks_set_text(L, "unfinished_job", found->unfinished_job->meta.name);
    set_flag(L, "has_lost_job", found->has_lost_job);
    set_flag(L, "is_leaving", found->is_leaving);
    set_flag(L, "may_be_stale", d->verdict.may_be_stale);
    set_flag(L, "is_crash", ks_is_stage_of_crash_loop(d->finding.blame.cause));
    if (member->needs.count == 0) return;
    ks_push_scopes(L, KS_QUERY_STORE_SLOT, member->needs);
    lua_setfield(L, -2, "needs");
}

void ks_push_change(ks_call *call, const ks_store_query *query, const ks_member *member,
                    const ks_examination *found) {
    lua_State *L = call->L;
    bool is_report = member->target->purpose == KS_ITEMS && !query->follows;
    lua_createtable(L, 0, is_report ? 1 : query->follows ? 8 : 4);
    if (found->has_diagnosis) set_diagnosis(call, member, found, is_report);
    set_flag(L, "only_troubled", member->target->only_troubled);
    if (is_report) return;
    ks_push_target(L, member->target);
    lua_setfield(L, -2, "target");
    ks_set_int(L, "id", ks_int_of((int64_t)member->id));
    ks_push_record(L, member->record);
    lua_setfield(L, -2, "record");
    if (!query->follows) return;
    if (member->before) {
        ks_push_record(L, member->before);
        lua_setfield(L, -2, "before");
    }
    set_flag(L, "is_deleted", member->is_deleted);
    set_flag(L, "has_left", found->has_left);
    set_flag(L, "is_new", member->is_new);
    set_flag(L, "has_changed", member->has_changed);
    set_flag(L, "may_skip", member->may_skip);
}

void ks_push_announcement(lua_State *L, const ks_target *target) {
    lua_createtable(L, 0, 2);
    ks_push_target(L, target);
    lua_setfield(L, -2, "target");
    ks_push_scope(L, KS_QUERY_STORE_SLOT, target->scope);
    lua_setfield(L, -2, "scope");
}
