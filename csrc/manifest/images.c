#include "manifest/images.h"

#include "base/words.h"
#include "model/lookup.h"
#include "rules/changes.h"
#include "rules/image.h"

enum { DEEPEST = 12 };

/* The way down to a value, as a chain on the C stack. It becomes text only for an image. */
typedef struct step {
    const struct step *above;
    const ks_value *value;
} step;

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */

/* An item of a list goes by its name, since a webhook may put a container before the others. */
static ks_text path_of(ks_arena *arena, const step *at) {
    if (!at->above) return ks_text_of("spec");
    ks_text start = path_of(arena, at->above);
    ks_text key =
        at->above->value->type == KS_OBJECT ? at->value->key : ks_string_at(at->value, "name");
    return key.data ? ks_format(arena, "%t.%t", start, key)
                    : ks_format(arena, "%t.%d", start, (int64_t)at->value->position);
}

static void collect(ks_arena *arena, const step *at, int depth, ks_map *images) {
    ks_text image = ks_string_at(at->value, "image");
    if (image.data) *(ks_pair *)KS_ADD(arena, *images) = (ks_pair){path_of(arena, at), image};
    if (depth == DEEPEST) return;
    KS_EACH(ks_value, child, ks_children(at->value))
        collect(arena, &(step){at, child}, depth + 1, images);
}
/* NOLINTEND(misc-no-recursion) */

ks_map ks_images_in(ks_arena *arena, const ks_value *spec) {
    ks_map images = {0};
    collect(arena, &(step){NULL, spec}, 1, &images);
    return images;
}

static ks_text shown(ks_arena *arena, ks_text image) {
    return ks_excerpt(arena, ks_without_login(arena, image), KS_LONGEST_DETAIL);
}

ks_text ks_image_difference(ks_arena *arena, ks_map wanted, ks_map live) {
    const ks_pair *first = NULL;
    KS_EACH(ks_pair, image, wanted) {
        if (first && ks_alphabetical_order(first->key, image->key) < 0) continue;
        if (!ks_is_same_image(image->value, ks_map_find(live, image->key))) first = image;
    }
    if (!first) return (ks_text){0};
    ks_text found = ks_map_find(live, first->key);
    if (!found.data) found = ks_format(arena, "nothing at %t", first->key);
    return ks_format(arena, "The manifest has the image %t, but the live object has %t",
                     shown(arena, first->value), shown(arena, found));
}
