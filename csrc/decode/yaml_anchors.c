#include "decode/yaml_anchors.h"

#include <stdint.h>
#include <stdlib.h>

enum { BUCKETS = 1 << 14 };

static size_t bucket_of(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) hash = hash * 31 + (unsigned char)*name;
    return hash % BUCKETS;
}

bool ks_anchors_add(ks_anchors *anchors, const char *name, ks_text json, int height) {
    if (!anchors->buckets) anchors->buckets = calloc(BUCKETS, sizeof(ks_anchor *));
    size_t name_size = strlen(name) + 1;
    ks_anchor *anchor = anchors->buckets ? malloc(sizeof *anchor + name_size + json.size) : NULL;
    if (!anchor) return false;
    ks_anchor **bucket = &anchors->buckets[bucket_of(name)];
    *anchor = (ks_anchor){.height = height, .next_in_bucket = *bucket};
    memcpy(anchor->name, name, name_size);
    anchor->json = (ks_text){memcpy(anchor->name + name_size, json.data, json.size), json.size};
    *bucket = anchor;
    return true;
}

const ks_anchor *ks_anchors_find(const ks_anchors *anchors, const char *name) {
    const ks_anchor *anchor = anchors->buckets ? anchors->buckets[bucket_of(name)] : NULL;
    while (anchor && strcmp(anchor->name, name) != 0) anchor = anchor->next_in_bucket;
    return anchor;
}

void ks_anchors_free(ks_anchors *anchors) {
    for (size_t i = 0; anchors->buckets && i < BUCKETS; i++) {
        while (anchors->buckets[i]) {
            ks_anchor *anchor = anchors->buckets[i];
            anchors->buckets[i] = anchor->next_in_bucket;
            free(anchor);
        }
    }
    free(anchors->buckets);
    anchors->buckets = NULL;
}
