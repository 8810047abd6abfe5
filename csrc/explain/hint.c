#include "explain/hint.h"

#include "explain/named_root.h"
#include "explain/node_loss.h"
#include "model/lookup.h"
#include "model/references.h"
#include "rules/pod_cause.h"
#include "rules/restart.h"

typedef struct {
    ks_arena *arena;
    const ks_blame *blame;
    const ks_object *holder; /* the object at the end of the chain: the pod, if one is to blame */
    ks_container container;  /* as specified; zeroed if none is to blame */
} hint_input;

static ks_text image_of(const hint_input *f) {
    if (f->container.image.size)
        return ks_format(f->arena, "image %t", ks_without_login(f->arena, f->container.image));
    return ks_format(f->arena, "the image of container %t", f->blame->container);
}

static ks_text node_of(const hint_input *f) {
    ks_text name = f->holder->spec.node_name;
    return name.size ? ks_format(f->arena, "node %t", name) : ks_text_of("the node");
}

static ks_text for_oom(const hint_input *f) {
    ks_text name = f->blame->container, limit = ks_map_get(f->container.resources.limits, "memory");
    if (name.size == 0) {
        return ks_text_of("Raise the pod's memory limits, which are too low for it even to start, "
                          "and check their units.");
    }
    if (limit.size) {
        return ks_format(f->arena,
                         "Raise the memory limit of container %t (now %t), or make it use less.",
                         name, limit);
    }
    if (f->holder->spec.resources) limit = ks_map_get(f->holder->spec.resources->limits, "memory");
    if (limit.size) {
        return ks_format(f->arena,
                         "Raise the pod's memory limit (now %t), or make container %t use less.",
                         limit, name);
    }
    return ks_format(f->arena,
                     "Container %t has no memory limit and its node ran short: request the memory "
                     "that it needs.",
                     name);
}

/* It is the last sentence of any hint that has it. */
#define READ_ITS_LOG " Read its log with: "

ks_text ks_hint_once_gone(ks_text hint) { return ks_either(ks_before(hint, READ_ITS_LOG), hint); }

/* A pod that has gone has no log, and a name from a dump may not be safe in a shell. */
static ks_text reading_logs(const hint_input *f) {
    const ks_metadata *pod = &f->holder->meta;
    ks_text name = f->blame->container;
    const ks_container_status *status = ks_container_named(f->holder, name);
    bool is_previous = status && ks_has(f->blame->exit_code) && ks_is_exit_of_previous_run(status);
    if (!ks_is_pod(f->holder) || f->holder->removed || !ks_is_a_name(pod->name) ||
        !ks_is_a_name(name) || (pod->namespace.size && !ks_is_a_name(pod->namespace)))
        return (ks_text){0};
    return ks_format(f->arena, READ_ITS_LOG "kubectl logs %t%s%t -c %t%s", pod->name,
                     pod->namespace.size ? " -n " : "", pod->namespace, name,
                     is_previous ? " --previous" : "");
}

static ks_text for_exit(const hint_input *f) {
    static const struct {
        int64_t code;
        const char *meaning;
    } codes[] = {
        {0, ", although it must keep running"},
        {126, ", which a shell gives for a command that is not executable"},
        {127, ", which a shell gives for a command that is not found"},
        {134, " (SIGABRT)"},
        {137, " (SIGKILL)"},
        {139, " (SIGSEGV)"},
        {143, " (SIGTERM)"},
    };
    ks_text name = f->blame->container;
    if (!ks_has(f->blame->exit_code))
        return ks_format(f->arena, "Find out why container %t exits.%t", name, reading_logs(f));
    int64_t code = ks_or(f->blame->exit_code, 0);
    const char *meaning = "";
    for (size_t i = 0; i < KS_COUNT(codes); i++) {
        if (codes[i].code == code) meaning = codes[i].meaning;
    }
    return ks_format(f->arena, "Container %t exited with code %d%s.%t", name, code, meaning,
                     reading_logs(f));
}

static ks_text for_deadline(const hint_input *f) {
    ks_int seconds = f->holder->spec.active_deadline;
    ks_text now =
        ks_has(seconds) ? ks_format(f->arena, " (now %d)", ks_or(seconds, 0)) : (ks_text){0};
    return ks_format(f->arena,
                     "Raise activeDeadlineSeconds%t, or find out why the work took so long.", now);
}

