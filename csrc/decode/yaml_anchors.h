/* The JSON of each anchored YAML node, by name. A zeroed table is empty. */
#ifndef KS_DECODE_YAML_ANCHORS_H
#define KS_DECODE_YAML_ANCHORS_H

#include "base/text.h"

typedef struct {
    ks_text name; /* first, for ks_text_order */
    ks_text json;
    int height; /* how many levels it nests */
} ks_anchor;

/* A search tree, since names can be chosen to collide in a hash table. */
typedef struct {
    void *root;
} ks_anchors;

/* False when memory runs out. A later anchor replaces an earlier one of the same name. */
bool ks_anchors_add(ks_anchors *anchors, ks_text key, ks_text json, int height);
const ks_anchor *ks_anchors_find(const ks_anchors *anchors, ks_text key);

/* Leaves the table empty. */
void ks_anchors_free(ks_anchors *anchors);

#endif
