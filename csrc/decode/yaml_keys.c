#include "decode/yaml_keys.h"

#include "base/index.h"

static ks_key key_named(ks_text key, bool is_in_metadata) {
    if (is_in_metadata) {
        if (ks_is(key, "\"name\"")) return KS_KEY_NAME;
        if (ks_is(key, "\"generateName\"")) return KS_KEY_GENERATE_NAME;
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
    if (is_in_metadata) return known;
    if (known == KS_KEY_OTHER) {
        keys->has_body = keys->named.name != 0;
    } else if (keys->counts[known]++ > 0) {
        keys->has_repeat = true;
    }
    return known;
}

static bool contradicts(size_t one, size_t other) { return one && other && one != other; }

static void finish_metadata(ks_object_keys *keys) {
    ks_identity first = keys->named, second = keys->reading;
    keys->reading = (ks_identity){0};
    if (!second.name) return;
    keys->named = second;
    if (!first.name) return;
    keys->is_named_twice = true;
    keys->has_body_between |= keys->has_body;
    keys->has_two_names |= first.name != second.name || contradicts(first.uid, second.uid) ||
                           contradicts(first.namespace, second.namespace);
    /* A header that a chart repeats may leave the namespace out. */
    keys->has_two_names |= first.namespace != second.namespace && keys->has_body;
}

static size_t hash_of(ks_text value) { return (size_t)ks_hash(value, 0) | 1; }

static void note_type(size_t *last, bool *has_changed, ks_text value) {
    *has_changed |= contradicts(*last, hash_of(value));
    *last = hash_of(value);
}

void ks_note_value(ks_object_keys *keys, ks_key key, ks_text value) {
    switch (key) {
    case KS_KEY_API_VERSION:
        note_type(&keys->group, &keys->has_two_groups, ks_before(value, "/"));
        break;
    case KS_KEY_KIND: note_type(&keys->kind, &keys->has_two_kinds, value); break;
    case KS_KEY_METADATA: finish_metadata(keys); break;
    case KS_KEY_GENERATE_NAME:
        if (!keys->reading.name) keys->reading.name = hash_of(value);
        break;
    case KS_KEY_NAME: keys->reading.name = hash_of(value); break;
    case KS_KEY_NAMESPACE: keys->reading.namespace = hash_of(value); break;
    case KS_KEY_UID: keys->reading.uid = hash_of(value); break;
    default: break;
    }
}

bool ks_holds_two_objects(const ks_object_keys *keys) {
    if (keys->counts[KS_KEY_ITEMS] > (keys->has_two_kinds ? 0 : 1)) return true;
    if (!keys->is_named_twice) return false;
    /* A chart may override the metadata that a shared template has just given. */
    bool is_override = keys->counts[KS_KEY_KIND] == 1 && !keys->has_body_between;
    return keys->has_two_kinds || keys->has_two_groups || (keys->has_two_names && !is_override);
}

bool ks_is_cut_list(const ks_object_keys *keys) {
    return keys->counts[KS_KEY_API_VERSION] && keys->counts[KS_KEY_ITEMS] &&
           !keys->counts[KS_KEY_KIND];
}
