#include "base/index.h"
#include "bind/reader/reader.h"
#include "capture/format.h"
#include "model/lookup.h"
#include "model/newest.h"
#include "rules/restart.h"

/* Returns whether the object is a stand-in. */
static bool read_marks(batch *b, ks_frame *frame) {
    ks_object *object = &frame->object;
    bool is_stand_in = ks_read_marks(&b->call.input, object, ks_json_of(&b->r->stream, frame));
    object->removed &= ks_is_pod(object);
    return is_stand_in;
}

static void yield_record(batch *b, ks_frame *frame) {
    lua_State *L = b->call.L;
    ks_object *object = &frame->object;
    ks_text json = ks_json_of(&b->r->stream, frame), expected = b->expected.kind;
    if (expected.size && !ks_same(object->kind, expected)) {
        check(b, ks_format(&b->call.arena, "expected a list of kind %t, got a %t", expected,
                           object->kind));
    }
    ks_read_frame_as_its_kind(&b->call.input, &b->r->stream, frame);
    if (b->r->is_in_capture && !read_marks(b, frame)) json.size = 0;
    ks_yield_record(b, object, json);
    if (frame->change.size == 0) return;
    lua_createtable(L, 0, 2);
    lua_rawgeti(L, OUTPUT_SLOT, b->count);
    lua_setfield(L, -2, "record");
    ks_set_text(L, "change", frame->change);
    lua_rawseti(L, OUTPUT_SLOT, b->count);
}

/* A scan skips the containers' specs, which is much of its speed. The few pods whose verdict
 * turns on them are decoded again. */
static void add_container_specs(batch *b, ks_frame *frame) {
    ks_input in = ks_new_input(&b->call, KS_READ_EVERYTHING);
    ks_object whole = {0};
    bool is_read = b->r->stream.format == KS_FORMAT_JSON
                       ? ks_json_decode_whole(&in, frame->bytes, KS_SCHEMA_OBJECT, &whole)
                       : ks_protobuf_decode(&in, frame->bytes, KS_SCHEMA_OBJECT, &whole);
    if (is_read) frame->object.spec = whole.spec;
}

/* They are only compared at the end: among the input's bytes, each look into a set would miss the
 * CPU's caches. The seed is an address that all readers share. */
static void note_name(batch *b, const ks_metadata *meta) {
    uint64_t hash = ks_hash(meta->name, ks_hash(meta->namespace, (uintptr_t)&ks_pod_kind)) | 1;
    keep(b->call.L, &b->r->names, (ks_text){(const char *)&hash, sizeof hash});
}

static void yield_pod(batch *b, ks_frame *frame) {
    ks_object *object = &frame->object;
    object->type = ks_kind_of(object, &ks_pod_kind);
    if (b->r->is_dump && (object->kind.size == 0 || object->type != &ks_pod_kind)) return;
    if (object->type != &ks_pod_kind) check(b, ks_check_kind(&b->call.arena, object, &ks_pod_kind));
    ks_text json = ks_json_of(&b->r->stream, frame);
    if (b->r->is_in_capture && !read_marks(b, frame)) json.size = 0;
    if (object->removed) return;
    if (b->r->notes_names) note_name(b, &object->meta);
    if (b->r->notes_times)
        b->newest = ks_max(b->newest, ks_newest_time(object, b->call.context.now));
    ks_text problem = {0};
    ks_candidate candidate = {object, NULL, json};
    if (b->r->is_selective && !ks_selects(&b->call.arena, &b->selector, candidate, &problem)) {
        check(b, problem);
        return;
    }
    if (ks_turns_on_container_policies(object)) add_container_specs(b, frame);
    ks_write_pod(&b->pods, object, json);
    if (!b->pods.form.counts) append_top(b);
}

void ks_yield_object(batch *b, ks_frame *frame) {
    (b->r->yields_records ? yield_record : yield_pod)(b, frame);
}