static const char *for_suspension(const ks_kind *kind) {
    if (kind->resume_hint) return kind->resume_hint;
    return "Resume the resource, which is suspended or paused.";
}

/* A zonal disk or a local volume ties its pod to some nodes, and others are of no use. */
static bool is_tied_by_volume(ks_text words) {
    return ks_mentions(words, "volume node affinity conflict") ||
           ks_mentions(words, "PersistentVolume's node affinity") ||
           ks_mentions(words, "no available volume zone");
}

static ks_text for_tied_pod(const hint_input *f) {
    ks_texts claims = ks_claims_of(f->arena, f->holder);
    ks_text volume = claims.count == 1
                         ? ks_format(f->arena, "the volume of claim %t", claims.items[0])
                         : ks_text_of("the pod's volumes");
    return ks_format(f->arena,
                     "Bring back, free or add a node that can reach %t, as only some can.", volume);
}

static ks_text for_scheduling(const hint_input *f) {
    ks_text words = f->blame->detail;
    if (ks_infeasible_resize(f->holder)) {
        return ks_format(f->arena,
                         "Ask for less, or recreate the pod: %t can never fit its new size.",
                         node_of(f));
    }
    if (f->holder->spec.scheduler_name.size && !ks_condition_of(f->holder, "PodScheduled", NULL)) {
        return ks_format(f->arena, "Start the scheduler %t, or correct the pod's schedulerName.",
                         f->holder->spec.scheduler_name);
    }
    if (is_tied_by_volume(words)) return for_tied_pod(f);
    return ks_text_of("Add nodes, or relax the pod's requests and constraints.");
}

static ks_text about_container(const hint_input *f, const char *pattern) {
    return ks_format(f->arena, pattern, ks_either(f->blame->container, f->holder->meta.name));
}

static ks_text about_node(const hint_input *f, const char *pattern) {
    return ks_format(f->arena, pattern, node_of(f));
}

static ks_text for_configuration(const hint_input *f) {
    if (ks_mentions(f->blame->detail, "runAsNonRoot")) {
        return about_container(
            f, "Give container %t a numeric runAsUser other than 0, or an image that has one.");
    }
    return about_container(f,
                           "Correct the setting of container %t that the kubelet's message names.");
}

static ks_text for_refusal(const hint_input *f) {
    ks_text words = f->blame->detail;
    ks_text broken = ks_before(ks_after(words, "failed calling webhook \""), "\"");
    if (broken.size)
        return ks_format(
            f->arena, "Bring webhook %t back up, or remove it: it must answer for every new pod.",
            broken);
    ks_text webhook = ks_before(ks_after(words, "admission webhook \""), "\"");
    if (webhook.size)
        return ks_format(f->arena, "Change the pod template so that webhook %t admits it.",
                         webhook);
    ks_text level = ks_before(ks_after(words, "violates PodSecurity \""), "\"");
    if (level.size)
        return ks_format(
            f->arena, "Make the pod template meet the namespace's PodSecurity level, %t.", level);
    return ks_text_of("Change the pod template, or the policy that refuses it.");
}

static ks_text for_transient(const hint_input *f) {
    if (f->blame->cause == KS_CAUSE_IMAGE_PULL) {
        return ks_format(f->arena,
                         "Wait or try again: the registry of %t is throttling pulls or failing to "
                         "answer. If that lasts, check it and the way to it.",
                         image_of(f));
    }
    return about_node(
        f, f->blame->cause == KS_CAUSE_START_ERROR
               ? "Wait or try again: the container runtime on %t is slow to answer."
               : "Wait or try again: the kubelet on %t is slow to hear from the API server.");
}

