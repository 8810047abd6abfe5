#include "../trial.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "decode/json_token.h"
#include "decode/yaml.h"

/* The readers only balance what they skip, so the converter is held to the whole grammar here. */
static const char *past_value(ks_input *in, const char *p) {
    if (*p != '{' && *p != '[') return ks_json_skip(in, p, 0);
    char close = *p++ == '{' ? '}' : ']';
    for (bool is_first = true; *p != close; is_first = false) {
        REQUIRE(is_first || *p++ == ',');
        if (close == '}') REQUIRE(*p == '"' && (p = ks_json_skip(in, p, 0)) && *p++ == ':');
        REQUIRE(p = past_value(in, p));
    }
    return p + 1;
}

static void require_json_lines(ks_text lines) {
    ks_input in = {.end = lines.data + lines.size};
    for (const char *p = lines.data; p < in.end; p++) {
        REQUIRE((p = past_value(&in, p)) && *p == '\n');
    }
}

/* Each piece is a block of its own, so that ASan sees a read of one that has been replaced. */
typedef struct {
    ks_text rest;
    size_t piece_size;
    char *piece;
} source;

static bool give_piece(void *context, ks_text *piece) {
    source *it = context;
    size_t size = it->rest.size < it->piece_size ? it->rest.size : it->piece_size;
    free(it->piece);
    it->piece = size ? memcpy(malloc(size), it->rest.data, size) : NULL;
    it->rest = (ks_text){it->rest.data + size, it->rest.size - size};
    *piece = (ks_text){it->piece, size};
    return true;
}

/* Returns the problem, if there is one. */
static const char *convert(ks_text yaml, size_t piece_size, size_t enough, ks_buffer *json) {
    source it = {yaml, piece_size, NULL};
    ks_yaml_converter *converter =
        ks_yaml_new(yaml.size % 4 ? KS_YAML_KUBERNETES : KS_YAML_SETTINGS);
    ks_yaml_result result;
    do {
        result = ks_yaml_next(converter, enough, give_piece, &it);
        REQUIRE(ks_buffer_append(json, result.json));
    } while (result.json.size);
    ks_yaml_free(converter);
    free(it.piece);
    return result.problem;
}

/* Aliases may grow with the input that has been read, which is less when it comes in pieces. */
static bool depends_on_pieces(const char *problem) {
    return problem &&
           (strcmp(problem, KS_YAML_LATE_MERGE) == 0 || strcmp(problem, KS_ALIASES_TOO_LARGE) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ks_text yaml = {(const char *)data, size};
    ks_buffer whole = {0}, joined = {0};
    const char *problem = convert(yaml, SIZE_MAX, SIZE_MAX, &whole);
    const char *problem_in_pieces = convert(yaml, 1 + size % 61, 1, &joined);
    REQUIRE(!problem == !problem_in_pieces || depends_on_pieces(problem_in_pieces));
    if (!problem_in_pieces) REQUIRE(ks_same(ks_buffer_text(&whole), ks_buffer_text(&joined)));
    if (!problem) {
        require_json_lines(ks_buffer_text(&whole));
        compare_readings(ks_buffer_text(&whole), false);
    }
    ks_buffer_free(&whole);
    ks_buffer_free(&joined);
    return 0;
}
