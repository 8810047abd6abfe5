#include "base/words.h"

#include "base/escape.h"
#include "base/format.h"
#include "base/utf8.h"

static bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '#'; }

ks_text ks_printable(ks_arena *arena, ks_text text) {
    size_t plain = 0;
    while (plain < text.size && is_plain(text.data[plain])) plain++;
    if (plain == text.size) return text;
    char *start = ks_allocate(arena, ks_escaped_bound(text));
    return ks_text_between(start, ks_write_printable(start, text));
}

ks_text ks_without_middle(ks_arena *arena, ks_text text, size_t most) {
    if (text.size <= most) return text;
    const char *end = text.data + text.size, *cut = text.data + most / 2, *tail = end - most / 2;
    /* Neither half keeps a part of a character. */
    const char *lead = cut;
    while (lead > text.data && ks_is_continuation(lead[-1])) lead--;
    if (lead > text.data && !ks_is_ascii(lead[-1])) cut = lead - 1;
    while (tail < end && ks_is_continuation(*tail)) tail++;
    return ks_format(arena, "%t ... %t", ks_text_between(text.data, cut),
                     ks_text_between(tail, end));
}

/* Most text is one plain line with single spaces. */
static bool is_tidy(ks_text text) {
    char last = ' ';
    for (size_t i = 0; i < text.size; last = text.data[i++]) {
        if (!is_plain(text.data[i]) || (text.data[i] == ' ' && last == ' ')) return false;
    }
    return last != ' ';
}

ks_text ks_excerpt(ks_arena *arena, ks_text text, size_t most) {
    if (text.size <= most && is_tidy(text)) return text;
    char *start = ks_allocate(arena, text.size), *to = start;
    bool is_after_blank = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_blank = c == ' ' || c == '\t' || c == '\r' || c == '\n';
        if (!is_blank && is_after_blank && to > start) *to++ = ' ';
        if (!is_blank) *to++ = c;
        is_after_blank = is_blank;
    }
    return ks_printable(arena, ks_without_middle(arena, ks_text_between(start, to), most));
}

ks_text ks_percent_encoded(ks_arena *arena, ks_text text) {
    static const char digits[] = "0123456789ABCDEF";
    char *start = ks_allocate(arena, 3 * text.size), *to = start;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (ks_is_alphanumeric(c) || (c && strchr("-._~", c))) {
            *to++ = c;
            continue;
        }
        *to++ = '%';
        *to++ = digits[(unsigned char)c >> 4];
        *to++ = digits[c & 0xF];
    }
    return ks_text_between(start, to);
}

ks_text ks_label(ks_arena *arena, ks_text kind, ks_text name, ks_text selector) {
    if (!kind.data) kind = ks_text_of("object");
    char *lower = ks_allocate(arena, kind.size);
    for (size_t i = 0; i < kind.size; i++) lower[i] = ks_to_lower(kind.data[i]);
    kind.data = lower;
    if (name.data) return ks_format(arena, "%t/%t", kind, name);
    return selector.size ? ks_format(arena, "%t -l %t", kind, selector) : kind;
}

ks_text ks_timeless(ks_text awaited) {
    ks_text rest = awaited;
    while (rest.size && ks_is_alphanumeric(rest.data[rest.size - 1])) rest.size--;
    bool has_age = rest.size < awaited.size && ks_ends_with(rest, ", for ");
    return has_age ? ks_front(rest, rest.size - strlen(", for ")) : awaited;
}

static bool may_be_unseen(char c) {
    return !ks_is_ascii(c) || c == ' ' || (c >= '\t' && c <= '\r');
}

ks_text ks_without_command(ks_arena *arena, ks_text line, const char *colon) {
    size_t first = 0;
    while (first < line.size && may_be_unseen(line.data[first])) first++;
    size_t second = first + 1;
    while (second < line.size && !ks_is_ascii(line.data[second])) second++;
    if (second >= line.size || line.data[first] != ':' || line.data[second] != ':') return line;
    return ks_format(arena, "%t%s%t", (ks_text){line.data, first}, colon,
                     ks_text_between(line.data + first + 1, line.data + line.size));
}
