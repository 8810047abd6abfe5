/* core.report: the report of report/report.h, which takes its items one at a time so that the
 * caller can yield between them. */
#include "report/report.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/report/item.h"
#include "report/shape.h"

#define REPORT_TYPE "kubestatus.ReportBuilder"

enum { ARGUMENTS = 4, KEPT_SLOT = ARGUMENTS + 2 };

/* Its attachment has a list of items for each ks_listing, and as keys the blocks of its arena. */
typedef struct {
    lua_State *L;
    ks_arena arena;
    ks_report report;
    int healthy;
    bool is_finished;
} builder;

static void *new_block(void *owner, size_t size) {
    lua_State *L = ((builder *)owner)->L;
    void *block = lua_newuserdata(L, size);
    lua_pushboolean(L, true);
    lua_rawset(L, KEPT_SLOT);
    return block;
}

static builder *begin(ks_call *call, lua_State *L) {
    builder *b = luaL_checkudata(L, 1, REPORT_TYPE);
    luaL_argcheck(L, !b->is_finished, 1, "the report is finished");
    ks_begin_scratch(call, L, ARGUMENTS);
    ks_push_attachment(L, 1);
    b->L = L;
    return b;
}

/* core.report(lists_only_trouble?) -> builder */
static int new_report(lua_State *L) {
    bool lists_only_trouble = lua_toboolean(L, 1);
    builder *b = ks_new_userdata(L, REPORT_TYPE, sizeof *b);
    lua_createtable(L, 2, 0);
    for (int listing = KS_AMONG_TROUBLED; listing <= KS_AMONG_HEALTHY; listing++) {
        lua_newtable(L);
        lua_rawseti(L, -2, listing);
    }
    ks_set_attachment(L, -2);
    /* Nothing raises through it, and it has no block yet. */
    b->arena = (ks_arena){(char *)b, .source = new_block, .owner = b};
    b->report = (ks_report){&b->arena, .lists_only_trouble = lists_only_trouble};
    return 1;
}

/* builder:add(item, missing?) */
static int add(lua_State *L) {
    ks_call call;
    builder *b = begin(&call, L);
    ks_state_id state;
    lua_pushvalue(L, 2);
    ks_item shown = ks_to_shown(&call, false, &state);
    lua_pushvalue(L, 3);
    ks_note_missing(&b->report, &shown, ks_to_texts(&call));
    ks_listing listing = ks_count_item(&b->report, &call.arena, &shown);
    if (listing == KS_LEFT_OUT) return 0;
    lua_rawgeti(L, KEPT_SLOT, (int)listing);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, listing == KS_AMONG_HEALTHY ? ++b->healthy : (int)b->report.troubles.count);
    return 0;
}

/* builder:note_root(extra) */
static int note_root(lua_State *L) {
    ks_call call;
    builder *b = begin(&call, L);
    lua_pushvalue(L, 2);
    ks_item item = ks_to_item(&call);
    ks_note_root(&b->report, &call.arena, &item);
    return 0;
}

/* builder:is_told(extra) -> boolean */
static int is_told(lua_State *L) {
    ks_call call;
    builder *b = begin(&call, L);
    lua_pushvalue(L, 2);
    return ks_return_boolean(L, ks_is_told_as_root(&b->report, &call.arena, ks_to_object_name(L)));
}

static void push_item(lua_State *L, ks_listing listing, size_t index) {
    lua_rawgeti(L, KEPT_SLOT, (int)listing);
    lua_rawgeti(L, -1, (int)index + 1);
    lua_remove(L, -2);
}

static void set_items(lua_State *L, const builder *b) {
    int count = 0;
    lua_createtable(L, (int)b->report.troubles.count + b->healthy, 0);
    KS_EACH(ks_trouble, trouble, b->report.troubles) {
        push_item(L, KS_AMONG_TROUBLED, trouble->arrival);
        lua_rawseti(L, -2, ++count);
    }
    for (int i = 0; i < b->healthy; i++) {
        push_item(L, KS_AMONG_HEALTHY, (size_t)i);
        lua_rawseti(L, -2, ++count);
    }
    ks_mark_array(L);
    lua_setfield(L, -2, "items");
}

