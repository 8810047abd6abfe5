#include "bind/summary.h"

#include "bind/record.h"
#include "graph/join.h"
#include "model/lookup.h"
#include "rules/columns.h"
#include "rules/pod_cause.h"
#include "rules/status.h"

/* clang-format off */
typedef enum {
    KIND, NAMESPACE, NAME, UID, STATUS, REASON, MESSAGE, FINAL,
    PHASE, NODE, CREATED, READY, DISPLAY, READY_COUNT, CONTAINER_COUNT, RESTARTS, LAST_RESTART,
    OWNER_KIND, OWNER_NAME, OWNER_UID, LABELS,
    CAUSE, FAULT, DETAIL, SINCE, CONTAINER, EXIT_CODE, KEY_COUNT
} key;

static const char *const key_names[KEY_COUNT] = {
    "kind", "namespace", "name", "uid", "status", "reason", "message", "final",
    "phase", "node", "created", "ready", "display", "ready_count", "container_count", "restarts", "last_restart",
    "owner_kind", "owner_name", "owner_uid", "labels",
    "cause", "fault", "detail", "since", "container", "exit_code",
};
/* clang-format on */

void ks_start_summaries(ks_summary_writer *writer, ks_call *call, ks_recent *recent,
                        bool has_labels) {
    lua_State *L = call->L;
    luaL_checkstack(L, KEY_COUNT + LUA_MINSTACK, NULL);
    *writer = (ks_summary_writer){call, recent, lua_gettop(L) + 1, has_labels};
    for (int k = 0; k < KEY_COUNT; k++) lua_pushstring(L, key_names[k]);
}

static lua_State *push_key(const ks_summary_writer *w, key k) {
    lua_pushvalue(w->call->L, w->keys_slot + (int)k);
    return w->call->L;
}

static void set_unique_text(const ks_summary_writer *w, key k, ks_text text) {
    if (text.size == 0) return;
    lua_State *L = push_key(w, k);
    ks_push_text(L, text);
    lua_rawset(L, -3);
}

static void set_text(ks_summary_writer *w, key k, ks_text text) {
    if (text.size == 0) return;
    lua_State *L = push_key(w, k);
    ks_push_recent(w->recent, text);
    lua_rawset(L, -3);
}

static void set_integer(const ks_summary_writer *w, key k, int64_t value) {
    ks_push_integer(push_key(w, k), value);
    lua_rawset(w->call->L, -3);
}

static void set_int(const ks_summary_writer *w, key k, ks_int number) {
    if (ks_has(number)) set_integer(w, k, ks_or(number, 0));
}

static void set_boolean(const ks_summary_writer *w, key k, bool value) {
    lua_pushboolean(push_key(w, k), value);
    lua_rawset(w->call->L, -3);
}

static void set_listed(ks_summary_writer *w, const ks_object *pod, const ks_verdict *verdict,
                       const ks_blame *blame) {
    ks_columns columns = ks_columns_of(&w->call->arena, pod);
    set_text(w, NAMESPACE, pod->meta.namespace);
    set_unique_text(w, NAME, pod->meta.name);
    set_int(w, CREATED, pod->meta.created);
    set_text(w, STATUS, ks_text_of(ks_status_name(verdict->status)));
    set_text(w, PHASE, pod->status.phase);
    set_text(w, DISPLAY, columns.display);
    set_integer(w, READY_COUNT, columns.ready_count);
    set_integer(w, CONTAINER_COUNT, columns.container_count);
    set_integer(w, RESTARTS, columns.restarts);
    set_int(w, LAST_RESTART, columns.last_restart);
    if (blame->cause) set_text(w, CAUSE, ks_text_of(ks_cause_name(blame->cause)));
}

static void set_identity(ks_summary_writer *w, const ks_object *pod) {
    set_text(w, KIND, ks_text_of("Pod"));
    set_unique_text(w, UID, ks_given_uid(pod->meta.uid));
    set_unique_text(w, NODE, pod->spec.node_name);
    const ks_owner *owner = ks_controller_of(pod);
    if (owner) {
        set_text(w, OWNER_KIND, owner->kind);
        set_text(w, OWNER_NAME, owner->name);
        set_text(w, OWNER_UID, ks_given_uid(owner->uid));
    }
    if (w->has_labels) {
        ks_push_map(push_key(w, LABELS), pod->meta.labels);
        lua_rawset(w->call->L, -3);
    }
}

static void set_blame(ks_summary_writer *w, const ks_blame *blame) {
    set_text(w, FAULT, ks_text_of(ks_fault_name(blame)));
    set_text(w, DETAIL, blame->detail);
    set_int(w, SINCE, blame->since);
    set_text(w, CONTAINER, blame->container);
    set_int(w, EXIT_CODE, blame->exit_code);
}

void ks_push_summary(ks_summary_writer *w, const ks_object *pod) {
    ks_context *context = &w->call->context;
    ks_verdict verdict = ks_judge(context, pod, KS_DEFAULT_RULES);
    ks_raise_any(context->arena, verdict.problem);
    if (w->has_labels)
        ks_raise_any(context->arena, ks_check_fields(context->arena, pod, KS_LABELS));
    ks_blame blame = ks_blame_pod(context, pod);

    lua_createtable(w->call->L, 0, KEY_COUNT);
    set_listed(w, pod, &verdict, &blame);
    set_identity(w, pod);
    set_text(w, REASON, verdict.reason);
    set_text(w, MESSAGE, verdict.message);
    set_boolean(w, FINAL, verdict.final);
    set_boolean(w, READY, ks_holds(pod, "Ready"));
    if (blame.cause) set_blame(w, &blame);
}
