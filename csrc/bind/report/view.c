/* core.view: the view of report/view.h as tables. */
#include "report/view.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/report/item.h"

/* ROWS_SLOT has the rows' tables in the order of the view's `rows`. */
enum { VALUE_SLOT = 1, MOST_SLOT, INCIDENTS_SLOT = MOST_SLOT + 2, ROWS_SLOT, VIEW_SLOT };

/* Pushes an item of the list at `index`; or nothing, past its end or if it is no list. */
static bool push_next(lua_State *L, int index, int position) {
    if (!lua_istable(L, index)) return false;
    lua_rawgeti(L, index, position);
    bool is_there = !lua_isnil(L, -1);
    if (!is_there) lua_pop(L, 1);
    return is_there;
}

static void set_size(lua_State *L, const char *key, size_t size) {
    ks_set_int(L, key, ks_int_of((int64_t)size));
}

static ks_view start_view(ks_call *call) {
    lua_State *L = call->L;
    ks_view view = {&call->arena, .is_wait = !ks_boolean_field(L, VALUE_SLOT, "items")};
    view.has_failed = view.is_wait && !ks_is(ks_text_field(L, VALUE_SLOT, "code"), "ok");
    if (view.is_wait) return view;
    view.has_policy = ks_boolean_field(L, VALUE_SLOT, "has_policy");
    view.has_warning =
        ks_boolean_field(L, VALUE_SLOT, "refused") || ks_boolean_field(L, VALUE_SLOT, "warnings");
    if (ks_push_own(L, VALUE_SLOT, "by_status") == LUA_TTABLE)
        view.current = ks_or(ks_int_field(L, -1, "Current"), 0);
    lua_pop(L, 1);
    return view;
}

static void add_incidents(lua_State *L, ks_view *view) {
    int64_t most = view->is_wait ? 0 : ks_or(ks_to_int(L, MOST_SLOT), INT32_MAX);
    for (int i = 1; i <= most && push_next(L, INCIDENTS_SLOT, i); lua_pop(L, 2), i++) {
        luaL_checktype(L, -1, LUA_TTABLE);
        ks_add_incident(view);
        ks_push_own(L, -1, "items");
        for (int j = 1; push_next(L, -1, j); lua_pop(L, 1), j++)
            ks_add_to_incident(view, ks_to_object_name(L));
    }
}

/* Pushes the table of the row that the item on top is the newest member of. */
static void join_row(lua_State *L, size_t index, size_t size) {
    if (size == 1) {
        lua_createtable(L, 0, 8);
        lua_pushvalue(L, -2);
        lua_setfield(L, -2, "item");
        lua_createtable(L, 1, 0);
        lua_setfield(L, -2, "members");
        lua_rawseti(L, ROWS_SLOT, (int)index + 1);
    }
    lua_rawgeti(L, ROWS_SLOT, (int)index + 1);
    ks_push_own(L, -1, "members");
    lua_pushvalue(L, -3);
    lua_rawseti(L, -2, (int)size);
    lua_pop(L, 1);
}

static void add_items(ks_call *call, ks_view *view) {
    enum { SCRATCH_SLOT = VIEW_SLOT + 1, GIVEN_SLOT, ITEMS_SLOT, ROW_OF_SLOT };
    lua_State *L = call->L;
    ks_call scratch;
    ks_begin_scratch(&scratch, L, VIEW_SLOT);
    ks_push_own(L, VALUE_SLOT, view->is_wait ? "targets" : "items");
    lua_newtable(L);
    lua_newtable(L);
    for (int i = 1; push_next(L, GIVEN_SLOT, i); i++) {
        ks_state_id state;
        ks_item shown = ks_to_shown(call, view->is_wait, &state);
        ks_arena_reset(&scratch.arena);
        size_t index = ks_add_to_view(view, &scratch.arena, &shown, state);
        join_row(L, index, view->rows.items[index].size);
        lua_rawseti(L, ROW_OF_SLOT, i);
        lua_rawseti(L, ITEMS_SLOT, i);
    }
    lua_setfield(L, VIEW_SLOT, "row_of");
    lua_setfield(L, VIEW_SLOT, "items");
    lua_settop(L, VIEW_SLOT);
}

static void push_row(lua_State *L, const ks_view *view, const ks_row *row) {
    lua_rawgeti(L, ROWS_SLOT, (int)(row - view->rows.items) + 1);
}

