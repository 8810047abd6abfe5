#include "bind/policy/ask.h"

ks_text ks_copied_field(ks_call *call, int index, const char *key) {
    lua_State *L = call->L;
    if (!lua_istable(L, index)) return (ks_text){0};
    lua_getfield(L, index, key);
    ks_text text = ks_to_text(L, -1);
    if (text.data) text = ks_copy_text(&call->arena, text);
    lua_pop(L, 1);
    return text;
}

ks_texts ks_copied_column(ks_call *call, int index, const char *list, const char *key) {
    lua_State *L = call->L;
    ks_texts column = {0};
    int top = lua_gettop(L);
    lua_getfield(L, index, list);
    for (int i = 1; lua_istable(L, top + 1); i++, lua_pop(L, 1)) {
        lua_rawgeti(L, top + 1, i);
        if (lua_isnil(L, -1)) break;
        ks_texts_add(&call->arena, &column, ks_copied_field(call, top + 2, key));
    }
    lua_settop(L, top);
    return column;
}

ks_subject ks_subject_argument(ks_call *call, int index) {
    lua_State *L = call->L;
    ks_subject subject = {.group = ks_copied_field(call, index, "group")};
    for (ks_trait trait = 0; trait < KS_TRAIT_COUNT; trait++) {
        if (trait != KS_TRAIT_EXIT_CODE)
            subject.traits[trait] = ks_copied_field(call, index, ks_trait_names[trait]);
    }
    ks_int code = ks_int_field(L, index, "exit_code");
    if (ks_has(code))
        subject.traits[KS_TRAIT_EXIT_CODE] = ks_format(&call->arena, "%d", ks_or(code, 0));
    lua_getfield(L, index, "restarts");
    lua_getfield(L, index, "outdated");
    subject.restarts = lua_tonumber(L, -2);
    subject.is_outdated = lua_isboolean(L, -1) && lua_toboolean(L, -1);
    lua_pop(L, 2);
    ks_texts reasons = ks_copied_column(call, index, "warnings", "reason"), messages = {0};
    if (reasons.count) messages = ks_copied_column(call, index, "warnings", "message");
    for (size_t i = 0; i < reasons.count && i < messages.count; i++)
        *(ks_notice *)KS_ADD(&call->arena, subject.warnings) =
            (ks_notice){reasons.items[i], messages.items[i]};
    return subject;
}

/* A rule sees the diagnosis without the warnings that earlier ones have accepted. */
static void push_subject(const ks_question *question) {
    const ks_asking *asking = question->host;
    lua_State *L = asking->call->L;
    asking->push_diagnosis(asking);
    if (!question->has_lost_warnings) return;
    lua_newtable(L);
    ks_copy_fields(L, lua_gettop(L) - 1);
    lua_remove(L, -2);
    ks_set_text(L, "reason", question->subject.traits[KS_TRAIT_REASON]);
    ks_set_notices(L, question->subject.warnings);
}

void ks_set_notices(lua_State *L, ks_notices warnings) {
    if (warnings.count == 0) return;
    lua_createtable(L, (int)warnings.count, 0);
    for (size_t i = 0; i < warnings.count; i++) {
        lua_createtable(L, 0, 2);
        ks_set_text(L, "reason", warnings.items[i].reason);
        ks_set_text_even_if_empty(L, "message", warnings.items[i].message);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "warnings");
}

static bool has_message(const ks_question *question, const ks_rule *rule) {
    const ks_asking *asking = question->host;
    lua_State *L = asking->call->L;
    ks_push_attachment(L, asking->policy_slot);
    lua_getfield(L, -1, "has_message");
    push_subject(question);
    ks_push_text(L, rule->message);
    rule->hyphenated.data ? ks_push_text(L, rule->hyphenated) : lua_pushnil(L);
    lua_call(L, 3, 1);
    bool is_found = lua_toboolean(L, -1);
    lua_pop(L, 2);
    return is_found;
}

static void push_call(const ks_question *question, size_t rule, int key) {
    const ks_asking *asking = question->host;
    lua_State *L = asking->call->L;
    lua_pushnil(L);
    ks_push_integer(L, key);
    ks_push_attachment(L, asking->policy_slot);
    lua_rawgeti(L, -1, (int)rule + 1);
    lua_remove(L, -2);
    push_subject(question);
    lua_createtable(L, 0, 2);
    ks_set_int(L, "attempt", ks_int_of(question->attempt));
    ks_push_number(L, question->age);
    lua_setfield(L, -2, "age");
}

bool ks_passes_in_lua(const ks_question *question, size_t rule, ks_rule_test test) {
    ks_asking *asking = question->host;
    lua_State *L = asking->call->L;
    if (asking->has_call) return false;
    const ks_policy *policy = lua_touserdata(L, asking->policy_slot);
    /* A message's answer is kept too, so that no later run has to look for it again. */
    int key = (int)((question->round * policy->rules.count + rule) * KS_TEST_COUNT + test) + 1;
    lua_rawgeti(L, KS_ANSWERS_SLOT, key);
    bool is_known = !lua_isnil(L, -1), answer = lua_toboolean(L, -1);
    lua_pop(L, 1);
    if (is_known) return answer;
    if (test == KS_TEST_WHEN) {
        push_call(question, rule, key);
        asking->has_call = true;
        return false;
    }
    answer = has_message(question, &policy->rules.items[rule]);
    lua_pushboolean(L, answer);
    lua_rawseti(L, KS_ANSWERS_SLOT, key);
    return answer;
}
