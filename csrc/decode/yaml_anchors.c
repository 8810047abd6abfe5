#include "decode/yaml_anchors.h"

#include <search.h>
#include <stdlib.h>

bool ks_anchors_add(ks_anchors *anchors, ks_text key, ks_text json, int height) {
    ks_anchor *anchor = malloc(sizeof *anchor + key.size + json.size);
    if (!anchor) return false;
    char *bytes = (char *)(anchor + 1);
    key.data = memcpy(bytes, key.data, key.size);
    json.data = memcpy(bytes + key.size, json.data, json.size);
    *anchor = (ks_anchor){key, json, height};

    ks_anchor **slot = tsearch(anchor, &anchors->root, ks_text_order);
    if (!slot) {
        free(anchor);
        return false;
    }
    if (*slot != anchor) free(*slot);
    *slot = anchor;
    return true;
}

const ks_anchor *ks_anchors_find(const ks_anchors *anchors, ks_text key) {
    ks_anchor **slot = tfind(&key, &anchors->root, ks_text_order);
    return slot ? *slot : NULL;
}

void ks_anchors_free(ks_anchors *anchors) {
    while (anchors->root) {
        ks_anchor *anchor = *(ks_anchor **)anchors->root;
        tdelete(anchor, &anchors->root, ks_text_order);
        free(anchor);
    }
}
