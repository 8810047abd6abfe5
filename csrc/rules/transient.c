#include "rules/transient.h"

/* Each has a space, or is no likely part of an image's name. */
static const char registry_failures[] =
    "QPS exceeded|Too Many Requests|toomanyrequests|rate limit|Rate exceeded|Internal Server Error|"
    "Bad Gateway|Service Unavailable|Gateway Time|Request Timeout|"
    "i/o timeout|handshake timeout|Timeout exceeded|"
    "timed out|timeout awaiting|request canceled|context canceled|connection reset|unexpected EOF|"
    "registry is unavailable|no space left on device|deadline exceeded|DeadlineExceeded";

/* With mirrors, one message may have an answer from each. */
static const char registry_answers[] = ": not found|manifest unknown|access denied";

static const char runtime_failures[] =
    "context deadline exceeded|DeadlineExceeded|failed to reserve|name is reserved|"
    "operation timeout|is already in use by|code = Unavailable";

/* As in "unexpected status code 503" or "...: 429". Other numbers are sizes, tags or ports. */
static bool has_busy_status(ks_text rest) {
    for (ks_text before = {0}, word; ks_next_part(&rest, ' ', &word); before = word) {
        if (word.size == 4 && strchr(":,)", word.data[3])) word.size--;
        int64_t code = word.size == 3 ? ks_or(ks_int_parse(word), 0) : 0;
        bool is_status = ks_ends_with(before, ":") || ks_is_among(before, "status code HTTP");
        if (is_status && (code == 408 || code == 429 || (code >= 500 && code < 600))) return true;
    }
    return false;
}

static bool is_transient(ks_cause cause, ks_text words) {
    switch (cause) {
    case KS_CAUSE_IMAGE_PULL:
        /* CRI-O lists what its mirrors said before what the registry did. */
        words = ks_either(ks_after(words, "]): "), words);
        return (ks_mentions_any(words, registry_failures) || has_busy_status(words)) &&
               !ks_mentions_any(words, registry_answers);
    case KS_CAUSE_CONFIG_ERROR:
    case KS_CAUSE_VOLUME_MOUNT: return ks_mentions(ks_after(words, "failed to sync "), " cache");
    case KS_CAUSE_START_ERROR:
        return ks_mentions_any(words, runtime_failures) && !ks_mentions(words, "lifecycle hook");
    default: return false;
    }
}

void ks_refine_by_detail(ks_blame *blame) {
    bool is_start = blame->cause == KS_CAUSE_START_ERROR || blame->cause == KS_CAUSE_SANDBOX_ERROR;
    if (is_start && ks_mentions(blame->detail, "container init was OOM-killed"))
        blame->cause = KS_CAUSE_OOM;
    blame->is_transient |= is_transient(blame->cause, blame->detail);
}
