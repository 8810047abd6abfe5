/* core.compile_policy and the built-in rules. */
#include "bind/modules.h"
#include "bind/policy/ask.h"
#include "bind/record.h"
#include "bind/table.h"
#include "policy/built_in.h"
#include "policy/names.h"

#include <math.h>

/* The value on top, but for a list. */
static ks_rule_value read_scalar(ks_call *call) {
    lua_State *L = call->L;
    switch (lua_type(L, -1)) {
    case LUA_TSTRING:
        return (ks_rule_value){KS_GIVEN_TEXT,
                               .text = ks_copy_text(&call->arena, ks_to_text(L, -1))};
    case LUA_TNUMBER: return (ks_rule_value){KS_GIVEN_NUMBER, .number = lua_tonumber(L, -1)};
    case LUA_TBOOLEAN: return (ks_rule_value){KS_GIVEN_BOOLEAN, .number = lua_toboolean(L, -1)};
    case LUA_TFUNCTION: return (ks_rule_value){.type = KS_GIVEN_FUNCTION};
    default: return (ks_rule_value){.type = KS_GIVEN_OTHER};
    }
}

static ks_rule_value read_value(ks_call *call) {
    lua_State *L = call->L;
    int count = lua_istable(L, -1) ? ks_array_length(L, lua_gettop(L)) : -1;
    if (count < 0) return read_scalar(call);
    ks_rule_value value = {.type = KS_GIVEN_LIST};
    for (int i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i);
        ks_rule_value item = read_scalar(call);
        *(ks_rule_value *)KS_ADD(&call->arena, value.list) = item;
    }
    return value;
}

/* The rule on top. Returns what is wrong with it, and may then leave more on the stack. */
static ks_text read_rule(ks_call *call, ks_rule *rule) {
    lua_State *L = call->L;
    if (!lua_istable(L, -1)) return ks_text_of("a rule must be a table of keys and values");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 2)) {
        ks_rule_value value = read_value(call);
        lua_pushvalue(L, -2);
        ks_text key = lua_isstring(L, -1) ? ks_check_text(L, -1) : ks_text_of(luaL_typename(L, -1));
        ks_text problem = ks_set_rule_key(&call->arena, rule, key, value);
        if (problem.size) return problem;
    }
    return ks_check_whole_rule(&call->arena, rule);
}

/* core.compile_policy(rules, own_rules, has_message) -> policy | nil, problem, position */
static int compile_policy(lua_State *L) {
    enum { RULES = 1, OWN_RULES, HAS_MESSAGE, BLOCKS, POLICY, ATTACHMENT };
    luaL_checktype(L, RULES, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, HAS_MESSAGE);
    /* The policy keeps the arena's blocks, so none may be on the C stack. */
    ks_arena_grow(&call.arena, 0);
    ks_policy *policy = ks_new_userdata(L, KS_POLICY_TYPE, sizeof *policy);
    lua_newtable(L);
    lua_pushvalue(L, BLOCKS);
    lua_setfield(L, ATTACHMENT, "blocks");
    lua_pushvalue(L, HAS_MESSAGE);
    lua_setfield(L, ATTACHMENT, "has_message");
    int count = ks_array_length(L, RULES);
    lua_Integer own_rules = luaL_checkinteger(L, OWN_RULES);
    luaL_argcheck(L, own_rules >= 0 && own_rules <= count, OWN_RULES, "there are not so many");
    policy->own_rules = (size_t)own_rules;
    for (int i = 1; i <= count; i++, lua_pop(L, 1)) {
        ks_rule *rule = KS_ADD(&call.arena, policy->rules);
        lua_rawgeti(L, RULES, i);
        ks_text problem = read_rule(&call, rule);
        if (problem.size) {
            lua_pushnil(L);
            ks_push_text(L, problem);
            ks_push_integer(L, i);
            return 3;
        }
        policy->reason_rules += ks_names_reason(rule);
        lua_getfield(L, -1, "when");
        lua_rawseti(L, ATTACHMENT, i);
    }
    ks_set_attachment(L, POLICY);
    return 1;
}

enum { ASKED_POLICY = KS_ANSWERS_SLOT + 1, DIAGNOSIS, AGE, ATTEMPT, ONLY_REASONS };

static void push_argument(const ks_asking *asking) { lua_pushvalue(asking->call->L, DIAGNOSIS); }