static void push_name(lua_State *L, ks_object_name name) {
    lua_createtable(L, 0, 3);
    ks_set_text(L, "kind", name.kind);
    ks_set_text(L, "namespace", name.namespace);
    ks_set_text(L, "name", name.name);
}

static void push_incident(ks_call *call, const ks_incident *incident) {
    static const char *const of_first[] = {"cause", "fault", "detail", "hint"};
    lua_State *L = call->L;
    ks_state_id state;
    push_item(L, KS_AMONG_TROUBLED, incident->items.items[0]->arrival);
    ks_item first = ks_to_shown(call, false, &state);
    lua_createtable(L, 0, 6);
    for (size_t i = 0; i < KS_COUNT(of_first); i++) {
        ks_push_own(L, -2, of_first[i]);
        lua_setfield(L, -2, of_first[i]);
    }
    if (incident->has_root) {
        push_name(L, first.root.kind.data ? first.root : first.object);
        lua_setfield(L, -2, "root");
    }
    lua_createtable(L, (int)incident->items.count, 0);
    for (size_t i = 0; i < incident->items.count; i++) {
        push_name(L, incident->items.items[i]->object);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "items");
    lua_remove(L, -2);
}

static void set_incidents(ks_call *call, ks_incidents incidents) {
    lua_State *L = call->L;
    lua_createtable(L, (int)incidents.count, 0);
    for (size_t i = 0; i < incidents.count; i++) {
        push_incident(call, &incidents.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    ks_mark_array(L);
    lua_setfield(L, -2, "incidents");
}

static void set_counts(lua_State *L, const char *key, const ks_dictionary *counts) {
    lua_createtable(L, 0, (int)counts->terms.count);
    KS_EACH(ks_term, term, counts->terms) {
        ks_push_text(L, term->key);
        ks_push_integer(L, (int64_t)term->value);
        lua_rawset(L, -3);
    }
    lua_setfield(L, -2, key);
}

static void set_kinds(lua_State *L, const char *key, ks_texts kinds) {
    if (kinds.count == 0) return;
    ks_push_texts(L, kinds);
    lua_setfield(L, -2, key);
}

static ks_gaps gaps_arguments(ks_call *call) {
    enum { UNREAD = 2, FAILURES, LACKS_EVENTS };
    lua_State *L = call->L;
    luaL_checktype(L, FAILURES, LUA_TTABLE);
    lua_pushvalue(L, UNREAD);
    ks_gaps gaps = {ks_to_texts(call), .lacks_events = lua_toboolean(L, LACKS_EVENTS)};
    for (lua_pushnil(L); lua_next(L, FAILURES); lua_pop(L, 1)) {
        int64_t status = ks_or(ks_int_field(L, -1, "http_status"), 0);
        ks_term_for(&call->arena, &gaps.errors, ks_to_text(L, -2))->value = (size_t)status;
    }
    return gaps;
}

/* builder:finish(unread, failures, lacks_events?) -> report */
static int finish(lua_State *L) {
    ks_call call;
    builder *b = begin(&call, L);
    ks_report *report = &b->report;
    ks_gaps gaps = gaps_arguments(&call);
    ks_texts missing = ks_missing_kinds(report, &gaps), refused = {0};
    KS_EACH(ks_text, kind, missing) {
        if (ks_is_refused_kind(&gaps, *kind)) ks_texts_add(&call.arena, &refused, *kind);
    }
    ks_order_troubles(report);
    lua_newtable(L);
    ks_set_int(L, "format_version", ks_int_of(KS_REPORT_VERSION));
    ks_set_int(L, "total", ks_int_of((int64_t)report->total));
    set_counts(L, "by_status", &report->by_status);
    set_counts(L, "by_cause", &report->by_cause);
    set_items(L, b);
    set_incidents(&call, ks_find_incidents(report));
    set_kinds(L, "missing", missing);
    set_kinds(L, "refused", refused);
    /* LuaJIT may keep a builder for good, through a closure that a trace has called. */
    lua_newtable(L);
    ks_set_attachment(L, 1);
    b->is_finished = true;
    return 1;
}

void ks_open_report(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"note_root", note_root}, {"is_told", is_told}, {"add", add}, {"finish", finish}, {0}};
    luaL_newmetatable(L, REPORT_TYPE);
    ks_add_functions(L, methods);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
    ks_add_functions(L, (const luaL_Reg[]){{"report", new_report}, {0}});
}
