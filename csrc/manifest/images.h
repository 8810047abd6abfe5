/* The images that a manifest names, and whether a live object has them. No kind is special: any
 * `image` under `spec` counts, so a custom resource's do too. */
#ifndef KS_MANIFEST_IMAGES_H
#define KS_MANIFEST_IMAGES_H

#include "model/object.h"
#include "model/value.h"

/* By the path of what has each, such as spec.containers.main. */
ks_map ks_images_in(ks_arena *arena, const ks_value *spec);

/* Names the first of the wanted images, by path, that the live ones lack. Empty if there is none.
 */
ks_text ks_image_difference(ks_arena *arena, ks_map wanted, ks_map live);

#endif
