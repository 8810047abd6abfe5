#include "kinds/kind.h"

typedef struct {
    KS_LIST(ks_opaque) addresses;
} ingress;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ingress),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OBJECT("loadBalancer", KS_RULED,
            KS_OWN_LIST(ingress, ks_schemas[KS_SCHEMA_OPAQUE], "ingress", addresses, KS_RULED))));
/* clang-format on */

/* Some controllers never write an address, so the lack of one cannot hold an Ingress back. */
static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    const ingress *own = object->own;
    if (own->addresses.count) return;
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
