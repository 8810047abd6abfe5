#include "bind/call.h"

#include "bind/modules.h"
#include "io/clock.h"

#define SETTINGS_KEY "kubestatus.settings"

/* Each is prepared when it is first used, since a short-lived process needs only one. */
typedef struct {
    ks_projection projection;
    ks_guesses guesses;
} decoder;

/* One for each Lua state, in its registry: states share nothing that is written to. */
typedef struct {
    const ks_skip_path *skip_path;
    bool is_prepared[KS_READING_COUNT];
    decoder decoders[KS_READING_COUNT];
} settings;

static settings *settings_of(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, SETTINGS_KEY);
    settings *found = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return found;
}

static decoder *decoder_for(settings *chosen, ks_reading reading) {
    static const ks_field_groups groups[] = {[KS_READ_EVERYTHING] = KS_EVERYONE,
                                             [KS_READ_SUMMARY] = KS_POD | KS_LENIENT_POD,
                                             [KS_READ_SUMMARY_AND_LABELS] =
                                                 KS_POD | KS_LENIENT_POD | KS_LABELS};
    decoder *found = &chosen->decoders[reading];
    if (!chosen->is_prepared[reading]) {
        ks_projection_init(&found->projection, groups[reading]);
        ks_guesses_init(&found->guesses);
        chosen->is_prepared[reading] = true;
    }
    return found;
}

static void *new_block(void *owner, size_t size) {
    ks_call *call = owner;
    lua_State *L = call->L;
    luaL_checkstack(L, 2, NULL);
    if (call->block_count == 0) {
        lua_newtable(L);
        lua_replace(L, call->blocks_slot);
    }
    void *block = lua_newuserdata(L, size);
    lua_rawseti(L, call->blocks_slot, ++call->block_count);
    return block;
}

static void raise_problem(void *owner, ks_text problem) {
    lua_State *L = ((ks_call *)owner)->L;
    luaL_checkstack(L, 3, NULL);
    problem.size ? ks_input_failure(L, problem) : luaL_error(L, "not enough memory");
}

ks_input ks_new_input(ks_call *call, ks_reading reading) {
    settings *chosen = settings_of(call->L);
    decoder *decoding = decoder_for(chosen, reading);
    return (ks_input){.builder = {.projection = &decoding->projection, .arena = &call->arena},
                      .guesses = &decoding->guesses,
                      .skipper = chosen->skip_path->skip};
}

void ks_begin_scratch(ks_call *call, lua_State *L, int arguments) {
    lua_settop(L, arguments);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_pushnil(L);
    call->L = L;
    call->blocks_slot = arguments + 1;
    call->block_count = 0;
    call->arena = (ks_arena){
        (char *)call->first_block, 0, sizeof call->first_block, new_block, raise_problem, call};
    call->context = (ks_context){.arena = &call->arena};
}

void ks_begin_call(ks_call *call, lua_State *L, int arguments, ks_reading reading) {
    ks_begin_scratch(call, L, arguments);
    call->input = ks_new_input(call, reading);
}

void ks_use_scratch(ks_call *call, const ks_buffer *scratch) {
    if (scratch->capacity == 0) return;
    call->arena.block = scratch->data;
    call->arena.size = scratch->capacity;
    call->arena.used = 0;
}

void ks_keep_scratch(ks_call *call, ks_buffer *scratch) {
    enum { MOST_KEPT = 256 << 10 };
    size_t size = call->arena.size;
    if (call->block_count && size <= MOST_KEPT && !ks_buffer_reserve(scratch, size))
        ks_allocated(&call->arena, NULL);
}

void *ks_new_compiled(ks_call *call, const char *type, size_t size) {
    enum { FIRST_SIZE = 2048 };
    lua_State *L = call->L;
    /* The first block is on the C stack, and the others are in a table. */
    call->arena.size = 0;
    ks_arena_grow(&call->arena, FIRST_SIZE);
    luaL_newmetatable(L, type);
    lua_pop(L, 1);
    void *compiled = ks_new_userdata(L, type, size);
    lua_pushvalue(L, call->blocks_slot);
    ks_set_attachment(L, -2);
    return compiled;
}

void ks_set_now(ks_call *call, int index) {
    lua_State *L = call->L;
    ks_int now = lua_istable(L, index) ? ks_int_field(L, index, "now") : ks_to_int(L, index);
    luaL_argcheck(L, ks_has(now) || lua_isnil(L, index), index, "whole seconds expected");
    if (lua_istable(L, index)) call->context.seen_until = ks_int_field(L, index, "seen_until");
    call->context.now = ks_or(now, (int64_t)ks_unix_time());
}

ks_text ks_describe_malformed(ks_call *call, const char *format, const char *start,
                              uint64_t offset) {
    const ks_input *in = &call->input;
    if (!in->problem) return (ks_text){0};
    return ks_format(&call->arena, "cannot read the %s at byte %d: %s", format,
                     (int64_t)offset + (in->problem_at - start), in->problem);
}

/* core.skip_paths() -> names */
static int skip_paths(lua_State *L) {
    lua_newtable(L);
    int count = 0;
    for (const ks_skip_path *path = ks_skip_paths(); path->name; path++) {
        lua_pushstring(L, path->name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* core.use_skip_path(name) */
static int use_skip_path(lua_State *L) {
    ks_text name = ks_check_text(L, 1);
    const ks_skip_path *path = ks_skip_paths();
    while (path->name && !ks_is(name, path->name)) path++;
    luaL_argcheck(L, path->name, 1, "this processor has no such path");
    settings_of(L)->skip_path = path;
    return 0;
}

void ks_open_call(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"skip_paths", skip_paths}, {"use_skip_path", use_skip_path}, {0}};
    ks_add_functions(L, functions);
    if (settings_of(L)) return;
    settings *created = lua_newuserdata(L, sizeof *created);
    created->skip_path = ks_skip_paths();
    memset(created->is_prepared, 0, sizeof created->is_prepared);
    lua_setfield(L, LUA_REGISTRYINDEX, SETTINGS_KEY);
}
