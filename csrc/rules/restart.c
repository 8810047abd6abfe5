#include "rules/restart.h"

#include "model/lookup.h"

enum {
    FEWEST_LOOP_RESTARTS = 2,
    SHORT_RUN = 2 * 60,
    STABLE_RUN = 30, /* a restarted container that has run this long is warming up */
    FEWEST_TO_WARN_OF = 3,
    RECENT_RESTART = 10 * 60,
};

static ks_containers with_own_policy(ks_arena *arena, ks_containers all) {
    ks_containers own = {0};
    KS_EACH(ks_container, c, all) {
        if (c->restart_policy.size) *(ks_container *)KS_ADD(arena, own) = *c;
    }
    if (own.count > 1) qsort(own.items, own.count, sizeof *own.items, ks_text_order);
    return own;
}

static const ks_container *find(ks_containers sorted, ks_text name) {
    if (sorted.count == 0) return NULL;
    return bsearch(&name, sorted.items, sorted.count, sizeof *sorted.items, ks_text_order);
}

ks_restart_policies ks_restart_policies_of(ks_arena *arena, const ks_object *pod) {
    ks_restart_policies policies = {pod, with_own_policy(arena, pod->spec.containers),
                                    with_own_policy(arena, pod->spec.init_containers), 0};
    KS_EACH(ks_container, c, policies.init) {
        policies.sidecar_count += ks_is(c->restart_policy, "Always");
    }
    return policies;
}

bool ks_is_sidecar(const ks_restart_policies *policies, const ks_container_status *init_container) {
    const ks_container *own = find(policies->init, init_container->name);
    return own && ks_is(own->restart_policy, "Always");
}

static bool matches(const ks_exit_codes *codes, int64_t exit_code) {
    bool is_listed = false;
    KS_EACH(ks_int, value, codes->values) {
        is_listed |= ks_has(*value) && ks_or(*value, 0) == exit_code;
    }
    return ks_is(codes->relation, is_listed ? "In" : "NotIn");
}

bool ks_restarts_after(const ks_restart_policies *policies, const ks_container_status *container,
                       ks_container_role role, int64_t exit_code) {
    if (role == KS_INIT_CONTAINER && exit_code == 0) return false;
    ks_text policy = policies->pod->spec.restart_policy;
    const ks_container *own =
        find(role == KS_REGULAR_CONTAINER ? policies->regular : policies->init, container->name);
    if (own) {
        policy = own->restart_policy;
        KS_EACH(ks_restart_rule, rule, own->restart_rules) {
            if (!matches(&rule->exit_codes, exit_code)) continue;
            if (ks_starts_with(rule->action, ks_text_of("Restart"))) return true;
            break;
        }
    }
    return exit_code == 0 ? ks_is(policy, "Always") : !ks_is(policy, "Never");
}

bool ks_keeps_running(const ks_restart_policies *policies, const ks_container_status *container,
                      bool is_init) {
    return (!is_init || ks_is_sidecar(policies, container)) &&
           ks_restarts_after(policies, container, is_init ? KS_SIDECAR : KS_REGULAR_CONTAINER, 0);
}

bool ks_turns_on_container_policies(const ks_object *pod) {
    bool has_ended_container = false;
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        bool is_finished_init = i >= pod->status.containers.count && c->state.terminated &&
                                ks_or(c->state.terminated->exit_code, 0) == 0;
        has_ended_container |= c->state.terminated && !is_finished_init;
    }
    if (!has_ended_container || ks_in_phase(pod, "Failed")) return false;
    return !ks_in_phase(pod, "Succeeded") || ks_is(pod->spec.restart_policy, "Always");
}

static bool is_real(const ks_terminated *ending) {
    return ending && !ks_is_unseen(ending) && !ks_is(ending->reason, "RestartingAllContainers");
}

const ks_terminated *ks_last_exit(const ks_container_status *container) {
    if (is_real(container->state.terminated)) return container->state.terminated;
    return is_real(container->last_state.terminated) ? container->last_state.terminated : NULL;
}

bool ks_any_has_run(ks_container_statuses containers) {
    KS_EACH(ks_container_status, c, containers) {
        if (c->state.running || c->last_state.running || ks_last_exit(c)) return true;
    }
    return false;
}

bool ks_is_looping(ks_context *context, const ks_container_status *container) {
    if (ks_or(container->restarts, 0) < FEWEST_LOOP_RESTARTS) return false;
    const ks_terminated *last = ks_last_exit(container);
    if (!last || !ks_has(last->started) || !ks_has(last->finished)) return false;
    int64_t lasted = ks_or(last->finished, 0) - ks_or(last->started, 0);
    if (lasted >= SHORT_RUN) return false;
    const ks_running *running = container->state.running;
    if (!running) return !container->ready;
    return ks_has(running->started) &&
           !ks_outlasted(context, running->started, lasted + STABLE_RUN);
}

const ks_container_status *ks_looping_container(ks_context *context, const ks_object *pod) {
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        if (ks_is_looping(context, c)) break;
    }
    return c;
}

const ks_container_status *ks_restarting_container(ks_context *context, const ks_object *pod) {
    const ks_container_status *c;
    for (size_t i = 0; (c = ks_container_at(pod, i)) != NULL; i++) {
        if (!c->ready || !c->state.running || ks_or(c->restarts, 0) < FEWEST_TO_WARN_OF) continue;
        const ks_terminated *last = ks_last_exit(c);
        ks_int restarted = ks_first(c->state.running->started, last ? last->finished : (ks_int){0});
        if (ks_has(restarted) && !ks_outlasted(context, restarted, RECENT_RESTART)) break;
    }
    return c;
}

bool ks_has_recovered(ks_context *context, const ks_container_status *container) {
    const ks_running *running = container->state.running;
    return running && ks_has(running->started) && !ks_is_looping(context, container) &&
           ks_outlasted(context, running->started, STABLE_RUN);
}
