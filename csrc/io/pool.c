#include "io/pool.h"

#include "io/clock.h"
#include "io/libcurl.h"

#include <fcntl.h>
#include <unistd.h>

/* One step stops at whichever comes first, so that a host's other work gets its turn. */
enum { STEP_BYTES = 256 << 10 };
static const double STEP_SECONDS = 0.001;

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned) {
    (void)easy, (void)assigned;
    ks_pool *pool = context;
    int events = 0;
    if (what == CURL_POLL_IN || what == CURL_POLL_INOUT) events |= KS_READABLE;
    if (what == CURL_POLL_OUT || what == CURL_POLL_INOUT) events |= KS_WRITABLE;
    return ks_poller_watch(&pool->poller, socket, events) ? 0 : -1;
}

static int on_timer(CURLM *multi, long milliseconds, void *context) {
    (void)multi;
    ks_pool *pool = context;
    pool->timer = milliseconds < 0 ? 0 : ks_monotonic_time() + (double)milliseconds / 1000;
    return 0;
}

void ks_pool_init(ks_pool *pool, long most_connections) {
    ks_libcurl_start();
    *pool = (ks_pool){.most_connections = most_connections};
}

/* Older libcurls open a pair of sockets here that programs would inherit, and do not say which.
 * They get the lowest free numbers. */
static CURLM *new_multi(void) {
    int lowest[2];
    if (pipe(lowest) != 0) return curl_multi_init();
    close(lowest[0]);
    close(lowest[1]);
    CURLM *multi = curl_multi_init();
    fcntl(lowest[0], F_SETFD, FD_CLOEXEC);
    fcntl(lowest[1], F_SETFD, FD_CLOEXEC);
    return multi;
}

static bool open_pool(ks_pool *pool) {
    *pool = (ks_pool){.creator = getpid(), .most_connections = pool->most_connections};
    if (!ks_poller_open(&pool->poller)) return false;
    pool->multi = new_multi();
    if (!pool->multi) {
        ks_poller_close(&pool->poller);
        return false;
    }
    curl_multi_setopt(pool->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, pool->most_connections);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, pool->most_connections);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    return true;
}

/* After a fork, parent and child would write to one TLS connection with the same keystream. */
static bool is_inherited(const ks_pool *pool) { return pool->creator != getpid(); }

static void finish_all(ks_pool *pool, CURLcode result) {
    for (ks_transfer *transfer = pool->running, *next; transfer; transfer = next) {
        next = transfer->next;
        ks_pool_finish(transfer, result);
    }
}

void ks_pool_close(ks_pool *pool) {
    if (!pool->multi) return;
    finish_all(pool, CURLE_ABORTED_BY_CALLBACK);
    /* Cleaning up would shut down TLS on the parent's connections, so a child leaks them. */
    if (!is_inherited(pool)) curl_multi_cleanup(pool->multi);
    pool->multi = NULL;
    ks_buffer_free(&pool->sockets.open);
    ks_poller_close(&pool->poller);
}

static bool is_open_here(ks_pool *pool) {
    if (pool->multi && is_inherited(pool)) ks_pool_close(pool);
    return pool->multi != NULL;
}

bool ks_pool_start(ks_pool *pool, ks_transfer *transfer) {
    if (!is_open_here(pool) && !open_pool(pool)) return false;
    if (curl_multi_add_handle(pool->multi, transfer->easy) != CURLM_OK) return false;
    transfer->pool = pool;
    transfer->meter = &pool->bytes_received;
    transfer->next = pool->running;
    if (pool->running) pool->running->previous = transfer;
    pool->running = transfer;
    return true;
}

void ks_pool_finish(ks_transfer *transfer, CURLcode result) {
    ks_pool *pool = transfer->pool;
    if (is_inherited(pool)) {
        transfer->easy = NULL;
    } else {
        curl_multi_remove_handle(pool->multi, transfer->easy);
    }
    *(transfer->previous ? &transfer->previous->next : &pool->running) = transfer->next;
    if (transfer->next) transfer->next->previous = transfer->previous;
    transfer->pool = NULL;
    transfer->previous = transfer->next = NULL;
    transfer->is_done = transfer->has_news = true;
    transfer->result = result;
}

static void on_done(ks_pool *pool, ks_transfer *transfer, CURLcode result) {
    if (ks_transfer_renew(transfer, result)) {
        curl_multi_remove_handle(pool->multi, transfer->easy);
        if (curl_multi_add_handle(pool->multi, transfer->easy) == CURLM_OK) return;
        result = CURLE_OUT_OF_MEMORY;
    }
    ks_pool_finish(transfer, ks_transfer_true_result(transfer, result));
}

static void act(ks_pool *pool, curl_socket_t socket, int events) {
    int mask = 0, running, queued;
    pool->had_activity = true;
    if (events & KS_READABLE) mask |= CURL_CSELECT_IN;
    if (events & KS_WRITABLE) mask |= CURL_CSELECT_OUT;
    if (events & KS_BROKEN) mask |= CURL_CSELECT_ERR;
    if (curl_multi_socket_action(pool->multi, socket, mask, &running) != CURLM_OK) {
        finish_all(pool, CURLE_OUT_OF_MEMORY);
    }
    for (const CURLMsg *message; (message = curl_multi_info_read(pool->multi, &queued)) != NULL;) {
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        on_done(pool, (ks_transfer *)(void *)transfer, message->data.result);
    }
}

double ks_pool_step(ks_pool *pool) {
    if (!is_open_here(pool)) return -1;
    const uint64_t byte_limit = pool->bytes_received + STEP_BYTES;
    double now = ks_monotonic_time();
    const double time_limit = now + STEP_SECONDS;
    bool was_busy = true;
    while (was_busy) {
        if (pool->bytes_received >= byte_limit || now >= time_limit) return 0;
        ks_ready_socket ready[KS_MOST_READY];
        int count = ks_poller_wait(&pool->poller, 0, ready);
        for (int i = 0; i < count && (i == 0 || ks_monotonic_time() < time_limit); i++) {
            /* libcurl reads one TLS record a call. While they keep coming, do not ask first. */
            uint64_t before;
            do {
                before = pool->bytes_received;
                act(pool, ready[i].socket, ready[i].events);
            } while (pool->bytes_received > before && pool->bytes_received < byte_limit);
        }
        was_busy = count > 0;
        if (pool->timer != 0 && pool->timer <= now) {
            pool->timer = 0;
            act(pool, CURL_SOCKET_TIMEOUT, 0);
            was_busy = true;
        }
        now = ks_monotonic_time();
    }
    if (pool->timer == 0) return -1;
    return pool->timer > now ? pool->timer - now : 0;
}

void ks_pool_wait(ks_pool *pool, double seconds) {
    ks_ready_socket ready[KS_MOST_READY];
    if (pool->multi) {
        ks_poller_wait(&pool->poller, (int)(seconds * 1000 + 0.999), ready);
    } else {
        ks_sleep(seconds);
    }
}
