/* core.judge_member: wait/review.h, for the tables of wait/goal.lua. */
#include "base/timestamp.h"
#include "bind/change.h"
#include "bind/judge.h"
#include "bind/modules.h"
#include "bind/policy/ask.h"
#include "bind/record.h"
#include "wait/delays.h"
#include "wait/review.h"

#define MEMORY_TYPE "kubestatus.MemberMemory"
#define DEMANDS_TYPE "kubestatus.Demands"

/* The arguments, the call's own slot, and then the values within the arguments. */
enum { MEMBER = KS_ANSWERS_SLOT + 1, DIAGNOSIS, DEMANDS, QUERY, MOMENT, JUDGED_AT, MEETS_CRITERIA };
enum { CHANGE = MEETS_CRITERIA + 2, RECORD, POLICY, MEMORY };

/* Its attachment has the policy and the reason that it points to. */
typedef struct {
    ks_member_demands of_member;
    int64_t attempt;
} kept_demands;

typedef struct {
    ks_member_memory memory;
    size_t reason_rules;
    double since[]; /* for ks_reason_times */
} kept_memory;

typedef struct {
    ks_asking asking;
    ks_review review;
} judging;

static void push_field(lua_State *L, int index, const char *key) {
    lua_istable(L, index) ? (void)lua_getfield(L, index, key) : lua_pushnil(L);
}

/* core.demands(options, target, resource?) -> demands */
static int new_demands(lua_State *L) {
    enum { OPTIONS = 1, TARGET, RESOURCE, COMPILED, ATTACHMENT };
    luaL_checktype(L, OPTIONS, LUA_TTABLE);
    luaL_checktype(L, TARGET, LUA_TTABLE);
    lua_settop(L, RESOURCE);
    lua_getfield(L, OPTIONS, "policy");
    push_field(L, COMPILED, "_compiled");
    lua_replace(L, COMPILED);
    lua_createtable(L, 0, 2);
    lua_pushvalue(L, COMPILED);
    lua_setfield(L, ATTACHMENT, "policy");
    lua_getfield(L, OPTIONS, "acceptable_reason");
    lua_setfield(L, ATTACHMENT, "reason");

    kept_demands *kept = ks_new_userdata(L, DEMANDS_TYPE, sizeof *kept);
    kept->attempt = ks_or(ks_int_field(L, OPTIONS, "attempt"), 1);
    kept->of_member = (ks_member_demands){
        .generation = ks_int_field(L, TARGET, "generation"),
        .stable_for = ks_number_field(L, OPTIONS, "stable_for", -1),
        .is_strict = ks_boolean_field(L, OPTIONS, "strict"),
        .awaits_end = ks_boolean_field(L, OPTIONS, "finished"),
        .has_criteria = ks_boolean_field(L, OPTIONS, "criteria"),
        .has_status_subresource =
            lua_istable(L, RESOURCE) && ks_boolean_field(L, RESOURCE, "has_status"),
        .awaits_deletion = ks_boolean_field(L, OPTIONS, "deleted"),
        .is_to_be_kept = ks_boolean_field(L, TARGET, "keep"),
        .is_explanatory = ks_boolean_field(L, OPTIONS, "is_explanatory"),
        .policy = lua_isnil(L, COMPILED) ? NULL : luaL_checkudata(L, COMPILED, KS_POLICY_TYPE),
        .cannot_be_accepted = ks_boolean_field(L, OPTIONS, "cannot_be_accepted"),
        .acceptable_reason = ks_text_field(L, ATTACHMENT, "reason")};
    lua_pushvalue(L, ATTACHMENT);
    ks_set_attachment(L, -2);
    return 1;
}

static ks_member_state read_state(lua_State *L) {
    return (ks_member_state){.object = ks_check_model(L, RECORD),
                             .unfinished_job = ks_text_field(L, CHANGE, "unfinished_job"),
                             .is_deleted = ks_boolean_field(L, CHANGE, "is_deleted"),
                             .is_leaving = ks_boolean_field(L, CHANGE, "is_leaving"),
                             .has_finished = ks_boolean_field(L, CHANGE, "has_finished"),
                             .has_lost_job = ks_boolean_field(L, CHANGE, "has_lost_job"),
                             .is_crash = ks_boolean_field(L, CHANGE, "is_crash"),
                             .may_be_stale = ks_boolean_field(L, CHANGE, "may_be_stale"),
                             .meets_criteria = lua_toboolean(L, MEETS_CRITERIA)};
}

