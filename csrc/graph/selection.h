/* Joins a Service to the pods, and the workloads' templates, that its selector matches. Each
 * Service is filed under one of its labels, so a pod is compared with few of them. */
#ifndef KS_GRAPH_SELECTION_H
#define KS_GRAPH_SELECTION_H

#include "graph/graph.h"

/* What its matches help to explain. */
ks_text ks_selection_key(ks_arena *arena, const ks_object *selecting);

/* Whether it selects by any label that a template can have. */
bool ks_can_select_templates(ks_map selector);

/* The edges of an object that selects, and of one that may be selected. */
void ks_add_selector_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges);
void ks_add_selected_edges(const ks_graph *graph, ks_arena *arena, const ks_object *object,
                           ks_reference_edges *edges);

/* Some hundreds at most of the pods, or else the workloads, in an object's namespace. */
ks_objects ks_labelled_beside(ks_graph *graph, ks_arena *arena, const ks_object *object,
                              bool are_pods);

#endif
