/* One HTTP exchange. libcurl's callbacks only fill its buffer and set its flags. A write, which is
 * any request but a GET or a HEAD, is sent at most once. */
#ifndef KS_IO_TRANSFER_H
#define KS_IO_TRANSFER_H

#include "base/buffer.h"
#include "base/integer.h"
#include "io/sockets.h"

#include <curl/curl.h>

/* Absent strings are NULL, and absent texts have NULL data. libcurl copies them all. */
typedef struct {
    const char *url, *method, *proxy;
    ks_text body, ca, certificate, key;
    bool insecure, gzip, fresh;
} ks_request;

typedef struct ks_transfer {
    CURL *easy;
    struct curl_slist *headers, *connect_to;
    struct ks_pool *pool; /* while it runs */
    uint64_t *meter;      /* where the pool counts the bytes that come */
    ks_sockets *sockets;
    struct ks_transfer *previous, *next;

    ks_buffer received;
    ks_int retry_after; /* in seconds; like client-go, it takes no date */
    ks_int date;        /* by the server's clock */
    bool lacked_descriptor, has_new_connection;
    bool is_write, was_sent; /* the second is noted only of a write */
    bool has_headers, is_paused, is_done;
    bool has_news; /* since the owner last looked */
    CURLcode result;
    char error[CURL_ERROR_SIZE];
} ks_transfer;

/* Adds to one of a zeroed transfer's lists. False when memory runs out. */
bool ks_append_line(struct curl_slist **list, const char *line);

/* `sockets` are those of the pool that is to run it. */
CURLcode ks_transfer_prepare(ks_transfer *transfer, const ks_request *request, ks_sockets *sockets);

/* These take what libcurl ended it with. If it is a write that found its connection closed and sent
 * nothing, the first makes it ready for a new one and says so. The second reports a write that was
 * kept from being sent again as one that got no answer. */
bool ks_transfer_renew(ks_transfer *transfer, CURLcode result);
CURLcode ks_transfer_true_result(ks_transfer *transfer, CURLcode result);

/* Swaps what has been received for a buffer that the caller is done with, and lets a transfer that
 * was held up go on. An error is the transfer's end. */
CURLcode ks_transfer_take(ks_transfer *transfer, ks_buffer *spent);

/* Repeatable. Take the transfer out of its pool first. */
void ks_transfer_free(ks_transfer *transfer);

#endif
