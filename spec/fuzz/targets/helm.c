/* The input is read as the JSON of one of Helm's records, and as the JSON that is packed in one. */
#include "../trial.h"

#include "base/base64.h"
#include "capture/json.h"
#include "helm/blame.h"
#include "helm/releases.h"
#include "kinds/registry.h"

static ks_text packed(ks_arena *arena, ks_text json) {
    z_stream z = {.next_in = (const Bytef *)json.data, .avail_in = (uInt)json.size};
    REQUIRE(deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    z.avail_out = (uInt)deflateBound(&z, json.size);
    char *gzip = ks_allocate(arena, z.avail_out);
    z.next_out = (Bytef *)gzip;
    REQUIRE(deflate(&z, Z_FINISH) == Z_STREAM_END && deflateEnd(&z) == Z_OK);
    return ks_format(arena, "{\"data\":{\"release\":\"%t\"}}",
                     ks_to_base64(arena, (ks_text){gzip, z.total_out}));
}

static ks_record *record_of(ks_arena *arena, ks_text json) {
    ks_pair version = {ks_text_of("version"), ks_text_of("2")};
    ks_object map = {ks_text_of("v1"), ks_text_of("ConfigMap"),
                     .meta = {ks_text_of("record"), .labels = {&version, 1}},
                     .type = &ks_config_map_kind};
    return ks_new_record(arena, map, json, NULL);
}

/* Whatever can be read must be read again from a capture. */
static void require_round_trip(trial *t, const ks_helm_reader *reader, const ks_record *record,
                               const ks_helm_revision *revision) {
    ks_placeholders placeholders = {0};
    ks_buffer json = {0};
    ks_value value = ks_saved_value(reader, &placeholders, &(ks_saved){record, .is_judged = true});
    ks_append_json(&t->arena, &json, &value);
    ks_record *saved = record_of(&t->arena, ks_buffer_text(&json));
    ks_helm_revision again;
    REQUIRE(ks_read_revision(reader, saved, false, &again).size == 0);
    REQUIRE(again.objects.count == revision->objects.count);
    REQUIRE(again.hooks.count == revision->hooks.count && again.has_failed == revision->has_failed);
    ks_release(saved);
    ks_buffer_free(&json);
    ks_index_free(&placeholders.seen, NULL);
}

static void judge(trial *t, const ks_helm_reader *reader, const ks_record *record) {
    ks_standing standing;
    ks_helm_records all = {&record, 1};
    if (!ks_find_standing(reader, all, (ks_helm_demand){0}, false, &standing)) return;
    KS_EACH(ks_object_target, target, standing.candidates) note_text(t, target->key);
    ks_release_blame blame =
        ks_blame_release(&(ks_context){.arena = &t->arena}, &standing, (ks_sightings){0});
    note_text(t, blame.object->status.message);
    note_text(t, blame.detail);
    note_text(t, blame.root.name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    trial t;
    ks_dump_input stages = {0};
    ks_helm_reader reader = {input_of_every_field(&t.arena, ks_skip_paths()->skip), &stages};
    begin_trial(&t);
    ks_text bytes = {(const char *)data, size};
    const ks_text both[] = {bytes, packed(&t.arena, bytes)};
    for (size_t i = 0; i < KS_COUNT(both); i++) {
        ks_record *record = record_of(&t.arena, both[i]);
        ks_helm_revision revision;
        ks_text problem = ks_read_revision(&reader, record, false, &revision);
        note_text(&t, problem);
        REQUIRE(!stages.last);
        if (problem.size == 0) {
            require_round_trip(&t, &reader, record, &revision);
            judge(&t, &reader, record);
        }
        ks_release(record);
    }
    end_trial(&t);
    return 0;
}
