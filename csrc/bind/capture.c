/* Captures: a snapshot of stores, writing that out, and what a store takes back from one. */
#include "bind/capture.h"

#include "bind/helm/helm.h"
#include "bind/modules.h"
#include "bind/store.h"
#include "capture/file.h"
#include "capture/format.h"
#include "capture/json.h"
#include "capture/object.h"
#include "helm/releases.h"
#include "kinds/registry.h"

#define FILE_TYPE "kubestatus.CaptureFile"

enum { FILE_SLOT = 1, ITEMS_SLOT, STORE_SLOT, HISTORIES_SLOT, PRESERVED_SLOT };

typedef struct {
    ks_file file;
    ks_buffer line;
    ks_placeholders placeholders;
} handle;

/* NOLINTNEXTLINE(misc-no-recursion): the item's schema bounds it. */
static void push_value(lua_State *L, const ks_value *value) {
    luaL_checkstack(L, 3, NULL);
    switch (value->type) {
    case KS_STRING: ks_push_text(L, value->text); return;
    case KS_INTEGER: ks_push_integer(L, ks_or(value->number, 0)); return;
    case KS_BOOLEAN: lua_pushboolean(L, value->is_true); return;
    default: lua_newtable(L);
    }
    KS_EACH(ks_value, child, ks_children(value)) {
        value->type == KS_OBJECT ? ks_push_text(L, child->key)
                                 : ks_push_integer(L, child->position);
        push_value(L, child);
        lua_rawset(L, -3);
    }
}

void ks_push_capture_item(ks_call *call, ks_text kind, ks_text json) {
    const ks_schema *schema;
    const void *item = ks_read_capture_item(&call->input, kind, json, &schema);
    ks_value value = ks_value_of_struct(&call->arena, schema, item);
    push_value(call->L, &value);
}

/* Adds to the list on top what Lua keeps with the scope at `index`. */
static void describe_answer(lua_State *L, int index, const ks_scope *scope) {
    int failure = lua_gettop(L) + 1, resource = failure + 1;
    lua_getfield(L, index, "failure");
    lua_getfield(L, index, "resource");
    lua_pushvalue(L, failure - 1);
    if (lua_istable(L, failure) && scope->coverage == KS_REFUSED) {
        ks_set_text(L, "refusal", ks_text_field(L, failure, "message"));
        ks_set_int(L, "http_status", ks_int_field(L, failure, "http_status"));
        if (ks_text_field(L, failure, "absent").size) ks_set_boolean(L, "absent", true);
    }
    if (lua_istable(L, resource) && ks_kind_named(scope->kind, scope->api_version)->is_custom) {
        ks_set_text(L, "plural", ks_text_field(L, resource, "plural"));
        ks_set_boolean(L, "cluster_scoped", !ks_boolean_field(L, resource, "namespaced"));
        lua_getfield(L, resource, "names");
        lua_setfield(L, -2, "names");
        lua_getfield(L, resource, "has_status");
        bool lacks_status = lua_isboolean(L, -1) && !lua_toboolean(L, -1);
        lua_pop(L, 1);
        ks_set_boolean(L, "lacks_status", lacks_status);
    }
    lua_settop(L, failure - 1);
}

static void push_list(lua_State *L, int store_index, const ks_scope *scope) {
    ks_push_scope(L, store_index, scope);
    lua_createtable(L, 0, 8);
    ks_set_scope_names(L, scope);
    ks_set_boolean(L, "listed", scope->coverage == KS_LISTED);
    describe_answer(L, lua_gettop(L) - 1, scope);
    lua_remove(L, -2);
}

static const char *source_of(const ks_store *store) {
    if (!store->is_closed_world || store->is_of_cluster) return "cluster";
    return store->is_in_given_order ? "dump" : "cache";
}

/* core.snapshot(stores, now) -> store, head */
static int snapshot(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_set_now(&call, 2);
    ks_store *store = ks_push_store(L);
    store->is_closed_world = true;
    lua_newtable(L);
    int head = lua_gettop(L), lists = head + 1, count = 0;
    lua_newtable(L);
    const ks_store *other = store;
    for (int i = 1; lua_rawgeti(L, 1, i), !lua_isnil(L, -1); i++, lua_pop(L, 1)) {
        other = ks_check_store(L, lists + 1);
        ks_store_absorb(store, &call.context, other);
        KS_EACH_IN_INDEX(const ks_scope, scope, &other->scopes) {
            if (scope->is_in_parts || (scope->coverage < KS_LISTED && !scope->first)) continue;
            push_list(L, lists + 1, scope);
            lua_rawseti(L, lists, ++count);
        }
    }
    lua_settop(L, lists);
    ks_mark_array(L);
    lua_setfield(L, head, "lists");
    ks_set_string(L, "kind", "Capture");
    ks_set_int(L, "format_version", ks_int_of(KS_CAPTURE_VERSION));
    ks_set_int(L, "now", ks_int_of(call.context.now));
    ks_set_int(L, "seen_until", call.context.seen_until);
    ks_set_string(L, "source", source_of(other));
    if (other->is_partial) ks_set_boolean(L, "partial", true);
    return 2;
}

