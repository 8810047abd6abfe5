/* The method, path and wording of a request to the API server. */
#ifndef KS_API_REQUEST_H
#define KS_API_REQUEST_H

#include "model/object.h"

typedef struct {
    ks_text group, version, plural;
    bool is_namespaced;
} ks_resource;

typedef struct {
    ks_text action; /* for messages, such as "list pods in namespace prod" */
    ks_text method, path, content_type, accept;
    const char *subresource;
} ks_api_request;

typedef enum {
    KS_VERB_GET,
    KS_VERB_LIST,
    KS_VERB_WATCH,
    KS_VERB_LOGS,
    KS_VERB_CREATE,
    KS_VERB_APPLY,
    KS_VERB_DELETE,
    KS_VERB_PATCH, /* of the status */
} ks_verb;

/* In that order, and ending in NULL. */
extern const char *const ks_verb_names[];

/* For one object or, with a name whose `data` is NULL, for the collection. It raises on a name or
 * a namespace that cannot be in a path. */
ks_api_request ks_request_for(ks_arena *arena, ks_verb verb, ks_resource resource,
                              ks_text namespace, ks_text name);

/* Completes a caller's own request, and raises if it could reach anywhere but its path. */
ks_api_request ks_own_request(ks_arena *arena, ks_api_request given);

/* It sorts them. The server drops a selector that holds a raw semicolon, and returns everything, so
 * all is escaped. */
ks_text ks_query_string(ks_arena *arena, ks_map parameters);

#endif
