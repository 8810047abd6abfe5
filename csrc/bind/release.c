/* What a Helm release's diagnosis takes from the rules, where no object is left to ask. */
#include "bind/arguments.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "explain/blame.h"
#include "kinds/expired_job.h"

/* core.cause_of_failure(refusal?, is_hook?) -> cause, fault. With no refusal, the time ran out. */
static int cause_of_failure(lua_State *L) {
    ks_text refusal = ks_to_text(L, 1);
    ks_cause late = lua_toboolean(L, 2) ? KS_CAUSE_DEADLINE_EXCEEDED : KS_CAUSE_PROGRESS_DEADLINE;
    ks_blame blame = {.cause = refusal.size ? ks_cause_of_refusal(refusal) : late};
    lua_pushstring(L, ks_cause_name(blame.cause));
    lua_pushstring(L, ks_fault_names[ks_fault_of(&blame)]);
    return 2;
}

/* core.expired_job(namespace, name, events) -> record? */
static int expired_job(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    const ks_object *job = ks_expired_job(&call.arena, ks_to_text(L, 1), ks_check_text(L, 2),
                                          ks_list_argument(&call, 3, NULL));
    if (job) ks_push_new_record(&call, job, (ks_text){0}, NULL);
    return job != NULL;
}

const luaL_Reg ks_release_functions[] = {
    {"cause_of_failure", cause_of_failure},
    {"expired_job", expired_job},
    {0},
};
