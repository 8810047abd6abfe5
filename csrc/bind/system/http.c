/* core.pool and its transfers. Nothing here yields, and only pool:wait blocks. */
#include "bind/system/http.h"
#include "bind/modules.h"
#include "bind/system/system.h"
#include "io/libcurl.h"
#include "io/pool.h"

#include <errno.h>

#define POOL_TYPE "kubestatus.Pool"
#define TRANSFER_TYPE "kubestatus.Transfer"

/* A caller decodes a piece before it gives the host a turn, so pieces stay small. */
enum { LARGEST_PIECE = 64 << 10 };

typedef struct {
    ks_transfer transfer;
    ks_buffer taken; /* out of libcurl's reach, so that it stays put while it is read */
    size_t piece_start, piece_end;
} transfer_handle;

static ks_pool *check_pool(lua_State *L) { return luaL_checkudata(L, 1, POOL_TYPE); }

static transfer_handle *check_handle(lua_State *L) { return luaL_checkudata(L, 1, TRANSFER_TYPE); }

static ks_transfer *check_transfer(lua_State *L) { return &check_handle(L)->transfer; }

/* core.pool(most_connections) -> pool */
static int new_pool(lua_State *L) {
    long most_connections = (long)luaL_checkinteger(L, 1);
    ks_pool_init(ks_new_userdata(L, POOL_TYPE, sizeof(ks_pool)), most_connections);
    return 1;
}

static int close_pool(lua_State *L) {
    ks_pool_close(check_pool(L));
    return 0;
}

/* pool:fd() -> descriptor? */
static int pool_fd(lua_State *L) {
    const ks_pool *pool = check_pool(L);
    if (!pool->multi || pool->poller.fd < 0) return 0;
    lua_pushinteger(L, pool->poller.fd);
    return 1;
}

/* pool:step() -> seconds?, had_activity */
static int step(lua_State *L) {
    ks_pool *pool = check_pool(L);
    double seconds = ks_pool_step(pool);
    if (seconds >= 0) {
        lua_pushnumber(L, seconds);
    } else {
        lua_pushnil(L);
    }
    lua_pushboolean(L, pool->had_activity);
    pool->had_activity = false;
    return 2;
}

/* pool:wait(seconds) */
static int wait_for_sockets(lua_State *L) {
    ks_pool *pool = check_pool(L);
    ks_pool_wait(pool, ks_check_seconds(L, 2));
    ks_honour_interrupt(L);
    return 0;
}

static bool add_headers(lua_State *L, int request, ks_transfer *transfer) {
    bool succeeded = true;
    lua_getfield(L, request, "headers");
    luaL_checktype(L, -1, LUA_TTABLE);
    for (int i = 1; lua_rawgeti(L, -1, i), succeeded && lua_isstring(L, -1); i++) {
        succeeded = ks_append_line(&transfer->headers, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
    return succeeded;
}

/* pool:start(request) -> transfer | nil, message */
static int start(lua_State *L) {
    enum { REQUEST = 2 };
    ks_pool *pool = check_pool(L);
    luaL_checktype(L, REQUEST, LUA_TTABLE);
    const char *route = ks_text_field(L, REQUEST, "connect_to").data;
    const ks_request request = {
        .url = ks_text_field(L, REQUEST, "url").data,
        .method = ks_text_field(L, REQUEST, "method").data,
        .proxy = ks_text_field(L, REQUEST, "proxy").data,
        .body = ks_text_field(L, REQUEST, "body"),
        .ca = ks_text_field(L, REQUEST, "ca"),
        .certificate = ks_text_field(L, REQUEST, "certificate"),
        .key = ks_text_field(L, REQUEST, "key"),
        .insecure = ks_boolean_field(L, REQUEST, "insecure"),
        .fresh = ks_boolean_field(L, REQUEST, "fresh"),
        .gzip = ks_boolean_field(L, REQUEST, "gzip"),
    };
    transfer_handle *handle = ks_new_userdata(L, TRANSFER_TYPE, sizeof *handle);
    ks_transfer *transfer = &handle->transfer;
    bool has_lists = add_headers(L, REQUEST, transfer) &&
                     (!route || ks_append_line(&transfer->connect_to, route));
    CURLcode result =
        has_lists ? ks_transfer_prepare(transfer, &request, &pool->sockets) : CURLE_OUT_OF_MEMORY;
    if (result) return ks_return_refusal(L, curl_easy_strerror(result));
    errno = 0;
    if (ks_pool_start(pool, transfer)) return 1;
    return ks_return_refusal(L, errno == EMFILE || errno == ENFILE ? "out of file descriptors"
                                                                   : "out of memory");
}

static int close_transfer(lua_State *L) {
    transfer_handle *handle = check_handle(L);
    if (handle->transfer.pool) ks_pool_finish(&handle->transfer, CURLE_ABORTED_BY_CALLBACK);
    ks_transfer_free(&handle->transfer);
    ks_buffer_free(&handle->taken);
    handle->piece_start = handle->piece_end = 0;
    return 0;
}

/* transfer:has_news() -> boolean */
static int has_news(lua_State *L) {
    const ks_transfer *transfer = check_transfer(L);
    return ks_return_boolean(L, transfer->has_news || transfer->is_done);
}

/* transfer:head() -> {status, retry_after?, date?, content_type?} | nothing yet */
static int head(lua_State *L) {
    const ks_transfer *transfer = check_transfer(L);
    if (!transfer->has_headers || !transfer->easy) return 0;
    long status = 0;
    char *content_type = NULL;
    lua_createtable(L, 0, 3);
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_TYPE, &content_type);
    ks_set_string(L, "content_type", content_type);
    ks_set_int(L, "status", ks_int_of(status));
    ks_set_int(L, "date", transfer->date);
    ks_set_int(L, "retry_after", transfer->retry_after);
    return 1;
}

/* transfer:read() -> piece? The transfer itself stands for the piece, until the next read. */
static int read_body(lua_State *L) {
    transfer_handle *handle = check_handle(L);
    if (handle->piece_end == handle->taken.size) {
        CURLcode result = ks_transfer_take(&handle->transfer, &handle->taken);
        if (result) ks_pool_finish(&handle->transfer, result);
        handle->piece_end = 0;
    }
    size_t left = handle->taken.size - handle->piece_end;
    size_t size = left < LARGEST_PIECE ? left : LARGEST_PIECE;
    handle->piece_start = handle->piece_end;
    handle->piece_end += size;
    lua_settop(L, 1);
    return size > 0;
}

ks_text ks_check_bytes(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TSTRING) return ks_to_text(L, index);
    const transfer_handle *handle = luaL_checkudata(L, index, TRANSFER_TYPE);
    const char *taken = ks_buffer_text(&handle->taken).data;
    return ks_text_between(taken + handle->piece_start, taken + handle->piece_end);
}

