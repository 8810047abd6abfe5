/* Which rules apply to an object, and whether it is fit for them. */
#ifndef KS_MODEL_KIND_H
#define KS_MODEL_KIND_H

#include "base/format.h"
#include "model/object.h"

/* One of the KS_ANY_KIND bits. Without an apiVersion, a built-in name means the built-in kind:
 * judging a Job as a custom resource would call it done. */
ks_reader ks_kind_of(const ks_object *object);

/* The same as kstatus sees it, to whom no apiVersion means the core group. */
ks_reader ks_literal_kind_of(const ks_object *object);

/* The API group: what precedes the slash of an apiVersion. */
static inline ks_text ks_group_of(ks_text api_version) { return ks_before(api_version, "/"); }

/* Whether this is a list's envelope. An AllowList resource, having a name, is not. */
static inline bool ks_is_list(const ks_object *object) {
    return ks_ends_with(object->kind, "List") && object->meta.name.size == 0;
}

static inline bool ks_is_api_status(const ks_object *object) {
    ks_text group = ks_group_of(object->api_version);
    return ks_is(object->kind, "Status") && (group.size == 0 || ks_is(group, "meta.k8s.io"));
}

/* Each of these returns why the object cannot be used, or nothing when it can. */

/* Names the first field of the wrong type that one of `readers` needs. */
ks_text ks_check_fields(ks_arena *arena, const ks_object *object, ks_readers readers);

/* Refuses a kind that no server sends, such as `job`: it would be judged as a custom resource. */
ks_text ks_check_spelling(ks_arena *arena, const ks_object *object);

/* Refuses that too, and what has no kind, a list, and an API Status. */
ks_text ks_check_is_object(ks_arena *arena, const ks_object *object);

/* Refuses any other kind than this built-in one. An object with none, as in a list, passes. */
ks_text ks_check_kind(ks_arena *arena, const ks_object *object, ks_reader kind);

#endif
