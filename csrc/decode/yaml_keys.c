#include "decode/yaml_keys.h"

#include "base/dictionary.h"

void ks_note_key(ks_object_keys *keys, ks_text key) {
    keys->last = ks_is(key, "\"apiVersion\"") ? KS_KEY_API_VERSION
                 : ks_is(key, "\"kind\"")     ? KS_KEY_KIND
                 : ks_is(key, "\"metadata\"") ? KS_KEY_METADATA
                 : ks_is(key, "\"items\"")    ? KS_KEY_ITEMS
                                              : 0;
    keys->repeated |= keys->seen & keys->last;
    keys->seen |= keys->last;
}

void ks_note_name(ks_object_keys *keys, ks_text name) {
    size_t hash = ks_hash(name, NULL);
    if (keys->has_name && hash != keys->name_hash) keys->has_other_name = true;
    keys->has_name = true;
    keys->name_hash = hash;
}

bool ks_holds_two_objects(const ks_object_keys *keys) {
    bool repeats_kind = keys->repeated & KS_KEY_KIND;
    if (keys->repeated & KS_KEY_ITEMS || (repeats_kind && keys->seen & KS_KEY_ITEMS)) return true;
    return keys->repeated & KS_KEY_METADATA && (repeats_kind || keys->has_other_name);
}
