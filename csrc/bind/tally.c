#include "bind/tally.h"

#include "rules/pod_cause.h"

static const char *const common_phases[KS_COMMON_PHASES] = {"Running", "Succeeded", "Pending",
                                                            "Failed"};

/* Adds to a field of the table on top. */
static void add_to(lua_State *L, ks_text key, int64_t count) {
    ks_push_text(L, key);
    lua_pushvalue(L, -1);
    lua_rawget(L, -3);
    int64_t sum = ks_or(ks_to_int(L, -1), 0) + count;
    lua_pop(L, 1);
    ks_push_integer(L, sum);
    lua_rawset(L, -3);
}

static void add_to_group(const ks_tally *tally, const char *group, ks_text key, int64_t count) {
    lua_State *L = tally->call->L;
    if (count == 0 || key.size == 0) return;
    lua_getfield(L, tally->slot, group);
    luaL_checktype(L, -1, LUA_TTABLE);
    add_to(L, key, count);
    lua_pop(L, 1);
}

void ks_tally_pod(ks_tally *tally, const ks_object *pod) {
    ks_context *context = &tally->call->context;
    ks_verdict verdict = ks_judge(context, pod, KS_DEFAULT_RULES);
    ks_raise_any(context->arena, verdict.problem);
    tally->total++;
    tally->by_status[verdict.status]++;
    tally->by_cause[ks_blame_pod(context, pod).cause]++;
    size_t phase = 0;
    while (phase < KS_COMMON_PHASES && !ks_is(pod->status.phase, common_phases[phase])) phase++;
    if (phase < KS_COMMON_PHASES) {
        tally->by_phase[phase]++;
    } else {
        add_to_group(tally, "by_phase", pod->status.phase, 1);
    }
}

void ks_flush_tally(const ks_tally *tally) {
    lua_State *L = tally->call->L;
    lua_pushvalue(L, tally->slot);
    add_to(L, ks_text_of("total"), tally->total);
    lua_pop(L, 1);
    for (ks_status_id id = 0; id < KS_STATUS_COUNT; id++) {
        add_to_group(tally, "by_status", ks_text_of(ks_status_name(id)), tally->by_status[id]);
    }
    for (ks_cause id = KS_NO_CAUSE + 1; id < KS_CAUSE_COUNT; id++) {
        add_to_group(tally, "by_cause", ks_text_of(ks_cause_name(id)), tally->by_cause[id]);
    }
    for (size_t id = 0; id < KS_COMMON_PHASES; id++) {
        add_to_group(tally, "by_phase", ks_text_of(common_phases[id]), tally->by_phase[id]);
    }
}
