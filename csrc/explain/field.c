#include "explain/field.h"

#include "explain/probe_field.h"
#include "explain/pull.h"
#include "model/lookup.h"
#include "rules/container_cause.h"

/* The pod to blame, and its container if one is. */
typedef struct {
    ks_arena *arena;
    const ks_object *pod;
    ks_text path;
    ks_container spec;
    ks_container_settings settings;
} suspect;

static suspect suspect_of(ks_arena *arena, const ks_finding *finding) {
    const ks_pod_settings *pod = ks_settings_of(finding->pod);
    const ks_container *spec = ks_container_spec(finding->pod, finding->blame.container);
    suspect s = {.arena = arena, .pod = finding->pod};
    ks_text name = finding->blame.container;
    /* Of a pod that has gone, only events tell. */
    if (!spec && name.size && finding->event) {
        bool is_init = ks_mentions(finding->event->involved->field_path, "initContainers");
        s.spec.name = name;
        s.spec.image = ks_before(ks_after(finding->blame.detail, "image \""), "\"");
        s.path = ks_format(arena, is_init ? "initContainers[%t]" : "containers[%t]", name);
    }
    if (!spec) return s;
    s.spec = *spec;
    s.spec.image = ks_without_login(arena, spec->image);
    s.path = ks_container_path(arena, s.pod, spec->name);
    KS_EACH(ks_container_settings, c, pod->containers) {
        if (ks_same(c->name, spec->name)) s.settings = *c;
    }
    KS_EACH(ks_container_settings, c, pod->init_containers) {
        if (ks_same(c->name, spec->name)) s.settings = *c;
    }
    return s;
}

static ks_setting of_container(const suspect *s, const char *path, ks_text value,
                               const char *message) {
    if (s->path.size == 0) return (ks_setting){0};
    return (ks_setting){ks_format(s->arena, "%t.%s", s->path, path), value, ks_text_of(message)};
}

/* A container with no limit is killed for its node's lack of memory. */
static ks_setting memory_limit(const suspect *s) {
    ks_text limit = ks_map_get(s->spec.resources.limits, "memory");
    if (limit.size) return of_container(s, "resources.limits.memory", limit, "");
    if (s->pod->spec.resources) limit = ks_map_get(s->pod->spec.resources->limits, "memory");
    if (limit.size) return (ks_setting){ks_text_of("resources.limits.memory"), .value = limit};
    /* A sandbox has the sum of its containers' limits. */
    const ks_container *only =
        s->pod->spec.containers.count == 1 ? s->pod->spec.containers.items : NULL;
    if (s->path.size || !only || !(limit = ks_map_get(only->resources.limits, "memory")).size)
        return (ks_setting){0};
    return (ks_setting){ks_format(s->arena, "containers[%t].resources.limits.memory", only->name),
                        .value = limit};
}

static void find_command(const suspect *s, ks_diagnosis *d) {
    ks_text words = d->finding.blame.detail;
    if (ks_mentions(words, "lifecycle hook") || ks_mentions(words, "PostStartHook")) {
        if (s->spec.lifecycle.post_start)
            d->field = of_container(s, "lifecycle.postStart", (ks_text){0}, "");
        return;
    }
    ks_text program = ks_program_in(words);
    bool is_absent = ks_mentions(words, "not found") || ks_mentions(words, "no such file");
    if (program.size == 0 || s->path.size == 0 || !s->pod->own) return;
    const char *why = is_absent ? "The image has no such program" : "It is not executable";
    /* With no command, the image's entrypoint runs, or the first argument if it has none. */
    const ks_texts *args = &s->settings.args;
    bool is_argument = args->count && ks_same(*args->items, program);
    if (s->settings.command.count || is_argument) {
        const char *key = s->settings.command.count ? "command" : "args";
        d->field = of_container(s, key, (ks_text){0}, why);
        d->hint = ks_format(
            s->arena, "Correct the %s of container %t, or %s image %t.", key, s->spec.name,
            is_absent ? "add the program to" : "make it executable in", s->spec.image);
    } else {
        d->field = of_container(s, "image", s->spec.image, "Its entrypoint cannot be run");
        d->hint =
            ks_format(s->arena, "Mend the entrypoint of image %t, or give container %t a command.",
                      s->spec.image, s->spec.name);
    }
}

