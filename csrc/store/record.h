/* One state of an object: its model and perhaps its JSON, in a counted block that never changes.
 * Stores and Lua share records, so a copy costs a count. */
#ifndef KS_STORE_RECORD_H
#define KS_STORE_RECORD_H

#include "model/kind.h"

typedef struct ks_record {
    size_t references, json_size;
    ks_text bytes;                /* the JSON, which is deflated if there is a dictionary */
    struct ks_record *dictionary; /* a similar object */
    ks_object object;             /* followed by what it refers to, and then by the bytes */
} ks_record;

/* These two give a record with one reference, or NULL when memory runs out. */
ks_record *ks_new_record(const ks_object *object, ks_text json);
ks_record *ks_deflated(ks_record *record, ks_record *dictionary);

/* Empty if it was not kept, or if memory runs out. */
ks_text ks_json_in(ks_arena *arena, const ks_record *record);

/* Both take NULL. */
ks_record *ks_retain(ks_record *record);
void ks_release(ks_record *record);

/* For an object that is known to lie in a record. */
static inline ks_record *ks_record_of(const ks_object *object) {
    return (ks_record *)((const char *)object - offsetof(ks_record, object));
}

/* Resource versions are ordered if they are numbers, as the API server's own are. */
bool ks_is_later_version(ks_text a, ks_text b);

#endif
