/* core.reader: takes a list or a watch in pieces, and yields summaries, records or counts. */
#include "base/buffer.h"
#include "base/index.h"
#include "bind/capture.h"
#include "bind/dump/input.h"
#include "bind/items.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/summary.h"
#include "bind/system/http.h"
#include "bind/tally.h"
#include "capture/format.h"
#include "decode/protobuf.h"
#include "kinds/probe.h"
#include "model/lookup.h"
#include "model/newest.h"
#include "rules/restart.h"

#define READER_TYPE "kubestatus.Reader"

enum { KIND_BITS = 64 };

typedef enum { SUMMARIES, TALLY, RECORDS } yield;

typedef struct {
    ks_stream stream;
    ks_buffer unconsumed, names;
    yield yields;
    ks_summary_form form;
    bool is_dump;        /* for summaries and tallies: pass over other kinds, do not refuse them */
    bool is_out_of_step; /* an error left the position unknown */
    bool needs_names, notes_names, notes_times, is_selective, reads_everything;
    bool has_items;     /* in the current list */
    bool is_in_capture; /* whose objects are not whole, so their JSON is of no use */
    const ks_kind *default_kind;
    uint64_t kinds_with_text;     /* by bit_of */
    size_t assumed_pods, untyped; /* items of the current list that came before its kind */
    ks_record *bases[KIND_BITS];  /* by the place of a kind's bit */
} reader;

enum { READER_SLOT = 1, BYTES_SLOT, OUTPUT_SLOT };

/* The work of one `read`. */
typedef struct {
    reader *r;
    ks_call call;
    ks_summary_writer summaries;
    ks_tally tally;
    ks_type expected;     /* of a server's answer */
    ks_selector selector; /* of the pods to summarise or count */
    const char *start;    /* of the bytes that are being read */
    uint64_t offset;      /* of that, in the whole input */
    ks_int newest;        /* time in its pods */
    int count;
} batch;

/* Raises a problem, if there is one. What the decoder has found malformed comes first. */
static void check(batch *b, ks_text problem) {
    if (b->call.input.problem)
        problem =
            ks_describe_malformed(&b->call, ks_format_name(&b->r->stream), b->start, b->offset);
    ks_raise_any(&b->call.arena, problem);
}

static void append_top(batch *b) { lua_rawseti(b->call.L, OUTPUT_SLOT, ++b->count); }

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

static void keep(lua_State *L, ks_buffer *buffer, ks_text bytes) {
    if (!ks_buffer_append(buffer, bytes)) luaL_error(L, "not enough memory");
}

/* Custom kinds share the bit above those of the registry. */
static uint64_t bit_of(const ks_kind *kind) {
    return kind->is_custom ? (uint64_t)1 << (KIND_BITS - 1) : ks_kind_bit(kind);
}

static ks_text controller_uid(const ks_object *object) {
    const ks_owner *controller = ks_controller_of(object);
    return controller ? controller->uid : (ks_text){0};
}

/* A list has a controller's objects side by side, and they differ little from the first. No base
 * has a base of its own, so a record keeps at most one other alive. */
static void push_record(batch *b, const ks_object *object, ks_text json) {
    /* One whose kind is yet to come will be read again. */
    uint64_t bit = bit_of(object->type);
    if (object->kind.size && !(b->r->kinds_with_text & bit)) json.size = 0;
    ks_record **base = &b->r->bases[__builtin_ctzll(bit)];
    bool is_sibling = *base && ks_same(controller_uid(&(*base)->object), controller_uid(object));
    ks_record *record = ks_push_new_record(&b->call, object, json, is_sibling ? *base : NULL);
    if (!is_sibling && !b->r->stream.is_watch) ks_assign(base, record);
}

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
    if (frame->change.size) lua_createtable(L, 0, 2);
    push_record(b, object, json);
    if (frame->change.size) {
        lua_setfield(L, -2, "record");
        ks_set_text(L, "change", frame->change);
    }
    append_top(b);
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
    if (b->r->yields == TALLY) {
        ks_tally_pod(&b->tally, object);
    } else {
        ks_push_summary(&b->summaries, object);
        append_top(b);
    }
}

