/* Notices when one YAML mapping holds two objects, as after a forgotten --- or dash. Other repeated
 * keys pass and the last counts, as in kubectl, since charts often have them. */
#ifndef KS_DECODE_YAML_KEYS_H
#define KS_DECODE_YAML_KEYS_H

#include "base/text.h"

/* The keys that tell an object or a list. */
enum { KS_KEY_API_VERSION = 1, KS_KEY_KIND = 2, KS_KEY_METADATA = 4, KS_KEY_ITEMS = 8 };

/* What a mapping that may be an object has had so far. A zeroed one has had nothing. */
typedef struct {
    int seen, repeated, last; /* of those keys */
    bool has_name, has_other_name;
    size_t name_hash;
} ks_object_keys;

/* Both take JSON. */
void ks_note_key(ks_object_keys *keys, ks_text key);
void ks_note_name(ks_object_keys *keys, ks_text name);

bool ks_holds_two_objects(const ks_object_keys *keys);

#endif
