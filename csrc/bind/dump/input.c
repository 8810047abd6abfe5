/* core.input: a text, a file or a pipe as pieces for a reader; and the same for whole texts. */
#include "bind/dump/input.h"

#include "base/words.h"
#include "bind/call.h"
#include "bind/modules.h"
#include "dump/form.h"
#include "dump/side_files.h"

#define INPUT_TYPE "kubestatus.DumpInput"

typedef struct {
    ks_dump_input input;
    ks_text piece;
} handle;

ks_dump_input *ks_push_dump_input(lua_State *L) {
    return ks_new_userdata(L, INPUT_TYPE, sizeof(handle));
}

ks_text ks_input_piece(lua_State *L, int index) {
    const handle *it = luaL_testudata(L, index, INPUT_TYPE);
    return it ? ks_either(it->piece, ks_text_of("")) : (ks_text){0};
}

void ks_finish_input(lua_State *L, ks_dump_input *input, const char *place) {
    const char *problem = input->last ? input->last->problem : NULL;
    bool is_raised = problem && problem != ks_no_memory;
    if (is_raised) {
        ks_call call;
        ks_begin_scratch(&call, L, lua_gettop(L));
        ks_text message =
            place ? ks_format(&call.arena, "%s: %s", place, problem) : ks_text_of(problem);
        ks_push_input_failure(L, ks_printable(&call.arena, message));
        if (input->yaml.has_only_comments) ks_set_boolean(L, "only_comments", true);
    }
    ks_close_input(input);
    if (problem) is_raised ? lua_error(L) : luaL_error(L, "not enough memory");
}

/* Pushes a field, and keeps it from the collector in the table at `kept`, since C borrows it. */
static int borrow(lua_State *L, int kept, int table, const char *key) {
    lua_getfield(L, table, key);
    lua_pushvalue(L, -1);
    lua_setfield(L, kept, key);
    return lua_gettop(L);
}

/* core.input(part, options) -> input, is_yaml, default_kind | nothing for a side file */
static int new_input(lua_State *L) {
    enum { PART = 1, OPTIONS };
    luaL_checktype(L, PART, LUA_TTABLE);
    luaL_checktype(L, OPTIONS, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, OPTIONS, KS_READ_SUMMARY);
    ks_dump_input *input = ks_push_dump_input(L);
    int self = lua_gettop(L), kept = self + 1;
    lua_newtable(L);
    lua_pushvalue(L, kept);
    ks_set_attachment(L, self);
    ks_text text = ks_to_text(L, borrow(L, kept, PART, "text"));
    ks_text path = ks_text_field(L, PART, "path");
    input->advice = ks_to_text(L, borrow(L, kept, OPTIONS, "advice")).data;
    input->sections = luaL_testudata(L, borrow(L, kept, OPTIONS, "sections"), KS_SECTIONS_TYPE);
    const ks_kind *kind = NULL;
    if (path.data && ks_boolean_field(L, PART, "is_in_folder")) {
        bool is_manifest = ks_boolean_field(L, OPTIONS, "are_manifests");
        if (!ks_open_unless_side_file(input, &call.input, path.data, is_manifest)) {
            ks_close_input(input);
            return 0;
        }
        kind = ks_kind_of_file(&call.arena, path);
    } else {
        input->last = text.data ? ks_from_text(&input->origin, text)
                                : ks_from_file(&input->origin, path.data);
        if (ks_unwrap_input(input) && !ks_boolean_field(L, OPTIONS, "as_text"))
            ks_convert_input(input);
    }
    lua_pushvalue(L, self);
    lua_pushboolean(L, input->last == &input->yaml.stage);
    lua_pushstring(L, kind ? kind->name : NULL);
    return 3;
}

/* Every method of an input ends the life of its piece. */
static handle *leave_piece(lua_State *L) {
    handle *it = luaL_checkudata(L, 1, INPUT_TYPE);
    it->piece = (ks_text){0};
    return it;
}

/* input:next() -> whether it is at another piece */
static int next_piece(lua_State *L) {
    handle *it = leave_piece(L);
    if (it->input.last) it->piece = ks_stage_next(it->input.last);
    if (it->piece.size == 0) ks_finish_input(L, &it->input, NULL);
    return ks_return_boolean(L, it->piece.size > 0);
}

/* Pushes what is left, without a byte order mark, unless it has more than `most` bytes. */
static bool push_rest(lua_State *L, ks_dump_input *input, size_t most) {
    ks_text rest = input->last ? ks_stage_peek(input->last, most + 1) : (ks_text){0};
    if (rest.size > most) {
        ks_close_input(input);
        return false;
    }
    ks_push_text(L, ks_without_mark(rest));
    ks_finish_input(L, input, NULL);
    return true;
}

/* input:rest(most_mib) -> text */
static int rest(lua_State *L) {
    enum { MOST_MIB = 2047 };
    handle *it = leave_piece(L);
    lua_Integer most_mib = luaL_checkinteger(L, 2);
    luaL_argcheck(L, most_mib >= 0 && most_mib <= MOST_MIB, 2, "out of range");
    if (push_rest(L, &it->input, (size_t)most_mib << 20)) return 1;
    lua_pushfstring(L, "it is larger than the limit of %d MiB", (int)most_mib);
    return ks_input_failure(L, ks_to_text(L, -1));
}

static int close_input(lua_State *L) {
    ks_close_input(&leave_piece(L)->input);
    return 0;
}

/* core.streams(text) -> boolean */
static int streams(lua_State *L) { return ks_return_boolean(L, ks_streams(ks_check_text(L, 1))); }

/* core.readable(bytes, advice?) -> JSON or protobuf */
static int readable(lua_State *L) {
    ks_text given = ks_check_text(L, 1), bytes = ks_without_mark(given);
    const char *advice = luaL_optstring(L, 2, NULL);
    if (ks_streams(bytes)) {
        bytes.size == given.size ? lua_settop(L, 1) : ks_push_text(L, bytes);
        return 1;
    }
    ks_dump_input *input = ks_push_dump_input(L);
    input->advice = advice;
    input->refuses_gzip = true;
    input->last = ks_from_text(&input->origin, bytes);
    if (ks_unwrap_input(input)) ks_convert_input(input);
    return push_rest(L, input, SIZE_MAX - 1);
}

/* core.to_utf8(bytes) -> text */
static int to_utf8(lua_State *L) {
    ks_text bytes = ks_check_text(L, 1);
    ks_dump_input *input = ks_push_dump_input(L);
    input->last = ks_undo_utf16(&input->utf16, ks_from_text(&input->origin, bytes));
    return push_rest(L, input, SIZE_MAX - 1);
}

void ks_open_input(lua_State *L) {
    static const luaL_Reg methods[] = {{"next", next_piece}, {"rest", rest}, {0}};
    static const luaL_Reg functions[] = {{"input", new_input},
                                         {"streams", streams},
                                         {"readable", readable},
                                         {"to_utf8", to_utf8},
                                         {0}};
    ks_register_type(L, INPUT_TYPE, methods, close_input);
    ks_add_functions(L, functions);
}
