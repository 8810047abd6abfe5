/* Text in aligned columns. A row is one string of cells that each end in a tab, which no printable
 * text holds. It is in C because a pod list has many rows. */
#include "base/escape.h"
#include "base/format.h"
#include "base/timestamp.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/table.h"

enum { MOST_COLUMNS = 16, GAP = 3 };

/* A cell with NULL data is shown as a dash. */
static int push_row(ks_call *call, const ks_text *cells, size_t count) {
    size_t bound = 0;
    for (size_t i = 0; i < count; i++) bound += ks_escaped_bound(cells[i]) + 2;
    char *start = ks_allocate(&call->arena, bound), *to = start;
    for (size_t i = 0; i < count; i++) {
        to = ks_write_printable(to, cells[i].data ? cells[i] : ks_text_of("-"));
        *to++ = '\t';
    }
    ks_push_text(call->L, ks_text_between(start, to));
    return 1;
}

/* core.row(cells, count) -> row */
static int make_row(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count > 0 && count <= MOST_COLUMNS, 2, "too few or too many columns");
    ks_text cells[MOST_COLUMNS];
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, 1, i + 1);
        cells[i] = lua_isnil(L, -1) ? (ks_text){0} : ks_check_text(L, -1);
    }
    ks_call call;
    ks_begin_call(&call, L, lua_gettop(L), KS_READ_SUMMARY);
    return push_row(&call, cells, (size_t)count);
}

enum { SUMMARY = 1, NOW, WITH_NAMESPACE, IS_WIDE };

/* Empty when the summary has no such time. */
static ks_text age_of(ks_call *call, const char *key) {
    ks_int time = ks_int_field(call->L, SUMMARY, key);
    if (!ks_has(time)) return (ks_text){0};
    return ks_age_format(&call->arena, call->context.now - ks_or(time, 0));
}

/* core.pod_row(summary, now?, with_namespace, is_wide) -> row */
static int make_pod_row(lua_State *L) {
    static const char *const wide_keys[] = {"ip", "node", "nominated_node", "readiness_gates"};
    luaL_checktype(L, SUMMARY, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, IS_WIDE, KS_READ_SUMMARY);
    ks_set_now(&call, NOW);
    ks_text cells[MOST_COLUMNS], *cell = cells, since_restart = age_of(&call, "last_restart");
    if (lua_toboolean(L, WITH_NAMESPACE)) *cell++ = ks_text_field(L, SUMMARY, "namespace");
    *cell++ = ks_text_field(L, SUMMARY, "name");
    *cell++ = ks_format(&call.arena, "%d/%d", ks_or(ks_int_field(L, SUMMARY, "ready_count"), 0),
                        ks_or(ks_int_field(L, SUMMARY, "container_count"), 0));
    *cell++ = ks_text_field(L, SUMMARY, "display");
    *cell++ = ks_format(&call.arena, since_restart.size ? "%d (%t ago)" : "%d",
                        ks_or(ks_int_field(L, SUMMARY, "restarts"), 0), since_restart);
    *cell++ = ks_either(age_of(&call, "created"), ks_text_of("<unknown>"));
    for (size_t i = 0; lua_toboolean(L, IS_WIDE) && i < KS_COUNT(wide_keys); i++) {
        *cell++ = ks_either(ks_text_field(L, SUMMARY, wide_keys[i]), ks_text_of("<none>"));
    }
    *cell++ = ks_text_field(L, SUMMARY, "cause");
    return push_row(&call, cells, (size_t)(cell - cells));
}

/* The text lives as long as the table holds it. */
static ks_text row_at(lua_State *L, int index) {
    lua_rawgeti(L, 1, index);
    ks_text row = ks_to_text(L, -1);
    lua_pop(L, 1);
    return row;
}

/* Takes the first cell off a row. False when there is none. */
static bool take_cell(ks_text *row, ks_text *cell) {
    const char *tab = row->size ? memchr(row->data, '\t', row->size) : NULL;
    if (!tab) return false;
    *cell = ks_text_between(row->data, tab);
    *row = ks_text_between(tab + 1, row->data + row->size);
    return true;
}

/* core.align(rows) -> lines */
static int align(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    int count = ks_array_length(L, 1);
    size_t widths[MOST_COLUMNS] = {0};
    ks_text cell;
    for (int i = 1; i <= count; i++) {
        ks_text row = row_at(L, i);
        for (size_t column = 0; column < MOST_COLUMNS && take_cell(&row, &cell); column++) {
            if (cell.size > widths[column]) widths[column] = cell.size;
        }
    }
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (int i = 1; i <= count; i++) {
        ks_text row = row_at(L, i);
        for (size_t column = 0; column < MOST_COLUMNS && take_cell(&row, &cell); column++) {
            luaL_addlstring(&out, cell.data, cell.size);
            for (size_t used = cell.size; row.size && used < widths[column] + GAP; used++) {
                luaL_addchar(&out, ' ');
            }
        }
        luaL_addchar(&out, '\n');
    }
    luaL_pushresult(&out);
    return 1;
}

const luaL_Reg ks_grid_functions[] = {
    {"row", make_row}, {"pod_row", make_pod_row}, {"align", align}, {0}};
