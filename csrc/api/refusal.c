#include "api/refusal.h"

#include "api/redact.h"
#include "base/words.h"
#include "decode/json_token.h"
#include "decode/stream.h"
#include "io/transport_error.h"

enum { LONGEST_QUOTE = 300, LONGEST_STATUS = 600, LONGEST_PAGE = 2048, MOST_FIELDS_SHOWN = 10 };

static const struct {
    int64_t http_status;
    const char *code, *advice;
} usual[] = {
    {401, "unauthorized",
     "the credentials were refused: check the token or client certificate, or log in again"},
    {403, "forbidden", "ask for a Role that allows it"},
    {404, "not_found", "check the kind, and the path in the server's address"},
    {407, "api", KS_CHECK_PROXY},
    {409, "conflict", "read the object again and retry"},
    {410, "api", "start again from a current version"},
    {429, "api", "the server is overloaded: try again later"},
};

static bool is_conflict_of_managers(ks_text message) {
    return ks_starts_with(message, ks_text_of("Apply failed with "));
}

static const char *advice_on_apply(ks_text message) {
    if (is_conflict_of_managers(message))
        return "leave those fields out, or take them over with force = true";
    if (ks_mentions_any(message, "uid mismatch|metadata.uid: Invalid"))
        return "the manifest was read from an object that is gone: remove its uid and "
               "resourceVersion";
    if (ks_mentions(message, "the object has been modified"))
        return "read the object again, or remove the manifest's resourceVersion";
    /* These come with the status 500. */
    if (ks_mentions(message, "expected list, got &{map[]}"))
        return "correct the manifest: in Lua, an empty list is ks.array()";
    return ks_mentions_any(message, "failed to create typed patch|failed to convert new object")
               ? "correct the manifest"
               : NULL;
}

/* In place of the usual for its status. */
static const char *special_advice(const ks_attempt *attempt, int64_t http_status,
                                  const ks_api_status *status) {
    /* An anonymous request is refused like one from a user who lacks a Role. */
    if (attempt->is_anonymous && (http_status == 401 || http_status == 403)) {
        if (!attempt->is_plain_http)
            return "no credentials are configured: give a token or certificate";
        return "no credentials are sent over plain http: use https, or ask for a Role that allows "
               "it";
    }
    const char *on_apply = attempt->is_apply ? advice_on_apply(status->message) : NULL;
    if (on_apply) return on_apply;
    if (ks_mentions(status->message, "resourceVersion should not be set"))
        return "remove the manifest's resourceVersion";
    if (http_status == 403 && ks_mentions(status->message, "because it is being terminated"))
        return "wait until the namespace has gone, and create it again";
    if (http_status < 400) return "redirects are not followed: use the API server's own address";
    if (http_status >= 500) return "the server or a proxy before it is in trouble: try again later";
    if (http_status == 404 && status->details.name.size) return "check the name and the namespace";
    if (ks_is(status->reason, "Proxy"))
        return "this is not the API server's answer: check the proxy before it";
    return ks_is(status->reason, "AlreadyExists") ? "delete that one first, or use generateName"
                                                  : NULL;
}

/* The server gives each other manager a line, and then one for each of its fields. Every manager
 * stays, however many fields come before it. */
static ks_text conflicts_on_one_line(ks_arena *arena, ks_text message) {
    ks_texts parts = {0};
    size_t fields = 0;
    for (ks_text line; ks_next_part(&message, '\n', &line);) {
        fields = ks_starts_with(line, ks_text_of("- ")) ? fields + 1 : 0;
        if (fields > MOST_FIELDS_SHOWN + 1) continue;
        ks_text field = fields > MOST_FIELDS_SHOWN ? ks_text_of("and more") : ks_after(line, "- ");
        const char *before = fields == 1 ? " " : fields ? ", " : parts.count ? "; " : "";
        ks_texts_add(arena, &parts,
                     ks_format(arena, "%s%t", before,
                               ks_without_middle(arena, fields ? field : line, LONGEST_QUOTE)));
    }
    return ks_join(arena, parts, "");
}

static ks_refusal refusal_in(ks_arena *arena, const ks_attempt *attempt, int64_t http_status,
                             const ks_api_status *status, ks_text words) {
    ks_refusal refusal = {"api", .reason = status->reason, .next_page = status->meta.next_page};
    const char *advice = special_advice(attempt, http_status, status);
    for (size_t i = 0; i < KS_COUNT(usual); i++) {
        if (usual[i].http_status != http_status) continue;
        refusal.code = usual[i].code;
        if (!advice) advice = usual[i].advice;
    }
    /* Of the three 404s, only one that names the object means that the object is absent. */
    if (http_status == 404) refusal.absent = status->details.name.size ? "object" : "kind";
    refusal.message =
        ks_format(arena, "cannot %t: %t%s(HTTP %d)%s%s", attempt->action, words,
                  words.size ? " " : "", http_status, advice ? "; " : "", advice ? advice : "");
    return refusal;
}

ks_refusal ks_refusal_of_status(ks_arena *arena, const ks_attempt *attempt, int64_t http_status,
                                ks_api_status status) {
    /* A conflict names fields and no values, and a value may well be its own key. */
    bool is_conflict = attempt->is_apply && is_conflict_of_managers(status.message);
    ks_text words = ks_redact(arena, status.message, attempt->authorization,
                              is_conflict ? (ks_texts){0} : attempt->secrets);
    words = is_conflict ? conflicts_on_one_line(arena, words)
                        : ks_without_middle(arena, words, LONGEST_STATUS);
    return refusal_in(arena, attempt, http_status, &status, words);
}

static ks_text without_tags(ks_arena *arena, ks_text page) {
    char *start = ks_allocate(arena, page.size), *to = start, *tag = NULL;
    for (size_t i = 0; i < page.size; i++) {
        char c = page.data[i];
        if (c == '<') tag = to;
        if (c == '>' && tag) {
            to = tag;
            tag = NULL;
            c = ' ';
        }
        *to++ = c;
    }
    return ks_text_between(start, to);
}

/* Proxies and flow control answer in plain text or HTML. */
static ks_text quote(ks_arena *arena, ks_text body) {
    if (body.size > LONGEST_PAGE) body.size = LONGEST_PAGE;
    const char *first = body.size ? ks_json_token(body.data, body.data + body.size) : NULL;
    if (first && *first == '<') body = without_tags(arena, body);
    return ks_excerpt(arena, body, LONGEST_QUOTE);
}

ks_refusal ks_refusal_of_body(ks_input *in, const ks_attempt *attempt, int64_t http_status,
                              ks_text body) {
    ks_arena *arena = in->builder.arena;
    ks_api_status status;
    if (ks_decode_status(in, body, &status))
        return ks_refusal_of_status(arena, attempt, http_status, status);
    /* The API server words each of its refusals as a Status. */
    status = (ks_api_status){.reason = ks_text_of(http_status == 403 && body.size ? "Proxy" : "")};
    ks_text words = quote(arena, ks_redact(arena, body, attempt->authorization, attempt->secrets));
    return refusal_in(arena, attempt, http_status, &status, words);
}
