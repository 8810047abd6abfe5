/* What is known of a cluster or a dump: its objects, the graph that joins them, which lists have
 * been read, and what deleted pods last said. Every command is a query on one. */
#ifndef KS_STORE_STORE_H
#define KS_STORE_STORE_H

#include "graph/graph.h"
#include "graph/needs.h"
#include "rules/context.h"
#include "store/selector.h"

/* What one list holds. A selection lies within its namespace, and that within the cluster. */
typedef struct ks_scope {
    ks_link link; /* its row is its id */
    ks_text key, kind, api_version;
    ks_selector selector;
    struct ks_scope *wider;
    ks_coverage coverage;
    bool is_needed;                /* itself, and not only to serve narrower ones */
    bool has_text;                 /* its records must have their JSON */
    bool is_exact;                 /* no wider scope serves it */
    bool is_for_target;            /* and not only for relatives */
    bool has_namespaces;           /* some entry has had one, so a name alone is no key */
    bool spans_namespaces;         /* its entries have not all had the same */
    bool is_in_parts;              /* a capture's lists say how much of its kind it has */
    bool is_indexed;               /* its entries get postings */
    size_t selections, namespaces; /* in use within it, when scopes were last chosen */
    size_t followed_targets;
    size_t count;
    size_t requests; /* for candidates, that postings could serve */
    struct ks_entry *first, *last;
    struct ks_entry *next_unindexed; /* while its index is being built */
    ks_record *dictionary, *eldest;  /* for deflating its records */
} ks_scope;

typedef struct ks_posting ks_posting;

/* An object as one scope has it. Where scopes overlap, the graph has the newest. */
typedef struct ks_entry {
    ks_link link;
    bool is_leaving;       /* it is a pod whose deletion has begun */
    bool was_seen_staying; /* before that */
    bool was_running;      /* when it was told to stop */
    bool is_deleted;       /* and kept only to explain its Job */
    bool is_in_list;       /* that is being compared with its scope */
    bool has_namesake;     /* or has had one, in any scope */
    ks_scope *scope;
    struct ks_entry *next, *previous;
    ks_record *record;
    ks_record *before; /* a pod's state before its deletion began, if that is known */
    ks_record *shown;  /* the state that its node borrows */
    ks_node *node;     /* while it is in the graph */
    ks_posting *postings;
    ks_int seen_starting; /* when one of its containers was last seen to start */
    uint64_t position;    /* in the order of arrival */
} ks_entry;

typedef KS_LIST(ks_entry *) ks_entries;

typedef enum { KS_ADDED, KS_MODIFIED, KS_DELETED } ks_change_type;

/* What a cache adds to its store. */
typedef struct ks_observer {
    void (*note_change)(struct ks_observer *self, ks_arena *arena, ks_change_type type,
                        ks_record *record);
    /* Whether any follower has given the object as an item, or for NULL any object. */
    bool (*has_reported)(const struct ks_observer *self, const ks_object *object);
} ks_observer;

/* Start it zeroed, but for the first four fields. Its functions raise through their arena. */
typedef struct ks_store {
    bool is_closed_world;   /* nothing can be fetched for it, so each kind is one scope */
    bool is_partial;        /* selectors chose what it has, so what it lacks may exist */
    bool has_history;       /* a Job's deleted pods go on explaining it */
    bool is_in_given_order; /* as a dump is, and not in the API server's */

    bool is_of_cluster; /* a capture of one, for which rules go as they did there */
    ks_index scopes, entries, postings;
    ks_scope *last_kind; /* that was looked up: objects of one kind come together */
    ks_graph graph;
    bool has_graph;            /* it is built for the first diagnosis */
    ks_entry *next_unshown;    /* while it is being built */
    struct ks_commit *commits; /* that are under way. States may have been skipped in a list */
    bool spans_cluster, has_new_needs;
    bool is_changing; /* left set if a change was cut short, and then it can only be freed */
    uint64_t arrivals, changes, answers;
    struct ks_store_query *follower;
    ks_observer *observer;
} ks_store;

/* scope.c */

enum { KS_MOST_SELECTIONS = 6, KS_MOST_NAMESPACES = 16 };

