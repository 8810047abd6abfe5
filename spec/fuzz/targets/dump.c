#include "../trial.h"

#include "dump/side_files.h"

typedef struct {
    ks_stage stage;
    ks_text rest;
    size_t piece_size;
} cutter;

static bool give_piece(ks_stage *stage) {
    cutter *it = (cutter *)stage;
    ks_text piece = ks_front(it->rest, it->piece_size);
    it->rest = ks_beyond(it->rest, piece.size);
    return ks_stage_put(stage, piece) && it->rest.size;
}

/* A whole input gathers its first piece before it looks at it, so each stage is also run alone. */
typedef enum { GZIP, UTF16, PROMPTS, LOGS_IN_JSON, LOGS_IN_YAML, WHOLE, STEP_COUNT } step;

static void add_stages(ks_dump_input *in, step which) {
    if (which == GZIP) in->last = ks_undo_gzip(&in->gzip, in->last);
    if (which == UTF16) in->last = ks_undo_utf16(&in->utf16, in->last);
    if (which == PROMPTS) in->last = ks_remove_prompts(&in->transcript, in->last);
    if (which == LOGS_IN_JSON || which == LOGS_IN_YAML)
        in->last = ks_remove_logs(&in->logs, in->last, which == LOGS_IN_YAML, in->sections);
    if (which == WHOLE && ks_unwrap_input(in)) ks_convert_input(in);
}

static size_t count_lines(ks_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += text.data[i] == '\n';
    return count;
}

/* Returns a digest of the bytes and logs that come out, or else of the problem. */
static uint64_t outcome(ks_text bytes, step which, size_t piece_size) {
    trial t;
    begin_trial(&t);
    cutter source = {{.fill = give_piece}, bytes, piece_size};
    ks_log_sections sections = {.lines = 1 + bytes.size % 3};
    ks_dump_input input = {.sections = &sections, .last = &source.stage};
    add_stages(&input, which);
    ks_text made = ks_stage_peek(input.last, SIZE_MAX);
    if (input.last->problem) {
        note_text(&t, ks_text_of(input.last->problem));
    } else {
        note_text(&t, made);
        note_text(&t, ks_section_text(&sections, ks_text_of("a")));
        if (which == LOGS_IN_JSON) REQUIRE(made.size == bytes.size);
        if (which == LOGS_IN_YAML || which == PROMPTS)
            REQUIRE(count_lines(made) == count_lines(bytes));
    }
    ks_close_input(&input);
    ks_free_sections(&sections);
    return end_trial(&t);
}

static void read_as_path(ks_text path) {
    trial t;
    begin_trial(&t);
    note_number(&t, ks_file_named_as(path) + ks_is_archive(path));
    note_number(&t, ks_kind_of_file(&t.arena, path) != NULL);
    note_text(&t, ks_log_name_of_file(&t.arena, path));
    end_trial(&t);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ks_text bytes = {(const char *)data, size};
    for (step which = GZIP; which < STEP_COUNT; which++)
        REQUIRE(outcome(bytes, which, SIZE_MAX) == outcome(bytes, which, 1 + size % 61));
    read_as_path(ks_front(bytes, 300));
    return 0;
}
