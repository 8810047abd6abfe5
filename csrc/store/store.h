/* What is known of a cluster or a dump: its objects, the graph that joins them, which lists have
 * been read, and what deleted pods last said. Every command is a query on one. */
#ifndef KS_STORE_STORE_H
#define KS_STORE_STORE_H

#include "base/buffer.h"
#include "graph/graph.h"
#include "rules/context.h"
#include "store/selector.h"

typedef enum { KS_UNASKED, KS_ASKED, KS_LISTED, KS_REFUSED } ks_coverage;

/* What one list holds. A selection lies within its namespace, and that within the cluster. */
typedef struct ks_scope {
    ks_link link;
    size_t id;
    ks_text key, kind, api_version;
    ks_selector selector;
    struct ks_scope *wider;
    ks_coverage coverage;
    bool is_needed;                /* itself, and not only to serve narrower ones */
    bool has_text;                 /* its records must have their JSON */
    bool is_exact;                 /* no wider scope serves it */
    bool is_for_target;            /* and not only for relatives */
    size_t selections, namespaces; /* in use within it, when scopes were last chosen */
    size_t followed_targets;
    struct ks_entry *first, *last;
    ks_record *dictionary;
} ks_scope;

/* An object as one scope has it. Where scopes overlap, the graph has the newest. */
typedef struct ks_entry {
    ks_link link;
    ks_scope *scope;
    struct ks_entry *next, *previous;
    ks_record *record;
    ks_record *before; /* a pod's state before its deletion began, if that is known */
    ks_node *node;     /* while it is in the graph */
    uint64_t position; /* in the order of arrival */
    uint64_t last_list;
    bool is_leaving;       /* it is a pod whose deletion has begun */
    bool was_seen_staying; /* before that */
    bool is_deleted;       /* and kept only to explain its Job */
} ks_entry;

typedef KS_LIST(ks_entry *) ks_entries;

/* Start it zeroed, but for `fail` and the settings. */
typedef struct ks_store {
    /* Leaves by longjmp with why the input is wrong, or with no text when memory has run out. */
    void (*fail)(ks_arena *arena, ks_text problem);
    bool is_closed_world;   /* nothing can be fetched for it, so each kind is one scope */
    bool has_history;       /* a Job's deleted pods go on explaining it */
    bool is_in_given_order; /* as a dump is, and not in the API server's */

    ks_index scopes, entries;
    ks_buffer scope_table; /* pointers, by id */
    ks_graph graph;
    bool has_graph; /* it is built for the first diagnosis */
    bool spans_cluster, has_new_needs;
    uint64_t arrivals, lists, changes, answers;
    struct ks_store_query *follower;
} ks_store;

void ks_store_free(ks_store *store);

/* Zeroed memory for the store or a query to free. */
void *ks_store_allocate(const ks_store *store, ks_arena *arena, size_t size);

/* Files a new item under a hash, or else frees it and fails. */
void ks_store_index(const ks_store *store, ks_arena *arena, ks_index *index, void *item,
                    size_t hash);

/* scope.c */

enum { KS_MOST_SELECTIONS = 6, KS_MOST_NAMESPACES = 16 };

typedef struct {
    ks_text kind, api_version;
    ks_selector selector;
    bool has_text, is_exact, is_for_target;
} ks_demand;

/* Notes what must be listed. The scope that serves the result may change. */
ks_scope *ks_demand_scope(ks_store *store, ks_arena *arena, ks_demand demand);
ks_scope *ks_serving_scope(ks_scope *scope);

/* The scope of all objects of a kind. */
ks_scope *ks_scope_of_kind(ks_store *store, ks_arena *arena, ks_text kind, ks_text api_version);

/* NULL past the last. */
ks_scope *ks_scope_numbered(const ks_store *store, size_t id);

void ks_set_coverage(ks_store *store, ks_scope *scope, ks_coverage coverage);

typedef KS_LIST(ks_scope *) ks_scopes;

/* Chooses what to list next, and empties the scopes that a wider one has replaced. */
void ks_choose_scopes(ks_store *store, ks_arena *arena, ks_scopes *opened, ks_scopes *closed);

/* store.c. These reset the context's arena. */

/* A watch's event. */
void ks_store_apply(ks_store *store, ks_context *context, ks_scope *scope, ks_record *record,
                    bool is_deleted);

/* A whole list, which takes the place of what the scope had. */
void ks_store_replace(ks_store *store, ks_context *context, ks_scope *scope,
                      ks_record *const *records, size_t count);

/* An object of a dump. Of two copies, the newer counts, or else the later. */
ks_scope *ks_store_load(ks_store *store, ks_context *context, ks_record *record);

/* A new reference to the smallest record of that state, or NULL when memory runs out. */
ks_record *ks_compact(const ks_store *store, ks_scope *scope, ks_record *record);

/* Whether the scope has yet to reach the state that a list of a version shows. */
bool ks_store_lags(ks_store *store, ks_scope *scope, ks_record *const *records, size_t count,
                   ks_text version);

/* The scope's entry for an object, or NULL. */
ks_entry *ks_entry_for(const ks_store *store, const ks_scope *scope, const ks_object *object);

ks_entries ks_store_select(const ks_store *store, ks_arena *arena, const ks_scope *scope,
                           const ks_selector *selector);

/* Fails if the record cannot be matched. */
bool ks_store_selects(const ks_store *store, ks_arena *arena, const ks_selector *selector,
                      const ks_record *record);

void ks_empty_scope(ks_store *store, ks_arena *arena, ks_scope *scope);

ks_graph *ks_graph_of(ks_store *store, ks_context *context);

#endif
