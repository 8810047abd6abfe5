#include "api/discovery.h"

#include "decode/json.h"
#include "decode/json_token.h"
#include "kinds/kind.h"

typedef struct {
    ks_text name;
} named;

typedef struct {
    ks_served_kind served;
    ks_text scope;
    ks_texts verbs;
    KS_LIST(named) subresources;
} resource;

typedef KS_LIST(resource) resources;

typedef struct {
    ks_text name, api_version, freshness;
    resources resources;
} version;

typedef struct {
    ks_text name, preferred;
    KS_LIST(version) versions;
} group;

typedef struct {
    ks_text kind;
    KS_LIST(group) aggregated, legacy_groups;
    ks_texts legacy_versions;
    resources legacy_resources;
} document;

/* clang-format off */
#define SHARED_ROWS                                                                                \
    KS_OWN_OPTIONAL(resource, TEXTS, "shortNames", served.short_names),                            \
    KS_OWN_OPTIONAL(resource, TEXTS, "categories", served.categories),                             \
    KS_OWN_OPTIONAL(resource, TEXTS, "verbs", verbs)

static const ks_schema subresource_schema = KS_OWN_SCHEMA(sizeof(named),
    KS_OWN_OPTIONAL(named, TEXT, "subresource", name));
static const ks_schema resource_schema = KS_OWN_SCHEMA(sizeof(resource),
    KS_OWN_OPTIONAL(resource, TEXT, "resource", served.plural),
    KS_OWN_OPTIONAL(resource, TEXT, "singularResource", served.singular),
    KS_OWN_OPTIONAL(resource, TEXT, "scope", scope),
    KS_OWN_OBJECT("responseKind", KS_LENIENT,
        KS_OWN_OPTIONAL(resource, TEXT, "kind", served.kind)),
    KS_OWN_LIST(resource, subresource_schema, "subresources", subresources, KS_LENIENT),
    SHARED_ROWS);
static const ks_schema legacy_resource_schema = KS_OWN_SCHEMA(sizeof(resource),
    KS_OWN_OPTIONAL(resource, TEXT, "name", served.plural),
    KS_OWN_OPTIONAL(resource, TEXT, "singularName", served.singular),
    KS_OWN_OPTIONAL(resource, BOOLEAN, "namespaced", served.is_namespaced),
    KS_OWN_OPTIONAL(resource, TEXT, "kind", served.kind),
    SHARED_ROWS);
static const ks_schema version_schema = KS_OWN_SCHEMA(sizeof(version),
    KS_OWN_OPTIONAL(version, TEXT, "version", name),
    KS_OWN_OPTIONAL(version, TEXT, "groupVersion", api_version),
    KS_OWN_OPTIONAL(version, TEXT, "freshness", freshness),
    KS_OWN_LIST(version, resource_schema, "resources", resources, KS_LENIENT));
static const ks_schema group_schema = KS_OWN_SCHEMA(sizeof(group),
    KS_OWN_OBJECT("metadata", KS_LENIENT,
        KS_OWN_OPTIONAL(group, TEXT, "name", name)),
    KS_OWN_OBJECT("preferredVersion", KS_LENIENT,
        KS_OWN_OPTIONAL(group, TEXT, "groupVersion", preferred)),
    KS_OWN_LIST(group, version_schema, "versions", versions, KS_LENIENT));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(document),
    KS_OWN_OPTIONAL(document, TEXT, "kind", kind),
    KS_OWN_LIST(document, group_schema, "items", aggregated, KS_LENIENT),
    KS_OWN_LIST(document, group_schema, "groups", legacy_groups, KS_LENIENT),
    KS_OWN_OPTIONAL(document, TEXTS, "versions", legacy_versions),
    KS_OWN_LIST(document, legacy_resource_schema, "resources", legacy_resources, KS_LENIENT));
/* clang-format on */

/* Whether the text is one whole object. An empty list decodes like none, so this looks for them. */
static bool is_object(ks_input *in, ks_text json, bool *has_list) {
    in->end = json.data + json.size;
    const char *p = ks_json_token(json.data, in->end);
    if (!p || *p != '{') return false;
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = ks_json_separator(in, p, '}')) {
        ks_text key;
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return false;
        *has_list |= *p != 'n' && ks_is_among(key, "items groups versions resources");
        p = ks_json_skip(in, p, 1);
    }
    return p && !ks_json_token(p + 1, in->end);
}

static void add_unless_empty(ks_arena *arena, ks_texts *texts, ks_text text) {
    if (text.size) ks_texts_add(arena, texts, text);
}

static void add_kind(ks_arena *arena, ks_discovery *found, ks_text api_version, const resource *one,
                     bool has_status) {
    if (one->served.kind.size == 0 || one->served.plural.size == 0) return;
    ks_served_kind *served = KS_ADD(arena, found->kinds);
    *served = one->served;
    served->api_version = api_version;
    served->is_namespaced |= ks_is(one->scope, "Namespaced");
    served->has_status = has_status;
    KS_EACH(named, part, one->subresources) served->has_status |= ks_is(part->name, "status");
    KS_EACH(ks_text, verb, one->verbs) served->is_listable |= ks_is(*verb, "list");
}

static void add_aggregated(ks_arena *arena, ks_discovery *found, const group *one) {
    KS_EACH(version, v, one->versions) {
        ks_text api_version =
            ks_format(arena, "%t%s%t", one->name, one->name.size ? "/" : "", v->name);
        if (ks_is(v->freshness, "Stale")) ks_texts_add(arena, &found->unavailable, api_version);
        KS_EACH(resource, r, v->resources) add_kind(arena, found, api_version, r, false);
    }
}

/* Here a subresource is a resource of its own, named as in pods/status. */
static void add_legacy(ks_arena *arena, ks_discovery *found, ks_text api_version, resources all) {
    ks_texts names = {0};
    KS_EACH(resource, r, all) ks_texts_add(arena, &names, r->served.plural);
    ks_texts_sort(names);
    KS_EACH(resource, r, all) {
        bool has_status = ks_texts_have(names, ks_format(arena, "%t/status", r->served.plural));
        if (!ks_mentions(r->served.plural, "/")) add_kind(arena, found, api_version, r, has_status);
    }
}

bool ks_read_discovery(ks_input *in, ks_text json, ks_text api_version, ks_discovery *found) {
    ks_arena *arena = in->builder.arena;
    document read = {0};
    bool has_list = false;
    *found = (ks_discovery){0};
    if (!is_object(in, json, &has_list)) return false;
    ks_json_decode_own(in, json, &schema, &read);
    if (in->problem || !(read.kind.size ? ks_starts_with(read.kind, ks_text_of("API")) : has_list))
        return false;

    KS_EACH(group, one, read.aggregated) add_aggregated(arena, found, one);
    if (api_version.size) add_legacy(arena, found, api_version, read.legacy_resources);
    KS_EACH(ks_text, name, read.legacy_versions) add_unless_empty(arena, &found->to_ask, *name);
    KS_EACH(group, one, read.legacy_groups) {
        add_unless_empty(arena, &found->to_ask, one->preferred);
        KS_EACH(version, v, one->versions) {
            if (!ks_same(v->api_version, one->preferred))
                add_unless_empty(arena, &found->to_ask, v->api_version);
        }
    }
    return true;
}
