#ifndef KS_BIND_DUMP_INPUT_H
#define KS_BIND_DUMP_INPUT_H

#include "bind/lua_api.h"
#include "dump/input.h"

/* Pushes a zeroed input, which the collector closes. */
ks_dump_input *ks_push_dump_input(lua_State *L);

/* The piece that an input is at. Its `data` is NULL if the value is not an input. */
ks_text ks_input_piece(lua_State *L, int index);

/* Closes an input that has been read to its end, and raises its problem, if it has one. The
 * message starts with `place` unless that is NULL. */
void ks_finish_input(lua_State *L, ks_dump_input *input, const char *place);

#define KS_SECTIONS_TYPE "kubestatus.LogSections"

#endif