ks_text ks_hint_for(ks_arena *arena, const ks_diagnosis *diagnosis) {
    if (diagnosis->blocks_rollout) {
        return ks_format(
            arena,
            "Delete pod %t: it is of an abandoned revision, and its StatefulSet replaces "
            "no pod while it is unready.",
            diagnosis->blocks_rollout->meta.name);
    }
    if (diagnosis->hint.size) return diagnosis->hint;
    const ks_object *holder = ks_blamed_object(diagnosis);
    const ks_blame *blame = &diagnosis->finding.blame;
    const ks_container *container = ks_container_spec(holder, blame->container);
    hint_input f = {.arena = arena, .blame = blame, .holder = holder};
    if (container) f.container = *container;

    if (blame->is_transient) return for_transient(&f);
    switch (blame->cause) {
    case KS_CAUSE_OOM: return for_oom(&f);
    case KS_CAUSE_APP_ERROR:
    case KS_CAUSE_CRASH_LOOP: return for_exit(&f);
    case KS_CAUSE_START_ERROR:
        return about_container(&f, "Check the command, mounts and lifecycle hooks of container %t, "
                                   "which could not be started.");
    case KS_CAUSE_PROBE_FAILED:
        return ks_format(arena,
                         "Check the path, port and timing of the probes of %t, or why it does not "
                         "answer them.%t",
                         ks_either(blame->container, holder->meta.name), reading_logs(&f));
    case KS_CAUSE_DEADLINE_EXCEEDED: return for_deadline(&f);
    case KS_CAUSE_INVALID_IMAGE:
        return ks_format(
            arena, "Correct the name or pull policy of %t, which can never be pulled as written.",
            image_of(&f));
    case KS_CAUSE_IMAGE_PULL:
        return ks_format(arena,
                         "Check that %t exists, and that the node can reach its registry with the "
                         "pod's pull secrets.",
                         image_of(&f));
    case KS_CAUSE_CONFIG_ERROR: return for_configuration(&f);
    case KS_CAUSE_VOLUME_MOUNT:
        return about_node(&f, "Check that the volume's source exists and can be attached to %t.");
    case KS_CAUSE_QUOTA_EXCEEDED:
        return ks_text_of("Raise the namespace's quota, free some of it, or give the pod requests "
                          "and limits that fit.");
    case KS_CAUSE_ADMISSION_DENIED: return for_refusal(&f);
    case KS_CAUSE_SUSPENDED: return ks_text_of(for_suspension(f.holder->type));
    case KS_CAUSE_UNCLAIMED:
        return ks_text_of(
            "Nothing is wrong: the claim is bound once a pod that uses it is scheduled.");
    case KS_CAUSE_EVICTED:
        if (ks_is_self_inflicted_eviction(blame)) {
            return ks_text_of(
                "Raise the storage limit that the pod exceeded, or make it write less.");
        }
        return about_node(&f, "Run it again, and check %t for a drain or a shortage of resources.");
    case KS_CAUSE_PREEMPTED:
        return ks_text_of("Run it again, and give it a higher priority class if this recurs.");
    case KS_CAUSE_NODE_LOST:
        return about_node(&f, ks_pod_finished(holder) || blame->container.size
                                  ? "Run it again, and find out why %t shut down or went away."
                                  : KS_NODE_LOSS_HINT);
    case KS_CAUSE_NODE_REJECTED:
        return about_node(
            &f, "Run it again, and check why %t had no room for a pod that was sent to it.");
    case KS_CAUSE_UNSCHEDULABLE: return for_scheduling(&f);
    case KS_CAUSE_SANDBOX_ERROR:
        return about_node(&f, "Check the network plugin and the container runtime on %t.");
    case KS_CAUSE_NODE_SILENT:
        return about_node(&f, "Check the kubelet on %t, which has reported nothing about the pod.");
    case KS_CAUSE_PROGRESS_DEADLINE:
        return ks_text_of(
            "Find out why the new pods are slow to turn ready, or raise progressDeadlineSeconds.");
    case KS_CAUSE_READINESS_GATE:
        return ks_format(arena,
                         "Check the controller that should set the pod's condition %t, or remove "
                         "that readiness gate.",
                         ks_closed_gate(holder));
    case KS_CAUSE_RECONCILE_FAILED:
        return ks_format(arena,
                         "Correct what %t %t reports; the logs of its controller may say more.",
                         holder->kind, holder->meta.name);
    default:
        return ks_text_of("Read the object's conditions and its controller's logs, since nothing "
                          "else names a cause.");
    }
}
