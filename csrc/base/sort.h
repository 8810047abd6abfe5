/* A stable merge sort that goes a step at a time. What is in order costs one comparison an item. */
#ifndef KS_BASE_SORT_H
#define KS_BASE_SORT_H

#include "base/arena.h"
#include "base/buffer.h"

/* Start it zeroed, and free `spare` if it is given up. */
typedef struct {
    unsigned passes; /* that are done, each of which has doubled the sorted runs */
    size_t next;     /* the first item that this pass has yet to merge */
    ks_buffer spare;
} ks_sorting;

typedef struct {
    void *items;
    size_t count, item_size;
    int (*order)(const void *left, const void *right);
} ks_sortable;

/* False if no step was left. It raises when memory runs out, and the items are then all there. */
bool ks_sort_next(ks_sorting *sorting, ks_arena *arena, ks_sortable list);

#endif
