#include "../trial.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ks_buffer json = {0};
    if (!ks_yaml_to_json((ks_text){(const char *)data, size}, &json).problem) {
        require_json_lines(ks_buffer_text(&json));
        compare_readings(ks_buffer_text(&json), false);
    }
    ks_buffer_free(&json);
    return 0;
}
