/* A reader's records: what they share, when they wait, and where they go. */
#include "bind/reader/reader.h"
#include "bind/record.h"
#include "graph/join.h"
#include "model/lookup.h"
#include "model/newest.h"

static ks_record *new_record(batch *b, const ks_object *object, ks_text json, ks_record *base) {
    /* One whose kind is yet to come will be read again. */
    if (object->kind.size && !(b->r->kinds_with_text & bit_of(object->type))) json.size = 0;
    ks_record *record = ks_new_record(&b->call.arena, *object, json, base);
    ks_release(b->r->newest);
    return b->r->newest = record;
}

/* Pods that have fared alike have the most in common. */
static size_t variant_of(const ks_object *object) {
    if (!ks_is_pod(object) || ks_holds(object, "Ready")) return 0;
    return ks_in_phase(object, "Succeeded") ? 1 : ks_pod_finished(object) ? 2 : 3;
}

/* A list has a controller's objects side by side. Each shares with the first of its variant, and
 * that with the first of all, so a record keeps at most two others alive. */
static ks_record *new_sharing_record(batch *b, const ks_object *object, ks_text json) {
    if (b->r->stream.is_watch) return new_record(b, object, json, NULL);
    family *last = &b->r->families[__builtin_ctzll(bit_of(object->type))];
    if (last->first && !ks_are_siblings(&last->first->object, object)) ks_drop_family(last);
    ks_record **alike = &last->variants[variant_of(object)];
    ks_record *record = new_record(b, object, json, *alike ? *alike : last->first);
    if (!last->first) last->first = ks_retain(record);
    if (!*alike) *alike = ks_retain(record);
    return record;
}

void ks_drop_family(family *it) {
    ks_assign(&it->first, NULL);
    for (size_t i = 0; i < VARIANTS; i++) ks_assign(&it->variants[i], NULL);
}

static void note(batch *b, const ks_object *object) {
    if (b->r->notes_times)
        b->newest = ks_max(b->newest, ks_newest_time(object, b->call.context.now));
    b->r->pod_records += ks_is(object->kind, "Pod");
}

/* The first of a kind shows that the dump has that kind, and one that lacks a uid that all must be
 * joined by name. */
static bool is_unwanted(batch *b, const ks_object *object) {
    const reader *r = b->r;
    ks_text namespace = object->meta.namespace;
    bool is_elsewhere =
        r->only_namespace.size && namespace.size && !ks_same(namespace, r->only_namespace);
    if (!is_elsewhere && (r->only_kinds == UINT64_MAX || r->only_kinds & bit_of(object->type)))
        return false;
    return b->store && !r->untyped && !r->is_in_capture && !ks_lacks_a_uid(object) &&
           ks_scope_of_kind(b->store, &b->call.arena, object->kind, object->api_version)
                   ->coverage == KS_LISTED;
}

/* Of those that go to a store, only the first of each kind is yielded too. */
static void give(batch *b, ks_record *record) {
    note(b, &record->object);
    if (b->store) {
        ks_scope *scope = ks_store_load(b->store, &b->call.context, record);
        if (scope->coverage == KS_LISTED) return;
        ks_set_coverage(b->store, scope, KS_LISTED);
    }
    ks_push_record(b->call.L, record);
    append_top(b);
}

void ks_yield_record(batch *b, const ks_object *object, ks_text json) {
    if (is_unwanted(b, object)) {
        note(b, object);
        return;
    }
    ks_record *record = new_sharing_record(b, object, json);
    if (b->r->is_dump && b->r->untyped) {
        keep(b->call.L, &b->r->waiting, (ks_text){(const char *)&record, sizeof(ks_record *)});
        ks_retain(record);
    } else {
        give(b, record);
    }
}

static ks_records waiting_in(const reader *r) {
    return (ks_records){(void *)r->waiting.data, r->waiting.size / sizeof(ks_record *)};
}

/* It has no base, since sharing would rewrite the parts that it borrows from `untyped`. */
static ks_record *as_kind(batch *b, const ks_record *untyped, ks_type type) {
    ks_object typed = untyped->object;
    ks_input in = ks_new_input(&b->call, KS_READ_EVERYTHING);
    ks_inherit_type(&typed, type);
    ks_read_as_its_kind(&in, &typed, NULL, untyped->bytes);
    return new_record(b, &typed, untyped->bytes, NULL);
}

void ks_yield_waiting(batch *b, ks_type type) {
    ks_records waiting = waiting_in(b->r);
    for (size_t i = 0; i < waiting.count; i++) {
        ks_record *record = waiting.items[i];
        ks_arena_reset(&b->call.arena);
        give(b, record->object.kind.size ? record : as_kind(b, record, type));
        ks_assign(&waiting.items[i], NULL);
    }
    ks_drop_waiting(b->r);
}

void ks_drop_waiting(reader *r) {
    ks_records waiting = waiting_in(r);
    for (size_t i = 0; i < waiting.count; i++) ks_release(waiting.items[i]);
    ks_buffer_free(&r->waiting);
}
