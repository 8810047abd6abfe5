#include "graph/needs.h"

enum { MOST_EVENT_LISTS = 6 };

static bool is_same(const ks_need *a, const ks_need *b) {
    return ks_same(a->kind, b->kind) && ks_same(a->api_version, b->api_version) &&
           ks_same(a->namespace, b->namespace) && ks_same(a->selector, b->selector) &&
           ks_same(a->field_selector, b->field_selector) && ks_same(a->name, b->name);
}

static void add_once(ks_arena *arena, ks_need_list *list, ks_need need) {
    KS_EACH(ks_need, known, *list) {
        if (is_same(known, &need)) return;
    }
    *(ks_need *)KS_ADD(arena, *list) = need;
}

void ks_need_objects(ks_arena *arena, ks_needs *needs, ks_need need) {
    add_once(arena, &needs->objects, need);
}

void ks_need_reference(ks_arena *arena, ks_needs *needs, ks_need need) {
    add_once(arena, &needs->references, need);
}

static bool fits_a_selector(ks_text value) {
    return !ks_mentions(value, ",") && !ks_mentions(value, "=") && !ks_mentions(value, "\\");
}

void ks_need_events(ks_arena *arena, ks_needs *needs, ks_text namespace, const char *field,
                    ks_text value) {
    if (needs->has_all_events || value.size == 0) return;
    ks_need need = {ks_text_of("Event"), ks_text_of("v1"), .namespace = namespace};
    need.field_selector = ks_format(arena, "%s=%t", field, value);
    add_once(arena, &needs->events, need);
    if (needs->events.count <= MOST_EVENT_LISTS && fits_a_selector(value)) return;
    need.field_selector = (ks_text){0};
    needs->events.items[0] = need;
    needs->events.count = 1;
    needs->has_all_events = true;
}
