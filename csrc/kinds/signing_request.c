#include "kinds/kind.h"

typedef struct {
    ks_text certificate;
} signing_request;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(signing_request),
    KS_OWN_OBJECT("status", KS_RULED,
        KS_OWN_OPTIONAL(signing_request, TEXT, "certificate", certificate)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)context, (void)rules;
    const signing_request *own = object->own;
    KS_EACH(ks_condition, c, object->status.conditions) {
        if (ks_is_true(c, "Denied") || ks_is_true(c, "Failed")) return ks_verdict_by(KS_FAILED, c);
    }
    if (own->certificate.size) return ks_current(ks_text_of("Certificate is issued"));
    return ks_holds(object, "Approved")
               ? ks_in_progress("NotIssued", ks_text_of("Its signer has not issued it yet"))
               : ks_in_progress("NotApproved", ks_text_of("It has not been approved yet"));
}

const ks_kind ks_signing_request_kind = {
    .name = "CertificateSigningRequest",
    .api_version = "certificates.k8s.io/v1",
    .plural = "certificatesigningrequests",
    .short_names = "csr",
    .selectable = "spec.signerName",
    .is_cluster_scoped = true,
    .schema = &schema,
    .judge = judge,
    .takes_scripts = true,
};
