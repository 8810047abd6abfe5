/* The input is a byte that gives a width, and then text for a message or an output format. */
#include "../trial.h"

#include "base/words.h"
#include "render/cells.h"
#include "render/quote.h"

enum { MOST_LINES = 8 };

static void require_printable(trial *t, ks_text text) {
    REQUIRE(ks_same(text, ks_printable(&t->arena, text)));
}

static void require_none_of(ks_text text, const char *bytes) {
    for (; *bytes; bytes++) REQUIRE(text.size == 0 || !memchr(text.data, *bytes, text.size));
}

static void lay_out(trial *t, ks_text line, int64_t room) {
    ks_texts lines = ks_wrap(&t->arena, line, room, MOST_LINES);
    REQUIRE(lines.count <= MOST_LINES);
    ks_texts_add(&t->arena, &lines, ks_clip(&t->arena, line, room));
    KS_EACH(ks_text, one, lines) REQUIRE(ks_width(*one) <= room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    ks_text text = {(const char *)data + 1, size - 1};
    trial t;
    begin_trial(&t);
    ks_text line = ks_printable(&t.arena, text);
    require_printable(&t, line);
    require_printable(&t, ks_excerpt(&t.arena, text, *data));
    note_text(&t, ks_label(&t.arena, text, text, text));
    note_text(&t, ks_shorten(&t.arena, text, *data));
    lay_out(&t, line, *data);

    require_none_of(ks_quote(&t.arena, text, KS_MARKUP), "<>\"'\n");
    require_none_of(ks_quote(&t.arena, text, KS_MARKDOWN), "<>\n");
    require_none_of(ks_quote(&t.arena, text, KS_METRIC_LABEL), "\n");
    require_none_of(ks_quote(&t.arena, text, KS_GITHUB_MESSAGE), "\n");
    require_none_of(ks_quote(&t.arena, line, KS_GITHUB_PROPERTY), ":,\n");
    end_trial(&t);
    return 0;
}
