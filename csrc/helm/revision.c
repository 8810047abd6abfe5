#include "helm/revision.h"

#include "base/words.h"
#include "capture/format.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "helm/description.h"
#include "helm/stand_in.h"
#include "kinds/kind.h"

typedef struct {
    ks_text release;
    bool is_stand_in;
    ks_text saved;
} stored;

typedef struct {
    ks_text manifest, phase, started;
    ks_texts events;
} hook;

/* The values and the chart are skipped. */
typedef struct {
    ks_text status, description, manifest;
    ks_int back_to;
    KS_LIST(hook) hooks;
} release;

/* clang-format off */
static const ks_schema stored_schema = KS_OWN_SCHEMA(sizeof(stored),
    KS_OWN_OBJECT("data", KS_LENIENT,
        KS_OWN_OPTIONAL(stored, TEXT, "release", release)),
    KS_OWN_OBJECT(KS_CAPTURE_GROUP, KS_LENIENT,
        KS_OWN_OPTIONAL(stored, BOOLEAN, "stand_in", is_stand_in)),
    KS_OWN_OPTIONAL(stored, RAW, "revision", saved));
static const ks_schema hook_schema = KS_OWN_SCHEMA(sizeof(hook),
    KS_OWN_OPTIONAL(hook, TEXT, "manifest", manifest),
    KS_OWN_OPTIONAL(hook, TEXTS, "events", events),
    KS_OWN_OBJECT("last_run", KS_LENIENT,
        KS_OWN_OPTIONAL(hook, TEXT, "phase", phase),
        KS_OWN_OPTIONAL(hook, TEXT, "started_at", started)));
static const ks_schema release_schema = KS_OWN_SCHEMA(sizeof(release),
    KS_OWN_OBJECT("info", KS_LENIENT,
        KS_OWN_OPTIONAL(release, TEXT, "status", status),
        KS_OWN_OPTIONAL(release, TEXT, "description", description),
        KS_OWN_OPTIONAL(release, INTEGER, "rollback_revision", back_to)),
    KS_OWN_OPTIONAL(release, TEXT, "manifest", manifest),
    KS_OWN_LIST(release, hook_schema, "hooks", hooks, KS_LENIENT));
/* clang-format on */

/* False unless the text is one whole object. */
static bool decode(ks_input in, ks_text json, const ks_schema *schema, void *model) {
    if (json.size == 0) return false;
    in.end = json.data + json.size;
    const char *p = ks_json_token(json.data, in.end);
    if (!p || *p != '{' || !(p = ks_json_skip(&in, p, 0)) || ks_json_token(p, in.end)) return false;
    ks_json_decode_own(&in, json, schema, model);
    return !in.problem;
}

static ks_text unpack(const ks_helm_reader *reader, const ks_record *record, ks_text bytes,
                      release *unpacked) {
    bool is_of_secret = record->object.type != &ks_config_map_kind;
    ks_text problem = ks_unpack_release(reader, &bytes, is_of_secret);
    if (problem.size) return problem;
    bool is_sound =
        decode(reader->input, bytes, &release_schema, unpacked) && unpacked->status.data;
    return is_sound ? (ks_text){0} : ks_text_of("it is not JSON that has info.status");
}

/* `run` is the hook that the manifest is of, or NULL. */
static ks_object_target in_release(ks_arena *arena, const ks_manifest_fields *manifest,
                                   const ks_metadata *record, const hook *run) {
    ks_object_target target = manifest->target;
    /* Helm ignores these, so the live object does not have them. */
    target.uid = (ks_text){0};
    target.generation = (ks_int){0};
    target.namespace = ks_either(target.namespace, record->namespace);
    /* What is older was made for an earlier revision. */
    if (run || target.prefix.size) target.created_since = record->created;
    target.is_hook = run != NULL;
    target.expires = !run && target.name.size && ks_is(target.kind, "Job") && manifest->has_ttl;
    const ks_kind *kind = ks_kind_named(target.kind, target.api_version);
    ks_text group =
        ks_group_of(kind->is_custom ? target.api_version : ks_text_of(kind->api_version));
    target.key =
        ks_format(arena, "%t/%t.%t/%t/%t", ks_either(record->uid, record->name), target.kind, group,
                  target.namespace, ks_either(target.name, target.prefix));
    if (run) target.key = ks_format(arena, "%t/%t", target.key, run->started);
    return target;
}

