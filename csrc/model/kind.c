#include "model/kind.h"

#include <strings.h>

static const struct built_in {
    const char *name, *group;
    bool was_in_extensions;
    ks_reader kind;
} built_ins[] = {
    {"Pod", "", false, KS_POD},
    {"Event", "", false, KS_EVENT},
    {"Event", "events.k8s.io", false, KS_EVENT},
    {"Job", "batch", false, KS_JOB},
    {"CronJob", "batch", false, KS_CRON_JOB},
    {"Deployment", "apps", true, KS_DEPLOYMENT},
    {"ReplicaSet", "apps", true, KS_REPLICA_SET},
    {"DaemonSet", "apps", true, KS_DAEMON_SET},
    {"StatefulSet", "apps", false, KS_STATEFUL_SET},
    {"Service", "", false, KS_SERVICE},
    {"PersistentVolumeClaim", "", false, KS_CLAIM},
    {"Secret", "", false, KS_CONFIG},
    {"ConfigMap", "", false, KS_CONFIG},
    {"PodDisruptionBudget", "policy", false, KS_BUDGET},
    {"CustomResourceDefinition", "apiextensions.k8s.io", false, KS_DEFINITION},
};

static ks_reader find_kind(const ks_object *object, bool in_any_group) {
    ks_text group = ks_group_of(object->api_version);
    for (const struct built_in *b = built_ins; b < built_ins + KS_COUNT(built_ins); b++) {
        if (!ks_is(object->kind, b->name)) continue;
        if (in_any_group || ks_is(group, b->group)) return b->kind;
        if (b->was_in_extensions && ks_is(group, "extensions")) return b->kind;
    }
    return KS_CUSTOM;
}

ks_reader ks_kind_of(const ks_object *object) {
    return find_kind(object, object->api_version.size == 0);
}

ks_reader ks_literal_kind_of(const ks_object *object) { return find_kind(object, false); }

ks_text ks_check_fields(ks_arena *arena, const ks_object *object, ks_readers readers) {
    KS_EACH(ks_flaw, flaw, object->flaws) {
        if (!(flaw->spoils & readers)) continue;
        ks_text kind = ks_either(object->kind, ks_text_of("object"));
        const char *space = object->meta.name.size ? " " : "";
        return ks_format(arena, "%t%s%t: %t", kind, space, object->meta.name, flaw->message);
    }
    return (ks_text){0};
}

static bool is_identifier(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && text.data[i] != '-') return false;
    }
    return true;
}

ks_text ks_check_spelling(ks_arena *arena, const ks_object *object) {
    ks_text kind = object->kind, group = ks_group_of(object->api_version);
    if (ks_kind_of(object) != KS_CUSTOM) return (ks_text){0};
    if (!is_identifier(kind)) return ks_format(arena, "kind \"%t\" is not a kind's name", kind);
    for (const struct built_in *b = built_ins; b < built_ins + KS_COUNT(built_ins); b++) {
        if (kind.size == strlen(b->name) && strncasecmp(kind.data, b->name, kind.size) == 0 &&
            (object->api_version.size == 0 || ks_is(group, b->group))) {
            return ks_format(arena, "kind \"%t\" must be written %s", kind, b->name);
        }
    }
    return (ks_text){0};
}

ks_text ks_check_is_object(ks_arena *arena, const ks_object *object) {
    if (object->kind.size == 0) return ks_text_of("the object has no kind: kind must be a string");
    if (ks_is_list(object)) return ks_format(arena, "expected one object, got a %t", object->kind);
    if (!ks_is_api_status(object)) return ks_check_spelling(arena, object);
    return ks_format(arena, "expected an object, got the API server's Status%s%t",
                     object->event.message.size ? ": " : "", object->event.message);
}

ks_text ks_check_kind(ks_arena *arena, const ks_object *object, ks_reader kind) {
    if (object->kind.size == 0 || ks_kind_of(object) == kind) return (ks_text){0};
    const struct built_in *wanted = built_ins;
    while (wanted->kind != kind) wanted++;
    ks_text problem = ks_check_is_object(arena, object);
    if (problem.size) return problem;
    const char *space = object->api_version.size ? " " : "";
    return ks_format(arena, "expected a %s, got %t%s%t", wanted->name, object->api_version, space,
                     object->kind);
}
