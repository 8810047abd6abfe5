#include "render/cells.h"

#include "base/utf8.h"
#include "base/words.h"

/* East Asian scripts, full-width forms and emoji. So is all that takes four bytes. */
static const struct {
    uint32_t first, last;
} wide[] = {
    {0x1100, 0x115F}, {0x231A, 0x23FF}, {0x2600, 0x2712}, {0x2718, 0x27BF},
    {0x2B1B, 0xD7A3}, {0xF900, 0xFAFF}, {0xFE10, 0xFF60}, {0xFFE0, 0xFFE6},
};

static ks_text without_start(ks_text text, size_t size) {
    return (ks_text){text.data + size, text.size - size};
}

/* Takes the first character off a text that is not empty, and returns its width. */
static int take_character(ks_text *rest) {
    const unsigned char *bytes = (const unsigned char *)rest->data;
    size_t size = 1;
    while (size < rest->size && ks_is_continuation(rest->data[size])) size++;
    *rest = without_start(*rest, size);
    if (size != 3) return size == 4 ? 2 : 1;
    uint32_t code = (bytes[0] & 0x0FU) << 12 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    for (size_t i = 0; i < KS_COUNT(wide); i++) {
        if (code >= wide[i].first && code <= wide[i].last) return 2;
    }
    return 1;
}

int64_t ks_width(ks_text text) {
    int64_t width = 0;
    while (text.size) width += take_character(&text);
    return width;
}

/* As much of its start as fits. */
static ks_text head(ks_text text, int64_t room) {
    size_t size = 0;
    for (ks_text rest = text; rest.size && (room -= take_character(&rest)) >= 0;)
        size = text.size - rest.size;
    return (ks_text){text.data, size};
}

static bool fits(ks_text text, int64_t room) {
    /* No character is wider than its bytes. */
    if (room >= (int64_t)text.size) return true;
    return room >= 0 && head(text, room).size == text.size;
}

ks_text ks_clip(ks_arena *arena, ks_text text, int64_t room) {
    if (fits(text, room)) return text;
    return room < 1 ? ks_text_of("") : ks_format(arena, "%t…", head(text, room - 1));
}

ks_text ks_shorten(ks_arena *arena, ks_text text, int64_t room) {
    if (fits(text, room) || room < 1) return ks_clip(arena, text, room);
    int64_t excess = ks_width(text) - room + 1;
    ks_text start = head(text, (room - 1) / 2), rest = without_start(text, start.size);
    while (excess > 0 && rest.size) excess -= take_character(&rest);
    return ks_format(arena, "%t…%t", start, rest);
}

/* It ends at a space, unless that would leave it less than half full. */
static ks_text first_line(ks_text text, int64_t room) {
    ks_text line = head(text, room + 1);
    while (line.size && line.data[line.size - 1] != ' ') line.size--;
    while (line.size && line.data[line.size - 1] == ' ') line.size--;
    return line.size && 2 * ks_width(line) >= room ? line : head(text, room);
}

ks_texts ks_wrap(ks_arena *arena, ks_text text, int64_t room, int64_t most) {
    ks_texts lines = {0};
    text = ks_without_command(arena, text, KS_SPELT_COLON);
    for (; most > 1 && !fits(text, room); most--) {
        ks_text line = first_line(text, room);
        ks_texts_add(arena, &lines, line);
        text = without_start(text, line.size);
        while (text.size && *text.data == ' ') text = without_start(text, 1);
        text = ks_without_command(arena, text, KS_SPELT_COLON);
    }
    ks_texts_add(arena, &lines, ks_shorten(arena, text, room));
    return lines;
}