/* Adds to the manifests, and to the targets too unless that is NULL. */
static ks_text add_targets(const ks_helm_reader *reader, const ks_record *record, ks_text yaml,
                           const hook *run, ks_rendered_list *manifests,
                           ks_object_targets *targets) {
    ks_arena *arena = reader->input.builder.arena;
    size_t next = manifests->count;
    ks_text problem = ks_read_rendered(reader, yaml, manifests);
    for (; targets && problem.size == 0 && next < manifests->count; next++) {
        ks_manifest_fields *manifest = &manifests->items[next].fields;
        if ((problem = ks_make_target(arena, manifest, true)).size) break;
        *(ks_object_target *)KS_ADD(arena, *targets) =
            in_release(arena, manifest, &record->object.meta, run);
    }
    return problem;
}

static bool is_unfinished(const hook *run) {
    KS_EACH(ks_text, event, run->events) {
        if (ks_is(*event, "test")) return false;
    }
    return ks_is_among(run->phase, "Running Failed Unknown");
}

static ks_text read_release(const ks_helm_reader *reader, const ks_record *record,
                            const release *said, ks_helm_revision *revision) {
    ks_rendered_list manifests = {0};
    ks_text problem =
        add_targets(reader, record, said->manifest, NULL, &manifests, &revision->objects);
    if (problem.size) return problem;
    bool has_hook_ended = false;
    KS_EACH(hook, run, said->hooks) {
        /* A hook that cannot be read costs only the cause that it might have shown. */
        add_targets(reader, record, run->manifest, run, &manifests,
                    is_unfinished(run) ? &revision->hooks : NULL);
        has_hook_ended |= is_unfinished(run) && !ks_is(run->phase, "Running");
    }
    revision->status = said->status;
    ks_summarise_description(reader->input, said->description, manifests, revision);
    revision->has_failed_hook = revision->has_failed && has_hook_ended;
    /* Only newer versions of Helm have a field for it, and let a rollback have other words. */
    revision->back_to = ks_first(revision->back_to, said->back_to);
    if (ks_or(revision->back_to, 0) < 1) revision->back_to = (ks_int){0};
    return (ks_text){0};
}

ks_text ks_read_revision(const ks_helm_reader *reader, const ks_record *record, bool from_labels,
                         ks_helm_revision *revision) {
    ks_arena *arena = reader->input.builder.arena;
    const ks_object *object = &record->object;
    *revision = (ks_helm_revision){ks_revision_number(record), .created = object->meta.created};
    stored data = {0};
    decode(reader->input, ks_json_in(arena, record), &stored_schema, &data);
    if (data.is_stand_in) {
        if (ks_read_stand_in(reader->input, data.saved, revision)) return (ks_text){0};
        return ks_format(arena, "the capture's %t is damaged", object->meta.name);
    }
    release said = {.status = from_labels ? ks_helm_label(record, "status") : (ks_text){0}};
    ks_text place = ks_format(arena, "cannot read Helm's record in %t",
                              ks_label(arena, object->kind, object->meta.name, (ks_text){0}));
    ks_text problem = from_labels ? (ks_text){0} : unpack(reader, record, data.release, &said);
    if (problem.size) return ks_format(arena, "%t: %t", place, problem);
    if ((problem = read_release(reader, record, &said, revision)).size == 0) return problem;
    return ks_format(arena, "%t, which helm get manifest prints: the manifests: %t", place,
                     problem);
}
