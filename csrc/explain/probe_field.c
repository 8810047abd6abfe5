#include "explain/probe_field.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/container_cause.h"
#include "rules/ports.h"

/* The words of the kubelet's events about a probe: of a failure, and of the kill that follows. */
static const struct {
    const char *failed, *killed, *key;
} probes[] = {
    {"Liveness probe", "liveness probe", "livenessProbe"},
    {"Startup probe", "startup probe", "startupProbe"},
    {"Readiness probe", "readiness probe", "readinessProbe"},
};

static ks_text newest_failure(ks_objects events, ks_text container, const char *probe) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (ks_starts_with(event->message, ks_text_of(probe)) &&
            ks_same(ks_event_container(event), container))
            newest = ks_newer_event(newest, event);
    }
    return newest ? newest->message : (ks_text){0};
}

/* A program that is starting or has crashed refuses any port, so the port must be odd too. A name
 * is looked up in the container, and a number may be served by any in the pod. */
static ks_setting wrong_port(ks_arena *arena, const ks_object *pod, const ks_container *container,
                             ks_text port, ks_text words) {
    bool is_number = ks_has(ks_int_parse(port));
    if (is_number) {
        if (!ks_mentions_any(words, "connection refused|failed to connect service") ||
            container->ports.count == 0 || ks_declared_port(pod, port, (ks_text){0}))
            return (ks_setting){0};
    } else {
        KS_EACH(ks_port, declared, container->ports) {
            if (ks_same(declared->name, port)) return (ks_setting){0};
        }
    }
    ks_texts declared = {0};
    ks_describe_ports(arena, container, &declared);
    ks_text others = declared.count ? ks_join(arena, declared, ", ") : ks_text_of("no port");
    return (ks_setting){ks_text_of(".port"), port,
                        ks_format(arena, "The container declares %t", others)};
}

/* Its path starts below the handler. */
static ks_setting wrong_request(ks_arena *arena, const ks_action *action, ks_text words) {
    if (ks_mentions(words, "statuscode: 404")) {
        return (ks_setting){ks_text_of(".path"), ks_without_query(arena, action->path),
                            ks_text_of("The container answers it with 404")};
    }
    if (ks_mentions(words, "HTTP response to HTTPS client")) {
        return (ks_setting){ks_text_of(".scheme"), action->scheme,
                            ks_text_of("The container answers in plain HTTP")};
    }
    if (ks_mentions_any(words, "malformed HTTP|does not look like a TLS handshake|"
                               "does not implement the grpc health protocol"))
        return (ks_setting){.message = ks_text_of("The container answers in another protocol")};
    if (ks_program_in(words).size && ks_mentions_any(words, "not found|no such file")) {
        return (ks_setting){ks_text_of(".command"),
                            .message = ks_text_of("The image has no such program")};
    }
    return (ks_setting){0};
}

void ks_acquit_unchanged_port(ks_diagnosis *d) {
    bool is_of_port =
        d->finding.blame.cause == KS_CAUSE_PROBE_FAILED && ks_ends_with(d->field.path, ".port");
    if (!is_of_port || ks_or(d->rollout.serving, 0) == 0 || d->rollout.changes.count == 0) return;
    KS_EACH(ks_change, change, d->rollout.changes) {
        if (ks_mentions_any(change->path, "Probe|.ports") ||
            ks_starts_with(d->field.path, change->path))
            return;
    }
    d->field = (ks_setting){0};
    d->hint = (ks_text){0};
}

void ks_find_probe_field(const ks_query *q, ks_diagnosis *d) {
    ks_arena *arena = q->context->arena;
    const ks_object *pod = d->finding.pod;
    const ks_container *c = ks_container_spec(pod, d->finding.blame.container);
    ks_text words = d->finding.blame.detail;
    size_t i = 0;
    while (i < KS_COUNT(probes) && !ks_starts_with(words, ks_text_of(probes[i].failed)) &&
           !ks_mentions(words, probes[i].killed))
        i++;
    if (!c || i == KS_COUNT(probes)) return;
    const ks_container_probe *specs[] = {c->liveness_probe, c->startup_probe, c->readiness_probe};
    ks_handler h = specs[i] ? specs[i]->handler : (ks_handler){0};
    const ks_action *action = h.http ? h.http : h.tcp ? h.tcp : h.grpc ? h.grpc : h.exec;
    /* Istio rewrites a probe to go through its proxy. */
    if (!action || ks_starts_with(action->path, ks_text_of("/app-health/"))) return;
    if (!ks_starts_with(words, ks_text_of(probes[i].failed)))
        words = newest_failure(ks_events_of(q, pod), c->name, probes[i].failed);

    ks_setting found = wrong_request(arena, action, words);
    if (found.message.size == 0 && action->port.size)
        found = wrong_port(arena, pod, c, action->port, words);
    if (found.message.size == 0) return;
    const char *handler = h.http ? "httpGet" : h.tcp ? "tcpSocket" : h.grpc ? "grpc" : "exec";
    ks_text within = ks_format(arena, "%s.%s%t", probes[i].key, handler, found.path);
    d->field = found;
    d->field.path = ks_format(arena, "%t.%t", ks_container_path(arena, pod, c->name), within);
    d->hint = ks_format(arena, "Correct %t of container %t, or make the container answer it.",
                        within, c->name);
}