static ks_member_diagnosis read_diagnosis(ks_call *call) {
    lua_State *L = call->L;
    ks_text basis = ks_copied_field(call, DIAGNOSIS, "basis");
    return (ks_member_diagnosis){ks_subject_argument(call, DIAGNOSIS),
                                 .unmet = ks_copied_field(call, DIAGNOSIS, "unmet"),
                                 .is_final = ks_boolean_field(L, DIAGNOSIS, "final"),
                                 .is_by_rule = ks_is(basis, ks_basis_name(KS_BY_RULE)),
                                 .is_by_script = ks_is(basis, ks_basis_name(KS_BY_SCRIPT))};
}

/* Leaves the member's memory in its slot, and makes one for a new member. */
static kept_memory *push_memory(lua_State *L, const ks_policy *policy) {
    size_t count = policy ? policy->reason_rules : 0;
    lua_getfield(L, MEMBER, "memory");
    kept_memory *kept = luaL_testudata(L, MEMORY, MEMORY_TYPE);
    if (kept) {
        luaL_argcheck(L, kept->reason_rules == count, MEMBER, "its policy has changed");
        return kept;
    }
    lua_pop(L, 1);
    kept = ks_new_userdata(L, MEMORY_TYPE, sizeof *kept + count * sizeof(double));
    while (kept->reason_rules < count) kept->since[kept->reason_rules++] = NAN;
    return kept;
}

/* Sets the status and reason of the table on top, as the wait has changed them. */
static void restate(lua_State *L, const ks_member_diagnosis *d, ks_text message) {
    ks_set_text(L, "status", d->subject.traits[KS_TRAIT_STATUS]);
    ks_set_text(L, "reason", d->subject.traits[KS_TRAIT_REASON]);
    ks_set_text_even_if_empty(L, "message", message);
    ks_set_boolean(L, "final", d->is_final);
    lua_newtable(L);
    if (d->absence.size || d->is_kept) {
        ks_mark_array(L);
    } else {
        lua_createtable(L, 0, 4);
        ks_set_string(L, "type", "Reconciling");
        ks_set_string(L, "status", "True");
        ks_set_text(L, "reason", d->hold.reason);
        ks_set_text_even_if_empty(L, "message", message);
        lua_rawseti(L, -2, 1);
    }
    lua_setfield(L, -2, "conditions");
}

static void push_some_fields(lua_State *L, size_t count) {
    static const char *const fields[] = {"kind",      "namespace", "name",  "group", "uid",
                                         "available", "missing",   "basis", "unmet"};
    lua_createtable(L, 0, 16);
    for (size_t i = 0; i < count && i < KS_COUNT(fields); i++) {
        lua_getfield(L, DIAGNOSIS, fields[i]);
        lua_setfield(L, -2, fields[i]);
    }
}

static void set_awaited(lua_State *L, const ks_review *r) {
    const ks_text *traits = r->diagnosis.subject.traits;
    ks_arena *arena = r->context->arena;
    int64_t lasted = (int64_t)r->server_time - ks_or(r->memory.held_since, 0);
    ks_set_int(L, "since", r->memory.held_since);
    ks_set_text(L, "waiting_on",
                ks_format(arena, "%t %t (%t), for %t", traits[KS_TRAIT_KIND], traits[KS_TRAIT_NAME],
                          r->diagnosis.hold.message, ks_age_format(arena, ks_at_least(lasted, 0))));
}

/* Pushes the diagnosis as the review has it so far. Until its end that is a copy, so that a `when`
 * cannot alter what the next review starts from. */
