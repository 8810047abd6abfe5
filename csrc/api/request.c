#include "api/request.h"

#include "base/format.h"
#include "base/words.h"
#include "manifest/manifest.h"

#define MERGE_PATCH "application/merge-patch+json"

const char *const ks_verb_names[] = {"get",   "list",   "watch", "logs", "create",
                                     "apply", "delete", "patch", NULL};

/* A log is text/plain, yet asking for that is refused. */
static const struct {
    const char *words, *method, *subresource, *content_type, *accept;
} verbs[] = {
    [KS_VERB_GET] = {"get", "GET"},
    [KS_VERB_LIST] = {"list", "GET"},
    [KS_VERB_WATCH] = {"watch", "GET"},
    [KS_VERB_LOGS] = {"get", "GET", "log", .accept = "*/*"},
    [KS_VERB_CREATE] = {"create", "POST"},
    [KS_VERB_APPLY] = {"apply", "PATCH", .content_type = "application/apply-patch+yaml"},
    [KS_VERB_DELETE] = {"delete", "DELETE"},
    [KS_VERB_PATCH] = {"patch the status of", "PATCH", "status", .content_type = MERGE_PATCH},
};

static ks_text text_or_nothing(const char *string) { return ks_text_of(string ? string : ""); }

static ks_text with_segment(ks_arena *arena, ks_text path, ks_text segment) {
    return segment.size ? ks_format(arena, "%t/%t", path, ks_percent_encoded(arena, segment))
                        : path;
}

ks_api_request ks_request_for(ks_arena *arena, ks_verb verb, ks_resource resource,
                              ks_text namespace, ks_text name) {
    if (namespace.data) ks_raise_any(arena, ks_check_name(arena, "namespace", namespace));
    if (name.data) ks_raise_any(arena, ks_check_name(arena, "name", name));
    ks_api_request request = {.method = ks_text_of(verbs[verb].method),
                              .path = ks_text_of(resource.group.size ? "/apis" : "/api"),
                              .content_type = text_or_nothing(verbs[verb].content_type),
                              .accept = text_or_nothing(verbs[verb].accept),
                              .subresource = verbs[verb].subresource};
    const ks_text segments[] = {resource.group,
                                resource.version,
                                ks_text_of(namespace.size ? "namespaces" : ""),
                                namespace,
                                resource.plural,
                                name,
                                text_or_nothing(request.subresource)};
    for (size_t i = 0; i < KS_COUNT(segments); i++)
        request.path = with_segment(arena, request.path, segments[i]);

    const char *joint = verb == KS_VERB_LOGS ? "/log of " : name.size ? "/" : "";
    const char *place = namespace.size           ? " in namespace "
                        : resource.is_namespaced ? " in all namespaces"
                                                 : "";
    request.action = ks_format(arena, "%s %t%s%t%s%t", verbs[verb].words, resource.plural, joint,
                               name, place, namespace);
    return request;
}

static ks_text checked_method(ks_arena *arena, ks_text given) {
    char *method = ks_allocate(arena, given.size);
    size_t size = 0;
    for (; size < given.size; size++) {
        if (!ks_is_alphanumeric(given.data[size]) || ks_is_digit(given.data[size])) break;
        method[size] = (char)(given.data[size] & ~' ');
    }
    if (size == 0 || size < given.size)
        ks_raise_any(arena, ks_text_of("the method must be a word"));
    return (ks_text){method, size};
}

static bool has_control(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if ((unsigned char)text.data[i] < ' ' || text.data[i] == '\x7F') return true;
    }
    return false;
}

static bool is_valid_path(ks_arena *arena, ks_text path) {
    for (size_t i = 0; i < path.size; i++) {
        if (path.data[i] <= ' ' || path.data[i] > '~' || path.data[i] == '#') return false;
    }
    return ks_starts_with(path, ks_text_of("/")) &&
           !ks_mentions_any(ks_format(arena, "%t/", path), "/./|/../|/.?|/..?");
}

ks_api_request ks_own_request(ks_arena *arena, ks_api_request given) {
    ks_api_request request = given;
    request.method = given.method.data ? checked_method(arena, given.method) : ks_text_of("GET");
    if (!is_valid_path(arena, given.path)) {
        ks_raise_any(arena, ks_format(arena,
                                      "\"%t\" is not a valid path: it must start with /, be "
                                      "escaped, and hold no . or .. segment",
                                      ks_printable(arena, given.path)));
    }
    if (has_control(given.content_type) || has_control(given.accept))
        ks_raise_any(arena, ks_text_of("content_type and accept may hold no control characters"));
    bool is_patch = ks_is(request.method, "PATCH");
    request.action = ks_format(arena, "%t %t", request.method, given.path);
    request.accept = ks_either(given.accept, ks_text_of("application/json, */*"));
    request.content_type = ks_either(given.content_type, ks_text_of(is_patch ? MERGE_PATCH : ""));
    return request;
}

static int key_order(const void *left, const void *right) {
    return ks_alphabetical_order(((const ks_pair *)left)->key, ((const ks_pair *)right)->key);
}

ks_text ks_query_string(ks_arena *arena, ks_map parameters) {
    ks_texts parts = {0};
    if (parameters.count > 1) qsort(parameters.items, parameters.count, sizeof(ks_pair), key_order);
    KS_EACH(ks_pair, one, parameters) {
        ks_texts_add(arena, &parts,
                     ks_format(arena, "%t=%t", ks_percent_encoded(arena, one->key),
                               ks_percent_encoded(arena, one->value)));
    }
    return ks_join(arena, parts, "&");
}
