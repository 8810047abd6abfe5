/* core.reader: takes a list or a watch in pieces, and yields summaries, records or counts. */
#include "bind/reader/reader.h"

#include "bind/dump/input.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/store.h"
#include "bind/system/http.h"

#define READER_TYPE "kubestatus.Reader"

/* Reads straight from the piece when nothing is left over from the last one. */
static void read_bytes(batch *b, ks_text bytes) {
    ks_buffer *unconsumed = &b->r->unconsumed;
    bool is_joined = unconsumed->size > 0;
    if (is_joined) {
        keep(b->call.L, unconsumed, bytes);
        bytes = ks_buffer_text(unconsumed);
    }
    ks_read_frames(b, &bytes);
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

/* Raises the fields of the option `times`, which the readers of one dump share. */
static void note_times(batch *b) {
    lua_State *L = b->call.L;
    ks_push_attachment(L, READER_SLOT);
    lua_getfield(L, -1, "times");
    ks_set_int(L, "newest", ks_max(ks_int_field(L, -1, "newest"), b->newest));
    ks_set_int(L, "relied_on", ks_max(ks_int_field(L, -1, "relied_on"), b->call.context.relied_on));
}

/* reader:read(bytes | transfer | input, tally?) -> items | tally
 */
static int read_some(lua_State *L) {
    batch b;
    reader *r = b.r = check_reader(L);
    ks_text bytes = ks_input_piece(L, BYTES_SLOT);
    if (!bytes.data) bytes = ks_check_bytes(L, BYTES_SLOT);
    if (!r->form.counts) {
        lua_settop(L, BYTES_SLOT);
        lua_newtable(L);
    }
    luaL_checktype(L, OUTPUT_SLOT, LUA_TTABLE);
    ks_begin_call(&b.call, L, OUTPUT_SLOT, r->reading);
    ks_use_scratch(&b.call, &r->scratch);
    b.outlines.count = 0;
    if (ks_reads_paths(&r->form)) b.call.input.outlines = &b.outlines;
    b.count = 0;
    b.newest = (ks_int){0};
    ks_push_attachment(L, READER_SLOT);
    b.expected = (ks_type){ks_text_field(L, -1, "api_version"), ks_text_field(L, -1, "kind")};
    lua_getfield(L, -1, "store");
    b.store = lua_isnil(L, -1) ? NULL : ks_check_store(L, lua_gettop(L));
    lua_pop(L, 1);
    lua_getfield(L, -1, "now");
    ks_set_now(&b.call, lua_gettop(L));
    lua_getfield(L, -2, "scope");
    b.selector = ks_selector_argument(L, lua_gettop(L));
    if (!r->yields_records) ks_start_pods(&b.pods, &b.call, r->form, OUTPUT_SLOT);

    r->is_out_of_step = true;
    read_bytes(&b, bytes);
    r->is_out_of_step = false;
    if (!r->yields_records) ks_end_pods(&b.pods);
    if (r->notes_times) note_times(&b);
    ks_keep_scratch(&b.call, &r->scratch);
    lua_pushvalue(L, OUTPUT_SLOT);
    return 1;
}

/* reader:pod_count() -> how many records of pods it has given */
static int pod_count(lua_State *L) {
    return ks_return_int(L, ks_int_of(check_reader(L)->pod_records));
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
    ks_buffer_free(&r->scratch);
    for (size_t i = 0; i < KIND_BITS; i++) ks_drop_family(&r->families[i]);
    ks_assign(&r->newest, NULL);
    ks_drop_waiting(r);
    r->is_out_of_step = true;
    return 0;
}

/* reader:start(default_kind?). Begins another input, whose records may share with the last's. */
static int start(lua_State *L) {
    reader *r = check_reader(L);
    ks_text name = ks_to_text(L, 2);
    const ks_kind *kind = name.size ? ks_kind_named(name, (ks_text){0}) : NULL;
    luaL_argcheck(L, kind != &ks_custom_kind, 2, "a built-in kind expected");
    r->default_kind = kind;
    ks_restart_stream(&r->stream);
    ks_drop_waiting(r);
    r->unconsumed.size = r->names.size = r->assumed_pods = r->untyped = 0;
    r->has_items = r->is_in_capture = false;
    return 0;
}

/* It is true, or a set of built-in kinds and "custom". */
static uint64_t kinds_option(lua_State *L, const char *option, uint64_t by_default) {
    lua_getfield(L, 1, option);
    if (!lua_istable(L, -1)) return lua_toboolean(L, -1) ? UINT64_MAX : by_default;
    uint64_t kinds = ks_boolean_field(L, -1, "custom") ? bit_of(&ks_custom_kind) : 0;
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if (ks_boolean_field(L, -1, (*kind)->name)) kinds |= bit_of(*kind);
    }
    return kinds;
}

/* core.reader(options) -> reader */
static int new_reader(lua_State *L) {
    static const char *const yields[] = {"records", "summaries", "tally", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_getfield(L, 1, "yields");
    lua_getfield(L, 1, "times");
    lua_getfield(L, 1, "scope");
    ks_selector selector = ks_selector_argument(L, 4);
    uint64_t text = kinds_option(L, "text", 0), only = kinds_option(L, "only_kinds", UINT64_MAX);
    reader *r = ks_new_userdata(L, READER_TYPE, sizeof *r);
    lua_pushvalue(L, 1);
    ks_set_attachment(L, -2);
    bool has_selectors = selector.labels.size || selector.fields.size;
    r->is_selective = has_selectors || selector.namespace.size;
    r->yields_records = luaL_checkoption(L, 2, NULL, yields) == 0;
    r->form = ks_pod_form_of(L, 1);
    r->reading = r->yields_records || has_selectors ? KS_READ_EVERYTHING : ks_reading_for(&r->form);
    r->notes_times = lua_istable(L, 3);
    r->kinds_with_text = text;
    r->is_dump = ks_boolean_field(L, 1, "dump");
    r->needs_names = ks_boolean_field(L, 1, "needs_names");
    r->notes_names = ks_boolean_field(L, 1, "notes_names");
    r->only_kinds = only;
    r->only_namespace = ks_text_field(L, 1, "only_namespace");
    r->stream.is_watch = ks_boolean_field(L, 1, "watch");
    luaL_argcheck(L, !r->stream.is_watch || r->yields_records, 1, "a watch yields records");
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
    static const luaL_Reg methods[] = {{"start", start},         {"read", read_some},
                                       {"pod_count", pod_count}, {"finish", finish},
                                       {"next_page", next_page}, {0}};
    static const luaL_Reg functions[] = {{"reader", new_reader}, {"has_repeat", has_repeat}, {0}};
    ks_register_type(L, READER_TYPE, methods, close_reader);
    ks_add_functions(L, functions);
}
