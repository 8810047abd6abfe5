#include "io/transfer.h"

#include "io/libcurl.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* The library that is loaded may be newer than its headers were. */
#if !CURL_AT_LEAST_VERSION(7, 80, 0)
#define CURLOPT_PREREQFUNCTION ((CURLoption)(CURLOPTTYPE_FUNCTIONPOINT + 312))
#define CURLOPT_PREREQDATA ((CURLoption)(CURLOPTTYPE_OBJECTPOINT + 313))
enum { CURL_PREREQFUNC_OK, CURL_PREREQFUNC_ABORT };
#endif

/* Past this, the transfer pauses until its owner reads: a slow caller costs no memory. */
enum { FULL_BUFFER = 512 << 10, CONNECT_SECONDS = 30, KEEP_ALIVE_SECONDS = 30 };

static size_t on_body(char *data, size_t one, size_t size, void *context) {
    ks_transfer *transfer = context;
    if (transfer->received.size >= FULL_BUFFER) {
        transfer->is_paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    if (!ks_buffer_append(&transfer->received, (ks_text){data, one * size})) return 0;
    transfer->has_news = true;
    *transfer->meter += size;
    return one * size;
}

/* Its `data` is NULL if the line is another header's. */
static ks_text value_of(const char *name, ks_text line) {
    size_t size = strlen(name);
    if (line.size <= size || strncasecmp(line.data, name, size) != 0) return (ks_text){0};
    const char *start = line.data + size, *end = line.data + line.size;
    while (start < end && (uint8_t)*start <= ' ') start++;
    while (start < end && (uint8_t)end[-1] <= ' ') end--;
    return ks_text_between(start, end);
}

static ks_int parse_date(ks_text text) {
    char date[64] = {0};
    if (text.size >= sizeof date) return (ks_int){0};
    time_t seconds = curl_getdate(memcpy(date, text.data, text.size), NULL);
    return seconds > 0 ? ks_int_of(seconds) : (ks_int){0};
}

/* libcurl reports any failure here as one to connect. */
static curl_socket_t open_socket(void *context, curlsocktype purpose,
                                 struct curl_sockaddr *address) {
    (void)purpose;
    ks_transfer *transfer = context;
    if (transfer->was_sent) return CURL_SOCKET_BAD;
    int opened =
        ks_open_socket(transfer->sockets, address->family, address->socktype, address->protocol);
    transfer->lacked_descriptor = opened == CURL_SOCKET_BAD && (errno == EMFILE || errno == ENFILE);
    transfer->has_new_connection = true;
    return opened;
}

static int close_socket(void *sockets, curl_socket_t socket) {
    return ks_close_socket(sockets, socket);
}

/* libcurl sends a request again when a reused connection dies before the answer, and no option
 * stops that. But it asks here before each sending.
 * Some versions also reuse a connection on which TLS's goodbye is waiting to be read. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int before_write(void *context, char *ip, char *local_ip, int port, int local_port) {
    (void)ip, (void)local_ip, (void)port;
    ks_transfer *transfer = context;
    if (transfer->was_sent) return CURL_PREREQFUNC_ABORT;
    transfer->was_sent =
        transfer->has_new_connection || !ks_has_input(transfer->sockets, local_port);
    return transfer->was_sent ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

/* False before libcurl 7.80, which has no such callback. A write then needs a connection of its
 * own. */
static bool guard_write(ks_transfer *transfer) {
    return curl_easy_setopt(transfer->easy, CURLOPT_PREREQDATA, transfer) == CURLE_OK &&
           curl_easy_setopt(transfer->easy, CURLOPT_PREREQFUNCTION, before_write) == CURLE_OK;
}

static size_t on_header(char *line, size_t one, size_t size, void *context) {
    ks_transfer *transfer = context;
    ks_text delay = value_of("Retry-After:", (ks_text){line, size});
    ks_text date = value_of("Date:", (ks_text){line, size});
    if (delay.data) transfer->retry_after = ks_int_parse(delay);
    if (date.data) transfer->date = parse_date(date);
    long status = 0;
    bool is_blank = size > 0 && (line[0] == '\r' || line[0] == '\n');
    if (is_blank) curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    /* After any other 1xx, the real answer follows. */
    if (status >= 200 || status == 101) transfer->has_headers = transfer->has_news = true;
    return one * size;
}

bool ks_append_line(struct curl_slist **list, const char *line) {
    struct curl_slist *longer = curl_slist_append(*list, line);
    if (longer) *list = longer;
    return longer != NULL;
}

/* Keeps the first error: going on without an option could weaken TLS. */
#define SET(option, value)                                                                         \
    (result = result ? result : curl_easy_setopt(easy, CURLOPT_##option, value))

/* For the server, and for a proxy that speaks TLS. */
#define SET_BOTH(option, value) (SET(option, value), SET(PROXY_##option, value))

/* A TLS library that lacks the option for a file or folder of roots trusts none by it. */
#define SET_PATH(option, path)                                                                     \
    (SET(option, path), result = result == CURLE_NOT_BUILT_IN ? CURLE_OK : result)
#define SET_BOTH_PATHS(option, path) (SET_PATH(option, path), SET_PATH(PROXY_##option, path))

static struct curl_blob *blob_of(struct curl_blob *blob, ks_text text) {
    *blob = (struct curl_blob){(void *)text.data, text.size, CURL_BLOB_COPY};
    return blob;
}

static const char *readable_path_in(const char *variable) {
    const char *path = getenv(variable);
    return path && access(path, R_OK) == 0 ? path : NULL;
}

/* As in kubectl, an https proxy is held to the same roots as the server. */
static CURLcode set_trust(CURL *easy, const ks_request *request) {
    CURLcode result = CURLE_OK;
    struct curl_blob blob;
    if (request->ca.data || request->insecure) {
        SET_BOTH_PATHS(CAINFO, NULL);
        /* The system's folder would stay trusted beside the blob, and from libcurl 8.21 NULL
         * means that folder. This one can hold nothing. */
        SET_BOTH_PATHS(CAPATH, "/dev/null");
    } else {
        const char *file = readable_path_in("SSL_CERT_FILE");
        const char *folder = readable_path_in("SSL_CERT_DIR");
        if (!file) file = ks_system_roots();
        if (file) SET_BOTH_PATHS(CAINFO, file);
        if (folder) SET_BOTH_PATHS(CAPATH, folder);
    }
    if (request->ca.data) SET_BOTH(CAINFO_BLOB, blob_of(&blob, request->ca));
    SET_BOTH(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    SET_BOTH(SSL_VERIFYPEER, request->insecure ? 0L : 1L);
    SET_BOTH(SSL_VERIFYHOST, request->insecure ? 0L : 2L);
    return result;
}

static CURLcode set_identity(CURL *easy, const ks_request *request) {
    CURLcode result = CURLE_OK;
    struct curl_blob blob;
    if (request->certificate.data) SET(SSLCERT_BLOB, blob_of(&blob, request->certificate));
    if (request->key.data) SET(SSLKEY_BLOB, blob_of(&blob, request->key));
    SET(KEYPASSWD, ""); /* or OpenSSL asks the terminal for an encrypted key's pass phrase */
    return result;
}

static CURLcode set_route(CURL *easy, const ks_transfer *transfer, const ks_request *request) {
    CURLcode result = CURLE_OK;
    SET(URL, request->url);
    SET(PATH_AS_IS, 1L);
    SET(CONNECT_TO, transfer->connect_to);
    /* The caller has chosen the proxy by kubectl's rules; libcurl's own differ. */
    SET(PROXY, request->proxy ? request->proxy : "");
    SET(NOPROXY, "");
    SET(SUPPRESS_CONNECT_HEADERS, 1L);
    /* A dead HTTP/2 connection stays in libcurl's pool, and every retry times out on it. */
    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET(TCP_KEEPALIVE, 1L);
    SET(TCP_KEEPIDLE, (long)KEEP_ALIVE_SECONDS);
    SET(NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Do not wait for a name lookup that is being abandoned. The library that is loaded may be
     * older than its headers were, and refuse this. */
    (void)curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    return result;
}

CURLcode ks_transfer_prepare(ks_transfer *transfer, const ks_request *request,
                             ks_sockets *sockets) {
    CURL *easy = transfer->easy = curl_easy_init();
    if (!easy) return CURLE_OUT_OF_MEMORY;
    CURLcode result = set_route(easy, transfer, request);
    if (!result) result = set_trust(easy, request);
    if (!result) result = set_identity(easy, request);
    transfer->sockets = sockets;
    transfer->is_write = request->method && !ks_is_among(ks_text_of(request->method), "GET HEAD");
    if ((transfer->is_write && !guard_write(transfer)) || request->fresh) SET(FRESH_CONNECT, 1L);
    SET(PRIVATE, transfer);
    SET(ERRORBUFFER, transfer->error);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, transfer);
    SET(HEADERFUNCTION, on_header);
    SET(HEADERDATA, transfer);
    SET(OPENSOCKETFUNCTION, open_socket);
    SET(OPENSOCKETDATA, transfer);
    SET(CLOSESOCKETFUNCTION, close_socket);
    SET(CLOSESOCKETDATA, sockets);
    SET(HTTPHEADER, transfer->headers);
    SET(CUSTOMREQUEST, request->method);
    if (request->method && strcmp(request->method, "HEAD") == 0) SET(NOBODY, 1L);
    if (request->gzip) SET(ACCEPT_ENCODING, "gzip");
    if (request->body.data) {
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        SET(COPYPOSTFIELDS, request->body.data);
    }
    return result;
}

bool ks_transfer_renew(ks_transfer *transfer, CURLcode result) {
    return result == CURLE_ABORTED_BY_CALLBACK && !transfer->was_sent &&
           !transfer->has_new_connection &&
           curl_easy_setopt(transfer->easy, CURLOPT_FRESH_CONNECT, 1L) == CURLE_OK;
}

CURLcode ks_transfer_true_result(ks_transfer *transfer, CURLcode result) {
    bool is_of_second_try =
        result == CURLE_ABORTED_BY_CALLBACK || result == CURLE_COULDNT_CONNECT ||
        result == CURLE_COULDNT_RESOLVE_HOST || result == CURLE_COULDNT_RESOLVE_PROXY;
    if (!transfer->was_sent || !is_of_second_try) return result;
    transfer->error[0] = '\0';
    return CURLE_GOT_NOTHING;
}

CURLcode ks_transfer_take(ks_transfer *transfer, ks_buffer *spent) {
    ks_buffer full = transfer->received;
    transfer->received = (ks_buffer){spent->data, 0, spent->capacity};
    *spent = full;
    transfer->has_news = false;
    if (!transfer->is_paused || transfer->is_done) return CURLE_OK;
    transfer->is_paused = false;
    return curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
}

void ks_transfer_free(ks_transfer *transfer) {
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->connect_to);
    ks_buffer_free(&transfer->received);
    *transfer = (ks_transfer){.is_done = true, .result = CURLE_ABORTED_BY_CALLBACK};
}
