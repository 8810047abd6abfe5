#include "kinds/registry.h"

#define ADDRESS_OF(kind) &(kind),
const ks_kind *const ks_registry[] = {KS_KINDS(ADDRESS_OF) NULL};

_Static_assert(sizeof ks_registry <= 63 * sizeof(const ks_kind *), "each kind has a bit");

uint64_t ks_kind_bit(const ks_kind *kind) {
    for (size_t i = 0; ks_registry[i]; i++) {
        if (ks_registry[i] == kind) return (uint64_t)1 << i;
    }
    return 0;
}

static bool serves(const ks_kind *kind, ks_text api_version) {
    if (api_version.size == 0 || ks_is(api_version, kind->api_version)) return true;
    ks_text group = ks_group_of(api_version);
    return ks_same(group, ks_group_of(ks_text_of(kind->api_version))) ||
           (kind->other_group && ks_is(group, kind->other_group));
}

const ks_kind *ks_kind_named(ks_text name, ks_text api_version) {
    /* Nearly all that is read is pods. */
    if (ks_is(name, "Pod") && ks_is(api_version, "v1")) return &ks_pod_kind;
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if (ks_is(name, (*kind)->name) && serves(*kind, api_version)) return *kind;
    }
    return &ks_custom_kind;
}

const ks_kind *ks_kind_of(const ks_object *object, const ks_kind *assumed) {
    if (object->kind.size) return ks_kind_named(object->kind, object->api_version);
    if (assumed) return assumed;
    if (object->involved) return &ks_event_kind;
    bool has_containers = object->spec.containers.count || object->status.containers.count;
    return has_containers ? &ks_pod_kind : &ks_custom_kind;
}

static bool is_identifier(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_alphanumeric(text.data[i]) && text.data[i] != '-') return false;
    }
    return true;
}

ks_text ks_check_spelling(ks_arena *arena, const ks_object *object) {
    ks_text name = object->kind;
    if (ks_kind_of(object, NULL) != &ks_custom_kind) return (ks_text){0};
    if (!is_identifier(name)) return ks_format(arena, "kind \"%t\" is not a kind's name", name);
    for (const ks_kind *const *row = ks_registry; *row; row++) {
        const ks_kind *kind = *row;
        if (name.size && ks_to_lower(*name.data) != ks_to_lower(*kind->name)) continue;
        if (ks_same_but_for_case(name, ks_text_of(kind->name)) && !kind->takes_scripts &&
            serves(kind, object->api_version)) {
            return ks_format(arena, "kind \"%t\" must be written %s", name, kind->name);
        }
    }
    return (ks_text){0};
}

ks_text ks_check_is_object(ks_arena *arena, const ks_object *object) {
    if (object->kind.size == 0) return ks_text_of("the object has no kind: kind must be a string");
    if (ks_is_list(object)) return ks_format(arena, "expected one object, got a %t", object->kind);
    if (!ks_is_api_status(object)) return ks_check_spelling(arena, object);
    return ks_format(arena, "expected an object, got the API server's Status%s%t",
                     object->message.size ? ": " : "", object->message);
}

ks_text ks_check_kind(ks_arena *arena, const ks_object *object, const ks_kind *kind) {
    if (ks_kind_of(object, kind) == kind) return (ks_text){0};
    ks_text problem = ks_check_is_object(arena, object);
    if (problem.size) return problem;
    const char *space = object->api_version.size ? " " : "";
    return ks_format(arena, "expected a %s, got %t%s%t", kind->name, object->api_version, space,
                     object->kind);
}