static int piece_size(lua_State *L) {
    ks_push_integer(L, (int64_t)ks_check_bytes(L, 1).size);
    return 1;
}

static int piece_text(lua_State *L) {
    ks_push_text(L, ks_check_bytes(L, 1));
    return 1;
}

/* transfer:outcome() -> {code, message, ...} | nothing while it runs or has a piece to read */
static int outcome(lua_State *L) {
    const transfer_handle *handle = check_handle(L);
    const ks_transfer *transfer = &handle->transfer;
    if (!transfer->is_done || transfer->received.size || handle->taken.size) return 0;
    long os_error = 0, proxy_status = 0;
    if (transfer->easy) {
        curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &os_error);
        curl_easy_getinfo(transfer->easy, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    }
    lua_createtable(L, 0, 3);
    ks_set_int(L, "code", ks_int_of(transfer->result));
    ks_set_string(L, "message",
                  transfer->error[0] ? transfer->error : curl_easy_strerror(transfer->result));
    if (transfer->lacked_descriptor) ks_set_boolean(L, "lacked_descriptor", true);
    if (transfer->is_write) ks_set_boolean(L, "is_write", true);
    if (os_error) ks_set_string(L, "os_error", strerror((int)os_error));
    if (proxy_status) ks_set_int(L, "proxy_status", ks_int_of(proxy_status));
    return 1;
}

/* core.libcurl() -> {version, tls?, takes_ca} */
static int describe_libcurl(lua_State *L) {
    ks_libcurl loaded = ks_libcurl_in_use();
    lua_createtable(L, 0, 3);
    ks_set_string(L, "version", loaded.version);
    ks_set_string(L, "tls", loaded.tls);
    ks_set_boolean(L, "takes_ca", loaded.takes_ca);
    return 1;
}

void ks_open_http(lua_State *L) {
    static const luaL_Reg pool_methods[] = {
        {"fd", pool_fd}, {"step", step}, {"wait", wait_for_sockets}, {"start", start}, {0},
    };
    static const luaL_Reg transfer_methods[] = {
        {"has_news", has_news},
        {"head", head},
        {"read", read_body},
        {"__len", piece_size},
        {"__tostring", piece_text},
        {"outcome", outcome},
        {0},
    };
    ks_register_type(L, POOL_TYPE, pool_methods, close_pool);
    ks_register_type(L, TRANSFER_TYPE, transfer_methods, close_transfer);
    ks_add_functions(L, (const luaL_Reg[]){{"pool", new_pool}, {"libcurl", describe_libcurl}, {0}});
}
