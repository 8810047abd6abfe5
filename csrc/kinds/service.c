#include "kinds/kind.h"

typedef struct {
    ks_text ip;
} ingress;

typedef struct {
    KS_LIST(ingress) ingress;
} load_balancer;

typedef struct {
    ks_text type, cluster_ip;
} spec;

typedef struct {
    load_balancer load_balancer;
} status;

typedef struct {
    spec spec;
    status status;
} service;

/* clang-format off */
KS_OWN_SCHEMA(ingress_schema, ingress, KS_OWN(ingress, TEXT, "ip", ip));
KS_OWN_SCHEMA(load_balancer_schema, load_balancer,
    KS_OWN_NESTED(load_balancer, LIST, ingress_schema, "ingress", ingress));
KS_OWN_SCHEMA(spec_schema, spec,
    KS_OWN(spec, TEXT, "type", type),
    KS_OWN(spec, TEXT, "clusterIP", cluster_ip));
KS_OWN_SCHEMA(status_schema, status,
    KS_OWN_NESTED(status, STRUCT, load_balancer_schema, "loadBalancer", load_balancer));
KS_OWN_SPEC_AND_STATUS(service);
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context;
    const service *own = object->own;
    if (ks_is(own->spec.type, "LoadBalancer")) {
        if (own->spec.cluster_ip.size == 0) {
            return ks_in_progress("NoIPAssigned",
                                  ks_text_of("ClusterIP not set. Service type: LoadBalancer"));
        }
        if (rules == KS_DEFAULT_RULES && own->status.load_balancer.ingress.count == 0) {
            return ks_in_progress("NoIngress", ks_text_of("The load balancer has no address yet"));
        }
    }
    return ks_current(ks_text_of("Service is ready"));
}

const ks_kind ks_service_kind = {
    .name = "Service",
    .api_version = "v1",
    .plural = "services",
    .short_names = "svc",
    .selectable = "spec.clusterIP spec.type",
    .schema = &schema,
    .judge = judge,
};
