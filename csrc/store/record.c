#include "store/record.h"

#include "model/copy.h"
#include "model/lookup.h"

#define ZLIB_CONST
#include <zlib.h>

/* Level 3 is as fast as 1 here, and a third smaller. zlib clears its hash table for each object,
 * so a small one is faster. Deflating more than the largest at once would hold up the host. */
enum { LEVEL = 3, MEMORY_LEVEL = 6, LARGEST_DEFLATED = 64 << 10 };

ks_record *ks_new_record(ks_arena *arena, ks_object object, ks_text json, ks_record *base) {
    const ks_arena mark = *arena;
    ks_copy_plan plan = ks_plan_copy(arena, &object, base ? &base->object : NULL);
    size_t json_offset = offsetof(ks_record, object) + plan.size;
    ks_record *record = ks_allocated(arena, malloc(json_offset + json.size));
    ks_copy(&plan, &record->object);
    ks_arena_rewind(arena, mark);
    if (json.size) json.data = memcpy((char *)record + json_offset, json.data, json.size);
    record->references = 1;
    record->base = ks_retain(base);
    record->bytes = json;
    record->inflated_size = 0;
    return record;
}

static ks_text controller_uid(const ks_object *object) {
    const ks_owner *controller = ks_controller_of(object);
    return controller ? controller->uid : (ks_text){0};
}

bool ks_are_siblings(const ks_object *a, const ks_object *b) {
    return a->type == b->type && ks_same(controller_uid(a), controller_uid(b));
}

/* Sharing rewrites an object's parts, and those of a record must not change. */
static ks_object scratch_copy(ks_arena *arena, ks_object object) {
    ks_copy_plan plan = ks_plan_copy(arena, &object, NULL);
    return *ks_copy(&plan, ks_allocate(arena, plan.size));
}

ks_record *ks_deflated(ks_arena *arena, ks_record *record, ks_record *dictionary,
                       ks_record **eldest) {
    ks_text json = record->bytes, similar = dictionary->bytes;
    if (record == dictionary || record->inflated_size || json.size > LARGEST_DEFLATED)
        return ks_retain(record);
    z_stream z = {.next_in = (const Bytef *)json.data, .avail_in = (uInt)json.size};
    z.avail_out = (uInt)deflateBound(NULL, json.size);
    Bytef *bytes = z.next_out = ks_allocate(arena, z.avail_out);
    bool is_whole =
        deflateInit2(&z, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
        deflateSetDictionary(&z, (const Bytef *)similar.data, (uInt)similar.size) == Z_OK &&
        deflate(&z, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&z);
    ks_text deflated = {ks_allocated(arena, is_whole ? bytes : NULL), z.total_out};
    return ks_new_deflated_record(arena, scratch_copy(arena, record->object), deflated,
                                  (ks_deflation){dictionary, (uint32_t)json.size}, eldest);
}

ks_record *ks_new_deflated_record(ks_arena *arena, ks_object object, ks_text bytes,
                                  ks_deflation how, ks_record **eldest) {
    bool shares = how.inflated_size && *eldest && (*eldest)->base == how.dictionary &&
                  ks_are_siblings(&(*eldest)->object, &object);
    ks_record *record = ks_new_record(arena, object, bytes, shares ? *eldest : NULL);
    record->inflated_size = how.inflated_size;
    if (shares || how.inflated_size == 0) return record;
    record->base = ks_retain(how.dictionary);
    ks_assign(eldest, record);
    return record;
}

/* A dictionary is not deflated itself. */
ks_record *ks_dictionary_of(const ks_record *record) {
    return record->base->inflated_size ? record->base->base : record->base;
}

ks_text ks_inflate(ks_arena *arena, ks_text bytes, ks_deflation how) {
    if (!how.dictionary || how.inflated_size > LARGEST_DEFLATED) return (ks_text){0};
    ks_text similar = how.dictionary->bytes;
    char *json = ks_allocate(arena, how.inflated_size);
    z_stream z = {.next_in = (const Bytef *)bytes.data,
                  .avail_in = (uInt)bytes.size,
                  .next_out = (Bytef *)json,
                  .avail_out = how.inflated_size};
    bool is_whole =
        inflateInit2(&z, -MAX_WBITS) == Z_OK &&
        inflateSetDictionary(&z, (const Bytef *)similar.data, (uInt)similar.size) == Z_OK &&
        inflate(&z, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&z);
    return is_whole ? (ks_text){json, z.total_out} : (ks_text){0};
}

ks_text ks_json_in(ks_arena *arena, const ks_record *record) {
    if (record->inflated_size == 0) return record->bytes;
    ks_text json = ks_inflate(arena, record->bytes,
                              (ks_deflation){ks_dictionary_of(record), record->inflated_size});
    if (json.size == 0) ks_allocated(arena, NULL);
    return json;
}

ks_record *ks_retain(ks_record *record) {
    if (record) record->references++;
    return record;
}

void ks_release(ks_record *record) {
    while (record && --record->references == 0) {
        ks_record *base = record->base;
        free(record);
        record = base;
    }
}

void ks_assign(ks_record **place, ks_record *record) {
    ks_retain(record);
    ks_release(*place);
    *place = record;
}

static bool is_number(ks_text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ks_is_digit(text.data[i])) return false;
    }
    return text.size > 0;
}

bool ks_is_later_version(ks_text a, ks_text b) {
    if (!is_number(a) || !is_number(b)) return false;
    return a.size != b.size ? a.size > b.size : memcmp(a.data, b.data, a.size) > 0;
}
