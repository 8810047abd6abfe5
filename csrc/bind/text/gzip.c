/* core.inflater: gzip, a piece at a time, so that the caller can stop at any size. */
#include "bind/modules.h"

#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>

#define INFLATER_TYPE "kubestatus.Inflater"

enum { PIECE_SIZE = 128 << 10, GZIP_ONLY = MAX_WBITS + 16 };

typedef struct {
    z_stream stream;
    bool is_whole;
    unsigned char piece[PIECE_SIZE];
} inflater;

static inflater *self(lua_State *L) { return luaL_checkudata(L, 1, INFLATER_TYPE); }

/* core.inflater() -> inflater */
static int new_inflater(lua_State *L) {
    inflater *made = ks_new_userdata(L, INFLATER_TYPE, sizeof *made);
    lua_newtable(L);
    ks_set_attachment(L, -2);
    if (inflateInit2(&made->stream, GZIP_ONLY) != Z_OK) luaL_error(L, "not enough memory");
    return 1;
}

static int close_inflater(lua_State *L) {
    inflateEnd(&self(L)->stream);
    return 0;
}

/* inflater:write(bytes) */
static int write_bytes(lua_State *L) {
    z_stream *stream = &self(L)->stream;
    ks_text bytes = ks_check_text(L, 2);
    luaL_argcheck(L, stream->avail_in == 0 && bytes.size <= UINT_MAX, 2, "more than it can take");
    /* zlib borrows the bytes, so they are kept from the collector. */
    ks_push_attachment(L, 1);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, 1);
    stream->next_in = (const Bytef *)bytes.data;
    stream->avail_in = (uInt)bytes.size;
    return 0;
}

/* inflater:read() -> piece | nothing when it needs more bytes | nil, problem */
static int read_piece(lua_State *L) {
    inflater *it = self(L);
    z_stream *stream = &it->stream;
    stream->next_out = it->piece;
    stream->avail_out = PIECE_SIZE;
    int result = Z_OK;
    while (stream->avail_out > 0 && result != Z_BUF_ERROR && (!it->is_whole || stream->avail_in)) {
        /* Several gzip files that are joined make one. */
        if (it->is_whole) inflateReset(stream);
        result = inflate(stream, Z_NO_FLUSH);
        it->is_whole = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR) luaL_error(L, "not enough memory");
        if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) continue;
        return ks_return_refusal(L, stream->msg ? stream->msg : zError(result));
    }
    if (stream->avail_out == PIECE_SIZE) return 0;
    lua_pushlstring(L, (const char *)it->piece, PIECE_SIZE - stream->avail_out);
    return 1;
}

/* inflater:is_whole() -> boolean */
static int is_whole(lua_State *L) { return ks_return_boolean(L, self(L)->is_whole); }

void ks_open_gzip(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"write", write_bytes}, {"read", read_piece}, {"is_whole", is_whole}, {0}};
    ks_register_type(L, INFLATER_TYPE, methods, close_inflater);
    ks_add_functions(L, (const luaL_Reg[]){{"inflater", new_inflater}, {0}});
}