/* core.ask_policy(answers, policy, diagnosis, age, attempt, only_reasons?) -> decision | call */
static int ask_policy(lua_State *L) {
    luaL_checktype(L, KS_ANSWERS_SLOT, LUA_TTABLE);
    const ks_policy *policy = luaL_checkudata(L, ASKED_POLICY, KS_POLICY_TYPE);
    luaL_checktype(L, DIAGNOSIS, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, ONLY_REASONS);
    ks_asking asking = {&call, ASKED_POLICY, .push_diagnosis = push_argument};
    ks_question question = {ks_subject_argument(&call, DIAGNOSIS),
                            .age = luaL_checknumber(L, AGE),
                            .attempt = ks_or(ks_to_int(L, ATTEMPT), 1),
                            .only_reasons = lua_toboolean(L, ONLY_REASONS),
                            .passes = ks_passes_in_lua,
                            .host = &asking};
    ks_decision decision = ks_ask_policy(&call.arena, policy, question);
    if (asking.has_call) return KS_VALUES_OF_A_CALL;
    lua_createtable(L, 0, 3);
    ks_set_string(L, "action", ks_action_names[decision.action]);
    if (decision.rule)
        ks_set_int(L, "position", ks_int_of(decision.rule - policy->rules.items + 1));
    if (decision.again < INFINITY) {
        ks_push_number(L, decision.again);
        lua_setfield(L, -2, "again");
    }
    return 1;
}

/* core.can_override_failure(policy) -> boolean */
static int can_override_failure(lua_State *L) {
    return ks_return_boolean(L, ks_can_override_failure(luaL_checkudata(L, 1, KS_POLICY_TYPE)));
}

/* core.meaning_of_word(word) -> is_cause, is_reason, problem? */
static int meaning_of_word(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_word_meaning meaning = ks_meaning_of_word(&call.arena, ks_check_text(L, 1));
    lua_pushboolean(L, meaning.is_cause);
    lua_pushboolean(L, meaning.is_reason);
    meaning.problem.size ? ks_push_text(L, meaning.problem) : lua_pushnil(L);
    return 3;
}

/* when(diagnosis) -> boolean, for the built-in rule that is its upvalue. */
static int gives_up(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    lua_getfield(L, 1, "field");
    int field = lua_gettop(L);
    lua_istable(L, field) ? (void)lua_getfield(L, field, "value") : lua_pushnil(L);
    ks_trouble trouble = {.is_field_a_number = lua_isnumber(L, field + 1),
                          .kind = ks_copied_field(&call, 1, "kind"),
                          .fault = ks_copied_field(&call, 1, "fault"),
                          .detail = ks_copied_field(&call, 1, "detail"),
                          .is_in_job = ks_boolean_field(L, 1, "in_job"),
                          .has_exit_code = ks_boolean_field(L, 1, "exit_code"),
                          .has_root = ks_boolean_field(L, 1, "root"),
                          .field = ks_copied_field(&call, field, "path"),
                          .changes = ks_copied_column(&call, 1, "changes", "path")};
    return ks_return_boolean(L, ks_gives_up(lua_touserdata(L, lua_upvalueindex(1)), &trouble));
}

static void push_rules(ks_call *call, const ks_built_in_rule *rule) {
    lua_State *L = call->L;
    lua_newtable(L);
    for (int i = 1; rule->action; rule++, i++) {
        lua_newtable(L);
        ks_texts causes = ks_causes_of_rule(&call->arena, rule);
        causes.count == 1 ? ks_push_text(L, *causes.items) : ks_push_texts(L, causes);
        lua_setfield(L, -2, "cause");
        ks_set_string(L, "action", ks_action_names[rule->action]);
        if (rule->action == KS_ACTION_FAIL) ks_set_boolean(L, "outdated", false);
        if (rule->after) {
            ks_set_int(L, "after", ks_int_of(rule->after));
            lua_pushlightuserdata(L, (void *)rule);
            lua_pushcclosure(L, gives_up, 1);
            lua_setfield(L, -2, "when");
        }
        lua_rawseti(L, -2, i);
    }
}

/* core.built_in_rules() -> defaults, fail_fast */
static int built_in_rules(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 0);
    push_rules(&call, ks_default_rules);
    push_rules(&call, ks_fail_fast_rules);
    return 2;
}

void ks_open_rules(lua_State *L) {
    static const luaL_Reg functions[] = {{"compile_policy", compile_policy},
                                         {"ask_policy", ask_policy},
                                         {"can_override_failure", can_override_failure},
                                         {"meaning_of_word", meaning_of_word},
                                         {"built_in_rules", built_in_rules},
                                         {0}};
    luaL_newmetatable(L, KS_POLICY_TYPE);
    lua_pop(L, 1);
    ks_add_functions(L, functions);
}
