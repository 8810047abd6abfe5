#include "kinds/load_balancer.h"

typedef struct {
    ks_load_balancer_status status;
} ingress;

/* clang-format off */
KS_OWN_SCHEMA(load_balancer_schema, ks_load_balancer,
    KS_OWN_NESTED(ks_load_balancer, LIST, ks_schemas[KS_SCHEMA_OPAQUE], "ingress", addresses));
static const ks_field status_rows[] = {
    KS_OWN_NESTED(ks_load_balancer_status, STRUCT, load_balancer_schema, "loadBalancer", load_balancer)};
const ks_schema ks_load_balancer_status_schema =
    {status_rows, KS_COUNT(status_rows), sizeof(ks_load_balancer_status), KS_SCHEMA_OF_A_KIND};
KS_OWN_SCHEMA(schema, ingress,
    KS_OWN_NESTED(ingress, STRUCT, ks_load_balancer_status_schema, "status", status));
/* clang-format on */

/* Some controllers never write an address, so the lack of one cannot hold an Ingress back. */
static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const ingress *own = object->own;
    if (own->status.load_balancer.addresses.count) return;
    ks_warn(context->arena, verdict, "NoAddress",
            ks_text_of("No ingress controller has given it an address"));
}

const ks_kind ks_ingress_kind = {
    .name = "Ingress",
    .api_version = "networking.k8s.io/v1",
    .plural = "ingresses",
    .short_names = "ing",
    .schema = &schema,
    .warn = warn,
    .takes_scripts = true,
};
