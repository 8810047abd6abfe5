#include "base/sort.h"

enum { FEWEST_ITEMS_PER_STEP = 64 };

/* Merges the run that ends at `right` with the one that starts there. */
static void merge(ks_buffer *spare, ks_arena *arena, const ks_sortable *list, char *out,
                  const char *right, const char *end) {
    size_t size = list->item_size;
    if (list->order(right - size, right) <= 0) return;
    spare->size = 0;
    if (!ks_buffer_append(spare, ks_text_between(out, right))) ks_allocated(arena, NULL);
    for (const char *left = spare->data; out < right; out += size) {
        const char **least = right < end && list->order(left, right) > 0 ? &right : &left;
        memcpy(out, *least, size);
        *least += size;
    }
}

bool ks_sort_next(ks_sorting *sorting, ks_arena *arena, ks_sortable list) {
    size_t run = (size_t)1 << sorting->passes, size = list.item_size;
    if (run >= list.count) {
        ks_buffer_free(&sorting->spare);
        return false;
    }
    char *items = list.items;
    size_t limit = sorting->next + FEWEST_ITEMS_PER_STEP;
    for (; sorting->next < limit && sorting->next + run < list.count; sorting->next += 2 * run) {
        size_t middle = sorting->next + run;
        size_t end = middle + run < list.count ? middle + run : list.count;
        merge(&sorting->spare, arena, &list, items + sorting->next * size, items + middle * size,
              items + end * size);
    }
    if (sorting->next + run >= list.count) {
        sorting->passes++;
        sorting->next = 0;
    }
    return true;
}
