#include "helm/contents.h"

#include "base/base64.h"
#include "base/limits.h"
#include "decode/stream.h"
#include "dump/pattern.h"
#include "kinds/registry.h"

/* Moves all that the reader's stages make into the arena, and closes them. */
static ks_text drain(const ks_helm_reader *reader, ks_text *bytes) {
    ks_arena *arena = reader->input.builder.arena;
    ks_text all = ks_stage_peek(reader->stages->last, KS_MAX_OBJECT_SIZE + 1);
    /* A chart may render nothing but comments. */
    const char *said =
        reader->stages->yaml.has_only_comments ? NULL : reader->stages->last->problem;
    if (said == ks_no_memory) ks_allocated(arena, NULL);
    if (all.size > KS_MAX_OBJECT_SIZE) said = "it is larger than the limit of 32 MiB";
    ks_text problem = ks_copy_text(arena, ks_text_of(said ? said : ""));
    if (!said) *bytes = ks_copy_text(arena, all);
    ks_close_input(reader->stages);
    return problem;
}

ks_text ks_unpack_release(const ks_helm_reader *reader, ks_text *bytes, bool is_of_secret) {
    ks_arena *arena = reader->input.builder.arena;
    if (bytes->data && is_of_secret) *bytes = ks_from_base64(arena, *bytes);
    if (bytes->data) *bytes = ks_from_base64(arena, *bytes);
    if (!bytes->data) return ks_text_of("data.release is absent, or is not base64");
    if (!ks_matches(*bytes, KS_GZIP_MAGIC))
        return ks_text_of("the gzip data is corrupt: incorrect header check");
    ks_dump_input *stages = reader->stages;
    stages->last = ks_undo_gzip(&stages->gzip, ks_from_text(&stages->origin, *bytes));
    return drain(reader, bytes);
}

/* The items of a list such as a JobList have no kind. */
static void give_type_of_list(ks_arena *arena, const ks_list_head *head, ks_object_target *item) {
    if (item->kind.size) return;
    item->kind = ks_copy_text(arena, ks_before(ks_kept(&head->kind), "List"));
    item->api_version =
        ks_either(item->api_version, ks_copy_text(arena, ks_kept(&head->api_version)));
}

static ks_text split(ks_input in, ks_text json, ks_rendered_list *all) {
    ks_arena *arena = in.builder.arena;
    ks_stream stream = {.format = KS_FORMAT_JSON};
    for (size_t typed = all->count; !in.problem;) {
        ks_frame frame;
        ks_stream_event event = ks_stream_next(&stream, &in, &json, &frame);
        if (event == KS_STREAM_SHORT && ks_stream_may_end(&stream, &in, json)) return (ks_text){0};
        if (event == KS_STREAM_ITEM || event == KS_STREAM_LOOSE) {
            ks_text misspelt = ks_check_spelling(arena, &frame.object);
            if (misspelt.size) return misspelt;
            *(ks_rendered *)KS_ADD(arena, *all) =
                (ks_rendered){frame.bytes, ks_decode_manifest(in, frame.bytes)};
        }
        if (event == KS_STREAM_LOOSE) typed = all->count;
        for (; event == KS_STREAM_LIST_END && typed < all->count; typed++)
            give_type_of_list(arena, &stream.head, &all->items[typed].fields.target);
    }
    return ks_format(arena, "cannot read the YAML: %s", in.problem);
}

ks_text ks_read_rendered(const ks_helm_reader *reader, ks_text manifests, ks_rendered_list *all) {
    if (!ks_matches(manifests, KS_SPACE "*" KS_VISIBLE)) return (ks_text){0};
    ks_dump_input *stages = reader->stages;
    stages->advice = "check the chart";
    stages->last = ks_from_text(&stages->origin, manifests);
    ks_convert_input(stages);
    ks_text json = {0}, problem = drain(reader, &json);
    return json.size ? split(reader->input, json, all) : problem;
}
