#include "bind/capture.h"
#include "bind/reader/reader.h"
#include "capture/format.h"
#include "kinds/probe.h"

static void push_status(lua_State *L, const ks_api_status *status) {
    lua_createtable(L, 0, 5);
    ks_set_int(L, "code", status->code);
    ks_set_text(L, "reason", status->reason);
    ks_set_text(L, "message", status->message);
    ks_set_text(L, "name", status->details.name);
    ks_set_text(L, "next_page", status->meta.next_page);
}

static void yield_status(batch *b, const ks_frame *frame) {
    lua_State *L = b->call.L;
    lua_createtable(L, 0, 2);
    ks_set_text(L, "change", frame->change);
    push_status(L, &frame->status);
    lua_setfield(L, -2, "status");
    append_top(b);
}

/* `jq -S` puts a list's kind after its items, and `jq .items[]` drops it. */
static void settle_type(batch *b, ks_object *object) {
    /* Objects that are only metadata do not say their kind, and a proxy may put a list's last. */
    if (b->expected.kind.size && ks_is(object->kind, "PartialObjectMetadata"))
        object->kind = object->api_version = (ks_text){0};
    if (b->expected.kind.size) ks_inherit_type(object, b->expected);
    ks_type type = ks_item_type(&b->r->stream.head);
    bool awaits_version = b->r->is_dump && b->r->yields_records && type.api_version.size == 0;
    if (!awaits_version) ks_inherit_type(object, type);
    if (object->kind.size) return;
    const ks_kind *default_kind = b->r->default_kind;
    if (default_kind && type.kind.size == 0) {
        type = (ks_type){ks_text_of(default_kind->api_version), ks_text_of(default_kind->name)};
        ks_inherit_type(object, type);
        return;
    }
    bool looks_like_pod = object->spec.containers.count && type.kind.size == 0;
    if (looks_like_pod || (!b->r->yields_records && !b->r->is_dump)) {
        object->kind = ks_text_of("Pod");
        object->api_version = ks_text_of("v1");
        b->r->assumed_pods++;
    } else {
        b->r->untyped++;
    }
}

/* YAML that is cut before an object's name is still valid. */
static bool is_cut_short(batch *b, const ks_frame *frame) {
    if (frame->object.meta.name.size) return false;
    ks_input in = ks_new_input(&b->call, KS_READ_SUMMARY);
    return ks_probe(&in, frame->bytes) == KS_HOLDS_OBJECTS;
}

static void check_loose(batch *b, ks_frame *frame) {
    ks_text problem = ks_check_loose(&b->call.input, frame);
    size_t document = b->r->stream.lists + b->r->stream.loose_objects;
    if (problem.size && document != 1)
        problem = ks_format(&b->call.arena, "document %d: %t", (int64_t)document, problem);
    check(b, problem);
    if (b->r->needs_names && is_cut_short(b, frame))
        check(b, ks_text_of("an object has no metadata.name, so it is cut off or malformed"));
}

/* The option `on_captured` gets it, and may give the time to judge at from here on. */
static void on_capture_item(batch *b, const ks_frame *frame) {
    lua_State *L = b->call.L;
    int options = lua_gettop(L) + 1;
    b->r->is_in_capture = true;
    ks_push_attachment(L, READER_SLOT);
    lua_getfield(L, options, "on_captured");
    ks_push_capture_item(&b->call, frame->object.kind, frame->bytes);
    if (lua_isfunction(L, -2)) {
        lua_call(L, 1, 1);
        if (!lua_isnil(L, -1)) {
            ks_set_now(&b->call, lua_gettop(L));
            lua_setfield(L, options, "now");
        }
    }
    lua_settop(L, options - 1);
}

static void on_object(batch *b, ks_frame *frame) {
    b->r->has_items = true;
    if (b->r->is_dump && b->r->stream.format == KS_FORMAT_JSON &&
        ks_is_capture_item(&frame->object)) {
        on_capture_item(b, frame);
        return;
    }
    settle_type(b, &frame->object);
    if (b->r->is_dump) check(b, ks_check_spelling(&b->call.arena, &frame->object));
    ks_yield_object(b, frame);
}

static void yield_empty_kind(batch *b) {
    ks_type type = ks_item_type(&b->r->stream.head);
    lua_createtable(b->call.L, 0, 2);
    ks_set_text(b->call.L, "empty_kind", type.kind);
    ks_set_text(b->call.L, "api_version", type.api_version);
    append_top(b);
}

static void on_document_end(batch *b) {
    reader *r = b->r;
    ks_text list_kind = ks_kept(&r->stream.head.kind), kind = ks_item_kind(list_kind);
    bool needs_pods = r->assumed_pods || (!r->yields_records && !r->is_dump);
    size_t untyped = r->untyped;
    if (r->is_dump && r->yields_records && kind.size && !r->has_items) yield_empty_kind(b);
    r->assumed_pods = r->untyped = 0;
    r->has_items = false;
    if (needs_pods && kind.size && !ks_is(kind, "Pod"))
        check(b, ks_format(&b->call.arena, "expected a list of pods, got a %t", list_kind));
    if (untyped && (kind.size == 0 || (!r->yields_records && ks_is(kind, "Pod"))))
        check(b, ks_text_of("an object has no kind, and nothing else says what it is"));
    if (untyped) ks_yield_waiting(b, ks_item_type(&r->stream.head));
}

void ks_read_frames(batch *b, ks_text *bytes) {
    ks_stream *stream = &b->r->stream;
    b->start = bytes->data;
    b->offset = stream->consumed;
    for (;;) {
        ks_frame frame;
        ks_arena_reset(&b->call.arena);
        ks_stream_event event = ks_stream_next(stream, &b->call.input, bytes, &frame);
        if (event == KS_STREAM_SHORT) return;
        if (event == KS_STREAM_STATUS) yield_status(b, &frame);
        if (event == KS_STREAM_LOOSE) check_loose(b, &frame);
        if (event == KS_STREAM_LOOSE || event == KS_STREAM_ITEM) on_object(b, &frame);
        if (event == KS_STREAM_LOOSE || event == KS_STREAM_LIST_END) on_document_end(b);
        check(b, (ks_text){0});
    }
}
