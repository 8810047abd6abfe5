#include "helm/stand_in.h"

#include "capture/format.h"
#include "capture/object.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "kinds/kind.h"

#define REQUIRED KS_OWN
#define OMITTABLE KS_OWN_OPTIONAL
#define NESTED(model, type, schema, name, member)                                                  \
    KS_ROW(model, type, &(schema), name, 0, member, KS_LENIENT)

/* A capture has what was made of the images, which may hold a login. So it says only that a
 * manifest had some. */
static const ks_schema no_fields = {(const ks_field[1]){{0}}, 0, sizeof(ks_map),
                                    KS_SCHEMA_OF_A_KIND};

/* clang-format off */
static const ks_schema target_schema = KS_OWN_SCHEMA(sizeof(ks_object_target),
    REQUIRED(ks_object_target, TEXT, "key", key),
    REQUIRED(ks_object_target, TEXT, "kind", kind),
    OMITTABLE(ks_object_target, TEXT, "api_version", api_version),
    OMITTABLE(ks_object_target, TEXT, "namespace", namespace),
    OMITTABLE(ks_object_target, TEXT, "name", name),
    OMITTABLE(ks_object_target, TEXT, "prefix", prefix),
    OMITTABLE(ks_object_target, TEXT, "selector", selector),
    OMITTABLE(ks_object_target, INTEGER, "created_since", created_since),
    OMITTABLE(ks_object_target, BOOLEAN, "keep", keep),
    OMITTABLE(ks_object_target, BOOLEAN, "is_hook", is_hook),
    OMITTABLE(ks_object_target, BOOLEAN, "expires", expires),
    NESTED(ks_object_target, OPTIONAL, no_fields, "images", images));
static const ks_schema root_schema = KS_OWN_SCHEMA(sizeof(ks_object_name),
    REQUIRED(ks_object_name, TEXT, "kind", kind),
    OMITTABLE(ks_object_name, TEXT, "name", name));
static const ks_schema known_schema = KS_OWN_SCHEMA(sizeof(ks_helm_demand),
    OMITTABLE(ks_helm_demand, INTEGER, "revision", revision),
    OMITTABLE(ks_helm_demand, BOOLEAN, "is_new", is_new),
    OMITTABLE(ks_helm_demand, BOOLEAN, "is_rollback", is_rollback),
    OMITTABLE(ks_helm_demand, BOOLEAN, "is_abandoned", is_abandoned),
    OMITTABLE(ks_helm_demand, BOOLEAN, "is_removed", is_removed),
    OMITTABLE(ks_helm_demand, BOOLEAN, "is_preserved", is_preserved));
static const ks_schema revision_schema = KS_OWN_SCHEMA(sizeof(ks_helm_revision),
    REQUIRED(ks_helm_revision, TEXT, "status", status),
    OMITTABLE(ks_helm_revision, TEXT, "summary", summary),
    OMITTABLE(ks_helm_revision, TEXT, "outcome", outcome),
    OMITTABLE(ks_helm_revision, INTEGER, "back_to", back_to),
    OMITTABLE(ks_helm_revision, BOOLEAN, "is_rollback", is_rollback),
    OMITTABLE(ks_helm_revision, BOOLEAN, "has_failed", has_failed),
    OMITTABLE(ks_helm_revision, BOOLEAN, "has_failed_hook", has_failed_hook),
    NESTED(ks_helm_revision, STRUCT, root_schema, "root", root),
    NESTED(ks_helm_revision, STRUCT, known_schema, "known", known),
    KS_OWN_LIST(ks_helm_revision, target_schema, "objects", objects, KS_RULED),
    KS_OWN_LIST(ks_helm_revision, target_schema, "hooks", hooks, KS_RULED));
/* clang-format on */

static void add_members(ks_arena *arena, ks_value *object, const ks_schema *schema,
                        const void *model) {
    ks_value members = ks_value_of_struct(arena, schema, model);
    KS_EACH(ks_value, member, ks_children(&members))
        *ks_add_child(arena, object, member->key) = *member;
}

void ks_make_stand_in(ks_arena *arena, const ks_helm_revision *revision, ks_value *object) {
    add_members(arena, object, &ks_marks_schema, &(ks_marks){.is_stand_in = true});
    ks_value *saved = ks_add_child(arena, object, ks_text_of("revision"));
    saved->type = KS_OBJECT;
    /* These are required even if they are empty, and the format has {} for such a list. */
    if (!revision->objects.count)
        ks_add_child(arena, saved, ks_text_of("objects"))->type = KS_OBJECT;
    if (!revision->hooks.count) ks_add_child(arena, saved, ks_text_of("hooks"))->type = KS_OBJECT;
    add_members(arena, saved, &revision_schema, revision);
}

/* The decoder passes over what it does not know. Here a lost or misspelt field could make a release
 * pass, so the JSON must fit the schema exactly. These return the end of what fits, or NULL. */

/* NOLINTBEGIN(misc-no-recursion): the schema bounds it. */
static const char *past_value(ks_input *in, const char *p, const ks_field *field);

static const char *past_object(ks_input *in, const char *p, const ks_schema *schema) {
    if (*p != '{') return NULL;
    uint32_t lacking = 0;
    for (size_t i = 0; i < schema->count; i++)
        lacking |= (uint32_t)(schema->fields[i].groups == KS_RULED) << i;
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = ks_json_separator(in, p, '}')) {
        ks_text key;
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        size_t i = 0;
        while (i < schema->count && !ks_is(key, schema->fields[i].name)) i++;
        p = i < schema->count ? past_value(in, p, &schema->fields[i]) : NULL;
        lacking &= ~((uint32_t)1 << i);
    }
    return p && !lacking ? p + 1 : NULL;
}

static const char *past_list(ks_input *in, const char *p, const ks_schema *schema) {
    if (*p != '[') return past_object(in, p, &no_fields);
    for (p = ks_json_token(p + 1, in->end); p && *p != ']'; p = ks_json_separator(in, p, ']'))
        p = past_object(in, p, schema);
    return p ? p + 1 : NULL;
}

static const char *past_value(ks_input *in, const char *p, const ks_field *field) {
    if (field->type == KS_FIELD_LIST) return past_list(in, p, field->schema);
    if (field->schema) return past_object(in, p, field->schema);
    const char *end = ks_json_skip(in, p, 0);
    if (!end || field->type == KS_FIELD_TEXT) return *p == '"' ? end : NULL;
    if (field->type == KS_FIELD_BOOLEAN) return *p == 't' || *p == 'f' ? end : NULL;
    return ks_or(ks_int_parse(ks_text_between(p, end)), -1) >= 0 ? end : NULL;
}
/* NOLINTEND(misc-no-recursion) */

bool ks_read_stand_in(ks_input in, ks_text json, ks_helm_revision *revision) {
    if (json.size == 0) return false;
    in.end = json.data + json.size;
    if (!past_object(&in, json.data, &revision_schema)) return false;
    ks_json_decode_own(&in, json, &revision_schema, revision);
    return !in.problem;
}
