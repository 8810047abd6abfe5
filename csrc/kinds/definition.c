#include "kinds/definition.h"

#include "kinds/kind.h"

typedef struct {
    ks_text path;
} column;

typedef struct {
    KS_LIST(column) columns;
} version;

typedef struct {
    ks_text group, kind;
    KS_LIST(version) versions;
} definition;

/* clang-format off */
static const ks_schema column_schema = KS_OWN_SCHEMA(sizeof(column),
    KS_OWN_OPTIONAL(column, TEXT, "jsonPath", path));
static const ks_schema version_schema = KS_OWN_SCHEMA(sizeof(version),
    KS_OWN_LIST(version, column_schema, "additionalPrinterColumns", columns, KS_LENIENT));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(definition),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_OPTIONAL(definition, TEXT, "group", group),
        KS_OWN_OBJECT("names", KS_LENIENT,
            KS_OWN_OPTIONAL(definition, TEXT, "kind", kind)),
        KS_OWN_LIST(definition, version_schema, "versions", versions, KS_LENIENT)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *crd, ks_rule_set rules) {
    (void)context, (void)rules;
    KS_EACH(ks_condition, c, crd->status.conditions) {
        bool is_established = ks_is(c->type, "Established");
        bool is_refusal =
            ks_is(c->type, "NamesAccepted") || (is_established && !ks_is(c->reason, "Installing"));
        if (is_refusal && ks_is(c->status, "False")) {
            return ks_verdict_of(KS_FAILED, c->reason, c->message);
        }
        if (is_established && ks_is(c->status, "True")) {
            return ks_current(ks_text_of("CRD is established"));
        }
    }
    return ks_in_progress("Installing", ks_text_of("Install in progress"));
}

static void edges(ks_arena *arena, const ks_object *crd, ks_reference_edges *found) {
    const definition *own = crd->own;
    bool prints_status = false;
    KS_EACH(version, v, own->versions) {
        KS_EACH(column, c, v->columns)
            prints_status |=
                ks_is(c->path, ".status") || ks_starts_with(c->path, ks_text_of(".status."));
    }
    if (prints_status)
        ks_add_edge(arena, found, ks_status_column_key(arena, own->kind, own->group), true);
}

const ks_kind ks_definition_kind = {
    .name = "CustomResourceDefinition",
    .api_version = "apiextensions.k8s.io/v1",
    .plural = "customresourcedefinitions",
    .short_names = "crd crds",
    .is_cluster_scoped = true,
    .schema = &schema,
    .judge = judge,
    .has_kstatus_rule = true,
    .edges = edges,
};
