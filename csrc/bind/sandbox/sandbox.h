/* Runs a health script in a Lua state of its own. Throughout this folder, `S` is such a state and
 * `L` the host's. */
#ifndef KS_BIND_SANDBOX_H
#define KS_BIND_SANDBOX_H

#include "bind/sandbox/limits.h"
#include "rules/assessment.h"

/* What Lua calls the script in messages. It would cut the real name short. */
#define KS_CHUNK_NAME "script"

/* Makes the globals that a script may use, and no others. */
void ks_sandbox_open_libraries(lua_State *S);

void ks_sandbox_set_clock(lua_State *S, int64_t now);

/* Pushes the script as a function, or raises its syntax error. */
void ks_sandbox_load(lua_State *S, ks_text source);

/* Pushes a copy of the value on top of `L`, without its nulls. Raises in `S` if it is not JSON. */
void ks_sandbox_copy_object(lua_State *S, lua_State *L);

/* Reads the value on top as Argo CD would, which drops an answer whose status or message is not a
 * string, unless `keeps_wrong_types`. The texts live as long as the state. */
ks_health ks_sandbox_read_answer(lua_State *S, bool keeps_wrong_types);

/* Turns a number at `index` into the text that gopher-lua prints for it. Leaves other values. */
void ks_sandbox_spell_number(lua_State *S, int index);

#endif
