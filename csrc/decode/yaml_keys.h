/* Notices when one YAML mapping holds two objects, as after a forgotten --- or dash. Other repeated
 * keys pass and the last counts, as in kubectl, since charts often have them. */
#ifndef KS_DECODE_YAML_KEYS_H
#define KS_DECODE_YAML_KEYS_H

#include "base/text.h"

/* The keys that tell an object or a list. The last four are within `metadata`. */
typedef enum {
    KS_KEY_OTHER,
    KS_KEY_API_VERSION,
    KS_KEY_ITEMS,
    KS_KEY_METADATA,
    KS_KEY_KIND,
    KS_KEY_NAME,
    KS_KEY_GENERATE_NAME,
    KS_KEY_NAMESPACE,
    KS_KEY_UID,
} ks_key;

/* Hashes of what one `metadata` says, or 0 where it is silent. */
typedef struct {
    size_t name, namespace, uid;
} ks_identity;

/* What a mapping that may be an object has had so far. A zeroed one has had nothing. */
typedef struct {
    size_t counts[KS_KEY_KIND + 1];
    size_t group, kind;         /* hashes of the last */
    ks_identity reading, named; /* the open `metadata`, and the last that had a name */
    bool has_body;              /* a key such as `spec`, since it was first named */
    bool has_repeat, has_two_groups, has_two_kinds, has_two_names;
    bool is_named_twice, has_body_between;
} ks_object_keys;

/* Keys and values are JSON. */
ks_key ks_note_key(ks_object_keys *keys, ks_text key, bool is_in_metadata);
void ks_note_value(ks_object_keys *keys, ks_key key, ks_text value);

bool ks_holds_two_objects(const ks_object_keys *keys);

/* YAML has no closing bracket to miss, but kubectl writes a list's kind after its items. */
bool ks_is_cut_list(const ks_object_keys *keys);

#endif
