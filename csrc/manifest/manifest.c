#include "manifest/manifest.h"

#include "base/words.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "graph/join.h"
#include "kinds/kind.h"
#include "manifest/images.h"

/* How the API server makes a name from generateName. */
enum { LONGEST_PREFIX = 58, GENERATED_SUFFIX = 5 };

/* A group whose wrong types are noted even within a lenient object. */
#define CHECKED KS_LABELS
#define TARGET(type, name, member)                                                                 \
    KS_ROW(ks_manifest_fields, type, NULL, name, 0, target.member, CHECKED)

/* clang-format off */
static const ks_schema metadata_schema = KS_OWN_SCHEMA(0,
    TARGET(TEXT, "name", name),
    TARGET(TEXT, "namespace", namespace),
    TARGET(TEXT, "uid", uid),
    TARGET(INTEGER, "generation", generation),
    KS_OWN_OPTIONAL(ks_manifest_fields, TEXT, "generateName", target.prefix),
    KS_OWN_OBJECT("annotations", KS_LENIENT,
        KS_OWN_OPTIONAL(ks_manifest_fields, TEXT, "helm.sh/hook", hook),
        KS_OWN_OPTIONAL(ks_manifest_fields, TEXT, "helm.sh/resource-policy", resource_policy)));
const ks_schema ks_manifest_schema = KS_OWN_SCHEMA(sizeof(ks_manifest_fields),
    TARGET(TEXT, "kind", kind),
    TARGET(TEXT, "apiVersion", api_version),
    KS_OWN_PART("metadata", KS_LENIENT, metadata_schema),
    KS_OWN_OPTIONAL(ks_manifest_fields, DEFERRED, "spec", spec));
/* clang-format on */

ks_manifest_fields ks_decode_manifest(ks_input in, ks_text json) {
    ks_manifest_fields manifest = {0};
    ks_take_flaws(&in.builder);
    ks_json_decode_own(&in, json, &ks_manifest_schema, &manifest);
    manifest.flaws = ks_take_flaws(&in.builder);
    return manifest;
}

ks_text ks_check_name(ks_arena *arena, const char *what, ks_text name) {
    bool is_valid = name.size && !ks_is_among(name, ". ..");
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        is_valid &= c >= ' ' && c != '\x7f' && c != '/' && c != '%';
    }
    if (is_valid) return (ks_text){0};
    return ks_format(arena, "\"%t\" is not a valid %s: %s", ks_printable(arena, name), what,
                     "it may not be empty, . or .., nor hold /, % or control characters");
}

/* Helm trims the policy, and takes it in any case. */
static bool says_keep(ks_text policy) {
    while (policy.size && ks_json_is_space(*policy.data)) policy.data++, policy.size--;
    while (policy.size && ks_json_is_space(policy.data[policy.size - 1])) policy.size--;
    return ks_same_but_for_case(policy, ks_text_of("keep"));
}

static ks_text check(ks_arena *arena, const ks_manifest_fields *manifest, bool may_be_generated) {
    const ks_object_target *target = &manifest->target;
    KS_EACH(ks_flaw, flaw, manifest->flaws) {
        ks_text said = ks_either(ks_after(flaw->message, "metadata."), flaw->message);
        if (flaw->groups & CHECKED) return ks_format(arena, "a manifest's %t", said);
    }
    if (ks_or(target->generation, 0) < 0)
        return ks_text_of("a manifest's generation must be a whole number, 0 or more");
    if (target->kind.size == 0) return ks_text_of("a manifest of an object has no kind");
    if (target->name.size == 0 && !(may_be_generated && target->prefix.size)) {
        const char *advice = "; with generateName, pass the output of kubectl create -o json";
        return ks_format(arena, "a manifest of %t has no metadata.name%s",
                         ks_printable(arena, target->kind), target->prefix.data ? advice : "");
    }
    ks_text problem = target->name.size ? ks_check_name(arena, "name", target->name) : (ks_text){0};
    if (problem.size || target->namespace.size == 0) return problem;
    return ks_check_name(arena, "namespace", target->namespace);
}

ks_text ks_make_target(ks_arena *arena, ks_manifest_fields *manifest, bool may_be_generated) {
    ks_object_target *target = &manifest->target;
    ks_text problem = check(arena, manifest, may_be_generated);
    if (problem.size) return problem;
    ks_value spec = ks_parse_deferred(arena, &manifest->spec);
    ks_map images = ks_images_in(arena, &spec);
    if (images.count)
        target->images = memcpy(ks_allocate(arena, sizeof images), &images, sizeof images);
    if (target->name.size) target->prefix = (ks_text){0};
    if (target->uid.size == 0) target->uid.data = NULL;
    target->keep = says_keep(manifest->resource_policy);
    manifest->has_ttl = ks_has(ks_integer_at(&spec, "ttlSecondsAfterFinished"));
    return (ks_text){0};
}

bool ks_target_means(const ks_object_target *target, const ks_object *object) {
    const ks_metadata *meta = &object->meta;
    if (target->uid.data && !ks_same(target->uid, ks_given_uid(meta->uid))) return false;
    if (ks_has(meta->created) && ks_above(target->created_since, meta->created)) return false;
    ks_text start = ks_front(target->prefix, LONGEST_PREFIX);
    return start.size == 0 || (meta->name.size == start.size + GENERATED_SUFFIX &&
                               ks_starts_with(meta->name, start) && !ks_controller_of(object));
}
