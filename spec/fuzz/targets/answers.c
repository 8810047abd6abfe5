/* The input is read as each thing that csrc/api reads: manifests, discovery, a refusal and a log.
 */
#include "../trial.h"

#include "api/body.h"
#include "api/discovery.h"
#include "api/log_lines.h"
#include "api/outgoing.h"
#include "api/refusal.h"
#include "base/words.h"

#include <setjmp.h>

static jmp_buf on_problem;

static void leave(void *owner, ks_text problem) {
    note_text(owner, problem);
    longjmp(on_problem, 1);
}

static ks_input input_of(trial *t) {
    return input_of_every_field(&t->arena, ks_skip_paths()->skip);
}

static void note_manifest(trial *t, const ks_outgoing *manifest) {
    ks_input in = input_of(t);
    ks_text json = manifest->json, again;
    in.end = json.data + json.size;
    REQUIRE(ks_write_body(&in, json.data, &again) == in.end);
    REQUIRE(manifest->kind.size && manifest->api_version.size);
    note_text(t, manifest->name);
    KS_EACH(ks_text, secret, manifest->secrets) note_text(t, *secret);
}

static void read_to_apply(trial *t, ks_text text) {
    ks_input in = input_of(t);
    ks_outgoing_list manifests = ks_manifests_to_apply(&in, text);
    KS_EACH(ks_outgoing, manifest, manifests) {
        note_manifest(t, manifest);
        REQUIRE(ks_or(manifest->definition, -1) < manifest - manifests.items);
    }
}

static void read_to_create(trial *t, ks_text text) {
    ks_input in = input_of(t);
    note_text(t, ks_from_first_content(text));
    ks_outgoing manifest = ks_manifest_to_create(&in, text);
    if (!in.problem) note_manifest(t, &manifest);
}

static void read_discovery(trial *t, ks_text text) {
    ks_input in = input_of(t);
    ks_discovery found;
    ks_read_discovery(&in, text, ks_text_of("v1"), &found);
    KS_EACH(ks_served_kind, kind, found.kinds) note_text(t, kind->plural);
    KS_EACH(ks_text, version, found.to_ask) note_text(t, *version);
}

static void read_refusal(trial *t, ks_text text) {
    ks_input in = input_of(t);
    ks_text secret = {text.data + text.size / 2,
                      text.size % 12 < text.size / 2 ? text.size % 12 : 0};
    ks_attempt attempt = {.is_apply = true, .secrets = {&secret, 1}, .authorization = secret};
    note_text(t, ks_refusal_of_body(&in, &attempt, 409, text).message);
    ks_api_status conflict = {.message = ks_format(&t->arena, "Apply failed with %t", text)};
    note_text(t, ks_refusal_of_status(&t->arena, &attempt, 409, conflict).message);
}

static ks_text lines_in_pieces(trial *t, ks_text text, size_t piece_size) {
    ks_log_position position = {0};
    ks_texts lines = {0};
    for (int answer = 0; answer < 2; answer++) {
        ks_begin_log_answer(&position, false);
        for (size_t at = 0; at < text.size; at += piece_size) {
            ks_text piece = {text.data + at,
                             text.size - at < piece_size ? text.size - at : piece_size};
            ks_log_lines found = ks_read_log_piece(&t->arena, &position, piece);
            KS_EACH(ks_text, line, found.lines) ks_texts_add(&t->arena, &lines, *line);
        }
    }
    ks_buffer_free(&position.partial);
    return ks_join(&t->arena, lines, "\n");
}

static void read_log(trial *t, ks_text text) {
    REQUIRE(ks_same(lines_in_pieces(t, text, text.size), lines_in_pieces(t, text, 7)));
    ks_text shown = ks_log_text(&t->arena, (ks_texts){&text, 1}, ks_text_of("> "));
    REQUIRE(ks_same(shown, ks_printable(&t->arena, shown)));
}

static void attempt_reading(void (*read)(trial *, ks_text), ks_text text) {
    static trial t; /* which keeps its value across a longjmp */
    begin_trial(&t);
    t.arena.raise = leave;
    if (!setjmp(on_problem)) read(&t, text);
    end_trial(&t);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const readings[])(trial *, ks_text) = {read_to_apply, read_to_create,
                                                         read_discovery, read_refusal, read_log};
    for (size_t i = 0; i < KS_COUNT(readings); i++)
        attempt_reading(readings[i], (ks_text){(const char *)data, size});
    return 0;
}
