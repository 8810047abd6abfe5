#include "explain/liveness.h"

#include "model/event.h"

enum { USUAL_PERIOD = 10, USUAL_TIMEOUT = 1, USUAL_THRESHOLD = 3, LARGEST_SETTING = 1 << 20 };

static int64_t setting(ks_int given, int64_t usual) {
    int64_t value = ks_or(given, 0);
    return value <= 0 ? usual : value < LARGEST_SETTING ? value : LARGEST_SETTING;
}

int64_t ks_seconds_to_run(const ks_container_probe *probe) {
    return setting(probe->period, USUAL_PERIOD) + setting(probe->timeout, USUAL_TIMEOUT);
}

int64_t ks_seconds_to_kill(const ks_container_probe *probe) {
    return setting(probe->failure_threshold, USUAL_THRESHOLD) *
               setting(probe->period, USUAL_PERIOD) +
           setting(probe->timeout, USUAL_TIMEOUT);
}

static ks_text port_of(const ks_container *container, const ks_action *action) {
    KS_EACH(ks_port, port, container->ports) {
        if (port->name.size && ks_same(port->name, action->port)) return port->number;
    }
    return action->port;
}

static bool is_same_action(const ks_container *container, const ks_action *a, const ks_action *b) {
    const ks_text http = ks_text_of("HTTP"), top = ks_text_of("/");
    if (!a || !b || a->command.count != b->command.count || a->headers.count != b->headers.count)
        return false;
    bool is_same = ks_same(port_of(container, a), port_of(container, b)) &&
                   ks_same(a->host, b->host) &&
                   ks_same(ks_either(a->path, top), ks_either(b->path, top)) &&
                   ks_same(ks_either(a->scheme, http), ks_either(b->scheme, http));
    for (size_t i = 0; i < a->command.count; i++)
        is_same &= ks_same(a->command.items[i], b->command.items[i]);
    for (size_t i = 0; i < a->headers.count; i++) {
        is_same &= ks_same(a->headers.items[i].key, b->headers.items[i].key) &&
                   ks_same(a->headers.items[i].value, b->headers.items[i].value);
    }
    return is_same;
}

static bool proves(const ks_container *c, const ks_container_probe *passed) {
    if (!passed) return false;
    const ks_handler *a = &c->liveness_probe->handler, *b = &passed->handler;
    /* What has answered a request on a port has accepted a connection there. */
    ks_action socket = {0};
    if (b->http) socket = (ks_action){.port = b->http->port, .host = b->http->host};
    return is_same_action(c, a->exec, b->exec) || is_same_action(c, a->http, b->http) ||
           is_same_action(c, a->grpc, b->grpc) ||
           is_same_action(c, a->tcp, b->http ? &socket : b->tcp);
}

const ks_container_probe *ks_unproven_liveness(const ks_container *c) {
    bool is_proven =
        !c->liveness_probe || proves(c, c->readiness_probe) || proves(c, c->startup_probe);
    return is_proven ? NULL : c->liveness_probe;
}

const ks_object *ks_liveness_failure(const ks_container_status *running, ks_objects events) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        if (ks_is(ks_event_of(event)->reason, "Unhealthy") &&
            ks_mentions(event->message, "Liveness probe failed") &&
            ks_same(ks_either(ks_event_container(event), running->name), running->name) &&
            !ks_above(running->state.running->started, ks_event_time(event)))
            newest = ks_newer_event(newest, event);
    }
    return newest;
}
