/* Objects joined by uid: who owns what, which events tell of it, and what else it refers to.
 * An edge runs from a parent to a child that helps to explain it. The graph borrows its objects. */
#ifndef KS_GRAPH_GRAPH_H
#define KS_GRAPH_GRAPH_H

#include "base/index.h"
#include "graph/cohorts.h"
#include "model/kind.h"
#include "rules/cause.h"

/* A parent keeps its pods apart by what they were last found to be. Any change makes a pod unsure
 * again. */
typedef enum {
    KS_UNSURE_PODS,     /* changed, or failed */
    KS_TROUBLED_PODS,   /* unfinished, with a cause */
    KS_STARTING_PODS,   /* unready with no cause, though an event could give one */
    KS_LEAVING_PODS,    /* being deleted */
    KS_RESTARTING_PODS, /* ready, but worth a warning */
    KS_READY_PODS,
    KS_FINISHED_PODS,
    KS_OTHER_CHILDREN,
    KS_CHILD_GROUPS,
} ks_child_group;

typedef struct ks_edge {
    struct ks_node *parent, *child;
    struct ks_edge *next_child, **to_child;   /* among the parent's */
    struct ks_edge *next_parent, **to_parent; /* among the child's */
    ks_cohort *cohort;                        /* that counts it, unless it is unsure */
    bool is_ownership, is_witness;
    bool is_to_pod; /* from an owner to its pod */
} ks_edge;

/* An owner's pods. */
typedef struct {
    ks_edge *groups[KS_OTHER_CHILDREN];
    size_t count, unfinished;
    ks_int newest;      /* when it was created */
    int64_t sorted_at;  /* when they were last examined */
    ks_int next_due;    /* no sorted pod's examination expires earlier */
    ks_cohort *cohorts; /* of those that have been sorted */
} ks_pods;

typedef KS_LIST(ks_edge) ks_edges;

/* A node has no object while it is only referred to. */
typedef struct ks_node {
    ks_link link;
    bool has_samples;

    /* For a pod, what its last examination found. */
    bool is_examined;
    uint8_t cause, group;
    ks_int valid_until;

    const ks_object *object;
    ks_edge *parents, *others; /* its children that are not its pods */
    ks_pods *pods;             /* once it has had one */
    ks_edges declared, to_selectors;
    ks_int seen_starting; /* for a pod, when a follower saw one of its containers start */
    struct ks_node *next_absent, **to_absent;
    uint64_t last_visit;
    ks_text key;
} ks_node;

/* Some of a node's children, kept until any comes or goes. See explain/samples.h. */
typedef struct {
    ks_link link;
    const ks_node *node;
    ks_text question;
    ks_objects objects;
} ks_samples;

/* Start it zeroed. */
typedef struct {
    ks_index nodes;
    ks_index key_sets; /* see selection.h */
    ks_index samples;
    size_t flawed_count;
    bool has_new_selector; /* whose set of keys is not among those yet */
    bool files_labels;     /* by namespace, once a selector has matched nothing */
    ks_node *absent_owners;
    uint64_t visits;
} ks_graph;

/* The first edge to a node's children in a group, or NULL. The node may be NULL too. */
static inline ks_edge *ks_first_child(const ks_node *node, int group) {
    if (!node) return NULL;
    return group == KS_OTHER_CHILDREN ? node->others
           : node->pods               ? node->pods->groups[group]
                                      : NULL;
}

void ks_graph_free(ks_graph *graph);

/* NULL if nothing has the key or refers to it. */
ks_node *ks_graph_find(const ks_graph *graph, ks_text key);

/* If its uid is taken, the object gets a node that no key finds. Returns NULL, with no object
 * added, when memory runs out. */
ks_node *ks_graph_add(ks_graph *graph, ks_arena *arena, const ks_object *object);

/* The node may be freed. */
void ks_graph_remove(ks_graph *graph, ks_node *node);

/* Joins each selector to all that it selects. It raises when memory runs out. */
void ks_join_selectors(ks_graph *graph, ks_arena *arena);

/* Takes a node off `absent_owners`, until another object names it as an owner. */
void ks_forget_absent(ks_node *node);

/* Moves a pod back among its parent's unsure ones. */
void ks_unsort(ks_edge *edge);

/* Moves an examined pod to its group. If memory runs out it stays unsure, which only costs time. */
void ks_sort(ks_edge *edge);

/* The uids of an object's owners, at any height, whether or not it is in the graph. */
ks_texts ks_owners_above(ks_graph *graph, ks_arena *arena, const ks_object *object);

/* The keys of all that an object helps to explain, at any height, whether or not it is in the
 * graph: a change to it makes their diagnoses stale. */
ks_texts ks_keys_above(ks_graph *graph, ks_arena *arena, const ks_object *object);

/* What an object owns, at any depth, and their events. */
ks_objects ks_objects_below(ks_graph *graph, ks_arena *arena, const ks_object *object);

#endif