/* Only a script that is written in the spec can be mended there. */
static ks_setting inline_script(const suspect *s, ks_int exit_code) {
    enum { NOT_FOUND = 127 };
    const ks_texts *command = &s->settings.command;
    if (ks_or(exit_code, 0) != NOT_FOUND || !ks_runs_script(*command)) return (ks_setting){0};
    return of_container(s, command->count > 2 ? "command" : "args", (ks_text){0},
                        "Its shell found no such command");
}

static ks_setting security_setting(const suspect *s, ks_text words) {
    const ks_security *own = &s->settings.security, *pod = &ks_settings_of(s->pod)->security;
    bool is_user = ks_mentions(words, "runAsUser breaks");
    bool is_pods =
        is_user ? !ks_has(own->user) && ks_has(pod->user) : !own->is_non_root && pod->is_non_root;
    ks_text path = ks_format(s->arena, "%t%ssecurityContext.%s", is_pods ? (ks_text){0} : s->path,
                             is_pods ? "" : ".", is_user ? "runAsUser" : "runAsNonRoot");
    const char *why = is_user                             ? "runAsNonRoot forbids it"
                      : ks_mentions(words, "non-numeric") ? "The image's user is not a number"
                                                          : "The image runs as root";
    if (!is_pods && s->path.size == 0) return (ks_setting){0};
    return (ks_setting){path, ks_text_of(is_user ? "0" : "true"), ks_text_of(why)};
}

/* With a key, only a reference to that key counts. */
static bool refers_to(const ks_consumer *consumer, ks_object_name root, ks_text key) {
    const ks_source *source =
        ks_is(root.kind, "Secret") ? &consumer->secret : &consumer->config_map;
    return ks_same(source->name, root.name) && (key.size == 0 || ks_same(source->key, key));
}

static ks_text path_in_environment(const suspect *s, ks_object_name root, ks_text key) {
    const char *type = ks_is(root.kind, "Secret") ? "secret" : "configMap";
    for (size_t i = 0; i < s->settings.env_from.count; i++) {
        if (refers_to(&s->settings.env_from.items[i], root, key))
            return ks_format(s->arena, "%t.envFrom[%d].%sRef.name", s->path, (int64_t)i, type);
    }
    KS_EACH(ks_consumer, variable, s->settings.env) {
        if (!refers_to(variable, root, key)) continue;
        return ks_format(s->arena, "%t.env[%t].valueFrom.%sKeyRef.%s", s->path, variable->name,
                         type, key.size ? "key" : "name");
    }
    return (ks_text){0};
}

static ks_text path_in_volume(ks_arena *arena, const ks_consumer *volume, ks_object_name root) {
    bool is_secret = ks_is(root.kind, "Secret");
    if (refers_to(volume, root, (ks_text){0})) {
        return ks_format(arena, "volumes[%t].%s", volume->name,
                         is_secret ? "secret.secretName" : "configMap.name");
    }
    for (size_t i = 0; i < volume->parts.count; i++) {
        if (!refers_to(&volume->parts.items[i], root, (ks_text){0})) continue;
        return ks_format(arena, "volumes[%t].projected.sources[%d].%s.name", volume->name,
                         (int64_t)i, is_secret ? "secret" : "configMap");
    }
    return (ks_text){0};
}

static ks_setting reference(const suspect *s, const ks_diagnosis *d) {
    ks_text words = d->finding.blame.detail;
    ks_text named = ks_before(ks_after(words, "volume \""), "\"");
    ks_text item = ks_after(ks_after(words, "references non-existent "), " key: ");
    ks_text key = ks_before(ks_after(words, "couldn't find key "), " in "), path = {0};
    bool has_root = ks_is_among(d->root.kind, "Secret ConfigMap");
    KS_EACH(ks_consumer, volume, ks_settings_of(s->pod)->volumes) {
        if (named.size == 0 || !ks_same(volume->name, named)) continue;
        if (has_root) path = path_in_volume(s->arena, volume, d->root);
        if (has_root || item.size == 0) break;
        const char *source = volume->parts.count        ? "projected.sources"
                             : volume->secret.name.size ? "secret.items"
                                                        : "configMap.items";
        return (ks_setting){ks_format(s->arena, "volumes[%t].%s", named, source), item,
                            ks_text_of("There is no such key")};
    }
    if (has_root && named.size && !s->pod->own) path = ks_format(s->arena, "volumes[%t]", named);
    if (has_root && named.size == 0) path = path_in_environment(s, d->root, key);
    if (path.size == 0) return (ks_setting){0};
    if (key.size == 0)
        return (ks_setting){path, d->root.name,
                            ks_format(s->arena, "There is no such %t", d->root.kind)};
    return (ks_setting){path, key,
                        ks_format(s->arena, "%t %t has no such key", d->root.kind, d->root.name)};
}

