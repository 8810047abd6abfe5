#include "bind/lifecycle.h"

#include "bind/diagnosis.h"
#include "bind/record.h"
#include "compat/membership.h"
#include "kinds/lifecycle.h"

static const ks_object *check_model(lua_State *L) {
    const ks_object *object = ks_to_model(L, 1);
    luaL_argcheck(L, object, 1, "a model expected");
    return object;
}

/* core.outcome(model) -> status? */
static int outcome(lua_State *L) {
    const ks_object *object = check_model(L);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_set_now(&call, 2);
    if (!ks_has_run_to_end(&call.context, object)) return 0;
    ks_verdict verdict = ks_judge(&call.context, object, KS_DEFAULT_RULES);
    lua_pushstring(L, ks_status_name(verdict.status));
    return verdict.problem.size == 0 && verdict.status != KS_TERMINATING;
}

/* core.status_ignoring_deletion(model) -> verdict */
static int status_ignoring_deletion(lua_State *L) {
    const ks_object *object = check_model(L);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_set_now(&call, 2);
    ks_verdict verdict = ks_judge_ignoring_deletion(&call.context, object);
    if (verdict.problem.size) return ks_input_failure(L, verdict.problem);
    ks_push_verdict(L, object, &verdict, KS_DEFAULT_RULES);
    return 1;
}

/* core.counts_in_phase(pod, before_deletion?, is_gone, phase, as_aws_tester) -> boolean */
static int counts_in_phase(lua_State *L) {
    ks_pod_history pod = {check_model(L), ks_to_model(L, 2), lua_toboolean(L, 3)};
    ks_call call;
    ks_begin_call(&call, L, 5, KS_READ_EVERYTHING);
    lua_pushboolean(
        L, ks_counts_in_phase(&call.context, pod, ks_check_text(L, 4), lua_toboolean(L, 5)));
    return 1;
}

/* core.is_final_phase(phase) -> boolean */
static int is_final_phase(lua_State *L) {
    lua_pushboolean(L, ks_is_final_phase(ks_check_text(L, 1)));
    return 1;
}

/* core.belongs_to_cron_job(job, name, uid?) -> boolean */
static int belongs_to_cron_job(lua_State *L) {
    lua_pushboolean(L,
                    ks_belongs_to_cron_job(check_model(L), ks_check_text(L, 2), ks_to_text(L, 3)));
    return 1;
}

void ks_open_lifecycle(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"outcome", outcome},
        {"status_ignoring_deletion", status_ignoring_deletion},
        {"counts_in_phase", counts_in_phase},
        {"is_final_phase", is_final_phase},
        {"belongs_to_cron_job", belongs_to_cron_job},
        {0},
    };
    ks_add_functions(L, functions);
}
