/* Joins a Service to the pods, and the workloads' templates, that its selector matches. Both ends
 * make one key from the values of the labels that it names, so nothing is compared. For that the
 * graph knows which sets of label keys the selectors of each namespace use. */
#ifndef KS_GRAPH_SELECTION_H
#define KS_GRAPH_SELECTION_H

#include "graph/graph.h"

/* Whether it selects by any label that a template can have. */
bool ks_can_select_templates(ks_map selector);

/* The edges of an object that selects, and of one that may be selected. The first says whether the
 * graph knows its sets of keys. If not, what it selects has yet to be joined to it. */
bool ks_add_selector_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges);
void ks_add_selected_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges);

/* Makes the graph's sets of keys those of the selectors that it has now. */
void ks_renew_key_sets(ks_graph *graph, ks_arena *arena);

/* The first edge to the pods, or else the workloads, that an object selects; or NULL. */
const ks_edge *ks_first_selected(ks_graph *graph, ks_arena *arena, const ks_object *selecting,
                                 bool are_pods);

/* Some hundreds at most of the pods, or else the workloads, in an object's namespace. */
ks_objects ks_labelled_beside(ks_graph *graph, ks_arena *arena, const ks_object *object,
                              bool are_pods);

#endif
