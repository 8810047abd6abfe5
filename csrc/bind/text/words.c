/* The functions of base/words.h, and others that cut up text for messages. */
#include "base/words.h"
#include "bind/call.h"
#include "bind/modules.h"

static size_t size_argument(lua_State *L, int index, int64_t absent) {
    int64_t size = ks_or(ks_to_int(L, index), absent);
    luaL_argcheck(L, size > 0, index, "a size expected");
    return (size_t)size;
}

/* Most text comes back as it was, and then needs no new string. */
static int return_changed(lua_State *L, ks_text given, ks_text text) {
    bool is_given = text.data == given.data && text.size == given.size;
    is_given ? lua_pushvalue(L, 1) : ks_push_text(L, text);
    return 1;
}

/* core.printable(text) -> text */
static int printable(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    return return_changed(L, text, ks_printable(&call.arena, text));
}

/* core.without_middle(text, most) -> text */
static int without_middle(lua_State *L) {
    ks_text text = ks_check_text(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    return return_changed(L, text, ks_without_middle(&call.arena, text, size_argument(L, 2, 0)));
}

/* core.without_command(line) -> line */
static int without_command(lua_State *L) {
    ks_text line = ks_check_text(L, 1);
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    return return_changed(L, line, ks_without_command(&call.arena, line, KS_SPELT_COLON));
}

/* core.excerpt(text, most?) -> line */
static int excerpt(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    size_t most = size_argument(L, 2, KS_LONGEST_DETAIL);
    ks_text text = ks_check_text(L, 1);
    return return_changed(L, text, ks_excerpt(&call.arena, text, most));
}

/* A record makes its fields on demand, so this stays on the stack. */
static ks_text pushed_field(lua_State *L, const char *key) {
    ks_text text = {0};
    lua_getfield(L, 1, key);
    text.data = lua_tolstring(L, -1, &text.size);
    return text;
}

/* core.timeless(awaited) -> text */
static int timeless(lua_State *L) {
    ks_push_text(L, ks_timeless(ks_check_text(L, 1)));
    return 1;
}

/* core.label(subject) -> text */
static int label(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_text kind = pushed_field(L, "kind"), name = pushed_field(L, "name");
    ks_text selector = name.data ? (ks_text){0} : pushed_field(L, "selector");
    ks_push_text(L, ks_label(&call.arena, kind, name, selector));
    return 1;
}

/* core.lines(text?) -> lines */
static int lines(lua_State *L) {
    ks_text rest = ks_to_text(L, 1), line;
    lua_newtable(L);
    for (int count = 1; ks_next_part(&rest, '\n', &line); count++) {
        bool has_ending = line.data + line.size < rest.data;
        if (has_ending && ks_ends_with(line, "\r")) line.size--;
        ks_push_text(L, line);
        lua_rawseti(L, -2, count);
    }
    return 1;
}

/* core.unsaid(text?, said, long) -> start? */
static int unsaid(lua_State *L) {
    enum { SAID = 2, MOST_WRAPPERS = 16 };
    ks_text text = ks_to_text(L, 1), ending = text;
    luaL_checktype(L, SAID, LUA_TTABLE);
    size_t shortest = size_argument(L, 3, 0);
    for (int i = 0; i < MOST_WRAPPERS && ending.data; i++, ending = ks_after(ending, ": ")) {
        ks_push_text(L, ending);
        lua_rawget(L, SAID);
        bool is_said = lua_toboolean(L, -1);
        lua_pop(L, 1);
        if (is_said) {
            ks_text start = ks_text_between(text.data, ending.data - (i ? strlen(": ") : 0));
            i == 0 || ks_is(start, "Error") ? lua_pushnil(L) : ks_push_text(L, start);
            return 1;
        }
        if (ending.size < shortest) continue;
        ks_push_text(L, ending);
        lua_pushboolean(L, true);
        lua_rawset(L, SAID);
    }
    text.data ? lua_pushvalue(L, 1) : lua_pushnil(L);
    return 1;
}

const luaL_Reg ks_words_functions[] = {
    {"printable", printable},
    {"without_middle", without_middle},
    {"without_command", without_command},
    {"excerpt", excerpt},
    {"label", label},
    {"timeless", timeless},
    {"lines", lines},
    {"unsaid", unsaid},
    {0},
};
