#include "explain/pull.h"

#include "explain/pod_events.h"

/* The first row that has one of its phrases in the answer counts. */
static const struct {
    const char *phrases, *message, *hint;
} answers[] = {
    {"no such host|server misbehaving|Name or service not known", "Its registry's host is unknown",
     "Correct the registry's host in image %t, or the node's DNS."},
    {"x509: |HTTP response to HTTPS client", "The node does not trust its registry",
     "Give the registry of image %t a certificate that the node trusts."},
    {"connection refused|no route to host|network is unreachable", "Its registry cannot be reached",
     "Check the host and port in image %t, and that its registry is up."},
    {"no match for platform|no matching manifest|no image found in ",
     "It is not built for the node's platform",
     "Build image %t for the node's architecture, or run it on another node."},
    {"failed to extract layer|failed to register layer", "The node cannot unpack it",
     "Check the node's disk and runtime, or build image %t again."},
    {"name unknown|NAME_UNKNOWN|repository name not known", "The registry has no such name",
     "Correct the name of image %t, or push it."},
    /* The kubelet may give an answer for each login, and this takes one that was accepted. */
    {": not found|manifest unknown|MANIFEST_UNKNOWN|not found: manifest|404 Not Found",
     "The registry has no such tag",
     "Correct the tag of image %t, or push it. If the tag is right, check the name."},
    {"repository does not exist or may require|access to the resource is denied|"
     "anonymous token: unexpected status",
     "The registry has no such name, or refuses the credentials",
     "Correct the name of image %t, or if it is private, give the pod imagePullSecrets for it."},
    {"401 Unauthorized|403 Forbidden|unauthorized: |denied: |authorization failed|"
     "authentication required|no basic auth credentials",
     "The registry refuses the credentials",
     "Give the pod imagePullSecrets with a login that may pull image %t."},
};

void ks_explain_pull(const ks_query *q, ks_diagnosis *d) {
    ks_text words = ks_answer_to_pull(&d->finding.blame, ks_events_of(q, d->finding.pod));
    for (size_t i = 0; i < KS_COUNT(answers); i++) {
        if (!ks_mentions_any(words, answers[i].phrases)) continue;
        d->field.message = ks_text_of(answers[i].message);
        d->hint = ks_either(d->hint, ks_format(q->context->arena, answers[i].hint, d->field.value));
        return;
    }
}
