/* Verdicts and summaries, and the words and kinds that they know. */
#include "bind/arguments.h"
#include "bind/diagnosis.h"
#include "bind/modules.h"
#include "kinds/custom/known.h"
#include "kinds/lifecycle.h"
#include "kinds/spelling.h"

/* core.status(object, compat?, now?, terms?) -> verdict */
static int status(lua_State *L) {
    static const char *const rule_sets[] = {[KS_DEFAULT_RULES] = "default",
                                            [KS_KSTATUS_RULES] = "kstatus",
                                            [KS_HELM_RULES] = "helm",
                                            NULL};
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_rule_set rules = (ks_rule_set)luaL_checkoption(L, 2, "default", rule_sets);
    ks_set_now(&call, 3);
    ks_terms terms = ks_terms_argument(L, 4);
    const ks_object *object = ks_object_argument(&call, 1, NULL);
    if (rules == KS_DEFAULT_RULES)
        ks_raise_any(&call.arena, ks_check_is_object(&call.arena, object));
    ks_verdict verdict = rules == KS_DEFAULT_RULES
                             ? ks_apply_strictness(ks_assess(&call.context, object, terms), terms)
                             : ks_judge(&call.context, object, rules);
    if (verdict.problem.size) return ks_input_failure(L, verdict.problem);
    ks_push_verdict(L, object, &verdict, rules);
    return 1;
}

static void set_names(lua_State *L, const char *key, const char *const *names, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, names[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, key);
}

static void set_vocabulary(lua_State *L) {
    const char *statuses[KS_STATUS_COUNT];
    for (ks_status_id id = 0; id < KS_STATUS_COUNT; id++) statuses[id] = ks_status_name(id);
    set_names(L, "statuses", statuses, KS_STATUS_COUNT);
    set_names(L, "pod_phases", ks_pod_phases, KS_POD_PHASE_COUNT);
}

static void push_kind(lua_State *L, const ks_kind *kind) {
    lua_createtable(L, 0, 16);
    ks_set_string(L, "kind", kind->name);
    ks_set_string(L, "api_version", kind->api_version);
    ks_set_string(L, "plural", kind->plural);
    ks_set_string(L, "short_names", kind->short_names);
    ks_set_string(L, "other_group", kind->other_group);
    ks_set_boolean(L, "namespaced", !kind->is_cluster_scoped);
    ks_set_boolean(L, "takes_scripts", kind->takes_scripts);
    ks_set_boolean(L, "is_judged_by_metadata", kind->is_judged_by_metadata);
    ks_set_boolean(L, "is_workload", kind->is_workload);
    ks_set_boolean(L, "is_in_all", kind->is_workload || kind->is_in_all);
    ks_set_boolean(L, "is_shown_if_troubled", kind->is_shown_if_troubled);
    ks_set_boolean(L, "is_referred_to", kind->is_referred_to);
    ks_set_boolean(L, "is_cached_by_default",
                   kind->is_workload || kind->is_shown_if_troubled || kind->is_referred_to ||
                       kind == &ks_event_kind || kind == &ks_endpoint_slice_kind);
}

/* core.kinds() -> kinds */
static int kinds(lua_State *L) {
    lua_newtable(L);
    for (int i = 0; ks_registry[i]; i++) {
        push_kind(L, ks_registry[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* core.guess_plural(kind) -> plural */
static int guess_plural(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    return ks_return_text(L, ks_guess_plural(&call.arena, ks_check_text(L, 1)));
}

/* core.has_status(kind, api_version?) -> boolean? */
static int has_status(lua_State *L) {
    ks_object blank = {ks_to_text(L, 2), .kind = ks_check_text(L, 1)};
    const ks_kind *kind = ks_kind_of(&blank, NULL);
    const ks_known_kind *known = kind->is_custom ? ks_known_kind_of(&blank) : NULL;
    lua_pushboolean(L, !(known ? known->has_no_status : kind->has_no_status));
    return known || !kind->is_custom;
}

void ks_open_classify(lua_State *L) {
    static const luaL_Reg functions[] = {{"status", status},
                                         {"kinds", kinds},
                                         {"guess_plural", guess_plural},
                                         {"has_status", has_status},
                                         {0}};
    ks_add_functions(L, functions);
    set_vocabulary(L);
}
