/* A row is one line of cells that each end in a tab, which no printable text holds. */
#include "bind/text/grid.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "bind/arguments.h"
#include "bind/modules.h"

#define GRID_TYPE "kubestatus.Grid"

/* Both are kubectl's. */
enum { GAP = 3, LEAST_WIDTH = 6 };

typedef struct {
    ks_buffer rows;
    size_t heading_size; /* at the start of `rows`, until it has been taken */
    size_t status_column, count;
    size_t widths[]; /* with the gap; they never shrink */
} grid;

static ks_text row_of(ks_arena *arena, ks_texts cells) {
    size_t bound = 1;
    KS_EACH(ks_text, cell, cells) bound += ks_escaped_bound(*cell) + 2;
    char *start = ks_allocate(arena, bound), *to = start;
    KS_EACH(ks_text, cell, cells) {
        to = ks_write_printable(to, cell->data ? *cell : ks_text_of("-"));
        *to++ = '\t';
    }
    *to++ = '\n';
    return ks_text_between(start, to);
}

void ks_push_row(ks_call *call, ks_texts cells) {
    ks_push_text(call->L, row_of(&call->arena, cells));
}

static void append(lua_State *L, grid *g, ks_text row) {
    if (!ks_buffer_append(&g->rows, row)) luaL_error(L, "not enough memory");
}

/* core.grid(headings, hides_them) -> grid */
static int new_grid(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_texts headings = ks_texts_argument(&call, 1);
    grid *g = ks_new_userdata(L, GRID_TYPE, sizeof *g + headings.count * sizeof *g->widths);
    g->status_column = g->count = headings.count;
    for (size_t i = 0; i < headings.count; i++) {
        g->widths[i] = LEAST_WIDTH;
        if (ks_is(headings.items[i], "STATUS")) g->status_column = i;
    }
    if (headings.count && !lua_toboolean(L, 2)) append(L, g, row_of(&call.arena, headings));
    g->heading_size = g->rows.size;
    return 1;
}

/* grid:add(row | cells) */
static int add(lua_State *L) {
    grid *g = luaL_checkudata(L, 1, GRID_TYPE);
    if (!lua_istable(L, 2)) {
        append(L, g, ks_check_text(L, 2));
        return 0;
    }
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    luaL_checkstack(L, (int)g->count, NULL);
    ks_texts cells = {0};
    for (size_t i = 0; i < g->count; i++) {
        lua_rawgeti(L, 2, (int)i + 1);
        ks_texts_add(&call.arena, &cells, lua_isnil(L, -1) ? (ks_text){0} : ks_check_text(L, -1));
    }
    append(L, g, row_of(&call.arena, cells));
    return 0;
}

/* grid:clear() */
static int clear(lua_State *L) {
    grid *g = luaL_checkudata(L, 1, GRID_TYPE);
    g->rows.size = g->heading_size;
    return 0;
}

static size_t characters_in(ks_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

static void widen(grid *g) {
    for (ks_text rows = ks_buffer_text(&g->rows), row, cell; ks_next_part(&rows, '\n', &row);) {
        for (size_t i = 0; i < g->count && ks_next_part(&row, '\t', &cell); i++) {
            size_t width = characters_in(cell) + GAP;
            if (width > g->widths[i]) g->widths[i] = width;
        }
    }
}

/* grid:take(statuses?) -> lines? */
static int take(lua_State *L) {
    grid *g = luaL_checkudata(L, 1, GRID_TYPE);
    if (g->rows.size == g->heading_size) return 0;
    widen(g);
    bool paints = lua_istable(L, 2);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (ks_text rows = ks_buffer_text(&g->rows), row, cell; ks_next_part(&rows, '\n', &row);) {
        for (size_t i = 0; ks_next_part(&row, '\t', &cell); i++) {
            ks_text shown = cell;
            if (paints && i == g->status_column) {
                ks_push_text(L, cell);
                lua_rawget(L, 2);
                shown = ks_either(ks_to_text(L, -1), cell); /* which the table keeps */
                lua_pop(L, 1);
            }
            luaL_addlstring(&out, shown.data, shown.size);
            size_t width = row.size && i < g->count ? g->widths[i] : 0;
            for (size_t used = characters_in(cell); used < width; used++) luaL_addchar(&out, ' ');
        }
        luaL_addchar(&out, '\n');
    }
    luaL_pushresult(&out);
    g->rows.size = g->heading_size = 0;
    return 1;
}

static int close_grid(lua_State *L) {
    grid *g = luaL_checkudata(L, 1, GRID_TYPE);
    ks_buffer_free(&g->rows);
    g->heading_size = 0;
    return 0;
}

void ks_open_grid(lua_State *L) {
    static const luaL_Reg methods[] = {{"add", add}, {"clear", clear}, {"take", take}, {0}};
    static const luaL_Reg functions[] = {{"grid", new_grid}, {0}};
    ks_register_type(L, GRID_TYPE, methods, close_grid);
    ks_add_functions(L, functions);
}
