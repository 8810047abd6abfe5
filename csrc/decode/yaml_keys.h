/* Notices when one YAML mapping holds two objects, as after a forgotten --- or dash. Other repeated
 * keys pass and the last counts, as in kubectl, since charts often have them. */
#ifndef KS_DECODE_YAML_KEYS_H
#define KS_DECODE_YAML_KEYS_H

#include "base/text.h"

/* The keys that tell an object or a list. The last three are within `metadata`. */
typedef enum {
    KS_KEY_OTHER,
    KS_KEY_API_VERSION,
    KS_KEY_ITEMS,
    KS_KEY_METADATA,
    KS_KEY_KIND,
    KS_KEY_NAME,
    KS_KEY_NAMESPACE,
    KS_KEY_UID,
    KS_KEY_COUNT
} ks_key;

/* What a mapping that may be an object has had so far. A zeroed one has had nothing. */
typedef struct {
    struct {
        unsigned char count; /* up to 2 */
        bool has_changed;
        size_t hash;
    } of[KS_KEY_COUNT];
    bool has_repeat;
} ks_object_keys;

/* Keys and values are JSON. */
ks_key ks_note_key(ks_object_keys *keys, ks_text key, bool is_in_metadata);
void ks_note_value(ks_object_keys *keys, ks_key key, ks_text value);

bool ks_holds_two_objects(const ks_object_keys *keys);

/* YAML has no closing bracket to miss, but kubectl writes a list's kind after its items. */
bool ks_is_cut_list(const ks_object_keys *keys);

#endif
