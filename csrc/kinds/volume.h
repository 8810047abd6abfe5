/* Which of a claim's settings keeps it from a free PersistentVolume. */
#ifndef KS_KINDS_VOLUME_H
#define KS_KINDS_VOLUME_H

#include "kinds/workload.h"

/* What a claim asks for, or a volume offers. It is the first member of both kinds' structs. */
typedef struct {
    ks_label_selector selector; /* only a claim's */
    ks_text class, size, mode;
    ks_text counterpart; /* the name of the volume or claim that it is meant for */
    ks_texts access_modes;
} ks_storage;

/* clang-format off */
#define KS_OWN_STORAGE                                                                             \
    KS_OWN_OPTIONAL(ks_storage, TEXT, "storageClassName", class),                                  \
    KS_OWN_OPTIONAL(ks_storage, TEXT, "volumeMode", mode),                                         \
    KS_OWN_OPTIONAL(ks_storage, TEXTS, "accessModes", access_modes)
/* clang-format on */

/* Zeroed unless some free volume fits the claim in all but one respect. */
ks_setting ks_unmet_by_volumes(const ks_query *q, const ks_object *claim);

#endif
