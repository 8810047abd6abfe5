#include "api/outgoing.h"

#include "api/body.h"
#include "base/base64.h"
#include "base/escape.h"
#include "decode/json.h"
#include "decode/json_token.h"
#include "decode/stream.h"
#include "kinds/kind.h"
#include "manifest/manifest.h"

#define ONE_OBJECT "a manifest must be one object, with a kind and an apiVersion"

typedef struct {
    ks_text name;
    bool is_served;
} version;

typedef struct {
    ks_outgoing manifest;
    const ks_kind *type;
    ks_text name_prefix;
    ks_text defined_group, defined_kind;
    KS_LIST(version) defined_versions;
    ks_map data, string_data;
} document;

typedef KS_LIST(document) documents;

/* clang-format off */
static const ks_schema version_schema = KS_OWN_SCHEMA(sizeof(version),
    KS_OWN_OPTIONAL(version, TEXT, "name", name),
    KS_OWN_OPTIONAL(version, BOOLEAN, "served", is_served));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(document),
    KS_OWN_OPTIONAL(document, TEXT, "apiVersion", manifest.api_version),
    KS_OWN_OPTIONAL(document, TEXT, "kind", manifest.kind),
    KS_OWN_OBJECT("metadata", KS_RULED,
        KS_OWN(document, TEXT, "namespace", manifest.namespace),
        KS_OWN(document, TEXT, "name", manifest.name),
        KS_OWN(document, TEXT, "generateName", name_prefix)));
static const ks_schema definition_schema = KS_OWN_SCHEMA(sizeof(document),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_OPTIONAL(document, TEXT, "group", defined_group),
        KS_OWN_OBJECT("names", KS_LENIENT,
            KS_OWN_OPTIONAL(document, TEXT, "kind", defined_kind)),
        KS_OWN_LIST(document, version_schema, "versions", defined_versions, KS_LENIENT)));
/* Checked here, since the server would quote a value of the wrong type. */
static const ks_schema secret_schema = KS_OWN_SCHEMA(sizeof(document),
    KS_OWN(document, MAP, "data", data),
    KS_OWN(document, MAP, "stringData", string_data));
/* clang-format on */

/* A webhook may quote a value in either form. */
static void read_secret(ks_input *in, document *one) {
    ks_arena *arena = in->builder.arena;
    ks_texts *secrets = &one->manifest.secrets;
    ks_json_decode_own(in, one->manifest.json, &secret_schema, one);
    KS_EACH(ks_pair, pair, one->data) {
        ks_texts_add(arena, secrets, pair->value);
        ks_texts_add(arena, secrets, ks_from_base64(arena, pair->value));
    }
    KS_EACH(ks_pair, pair, one->string_data) {
        ks_texts_add(arena, secrets, pair->value);
        ks_texts_add(arena, secrets, ks_to_base64(arena, pair->value));
    }
}

/* Returns what is wrong with it, if anything. */
static ks_text read_document(ks_input *in, document *one) {
    ks_arena *arena = in->builder.arena;
    ks_outgoing *manifest = &one->manifest;
    ks_take_flaws(&in->builder);
    ks_json_decode_own(in, manifest->json, &schema, one);
    one->type = ks_kind_named(manifest->kind, manifest->api_version);
    if (one->type == &ks_definition_kind)
        ks_json_decode_own(in, manifest->json, &definition_schema, one);
    if (one->type == &ks_secret_kind) read_secret(in, one);

    ks_object object = {.kind = manifest->kind, .api_version = manifest->api_version};
    object.meta.name = ks_either(manifest->name, one->name_prefix);
    object.flaws = ks_take_flaws(&in->builder);
    ks_text flaw = ks_check_fields(arena, &object, KS_RULED);
    if (flaw.size) return flaw;
    bool is_typed = object.kind.size && object.api_version.size && !ks_is_list(&object);
    return is_typed ? ks_check_spelling(arena, &object) : ks_text_of(ONE_OBJECT);
}

ks_outgoing ks_manifest_to_create(ks_input *in, ks_text json) {
    ks_arena *arena = in->builder.arena;
    document one = {0};
    in->end = json.data + json.size;
    const char *p = ks_json_token(json.data, in->end);
    if (!p || *p != '{') arena->raise(arena->owner, ks_text_of(ONE_OBJECT));
    if (p) p = ks_write_body(in, p, &one.manifest.json);
    if (!p && !in->problem) ks_malformed(in, in->end, "the text is cut off");
    if (!p) return one.manifest;
    if (ks_json_token(p, in->end))
        ks_raise_any(arena,
                     ks_text_of("expected one manifest, got several; create each by itself"));
    ks_raise_any(arena, read_document(in, &one));
    return one.manifest;
}

