#include "explain/evidence.h"

#include "model/event.h"
#include "model/lookup.h"
#include "rules/restart.h"

enum { MOST_WARNINGS = 3 };

static void add_step(ks_arena *arena, ks_evidence *evidence, ks_step step) {
    *(ks_step *)KS_ADD(arena, *evidence) = step;
}

static ks_step container_step(ks_arena *arena, const ks_container_status *c,
                              const ks_blame *blame) {
    ks_step step = {ks_text_of("Container"), .name = c->name};
    const ks_terminated *ending = ks_has(blame->exit_code) ? ks_last_exit(c) : NULL;
    if (ending) {
        step.reason = ending->reason;
        step.message = ks_format(arena, "exit code %d%s%t", ks_or(blame->exit_code, 0),
                                 ending->message.size ? ": " : "", ending->message);
    } else if (c->state.waiting) {
        step.reason = c->state.waiting->reason;
        step.message = c->state.waiting->message;
    } else if (c->state.terminated) {
        step.reason = c->state.terminated->reason;
    } else {
        step.reason = ks_text_of("NotReady");
    }
    return step;
}

/* Takes the next word off a message. One that may be an id, a port or a time reads as empty. */
static ks_text next_word(ks_text *message) {
    enum { SHORTEST_ID = 5 };
    size_t size = 0;
    bool has_digit = false;
    while (size < message->size && ks_is_alphanumeric(message->data[size])) {
        has_digit |= ks_is_digit(message->data[size++]);
    }
    ks_text word = {message->data, size ? size : 1};
    *message = (ks_text){message->data + word.size, message->size - word.size};
    return has_digit && size >= SHORTEST_ID ? (ks_text){0} : word;
}

static ks_text uncombined_message(const ks_object *event) {
    ks_text message = event->message;
    return ks_either(ks_after(message, "(combined from similar events): "), message);
}

/* Each attempt has an event of its own when the message holds the id of a new sandbox. */
static bool repeats(const ks_object *event, const ks_object *other) {
    ks_text a = uncombined_message(event), b = uncombined_message(other);
    while (a.size && b.size) {
        if (!ks_same(next_word(&a), next_word(&b))) return false;
    }
    return a.size == b.size;
}

static bool is_chosen(const ks_object *event, const ks_object **chosen, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (repeats(event, chosen[i])) return true;
    }
    return false;
}

/* Warnings often hold what a status lacks, such as the registry's answer behind a back-off. */
static const ks_object *next_warning(ks_objects events, ks_text container, const ks_object **chosen,
                                     size_t count) {
    const ks_object *newest = NULL;
    for (size_t i = 0; i < events.count; i++) {
        const ks_object *event = events.items[i];
        ks_text named = ks_event_container(event);
        bool is_relevant = container.size == 0 || named.size == 0 || ks_same(named, container);
        if (ks_is(ks_event_of(event)->type, "Warning") && is_relevant && !ks_is_echo(event) &&
            !is_chosen(event, chosen, count)) {
            newest = ks_newer_event(newest, event);
        }
    }
    return newest;
}

static void add_events(ks_arena *arena, ks_evidence *evidence, ks_objects events,
                       const ks_finding *finding) {
    const ks_object *chosen[MOST_WARNINGS] = {finding->event};
    size_t count = finding->event != NULL;
    for (; count < MOST_WARNINGS; count++) {
        chosen[count] = next_warning(events, finding->blame.container, chosen, count);
        if (!chosen[count]) break;
    }
    while (count-- > 0) {
        const ks_object *event = chosen[count];
        add_step(arena, evidence,
                 (ks_step){ks_text_of("Event"), event->meta.name, ks_event_of(event)->reason,
                           event->message});
    }
}

ks_evidence ks_evidence_of(const ks_query *q, const ks_diagnosis *diagnosis) {
    ks_arena *arena = q->context->arena;
    const ks_finding *finding = &diagnosis->finding;
    ks_evidence evidence = {0};
    for (const ks_chain *link = diagnosis->chain; link; link = link->below) {
        ks_text kind = link->object == finding->pod ? ks_text_of("Pod") : link->object->kind;
        add_step(arena, &evidence,
                 (ks_step){kind, link->object->meta.name, link->reason, link->message});
    }
    ks_objects events = {0};
    if (finding->pod) {
        const ks_container_status *c = ks_container_named(finding->pod, finding->blame.container);
        if (c && c->name.size) {
            add_step(arena, &evidence, container_step(arena, c, &finding->blame));
        }
        events = ks_events_in_graph(q, finding->pod);
    }
    const ks_chain *root = diagnosis->root_step;
    if (root)
        add_step(
            arena, &evidence,
            (ks_step){diagnosis->root.kind, diagnosis->root.name, root->reason, root->message});
    add_events(arena, &evidence, events, finding);
    return evidence;
}
