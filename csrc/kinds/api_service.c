#include "kinds/kind.h"

typedef struct {
    ks_text namespace, name;
} service;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(service),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_OBJECT("service", KS_LENIENT,
            KS_OWN_OPTIONAL(service, TEXT, "namespace", namespace),
            KS_OWN_OPTIONAL(service, TEXT, "name", name))));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context, (void)rules;
    if (ks_holds(object, "Available")) return ks_current(ks_text_of("APIService is available"));
    const ks_condition *available = ks_condition_of(object, "Available", NULL);
    return available
               ? ks_verdict_by(KS_IN_PROGRESS, available)
               : ks_in_progress("NoStatus", ks_text_of("The API server has not checked it yet"));
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const service *backend = d->object->own;
    const ks_condition *unavailable = ks_condition_of(d->object, "Available", "False");
    if (!unavailable) return false;
    if (backend->name.size) {
        d->root = (ks_object_name){ks_text_of("Service"), backend->namespace, backend->name};
        d->hint = ks_format(
            q->context->arena,
            "Make Service %t in namespace %t answer the API server, or delete the APIService.",
            backend->name, backend->namespace);
    }
    return ks_blame_condition(d, KS_CAUSE_RECONCILE_FAILED, unavailable);
}

const ks_kind ks_api_service_kind = {
    .name = "APIService",
    .api_version = "apiregistration.k8s.io/v1",
    .plural = "apiservices",
    .is_cluster_scoped = true,
    .schema = &schema,
    .judge = judge,
    .takes_scripts = true,
    .blame = blame,
};