/* core.restore(store, head) -> the scope of each of its lists */
static int restore(lua_State *L) {
    ks_store *store = ks_check_store(L, 1);
    luaL_argcheck(L, store->is_closed_world, 1, "a closed world expected");
    luaL_checktype(L, 2, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    store->is_of_cluster = ks_is(ks_text_field(L, 2, "source"), "cluster");
    store->is_in_given_order = ks_is(ks_text_field(L, 2, "source"), "dump");
    store->is_partial |= ks_boolean_field(L, 2, "partial");
    ks_scopes parts = {0};
    lua_getfield(L, 2, "lists");
    for (int i = 1; lua_istable(L, -1) && (lua_rawgeti(L, -1, i), !lua_isnil(L, -1)); i++) {
        ks_demand list = ks_demand_argument(L, lua_gettop(L));
        ks_scope *part = ks_add_part(store, &call.arena, list, ks_boolean_field(L, -1, "listed"));
        *(ks_scope **)ks_list_add(&call.arena, &parts, sizeof(ks_scope *)) = part;
        lua_pop(L, 1);
    }
    ks_push_scopes(L, 1, parts);
    return 1;
}

static void check(ks_call *call, ks_text path, const char *reason) {
    if (!reason) return;
    ks_input_failure(call->L,
                     ks_format(&call->arena, "cannot write the capture \"%t\": %s", path, reason));
}

static void put(ks_call *call, handle *it, const char *before, ks_text text) {
    ks_text path = ks_text_of(it->file.path);
    check(call, path, ks_file_write(&it->file, ks_text_of(before)));
    check(call, path, ks_file_write(&it->file, text));
}

/* core.capture_file(path) -> file */
static int new_file(lua_State *L) {
    ks_text path = ks_check_text(L, 1);
    ks_call call;
    ks_begin_call(&call, L, 1, KS_READ_EVERYTHING);
    handle *it = ks_new_userdata(L, FILE_TYPE, sizeof *it);
    check(&call, path, ks_file_open(&it->file, path));
    return 1;
}

/* file:write(items, store, histories, is_preserved?). The first is the JSON of its own items. */
static int write_file(lua_State *L) {
    handle *it = luaL_checkudata(L, FILE_SLOT, FILE_TYPE);
    luaL_argcheck(L, it->file.stream, FILE_SLOT, "the file is closed");
    ks_text items = ks_check_text(L, ITEMS_SLOT);
    const ks_store *store = ks_check_store(L, STORE_SLOT);
    luaL_checktype(L, HISTORIES_SLOT, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, PRESERVED_SLOT, KS_READ_EVERYTHING);
    put(&call, it, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[\n", items);
    ks_helm_reader reader = ks_push_helm_reader(&call);
    ks_saved_list all = ks_save_store(&call.arena, store);
    for (int i = 1; lua_rawgeti(L, HISTORIES_SLOT, i), !lua_isnil(L, -1); i++, lua_pop(L, 1)) {
        ks_save_history(&call.arena, &all, ks_check_history(L, lua_gettop(L)),
                        lua_toboolean(L, PRESERVED_SLOT));
    }
    const ks_arena mark = call.arena;
    KS_EACH(ks_saved, saved, all) {
        ks_arena_rewind(&call.arena, mark);
        ks_value value = ks_saved_value(&reader, &it->placeholders, saved);
        it->line.size = 0;
        ks_append_json(&call.arena, &it->line, &value);
        put(&call, it, ",\n", ks_buffer_text(&it->line));
    }
    put(&call, it, "\n", ks_text_of("]}\n"));
    check(&call, ks_text_of(it->file.path), ks_file_commit(&it->file));
    return 0;
}

static int close_file(lua_State *L) {
    handle *it = luaL_checkudata(L, FILE_SLOT, FILE_TYPE);
    ks_file_close(&it->file);
    ks_buffer_free(&it->line);
    ks_index_free(&it->placeholders.seen, NULL);
    return 0;
}

void ks_open_capture(lua_State *L) {
    ks_register_type(L, FILE_TYPE, (const luaL_Reg[]){{"write", write_file}, {0}}, close_file);
    static const luaL_Reg functions[] = {
        {"snapshot", snapshot}, {"restore", restore}, {"capture_file", new_file}, {0}};
    ks_add_functions(L, functions);
}
