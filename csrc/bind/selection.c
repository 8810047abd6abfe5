#include "bind/selection.h"

#include "bind/modules.h"
#include "bind/pods.h"
#include "bind/record.h"
#include "bind/slice.h"

#define SELECTION_TYPE "kubestatus.Selection"

/* The caller decodes these, which takes far longer than giving them. */
enum { MOST_RECORDS_WITH_TEXT = 4 };

ks_selection *ks_push_selection(lua_State *L) {
    return ks_new_userdata(L, SELECTION_TYPE, sizeof(ks_selection));
}

/* The collector does not see a record's size, and would free it late. */
ks_selection *ks_selection_argument(ks_call *call, int index) {
    lua_State *L = call->L;
    if (!lua_istable(L, index)) return luaL_checkudata(L, index, SELECTION_TYPE);
    size_t count = 0;
    while (lua_rawgeti(L, index, (int)count + 1), !lua_isnil(L, -1)) lua_pop(L, 1), count++;
    lua_pop(L, 1);
    ks_selection *selection = ks_push_selection(L);
    ks_reserve_matches(selection, &call->arena, count);
    for (size_t i = 0; i < count; i++) {
        ks_record **reference = ks_record_in(L, index, i);
        ks_add_match(selection, *reference);
        *reference = NULL;
    }
    return selection;
}

/* selection:take(sink, now) -> items, has_more */
static int take(lua_State *L) {
    enum { SINK = 2, NOW };
    ks_selection *selection = luaL_checkudata(L, 1, SELECTION_TYPE);
    ks_call call;
    ks_begin_call(&call, L, NOW, KS_READ_EVERYTHING);
    ks_set_now(&call, NOW);
    ks_pod_form form = ks_pod_form_of(L, SINK);
    bool yields_records = ks_is(ks_text_field(L, SINK, "yields"), "records");
    int most = yields_records && ks_boolean_field(L, SINK, "text") ? MOST_RECORDS_WITH_TEXT : -1;
    ks_pod_writer writer;
    if (form.counts) lua_getfield(L, SINK, "tally");
    if (!yields_records) ks_start_pods(&writer, &call, form, lua_gettop(L));
    lua_newtable(L);
    const ks_arena mark = call.arena;
    bool has_more = true;
    int count = 0;
    for (ks_slice slice = {0}; count != most && ks_may_step(&slice);) {
        if (ks_match_next(selection, &call.arena)) continue;
        const ks_selected *match = ks_next_match(selection);
        if (!(has_more = match != NULL)) break;
        yields_records ? ks_push_record(L, match->record)
                       : ks_write_stored_pod(&writer, match->record);
        if (!form.counts) lua_rawseti(L, -2, ++count);
        ks_arena_rewind(&call.arena, mark);
    }
    if (!yields_records) ks_end_pods(&writer);
    lua_pushboolean(L, has_more);
    return 2;
}

static int close_selection(lua_State *L) {
    ks_selection_free(luaL_checkudata(L, 1, SELECTION_TYPE));
    return 0;
}

void ks_open_selection(lua_State *L) {
    ks_register_type(L, SELECTION_TYPE, (const luaL_Reg[]){{"take", take}, {0}}, close_selection);
}