typedef struct {
    ks_text kind, api_version;
    ks_selector selector;
    bool has_text, is_exact, is_for_target;
} ks_demand;

/* Notes what must be listed. The scope that serves the result may change. */
ks_scope *ks_demand_scope(ks_store *store, ks_arena *arena, ks_demand demand);
ks_scope *ks_demand_need(ks_store *store, ks_arena *arena, ks_need need);
ks_scope *ks_serving_scope(ks_scope *scope);

/* None yet, for a diagnosis on this store. */
ks_needs ks_needs_of(ks_store *store);

/* The scope of all objects of a kind. */
ks_scope *ks_scope_of_kind(ks_store *store, ks_arena *arena, ks_text kind, ks_text api_version);

/* For a closed world: notes a list of a capture. Of that kind, only needs that lie within such a
 * list are then met, and only if it was listed. */
ks_scope *ks_add_part(ks_store *store, ks_arena *arena, ks_demand list, bool is_listed);

void ks_set_coverage(ks_store *store, ks_scope *scope, ks_coverage coverage);

typedef KS_LIST(ks_scope *) ks_scopes;

/* Chooses what to list next, and empties the scopes that a wider one has replaced. */
void ks_choose_scopes(ks_store *store, ks_arena *arena, ks_scopes *opened, ks_scopes *closed);

/* entry.c */

/* The first entry, of any scope, that may be of a kind's object. The index has the next. */
ks_entry *ks_first_namesake(const ks_store *store, ks_text kind, ks_text namespace, ks_text name);

/* The scope's entry for an object, or NULL. */
ks_entry *ks_entry_for(const ks_store *store, const ks_scope *scope, const ks_object *object);

ks_entry *ks_add_entry(ks_store *store, ks_arena *arena, ks_scope *scope, ks_record *record);
void ks_delete_entry(ks_store *store, ks_arena *arena, ks_entry *entry);

/* Puts the newest entry of an entry's object in the graph, in place of any other. */
void ks_show_newest(ks_store *store, ks_context *context, ks_entry *entry);

/* Takes a step in building the graph. False if none was left. The store may change in between. */
bool ks_show_next(ks_store *store, ks_context *context);

/* Whether it has that Namespace, or anything in it. */
bool ks_store_has_namespace(const ks_store *store, ks_text name);

void ks_store_free(ks_store *store);

/* store.c. Those that take a context reset its arena. */

typedef KS_LIST(ks_record *) ks_records;

/* A watch's event. */
void ks_store_apply(ks_store *store, ks_context *context, ks_scope *scope, ks_record *record,
                    bool is_deleted);

/* Deletes an entry that is not marked `is_in_list`. */
void ks_delete_if_unlisted(ks_store *store, ks_context *context, ks_entry *entry);

/* An object of a dump. Of two copies, the newer counts, or else the later. */
ks_scope *ks_store_load(ks_store *store, ks_context *context, ks_record *record);

/* Loads the states that another store's diagnoses would see. */
void ks_store_absorb(ks_store *store, ks_context *context, const ks_store *other);

/* Once a dump is loaded, and before any query: joins by name what has no usable uid. */
void ks_store_join(ks_store *store, ks_arena *arena);

/* A new reference to the smallest record of that state. */
ks_record *ks_compact(const ks_store *store, ks_arena *arena, ks_scope *scope, ks_record *record);

/* Whether the scope has yet to reach the state that a list of a version shows. */
bool ks_store_lags(ks_store *store, ks_scope *scope, ks_records records, ks_text version);

/* Drops the entries of a scope that a wider one has replaced. */
void ks_empty_scope(ks_store *store, ks_arena *arena, ks_scope *scope);

/* postings.c */

/* For an entry of an indexed scope that is new or has changed, and for any that is to go. */
void ks_update_postings(ks_store *store, ks_arena *arena, ks_entry *entry);
void ks_remove_postings(ks_store *store, ks_entry *entry);

/* Entries among which are all that a selector matches. False if it demands nothing that is indexed,
 * and in the first few calls for a scope, most of which index a part of it. */
bool ks_find_candidates(ks_store *store, ks_arena *arena, ks_scope *scope,
                        const ks_selector *selector, ks_entries *candidates);

#endif