static void push_diagnosis(lua_State *L, const ks_review *r, bool is_at_end) {
    enum { NAMES = 3 };
    const ks_member_diagnosis *d = &r->diagnosis;
    if (d->is_kept) {
        push_some_fields(L, NAMES);
        restate(L, d, ks_text_of(KS_KEPT_MESSAGE));
    } else if (d->hold.reason.size) {
        push_some_fields(L, SIZE_MAX);
        restate(L, d, d->hold.message);
        set_awaited(L, r);
    } else if (is_at_end) {
        lua_pushvalue(L, DIAGNOSIS);
    } else {
        lua_newtable(L);
        ks_copy_fields(L, DIAGNOSIS);
    }
    if (d->has_other_warnings) ks_set_notices(L, d->subject.warnings);
    if (!d->is_decided) return;
    ks_set_boolean(L, "done", d->is_done);
    lua_pushstring(L, ks_action_names[d->action]);
    lua_setfield(L, -2, "action");
    if (d->absence.size == 0) return;
    restate(L, d, d->absence);
    if (!is_at_end) return;
    lua_pushnil(L);
    lua_setfield(L, -2, "waiting_on");
}

static void push_for_policy(const ks_asking *asking) {
    push_diagnosis(asking->call->L, &((const judging *)asking)->review, false);
}

static void set_outcome(lua_State *L, const ks_review *r) {
    push_diagnosis(L, r, true);
    if (r->ending && r->are_attempts_spent)
        ks_set_int(L, "attempts", ks_int_of(r->question.attempt));
    lua_setfield(L, MEMBER, "diagnosis");
    ks_push_ending(L, r->ending);
    lua_setfield(L, MEMBER, "code");
    r->due < KS_NEVER ? lua_pushnumber(L, r->due) : lua_pushnil(L);
    lua_setfield(L, MEMBER, "due");
    lua_pushvalue(L, MEMORY);
    lua_setfield(L, MEMBER, "memory");
    lua_pushvalue(L, MEMBER);
    ks_set_boolean(L, "stable", r->memory.stable.period.has_begun);
    if (r->depends_on_time) ks_set_boolean(L, "depends_on_time", true);
}

static void push_values(lua_State *L) {
    push_field(L, MEMBER, "change");
    push_field(L, CHANGE, "record");
    ks_push_attachment(L, DEMANDS);
    lua_getfield(L, POLICY, "policy");
    lua_replace(L, POLICY);
}

/* core.judge_member(answers, member, diagnosis, demands, query, moment, judged_at, meets_criteria?)
 * -> member | call */
static int judge_member(lua_State *L) {
    luaL_checktype(L, KS_ANSWERS_SLOT, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, MEETS_CRITERIA);
    ks_set_now(&call, JUDGED_AT);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    const kept_demands *demands = luaL_checkudata(L, DEMANDS, DEMANDS_TYPE);
    push_values(L);
    ks_store_query *query = ks_check_query(L, QUERY);
    kept_memory *kept = push_memory(L, demands->of_member.policy);

    size_t size = kept->reason_rules * sizeof(double);
    ks_reason_times times = {ks_number_field(L, MOMENT, "now", 0), kept->since,
                             ks_allocate(&call.arena, size)};
    for (size_t i = 0; i < kept->reason_rules; i++) times.since[i] = NAN;
    judging j = {{&call, POLICY, .push_diagnosis = push_for_policy},
                 {&call.context, query, demands->of_member, read_state(L), .now = times.now,
                  .server_time = ks_number_field(L, MOMENT, "unix", 0),
                  .seen_until = ks_int_field(L, MOMENT, "seen_until"),
                  .is_past_deadline = ks_boolean_field(L, MOMENT, "is_past_deadline"),
                  .question = {.attempt = demands->attempt,
                               .times = &times,
                               .passes = ks_passes_in_lua,
                               .host = &j.asking},
                  .memory = kept->memory, .diagnosis = read_diagnosis(&call)}};
    if (!ks_boolean_field(L, MEMBER, "stable")) j.review.memory.stable.period.has_begun = false;

    query->is_running = true;
    ks_review_member(&j.review);
    query->is_running = false;
    if (j.asking.has_call) return KS_VALUES_OF_A_CALL;
    kept->memory = j.review.memory;
    memcpy(kept->since, times.since, size);
    set_outcome(L, &j.review);
    return 1;
}

void ks_open_member(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"demands", new_demands}, {"judge_member", judge_member}, {0}};
    luaL_newmetatable(L, MEMORY_TYPE);
    luaL_newmetatable(L, DEMANDS_TYPE);
    lua_pop(L, 2);
    ks_add_functions(L, functions);
    ks_set_int(L, "stale_failure_delay", ks_int_of(KS_STALE_FAILURE_DELAY));
}
