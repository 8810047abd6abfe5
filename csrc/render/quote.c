#include "render/quote.h"

#include "base/words.h"

#define NO_WIDTH "&#8203;"

enum { LONGEST_SPELLING = sizeof("@" NO_WIDTH) - 1 };

typedef struct {
    const char *backslashed;
    struct {
        char c;
        const char *spelling;
    } replaced[6]; /* ending in a zeroed one */
} escapes;

static const escapes escapes_of[] = {
    [KS_MARKUP] =
        {"", {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}}},
    [KS_MARKDOWN] = {"\\`*_[]|~$", {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}}},
    [KS_METRIC_LABEL] = {.backslashed = "\\\""},
    [KS_GITHUB_MESSAGE] = {"", {{'%', "%25"}, {'\n', "%0A"}}},
    [KS_GITHUB_PROPERTY] = {"", {{'%', "%25"}, {':', "%3A"}, {',', "%2C"}}},
};

/* What GitHub would take for a mention, an issue, an emoji or an address. */
static const char *inert_spelling(ks_text text, size_t at) {
    char c = text.data[at], next = (char)(at + 1 < text.size ? text.data[at + 1] : ' ');
    bool is_before_word = ks_is_alphanumeric(next);
    if (c == '@' && is_before_word) return "@" NO_WIDTH;
    if (c == '#' && is_before_word) return "#" NO_WIDTH;
    if (c == ':' && (next == '/' || next == '+' || (is_before_word && !ks_is_digit(next))))
        return ":" NO_WIDTH;
    return c == '.' && ks_ends_with((ks_text){text.data, at}, "www") ? "\\." : NULL;
}

static const char *spelling_of(ks_text text, size_t at, ks_syntax syntax) {
    for (size_t i = 0; escapes_of[syntax].replaced[i].c; i++) {
        if (escapes_of[syntax].replaced[i].c == text.data[at])
            return escapes_of[syntax].replaced[i].spelling;
    }
    return syntax == KS_MARKDOWN ? inert_spelling(text, at) : NULL;
}

/* U+FFFE and U+FFFF are valid UTF-8, but XML forbids them. */
static void replace_noncharacters(char *start, const char *end) {
    for (char *p = start; end - p >= 3; p++) {
        if (p[0] == '\xEF' && p[1] == '\xBF' && (p[2] == '\xBE' || p[2] == '\xBF')) p[2] = '\xBD';
    }
}

ks_text ks_quote(ks_arena *arena, ks_text text, ks_syntax syntax) {
    if (syntax < KS_GITHUB_MESSAGE) text = ks_printable(arena, text);
    char *start = ks_allocate(arena, text.size * LONGEST_SPELLING), *to = start;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        bool is_plain = c == ' ' || ks_is_alphanumeric(c);
        const char *spelling = is_plain ? NULL : spelling_of(text, at, syntax);
        if (!is_plain && c && strchr(escapes_of[syntax].backslashed, c)) *to++ = '\\';
        if (!spelling) *to++ = c;
        while (spelling && *spelling) *to++ = *spelling++;
    }
    if (syntax != KS_MARKUP) return ks_text_between(start, to);
    replace_noncharacters(start, to);
    return ks_without_command(arena, ks_text_between(start, to), "&#58;");
}