static ks_text quoted(ks_arena *arena, ks_text text) {
    char *start = ks_allocate(arena, ks_escaped_bound(text));
    return ks_text_between(start, ks_write_json_string(start, text));
}

/* The items of a list such as a PodList have no kind. Their own keys come later, and so win. */
static void add_type_of_list(ks_input *in, ks_text *item, const ks_list_head *head) {
    ks_arena *arena = in->builder.arena;
    ks_text kind = ks_kept(&head->kind);
    if (kind.size <= strlen("List") || ks_json_is_empty_object(*item)) return;
    kind.size -= strlen("List");
    ks_text typed = ks_format(arena, "{\"apiVersion\":%t,\"kind\":%t,%t",
                              quoted(arena, ks_kept(&head->api_version)), quoted(arena, kind),
                              (ks_text){item->data + 1, item->size - 1});
    in->end = typed.data + typed.size;
    ks_write_body(in, typed.data, item);
}

/* The body of each object. */
static ks_texts split(ks_input *in, ks_text json) {
    ks_arena *arena = in->builder.arena;
    ks_stream *stream = memset(ks_allocate(arena, sizeof *stream), 0, sizeof *stream);
    stream->format = KS_FORMAT_JSON;
    ks_texts objects = {0};
    for (size_t typed = 0; !in->problem;) {
        ks_frame frame;
        ks_stream_event event = ks_stream_next(stream, in, &json, &frame);
        if (event == KS_STREAM_SHORT && ks_stream_may_end(stream, in, json)) break;
        if (event == KS_STREAM_ITEM || event == KS_STREAM_LOOSE) {
            /* The stream skips what no rule reads, and so has not checked it. */
            in->end = frame.bytes.data + frame.bytes.size;
            if (!ks_write_body(in, frame.bytes.data, KS_ADD(arena, objects)) && !in->problem)
                ks_malformed(in, in->end, "brackets do not match");
        }
        if (event == KS_STREAM_LOOSE) typed = objects.count;
        for (; event == KS_STREAM_LIST_END && typed < objects.count; typed++)
            add_type_of_list(in, &objects.items[typed], &stream->head);
    }
    return objects;
}

static ks_text check_names(ks_arena *arena, const document *one) {
    const ks_outgoing *manifest = &one->manifest;
    if (manifest->name.size == 0) {
        const char *advice = one->name_prefix.size ? "; only create takes generateName" : "";
        return ks_format(arena, "the %t has no metadata.name%s", manifest->kind, advice);
    }
    ks_text problem = ks_check_name(arena, "name", manifest->name);
    if (problem.size || manifest->namespace.size == 0) return problem;
    return ks_check_name(arena, "namespace", manifest->namespace);
}

static bool goes_first(const document *one) {
    return one->type == &ks_namespace_kind || one->type == &ks_definition_kind;
}

static ks_int find_definition(ks_arena *arena, documents first, const ks_outgoing *manifest) {
    for (size_t i = first.count; i-- > 0;) {
        const document *one = &first.items[i];
        if (!ks_same(one->defined_kind, manifest->kind) ||
            !ks_same(one->defined_group, ks_group_of(manifest->api_version))) {
            continue;
        }
        KS_EACH(version, served, one->defined_versions) {
            if (served->is_served && ks_same(served->name, ks_after(manifest->api_version, "/")))
                return ks_int_of((int64_t)i);
        }
        ks_raise_any(arena,
                     ks_format(arena, "%t %t is in %t, which the definition %t does not serve",
                               manifest->kind, manifest->name, manifest->api_version,
                               one->manifest.name));
    }
    return (ks_int){0};
}

ks_outgoing_list ks_manifests_to_apply(ks_input *in, ks_text json) {
    ks_arena *arena = in->builder.arena;
    ks_texts objects = ks_json_is_empty_object(json) ? (ks_texts){0} : split(in, json);
    ks_outgoing_list ordered = {0};
    if (in->problem) return ordered;
    if (objects.count == 0) ks_raise_any(arena, ks_text_of("there is no manifest to apply"));
    documents first = {0}, others = {0};
    for (size_t i = 0; i < objects.count; i++) {
        document one = {.manifest.json = objects.items[i]};
        ks_text problem = read_document(in, &one);
        if (!problem.size) problem = check_names(arena, &one);
        if (problem.size)
            ks_raise_any(arena, ks_format(arena, "manifest %d: %t", (int64_t)i + 1, problem));
        documents *place = goes_first(&one) ? &first : &others;
        *(document *)KS_ADD(arena, *place) = one;
    }
    KS_EACH(document, one, first) *(ks_outgoing *)KS_ADD(arena, ordered) = one->manifest;
    KS_EACH(document, one, others) {
        ks_outgoing *manifest = KS_ADD(arena, ordered);
        *manifest = one->manifest;
        manifest->definition = find_definition(arena, first, manifest);
    }
    return ordered;
}
