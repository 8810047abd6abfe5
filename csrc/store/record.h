/* One state of an object: its model and perhaps its JSON, in a counted block that never changes.
 * Stores and Lua share records, so a copy costs a count. */
#ifndef KS_STORE_RECORD_H
#define KS_STORE_RECORD_H

#include "model/kind.h"

typedef struct ks_record {
    uint32_t references;
    uint32_t inflated_size; /* 0 unless its JSON is deflated */
    struct ks_record *base; /* a similar record that its model refers to, or its dictionary */
    ks_text bytes;          /* its JSON */
    ks_object object;       /* followed by what it refers to, and then by the bytes */
} ks_record;

/* All that make a record give a new reference, and raise when memory runs out. This one shares what
 * it can with `base`, which is NULL or of the same kind. */
ks_record *ks_new_record(ks_arena *arena, ks_object object, ks_text json, ks_record *base);

/* Whether they are of one kind and controller, and so have much to share. */
bool ks_are_siblings(const ks_object *a, const ks_object *b);

/* How a record's bytes were deflated. With no size, they were not. */
typedef struct {
    ks_record *dictionary;
    uint32_t inflated_size;
} ks_deflation;

/* `*eldest` is NULL or an earlier result. The record shares its model with that if they are
 * siblings, and otherwise takes its place. The second is for the bytes of another process. */
ks_record *ks_deflated(ks_arena *arena, ks_record *record, ks_record *dictionary,
                       ks_record **eldest);
ks_record *ks_new_deflated_record(ks_arena *arena, ks_object object, ks_text bytes,
                                  ks_deflation how, ks_record **eldest);

/* Of a deflated record. */
ks_record *ks_dictionary_of(const ks_record *record);

/* Gives nothing if it cannot inflate them. */
ks_text ks_inflate(ks_arena *arena, ks_text bytes, ks_deflation how);

/* Empty if it was not kept. */
ks_text ks_json_in(ks_arena *arena, const ks_record *record);

/* All take NULL. The last releases the record that was in the place. */
ks_record *ks_retain(ks_record *record);
void ks_release(ks_record *record);
void ks_assign(ks_record **place, ks_record *record);

/* Resource versions are ordered if they are numbers, as the API server's own are. */
bool ks_is_later_version(ks_text a, ks_text b);

#endif
