/* What output formats need of render/: cells, quoting, and the fixed parts of the HTML page. */
#include "base/words.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "render/cells.h"
#include "render/page.h"
#include "render/quote.h"

/* It may be infinite. */
static int64_t room_argument(lua_State *L, int index) {
    lua_Number room = luaL_checknumber(L, index);
    return room < 0 ? -1 : room < INT32_MAX ? (int64_t)room : INT32_MAX;
}

/* core.width(text) -> cells */
static int width(lua_State *L) {
    ks_push_integer(L, ks_width(ks_check_text(L, 1)));
    return 1;
}

static int cut_with(lua_State *L, ks_text (*cut)(ks_arena *, ks_text, int64_t)) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_push_text(L, cut(&call.arena, ks_check_text(L, 1), room_argument(L, 2)));
    return 1;
}

/* core.clip(text, room) -> text */
static int clip(lua_State *L) { return cut_with(L, ks_clip); }

/* core.clean_cells(cells) -> the width of the widest. It makes each safe to print. */
static int clean_cells(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    int64_t widest = 0;
    for (int i = 1; lua_rawgeti(L, 1, i), !lua_isnil(L, -1); lua_pop(L, 1), i++) {
        ks_arena_reset(&call.arena);
        ks_text given = ks_check_text(L, lua_gettop(L));
        ks_text clean =
            ks_without_command(&call.arena, ks_printable(&call.arena, given), KS_SPELT_COLON);
        widest = ks_at_least(widest, ks_width(clean));
        if (clean.data == given.data) continue;
        ks_push_text(L, clean);
        lua_rawseti(L, 1, i);
    }
    return ks_return_int(L, ks_int_of(widest));
}

/* core.cell(text, room, width) -> the text as clipped to the room, the spaces that fill the width
 */
static int cell(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    ks_text given = ks_check_text(L, 1), text = ks_clip(&call.arena, given, room_argument(L, 2));
    size_t spaces = (size_t)ks_at_least(room_argument(L, 3) - ks_width(text), 0);
    text.data == given.data ? lua_pushvalue(L, 1) : ks_push_text(L, text);
    ks_push_text(L, (ks_text){memset(ks_allocate(&call.arena, spaces), ' ', spaces), spaces});
    return 2;
}

/* core.shorten(text, room) -> text */
static int shorten(lua_State *L) { return cut_with(L, ks_shorten); }

/* core.wrap(text, room, most) -> lines */
static int wrap(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    int64_t room = room_argument(L, 2), most = luaL_checkinteger(L, 3);
    ks_push_texts(L, ks_wrap(&call.arena, ks_check_text(L, 1), room, most));
    return 1;
}

/* core.quote(text, syntax) -> text */
static int quote(lua_State *L) {
    static const char *const syntaxes[] = {[KS_MARKUP] = "markup",
                                           [KS_MARKDOWN] = "markdown",
                                           [KS_METRIC_LABEL] = "metric label",
                                           [KS_GITHUB_MESSAGE] = "github message",
                                           [KS_GITHUB_PROPERTY] = "github property",
                                           NULL};
    ks_syntax syntax = (ks_syntax)luaL_checkoption(L, 2, NULL, syntaxes);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_push_text(L, ks_quote(&call.arena, ks_check_text(L, 1), syntax));
    return 1;
}

/* A list of lines keeps its breaks. */
static ks_text markup_argument(ks_call *call, int index) {
    lua_State *L = call->L;
    if (!lua_istable(L, index)) return ks_quote(&call->arena, ks_check_text(L, index), KS_MARKUP);
    ks_texts lines = {0};
    for (int i = 1; lua_rawgeti(L, index, i), !lua_isnil(L, -1); lua_pop(L, 1), i++)
        ks_texts_add(&call->arena, &lines, ks_quote(&call->arena, ks_check_text(L, -1), KS_MARKUP));
    lua_pop(L, 1);
    return ks_join(&call->arena, lines, "\n");
}

/* core.fill_markup(template, ...) -> markup */
static int fill_markup(lua_State *L) {
    ks_text rest = ks_check_text(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, lua_gettop(L));
    ks_texts parts = {0};
    for (int index = 2; ks_mentions(rest, "%s"); index++, rest = ks_after(rest, "%s")) {
        luaL_argcheck(L, index < call.blocks_slot, index, "a value expected");
        ks_texts_add(&call.arena, &parts, ks_before(rest, "%s"));
        ks_texts_add(&call.arena, &parts, markup_argument(&call, index));
    }
    ks_texts_add(&call.arena, &parts, rest);
    ks_push_text(L, ks_join(&call.arena, parts, ""));
    return 1;
}

/* core.page_file(name) -> content */
static int page_file(lua_State *L) {
    ks_text name = ks_check_text(L, 1);
    const ks_page_file *file = ks_page_files;
    while (file->name && !ks_is(name, file->name)) file++;
    luaL_argcheck(L, file->name, 1, "the page has no such file");
    lua_pushstring(L, file->content);
    return 1;
}

const luaL_Reg ks_render_functions[] = {
    {"width", width},
    {"clip", clip},
    {"clean_cells", clean_cells},
    {"cell", cell},
    {"shorten", shorten},
    {"wrap", wrap},
    {"quote", quote},
    {"fill_markup", fill_markup},
    {"page_file", page_file},
    {0},
};