static void set_rows(lua_State *L, const char *key, const ks_view *view, ks_rows rows) {
    lua_createtable(L, (int)rows.count, 0);
    for (size_t i = 0; i < rows.count; i++) {
        push_row(L, view, rows.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, key);
}

static void set_fine(lua_State *L, const ks_view *view) {
    lua_createtable(L, (int)view->fine.count, 0);
    for (size_t i = 0; i < view->fine.count; i++) {
        push_row(L, view, view->fine.items[i]);
        ks_push_own(L, -1, "item");
        lua_rawseti(L, -3, (int)i + 1);
        lua_pop(L, 1);
    }
    lua_setfield(L, -2, "fine");
}

static void set_severity(lua_State *L, ks_severity severity) {
    static const char *const names[] = {NULL, "notice", "warning", "error"};
    ks_set_string(L, "severity", names[severity]);
}

static void fill_row(lua_State *L, const ks_view *view, const ks_row *row) {
    static const char *const outcomes[] = {"passed", "skipped", "failed"};
    push_row(L, view, row);
    ks_set_string(L, "state", ks_state_name(row->state));
    ks_set_boolean(L, "is_done", ks_is_row_done(row));
    set_severity(L, ks_severity_of(view, row));
    ks_set_string(L, "outcome", outcomes[ks_test_outcome_of(view, row)]);
    if (!ks_is(row->item.basis, "rule")) ks_set_text(L, "basis", row->item.basis);
    ks_push_texts(L, row->warnings);
    lua_setfield(L, -2, "warnings");
    if (row->shows_warnings)
        ks_set_text_even_if_empty(L, "shown_warnings", ks_join(view->arena, row->warnings, ", "));
    lua_pop(L, 1);
}

static void push_incident(lua_State *L, const ks_view *view, const ks_shown_incident *incident) {
    lua_createtable(L, 0, 6);
    lua_rawgeti(L, INCIDENTS_SLOT, (int)(incident - view->incidents.items) + 1);
    lua_setfield(L, -2, "about");
    push_row(L, view, incident->first);
    lua_setfield(L, -2, "first");
    set_rows(L, "rows", view, incident->rows);
    ks_set_string(L, "state", ks_state_name(incident->rows.items[0]->state));
    set_size(L, "count", incident->size);
    ks_set_int(L, "since", incident->since);
    for (size_t i = 0; i < incident->rows.count; i++) {
        push_row(L, view, incident->rows.items[i]);
        lua_pushvalue(L, -2);
        lua_setfield(L, -2, "incident");
        lua_pop(L, 1);
    }
}

static void set_incidents(lua_State *L, const ks_view *view) {
    int count = 0;
    lua_newtable(L);
    KS_EACH(ks_shown_incident, incident, view->incidents) {
        if (!incident->first) continue;
        push_incident(L, view, incident);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "incidents");
}

static void set_counts(lua_State *L, const char *key, ks_counts counts) {
    lua_createtable(L, (int)counts.count, 0);
    for (size_t i = 0; i < counts.count; i++) {
        lua_createtable(L, 0, 3);
        ks_set_text_even_if_empty(L, "name", counts.items[i].name);
        set_size(L, "count", counts.items[i].count);
        ks_set_string(L, "state", ks_state_name(counts.items[i].state));
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, key);
}

/* core.view(value, most_incidents?) -> view */
static int new_view(lua_State *L) {
    luaL_checktype(L, VALUE_SLOT, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, MOST_SLOT);
    ks_view view = start_view(&call);
    ks_push_own(L, VALUE_SLOT, "missing");
    ks_texts missing = ks_to_texts(&call);
    lua_pop(L, 1);
    ks_push_own(L, VALUE_SLOT, "incidents");
    lua_newtable(L);
    lua_newtable(L);
    add_incidents(L, &view);
    add_items(&call, &view);
    ks_finish_view(&view);
    KS_EACH(ks_row, row, view.rows) fill_row(L, &view, row);
    set_rows(L, "rows", &view, view.worst_first);
    set_rows(L, "others", &view, view.others);
    set_fine(L, &view);
    set_incidents(L, &view);
    set_counts(L, "causes", view.causes);
    set_counts(L, "totals", view.totals);
    set_size(L, "total", view.total);
    set_size(L, "unlisted", view.unlisted);
    set_size(L, "warned", view.warned);
    ks_set_boolean(L, "is_wait", view.is_wait);
    ks_set_string(L, "state", ks_state_name(view.state));
    set_severity(L, view.severity);
    ks_push_texts(L, view.is_wait ? ks_sorted_keys(view.arena, &view.missing) : missing);
    lua_setfield(L, -2, "missing");
    return 1;
}

const luaL_Reg ks_view_functions[] = {{"view", new_view}, {0}};