/* `jq -S` puts a list's kind after its items, and `jq .items[]` drops it. */
static void settle_type(batch *b, ks_object *object) {
    /* Objects that are only metadata do not say their kind, and a proxy may put a list's last. */
    if (b->expected.kind.size && ks_is(object->kind, "PartialObjectMetadata"))
        object->kind = object->api_version = (ks_text){0};
    if (b->expected.kind.size) ks_inherit_type(object, b->expected);
    ks_type type = ks_item_type(&b->r->stream.head);
    bool awaits_version = b->r->is_dump && b->r->yields == RECORDS && type.api_version.size == 0;
    if (!awaits_version) ks_inherit_type(object, type);
    if (object->kind.size) return;
    const ks_kind *default_kind = b->r->default_kind;
    if (default_kind && type.kind.size == 0) {
        type = (ks_type){ks_text_of(default_kind->api_version), ks_text_of(default_kind->name)};
        ks_inherit_type(object, type);
        return;
    }
    bool looks_like_pod = object->spec.containers.count && type.kind.size == 0;
    if (looks_like_pod || (b->r->yields != RECORDS && !b->r->is_dump)) {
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
    (b->r->yields == RECORDS ? yield_record : yield_pod)(b, frame);
}

static void yield_list_kind(batch *b, const char *field) {
    ks_type type = ks_item_type(&b->r->stream.head);
    lua_createtable(b->call.L, 0, 2);
    ks_set_text(b->call.L, field, type.kind);
    ks_set_text(b->call.L, "api_version", type.api_version);
    append_top(b);
}

static void on_document_end(batch *b) {
    reader *r = b->r;
    ks_text list_kind = ks_kept(&r->stream.head.kind), kind = ks_item_kind(list_kind);
    bool needs_pods = r->assumed_pods || (r->yields != RECORDS && !r->is_dump);
    size_t untyped = r->untyped;
    if (r->is_dump && r->yields == RECORDS && kind.size && !r->has_items) {
        yield_list_kind(b, "empty_kind");
    }
    r->assumed_pods = r->untyped = 0;
    r->has_items = false;
    if (needs_pods && kind.size && !ks_is(kind, "Pod"))
        check(b, ks_format(&b->call.arena, "expected a list of pods, got a %t", list_kind));
    if (untyped && (kind.size == 0 || (r->yields != RECORDS && ks_is(kind, "Pod"))))
        check(b, ks_text_of("an object has no kind, and nothing else says what it is"));
    if (untyped && r->yields == RECORDS) yield_list_kind(b, "late_kind");
}

/* Yields all that is complete in `bytes`, and leaves the rest there. */
static void read_frames(batch *b, ks_text *bytes) {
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

/* Reads straight from the piece when nothing is left over from the last one. */
static void read_bytes(batch *b, ks_text bytes) {
    ks_buffer *unconsumed = &b->r->unconsumed;
    bool is_joined = unconsumed->size > 0;
    if (is_joined) {
        keep(b->call.L, unconsumed, bytes);
        bytes = ks_buffer_text(unconsumed);
    }
    read_frames(b, &bytes);
    if (is_joined) {
        ks_buffer_drop_front(unconsumed, unconsumed->size - bytes.size);
    } else {
        keep(b->call.L, unconsumed, bytes);
    }
}

static reader *check_reader(lua_State *L) {
    reader *r = luaL_checkudata(L, READER_SLOT, READER_TYPE);
    if (r->is_out_of_step) luaL_error(L, "the reader has already failed or been closed");
    return r;
}

static ks_reading reading_for(const reader *r) {
    if (r->yields == RECORDS || r->form == KS_WIDE || r->reads_everything)
        return KS_READ_EVERYTHING;
    return r->form == KS_WHOLE_WITH_LABELS ? KS_READ_SUMMARY_AND_LABELS : KS_READ_SUMMARY;
}

/* Raises the fields of the option `times`, which the readers of one dump share. */
static void note_times(batch *b) {
    lua_State *L = b->call.L;
    ks_push_attachment(L, READER_SLOT);
    lua_getfield(L, -1, "times");
    ks_set_int(L, "newest", ks_max(ks_int_field(L, -1, "newest"), b->newest));
    ks_set_int(L, "relied_on", ks_max(ks_int_field(L, -1, "relied_on"), b->call.context.relied_on));
}

/* reader:read(bytes | transfer | input, tally?) -> items | tally */
static int read_some(lua_State *L) {
    batch b;
    reader *r = b.r = check_reader(L);
    ks_text bytes = ks_input_piece(L, BYTES_SLOT);
    if (!bytes.data) bytes = ks_check_bytes(L, BYTES_SLOT);
    if (r->yields != TALLY) {
        lua_settop(L, BYTES_SLOT);
        lua_newtable(L);
    }
    luaL_checktype(L, OUTPUT_SLOT, LUA_TTABLE);
    ks_begin_call(&b.call, L, OUTPUT_SLOT, reading_for(r));
    b.tally = (ks_tally){.call = &b.call, .slot = OUTPUT_SLOT};
    b.count = 0;
    b.newest = (ks_int){0};
    ks_push_attachment(L, READER_SLOT);
    b.expected = (ks_type){ks_text_field(L, -1, "api_version"), ks_text_field(L, -1, "kind")};
    lua_getfield(L, -1, "now");
    ks_set_now(&b.call, lua_gettop(L));
    lua_getfield(L, -2, "scope");
    b.selector = ks_selector_argument(L, lua_gettop(L));
    if (r->yields == SUMMARIES) ks_start_summaries(&b.summaries, &b.call, r->form);

    r->is_out_of_step = true;
    read_bytes(&b, bytes);
    r->is_out_of_step = false;
    if (r->yields == TALLY) ks_flush_tally(&b.tally);
    if (r->notes_times) note_times(&b);
    lua_pushvalue(L, OUTPUT_SLOT);
    return 1;
}

/* reader:finish() -> head */
static int finish(lua_State *L) {
    reader *r = check_reader(L);
    ks_stream *stream = &r->stream;
    ks_text rest = ks_buffer_text(&r->unconsumed);
    ks_call call;
    ks_begin_call(&call, L, READER_SLOT, KS_READ_SUMMARY);
    if (!ks_stream_may_end(stream, &call.input, rest)) {
        return ks_input_failure(
            L, ks_describe_malformed(&call, ks_format_name(stream), rest.data, stream->consumed));
    }
    lua_createtable(L, 0, 8);
    ks_set_text(L, "kind", ks_kept(&stream->head.kind));
    ks_set_text(L, "resource_version", ks_kept(&stream->head.resource_version));
    ks_set_text(L, "next_page", ks_kept(&stream->head.next_page));
    ks_set_text(L, "names", ks_buffer_text(&r->names));
    ks_set_int(L, "remaining", stream->head.remaining);
    ks_set_int(L, "lists", ks_int_of((int64_t)stream->lists));
    ks_set_int(L, "loose_objects", ks_int_of((int64_t)stream->loose_objects));
    ks_set_boolean(L, "is_bare_array", stream->json.is_bare_array);
    ks_set_boolean(L, "has_items", stream->json.has_items);
    return 1;
}

/* reader:next_page() -> token? */
static int next_page(lua_State *L) {
    return ks_return_text(L, ks_kept(&check_reader(L)->stream.head.next_page));
}

static int close_reader(lua_State *L) {
    reader *r = luaL_checkudata(L, READER_SLOT, READER_TYPE);
    ks_buffer_free(&r->unconsumed);
    ks_buffer_free(&r->names);
    for (size_t i = 0; i < KIND_BITS; i++) ks_assign(&r->bases[i], NULL);
    r->is_out_of_step = true;
    return 0;
}

static const ks_kind *kind_option(lua_State *L, const char *option) {
    ks_text name = ks_text_field(L, 1, option);
    const ks_kind *kind = name.size ? ks_kind_named(name, (ks_text){0}) : NULL;
    luaL_argcheck(L, kind != &ks_custom_kind, 1, "a built-in kind expected");
    return kind;
}

/* The option `text` is true, or a set of built-in kinds and "custom". */
static uint64_t kinds_with_text(lua_State *L) {
    lua_getfield(L, 1, "text");
    if (!lua_istable(L, -1)) return lua_toboolean(L, -1) ? UINT64_MAX : 0;
    uint64_t kinds = ks_boolean_field(L, -1, "custom") ? bit_of(&ks_custom_kind) : 0;
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if (ks_boolean_field(L, -1, (*kind)->name)) kinds |= bit_of(*kind);
    }
    return kinds;
}

/* core.reader(options) -> reader */
static int new_reader(lua_State *L) {
    static const char *const yields[] = {
        [SUMMARIES] = "summaries", [TALLY] = "tally", [RECORDS] = "records", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_getfield(L, 1, "yields");
    lua_getfield(L, 1, "times");
    lua_getfield(L, 1, "labels");
    lua_getfield(L, 1, "brief");
    lua_getfield(L, 1, "scope");
    ks_selector selector = ks_selector_argument(L, 6);
    uint64_t text = kinds_with_text(L);
    reader *r = ks_new_userdata(L, READER_TYPE, sizeof *r);
    lua_pushvalue(L, 1);
    ks_set_attachment(L, -2);
    r->reads_everything = selector.labels.size || selector.fields.size;
    r->is_selective = r->reads_everything || selector.namespace.size;
    r->yields = (yield)luaL_checkoption(L, 2, NULL, yields);
    r->notes_times = lua_istable(L, 3);
    r->form = ks_summary_form_of(L, 4, 5);
    r->kinds_with_text = text;
    r->is_dump = ks_boolean_field(L, 1, "dump");
    r->needs_names = ks_boolean_field(L, 1, "needs_names");
    r->notes_names = ks_boolean_field(L, 1, "notes_names");
    r->default_kind = kind_option(L, "default_kind");
    r->stream.is_watch = ks_boolean_field(L, 1, "watch");
    luaL_argcheck(L, !r->stream.is_watch || r->yields == RECORDS, 1, "a watch yields records");
    return 1;
}

/* core.has_repeat(names) -> whether two of the hashes that readers have noted are the same */
static int has_repeat(lua_State *L) {
    ks_text names = ks_check_text(L, 1);
    size_t count = names.size / sizeof(uint64_t), room = 2 * count + 1;
    uint64_t *set = memset(lua_newuserdata(L, room * sizeof *set), 0, room * sizeof *set);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash;
        memcpy(&hash, names.data + i * sizeof hash, sizeof hash);
        size_t place = hash % room;
        while (set[place] && set[place] != hash) place = (place + 1) % room;
        if (set[place]) return ks_return_boolean(L, true);
        set[place] = hash;
    }
    return ks_return_boolean(L, false);
}

void ks_open_reader(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"read", read_some}, {"finish", finish}, {"next_page", next_page}, {0}};
    static const luaL_Reg functions[] = {{"reader", new_reader}, {"has_repeat", has_repeat}, {0}};
    ks_register_type(L, READER_TYPE, methods, close_reader);
    ks_add_functions(L, functions);
}
