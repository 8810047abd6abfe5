/* A list whose links are parts of its items, so that adding or removing one cannot fail. */
#ifndef KS_BASE_RING_H
#define KS_BASE_RING_H

#include <stdbool.h>
#include <stddef.h>

/* An item's place in a list or, with no item, the list itself. It must not move. */
typedef struct ks_ring {
    struct ks_ring *next, *previous;
    void *item;
} ks_ring;

static inline void ks_ring_init(ks_ring *ring, void *item) { *ring = (ks_ring){ring, ring, item}; }

/* A list's first item, or the one after a place; or NULL. */
static inline void *ks_ring_next(const ks_ring *ring) { return ring->next->item; }

static inline bool ks_is_in_ring(const ks_ring *place) { return place->next != place; }

/* Puts a place at the end of a list, or before another place, unless it is in a list already. */
static inline void ks_ring_add(ks_ring *ring, ks_ring *place) {
    if (ks_is_in_ring(place)) return;
    place->next = ring;
    place->previous = ring->previous;
    ring->previous->next = place;
    ring->previous = place;
}

/* Takes a place out of its list, if it is in one. */
static inline void ks_ring_remove(ks_ring *place) {
    place->previous->next = place->next;
    place->next->previous = place->previous;
    place->next = place->previous = place;
}

/* Removes a list's first item and gives it, or NULL. */
static inline void *ks_ring_take(ks_ring *list) {
    ks_ring *first = list->next;
    ks_ring_remove(first);
    return first->item;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name that it declares. */
#define KS_EACH_IN_RING(type, item, list, place)                                                   \
    for (type *item = ks_ring_next(list); item; item = ks_ring_next(&item->place))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
