/* The classifiers whose results have the shape of another system's. */
#include "base/timestamp.h"
#include "bind/arguments.h"
#include "bind/modules.h"
#include "compat/argo_cd.h"
#include "compat/membership.h"
#include "compat/pod_failure.h"
#include "compat/rollup.h"
#include "compat/task.h"
#include "kinds/registry.h"

static void set_count(lua_State *L, const char *key, ks_int count) {
    ks_set_int(L, key, ks_int_of(ks_or(count, 0)));
}

/* core.task_conditions(job, pods, container?, as_korifi, now?)
 *     -> conditions */
static int task_conditions(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 5, KS_READ_EVERYTHING);
    ks_set_now(&call, 5);
    const ks_object *job = ks_object_argument(&call, 1, &ks_job_kind);
    ks_objects pods = ks_list_argument(&call, 2, &ks_pod_kind);
    ks_text container = ks_text_of(luaL_optstring(L, 3, "workload"));
    ks_task task = ks_task_of(&call.context, job, pods, container, lua_toboolean(L, 4));
    if (task.problem.size) return ks_input_failure(L, task.problem);

    lua_createtable(L, (int)task.count, 0);
    for (size_t i = 0; i < task.count; i++) {
        const ks_condition *c = &task.conditions[i];
        lua_createtable(L, 0, 5);
        ks_set_text(L, "type", c->type);
        ks_set_text(L, "status", c->status);
        ks_set_text_even_if_empty(L, "reason", c->reason);
        ks_set_text_even_if_empty(L, "message", c->message);
        ks_set_text(L, "lastTransitionTime", ks_time_format(&call.arena, c->changed));
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

static void set_exits(lua_State *L, const ks_pod_failure *failure, const ks_object *pod,
                      ks_text cluster_id) {
    lua_createtable(L, (int)failure->exits.count, 0);
    for (size_t i = 0; i < failure->exits.count; i++) {
        const ks_container_exit *ended = &failure->exits.items[i];
        lua_createtable(L, 0, 7);
        ks_set_text_even_if_empty(L, "name", ended->name);
        ks_set_text_even_if_empty(L, "namespace", pod->meta.namespace);
        ks_set_text_even_if_empty(L, "executor_id", cluster_id);
        set_count(L, "exit_code", ended->ending->exit_code);
        ks_set_text_even_if_empty(L, "reason", ended->ending->reason);
        ks_set_text_even_if_empty(L, "message", ended->ending->message);
        ks_set_string(L, "cause", ks_cause_name(ended->cause));
        lua_rawseti(L, -2, (int)i + 1);
    }
    ks_mark_array(L);
    lua_setfield(L, -2, "containers");
    lua_newtable(L);
    KS_EACH(ks_container_exit, ended, failure->exits) {
        ks_push_text(L, ended->name);
        ks_push_integer(L, ks_or(ended->ending->exit_code, 0));
        lua_rawset(L, -3);
    }
    lua_setfield(L, -2, "exit_codes");
}

/* core.pod_failure(pod, cluster_id?, as_armada, now?) -> pod failure */
static int pod_failure(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 4);
    const ks_object *pod = ks_object_argument(&call, 1, &ks_pod_kind);
    ks_pod_failure failure = ks_pod_failure_of(&call.context, pod, lua_toboolean(L, 3));
    lua_createtable(L, 0, 5);
    ks_set_string(L, "cause", ks_cause_name(failure.cause));
    ks_set_text_even_if_empty(L, "message", failure.message);
    ks_set_boolean(L, "unstable", failure.unstable);
    set_exits(L, &failure, pod, ks_to_text(L, 2));
    return 1;
}

/* core.rollup(deployments, container_prefix?, as_spinnaker) -> rollup */
static int rollup(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 3, KS_READ_EVERYTHING);
    ks_objects deployments = ks_list_argument(&call, 1, &ks_deployment_kind);
    ks_text prefix = ks_text_of(luaL_optstring(L, 2, "spin-"));
    ks_rollup whole = ks_rollup_of(&call.context, deployments, prefix, lua_toboolean(L, 3));

    lua_createtable(L, 0, 3);
    ks_set_string(L, "status", whole.status);
    ks_set_int(L, "service_count", ks_int_of((int64_t)whole.services.count));
    lua_createtable(L, (int)whole.services.count, 0);
    for (size_t i = 0; i < whole.services.count; i++) {
        const ks_service *service = &whole.services.items[i];
        lua_createtable(L, 0, 5);
        ks_set_text_even_if_empty(L, "name", service->deployment->meta.name);
        set_count(L, "replicas", service->summary.replicas);
        set_count(L, "ready_replicas", service->summary.ready);
        ks_set_text_even_if_empty(L, "image", service->summary.image);
        ks_set_string(L, "status", service->status);
        lua_rawseti(L, -2, (int)i + 1);
    }
    ks_mark_array(L);
    lua_setfield(L, -2, "services");
    return 1;
}

/* core.count_pods(pods, job?, phase, as_aws_tester) -> count */
static int count_pods(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_SUMMARY_AND_LABELS);
    ks_text job = ks_to_text(L, 2), phase = ks_check_text(L, 3);
    ks_objects pods = ks_list_argument(&call, 1, &ks_pod_kind);
    int64_t count = 0;
    for (size_t i = 0; i < pods.count; i++) {
        const ks_object *pod = pods.items[i];
        ks_raise_any(&call.arena, ks_check_fields(&call.arena, pod, KS_LABELS));
        count += ks_same(pod->status.phase, phase) &&
                 (!job.data || ks_belongs_to_job(pod, job, (ks_text){0}, lua_toboolean(L, 4)));
    }
    return ks_return_int(L, ks_int_of(count));
}

/* core.health_before_script(object) -> health? */
static int health_before_script(lua_State *L) {
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    const ks_object *object = ks_optional_object(&call, 1);
    if (!object) return 0;
    ks_health health = ks_health_before_script(object);
    lua_createtable(L, 0, 2);
    ks_set_text(L, "status", health.status);
    ks_set_text(L, "message", health.message);
    return health.status.size > 0;
}

const luaL_Reg ks_adapters_functions[] = {
    {"task_conditions", task_conditions},
    {"pod_failure", pod_failure},
    {"rollup", rollup},
    {"count_pods", count_pods},
    {"health_before_script", health_before_script},
    {0},
};
