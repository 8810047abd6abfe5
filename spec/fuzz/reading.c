#include "trial.h"

#include "bind/items.h"
#include "kinds/probe.h"
#include "model/copy.h"

typedef struct {
    trial trial;
    ks_stream stream;
    ks_input input;
    ks_objects objects;
} reading;

typedef struct {
    const char *problem;
    uint64_t digest;
} outcome;

static void note_frame(reading *r, ks_stream_event event, ks_frame *frame) {
    trial *t = &r->trial;
    note_number(t, event);
    note_text(t, frame->change);
    note_text(t, frame->bytes);
    if (event == KS_STREAM_STATUS) {
        note_text(t, frame->status.message);
    } else if (event == KS_STREAM_LIST_END) {
        note_text(t, ks_kept(&r->stream.head.resource_version));
        note_text(t, ks_kept(&r->stream.head.next_page));
    } else {
        ks_inherit_type(&frame->object, ks_item_type(&r->stream.head));
        ks_read_frame_as_its_kind(&r->input, &r->stream, frame);
        ks_copy_plan plan = ks_plan_copy(&t->arena, &frame->object, NULL);
        ks_objects_add(&t->arena, &r->objects, ks_copy(&plan, ks_allocate(&t->arena, plan.size)));
    }
}

/* Returns how many bytes were consumed. They are read from a block of their exact size, which is
 * freed before any rule runs: ASan then sees a read past their end, and a copy that borrows. */
static size_t offer(reading *r, ks_text bytes, bool is_last) {
    char *block = malloc(bytes.size);
    REQUIRE(block);
    ks_text rest = {memcpy(block, bytes.data, bytes.size), bytes.size};
    for (;;) {
        ks_frame frame;
        ks_stream_event event = ks_stream_next(&r->stream, &r->input, &rest, &frame);
        REQUIRE((event == KS_STREAM_MALFORMED) == (r->input.problem != NULL));
        if (event == KS_STREAM_SHORT || event == KS_STREAM_MALFORMED) break;
        note_frame(r, event, &frame);
        if (r->input.problem) break;
    }
    if (is_last && !r->input.problem) ks_stream_may_end(&r->stream, &r->input, rest);
    const char *at = r->input.problem_at;
    REQUIRE(!r->input.problem || (at >= block && at <= block + bytes.size));
    free(block);
    return bytes.size - rest.size;
}

/* The guesses carry over from one input to the next, as they do in a long-lived process. */
ks_input input_of_every_field(ks_arena *arena, ks_skipper *skipper) {
    static ks_projection projection;
    static ks_guesses guesses;
    if (!projection.groups) {
        ks_projection_init(&projection, KS_EVERYONE);
        ks_guesses_init(&guesses);
    }
    return (ks_input){.builder = {.projection = &projection, .arena = arena},
                      .guesses = &guesses,
                      .skipper = skipper};
}

static outcome read_in_pieces(ks_text bytes, bool is_watch, ks_skipper *skipper, size_t piece) {
    static reading r;
    r = (reading){.stream.is_watch = is_watch};
    r.input = input_of_every_field(&r.trial.arena, skipper);
    begin_trial(&r.trial);
    size_t consumed = 0, arrived = 0;
    do {
        arrived = bytes.size - arrived > piece ? arrived + piece : bytes.size;
        ks_text waiting = {bytes.data + consumed, arrived - consumed};
        consumed += offer(&r, waiting, arrived == bytes.size);
    } while (arrived < bytes.size && !r.input.problem);
    note_rules(&r.trial, r.objects);
    return (outcome){r.input.problem, end_trial(&r.trial)};
}

static void check_status(ks_text bytes) {
    trial t;
    ks_api_status status;
    ks_input input = input_of_every_field(&t.arena, ks_skip_paths()->skip);
    begin_trial(&t);
    if (ks_decode_status(&input, bytes, &status)) note_text(&t, status.message);
    end_trial(&t);
}

static void check_probe(ks_text bytes) {
    trial t;
    ks_input input = input_of_every_field(&t.arena, ks_skip_paths()->skip);
    begin_trial(&t);
    ks_probe(&input, bytes);
    end_trial(&t);
}

uint64_t compare_readings(ks_text bytes, bool is_watch) {
    enum { LARGEST_PIECE = 150 };
    const ks_skip_path *paths = ks_skip_paths();
    outcome whole = read_in_pieces(bytes, is_watch, paths->skip, SIZE_MAX);
    for (const ks_skip_path *path = paths + 1; path->name; path++) {
        outcome other = read_in_pieces(bytes, is_watch, path->skip, SIZE_MAX);
        REQUIRE(other.problem == whole.problem && other.digest == whole.digest);
    }
    /* Of several faults in one object, pieces may meet another first. */
    size_t piece = 1 + bytes.size % LARGEST_PIECE;
    outcome pieces = read_in_pieces(bytes, is_watch, paths->skip, piece);
    REQUIRE(!pieces.problem == !whole.problem && pieces.digest == whole.digest);
    check_status(bytes);
    check_probe(bytes);
    trial verdict = {.digest = whole.digest};
    note_text(&verdict, ks_text_of(whole.problem ? whole.problem : ""));
    return verdict.digest;
}