static ks_setting absent_claim(const suspect *s, const ks_diagnosis *d) {
    KS_EACH(ks_volume, volume, s->pod->spec.volumes) {
        const ks_named *claim = volume->source.claim;
        if (!claim || !ks_same(claim->name, d->root.name) ||
            !ks_mentions(ks_after(d->finding.blame.detail, "persistentvolumeclaim \""),
                         "\" not found"))
            continue;
        return (ks_setting){
            ks_format(s->arena, "volumes[%t].persistentVolumeClaim.claimName", volume->name),
            claim->name, ks_text_of("There is no such claim")};
    }
    return (ks_setting){0};
}

static void find_in_pod(const ks_query *q, ks_diagnosis *d) {
    const ks_blame *blame = &d->finding.blame;
    const suspect s = suspect_of(q->context->arena, &d->finding);
    switch (blame->cause) {
    case KS_CAUSE_OOM: d->field = memory_limit(&s); break;
    case KS_CAUSE_PROBE_FAILED: ks_find_probe_field(q, d); break;
    case KS_CAUSE_START_ERROR: find_command(&s, d); break;
    case KS_CAUSE_APP_ERROR:
    case KS_CAUSE_CRASH_LOOP: d->field = inline_script(&s, blame->exit_code); break;
    case KS_CAUSE_INVALID_IMAGE:
        d->field = of_container(&s, "image", s.spec.image,
                                ks_mentions(blame->detail, "pull policy of Never")
                                    ? "It is not on the node, and imagePullPolicy is Never"
                                    : "It is not a valid name");
        break;
    case KS_CAUSE_IMAGE_PULL:
        d->field = of_container(&s, "image", s.spec.image, "");
        if (d->field.path.size) ks_explain_pull(q, d);
        break;
    case KS_CAUSE_CONFIG_ERROR:
    case KS_CAUSE_VOLUME_MOUNT:
        d->field = ks_mentions_any(blame->detail, "runAsNonRoot|non-root policy")
                       ? security_setting(&s, blame->detail)
                       : reference(&s, d);
        break;
    case KS_CAUSE_UNSCHEDULABLE: d->field = absent_claim(&s, d); break;
    default: break;
    }
}

/* The API server refuses a pod that names one of these, if it does not exist. */
static ks_setting absent_for_admission(ks_arena *arena, ks_object_name root) {
    const char *key = ks_is(root.kind, "ServiceAccount")  ? "serviceAccountName"
                      : ks_is(root.kind, "PriorityClass") ? "priorityClassName"
                      : ks_is(root.kind, "RuntimeClass")  ? "runtimeClassName"
                                                          : "";
    return (ks_setting){ks_text_of(key), root.name,
                        ks_format(arena, "There is no such %t", root.kind)};
}

void ks_find_field(const ks_query *q, ks_diagnosis *d) {
    const ks_blame *blame = &d->finding.blame;
    if (!blame->cause || blame->is_transient || d->field.path.size) return;
    if (blame->cause == KS_CAUSE_ADMISSION_DENIED)
        d->field = absent_for_admission(q->context->arena, d->root);
    if (d->finding.pod) find_in_pod(q, d);
    if (d->field.path.size) return;
    bool is_claim = ks_is(d->root.kind, "PersistentVolumeClaim");
    const ks_object *holder = is_claim ? ks_object_named(q, d->root) : ks_blamed_object(d);
    if (holder && holder->type->find_field) holder->type->find_field(q, d, holder);
}
