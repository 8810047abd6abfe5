#include "decode/yaml_keys.h"

#include "base/dictionary.h"

static ks_key key_named(ks_text key, bool is_in_metadata) {
    if (is_in_metadata) {
        if (ks_is(key, "\"name\"")) return KS_KEY_NAME;
        if (ks_is(key, "\"namespace\"")) return KS_KEY_NAMESPACE;
        return ks_is(key, "\"uid\"") ? KS_KEY_UID : KS_KEY_OTHER;
    }
    if (ks_is(key, "\"apiVersion\"")) return KS_KEY_API_VERSION;
    if (ks_is(key, "\"kind\"")) return KS_KEY_KIND;
    if (ks_is(key, "\"metadata\"")) return KS_KEY_METADATA;
    return ks_is(key, "\"items\"") ? KS_KEY_ITEMS : KS_KEY_OTHER;
}

ks_key ks_note_key(ks_object_keys *keys, ks_text key, bool is_in_metadata) {
    ks_key known = key_named(key, is_in_metadata);
    if (known == KS_KEY_OTHER) return known;
    bool is_repeat = keys->of[known].count > 0;
    keys->of[known].count = is_repeat ? 2 : 1;
    if (is_repeat && !is_in_metadata) keys->has_repeat = true;
    return known;
}

void ks_note_value(ks_object_keys *keys, ks_key key, ks_text value) {
    if (key < KS_KEY_KIND) return;
    size_t hash = ks_hash(value, NULL);
    if (keys->of[key].count > 1 && hash != keys->of[key].hash) keys->of[key].has_changed = true;
    keys->of[key].hash = hash;
}

bool ks_holds_two_objects(const ks_object_keys *keys) {
    bool has_two_kinds = keys->of[KS_KEY_KIND].has_changed;
    if (keys->of[KS_KEY_ITEMS].count > (has_two_kinds ? 0 : 1)) return true;
    if (keys->of[KS_KEY_METADATA].count < 2 || keys->of[KS_KEY_NAME].count < 2) return false;
    return has_two_kinds || keys->of[KS_KEY_NAME].has_changed ||
           keys->of[KS_KEY_NAMESPACE].has_changed || keys->of[KS_KEY_UID].has_changed;
}

bool ks_is_cut_list(const ks_object_keys *keys) {
    return keys->of[KS_KEY_API_VERSION].count && keys->of[KS_KEY_ITEMS].count &&
           !keys->of[KS_KEY_KIND].count;
}
