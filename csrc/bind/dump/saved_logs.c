/* The containers' logs that a dump holds, among its lists or in a folder's files. */
#include "base/words.h"
#include "bind/call.h"
#include "bind/dump/input.h"
#include "bind/modules.h"

static size_t check_lines(lua_State *L, int index) {
    ks_int lines = ks_to_int(L, index);
    luaL_argcheck(L, ks_or(lines, -1) >= 0, index, "a count expected");
    return (size_t)ks_or(lines, 0);
}

/* core.log_name(namespace, pod, container, is_previous?) -> name */
static int log_name(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 4);
    return ks_return_text(L, ks_log_name(&call.arena, ks_check_text(L, 1), ks_check_text(L, 2),
                                         ks_check_text(L, 3), lua_toboolean(L, 4)));
}

/* core.last_lines(log, lines) -> text */
static int last_lines(lua_State *L) {
    ks_push_text(L, ks_last_lines(ks_check_text(L, 1), check_lines(L, 2)));
    return 1;
}

static ks_dump_input *push_log_file(lua_State *L, const char *path) {
    ks_dump_input *input = ks_push_dump_input(L);
    input->last = ks_from_file(&input->origin, path);
    if (input->origin.file) return input;
    ks_call call;
    ks_begin_scratch(&call, L, lua_gettop(L));
    const char *reason = strerror(input->origin.open_error);
    ks_text problem = ks_format(&call.arena, "cannot read %s: %s", path, reason);
    ks_input_failure(L, ks_printable(&call.arena, problem));
    return input;
}

/* core.end_of_log(path) -> text */
static int end_of_log(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    ks_dump_input *input = push_log_file(L, path);
    /* This fails on a shorter file, which is then read from its start. */
    fseek(input->origin.file, -KS_LARGEST_SAVED_LOG, SEEK_END);
    ks_push_text(L, ks_stage_peek(input->last, KS_LARGEST_SAVED_LOG));
    ks_finish_input(L, input, path);
    return 1;
}

static ks_log_sections *self(lua_State *L) { return luaL_checkudata(L, 1, KS_SECTIONS_TYPE); }

/* core.log_sections(lines, path?) -> sections, with those of that file */
static int new_sections(lua_State *L) {
    size_t lines = check_lines(L, 1);
    const char *path = luaL_optstring(L, 2, NULL);
    ks_log_sections *sections = ks_new_userdata(L, KS_SECTIONS_TYPE, sizeof *sections);
    sections->lines = lines;
    if (!path) return 1;
    ks_dump_input *input = push_log_file(L, path);
    input->last = ks_remove_logs(&input->logs, input->last, true, sections);
    input->logs.starts_line = true;
    while (ks_stage_next(input->last).size) continue;
    ks_finish_input(L, input, path);
    lua_pop(L, 1);
    return 1;
}

/* sections:are_shorter(lines) -> whether there are any, and fewer lines were kept of them */
static int are_shorter(lua_State *L) {
    return ks_return_boolean(L, self(L)->has_any && self(L)->lines < check_lines(L, 2));
}

/* sections:find(namespace, pod, container) -> text? */
static int find(lua_State *L) {
    const ks_log_sections *sections = self(L);
    ks_call call;
    ks_begin_scratch(&call, L, 4);
    ks_text heading = ks_format(&call.arena, "container %t of pod %t/%t", ks_check_text(L, 4),
                                ks_check_text(L, 2), ks_check_text(L, 3));
    ks_text log = ks_section_text(sections, heading);
    ks_push_text(L, log);
    return log.data != NULL;
}

static int close_sections(lua_State *L) {
    ks_free_sections(self(L));
    return 0;
}

void ks_open_saved_logs(lua_State *L) {
    static const luaL_Reg methods[] = {{"are_shorter", are_shorter}, {"find", find}, {0}};
    static const luaL_Reg functions[] = {{"log_name", log_name},
                                         {"last_lines", last_lines},
                                         {"end_of_log", end_of_log},
                                         {"log_sections", new_sections},
                                         {0}};
    ks_register_type(L, KS_SECTIONS_TYPE, methods, close_sections);
    ks_add_functions(L, functions);
}
