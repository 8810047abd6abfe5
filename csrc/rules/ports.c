#include "rules/ports.h"

enum { MOST_DESCRIBED = 12 };

/* The regular containers and then the sidecars, from `*index` on. NULL at the end. */
static const ks_container *next_server(const ks_spec *spec, size_t *index) {
    if (*index < spec->containers.count) return &spec->containers.items[(*index)++];
    while (*index - spec->containers.count < spec->init_containers.count) {
        const ks_container *c = &spec->init_containers.items[(*index)++ - spec->containers.count];
        if (ks_is(c->restart_policy, "Always")) return c;
    }
    return NULL;
}

const ks_port *ks_declared_port(const ks_object *pod, ks_text port, ks_text protocol) {
    const ks_container *c;
    for (size_t i = 0; (c = next_server(&pod->spec, &i)) != NULL;) {
        KS_EACH(ks_port, p, c->ports) {
            if ((ks_same(p->name, port) || ks_same(p->number, port)) &&
                (protocol.size == 0 || ks_same(ks_protocol(p->protocol), protocol)))
                return p;
        }
    }
    return NULL;
}

static bool asks(const ks_container_probe *probe, ks_text number) {
    ks_handler h = probe ? probe->handler : (ks_handler){0};
    const ks_action *action = h.http ? h.http : h.tcp ? h.tcp : h.grpc;
    return action && ks_same(action->port, number);
}

bool ks_is_probed(const ks_object *pod, ks_text number) {
    const ks_container *c;
    for (size_t i = 0; (c = next_server(&pod->spec, &i)) != NULL;) {
        if (asks(c->readiness_probe, number) || asks(c->liveness_probe, number) ||
            asks(c->startup_probe, number))
            return true;
    }
    return false;
}

bool ks_do_all_declare_ports(const ks_object *pod) {
    KS_EACH(ks_container, c, pod->spec.containers) {
        if (c->ports.count == 0) return false;
    }
    return pod->spec.containers.count > 0;
}

void ks_describe_ports(ks_arena *arena, const ks_container *container, ks_texts *texts) {
    KS_EACH(ks_port, p, container->ports) {
        ks_text text = p->number;
        if (!ks_is(ks_protocol(p->protocol), "TCP"))
            text = ks_format(arena, "%t/%t", text, p->protocol);
        if (p->name.size) text = ks_format(arena, "%t (%t)", text, p->name);
        if (texts->count < MOST_DESCRIBED) ks_texts_add(arena, texts, text);
    }
}
