#include "api/redact.h"

#include "base/escape.h"

/* A shorter one would be found inside ordinary words. */
enum { SHORTEST_SECRET = 8 };

static bool is_whole_word(ks_text text, size_t start, size_t end) {
    return (start == 0 || !ks_is_alphanumeric(text.data[start - 1])) &&
           (end == text.size || !ks_is_alphanumeric(text.data[end]));
}

/* Bytes are marked first and replaced together, since one secret may hold a part of another. */
static void mark(ks_text text, ks_text secret, bool *is_secret) {
    for (size_t at = 0; secret.size && at < text.size;) {
        const char *found = memmem(text.data + at, text.size - at, secret.data, secret.size);
        if (!found) return;
        size_t start = (size_t)(found - text.data), end = start + secret.size;
        bool counts = secret.size >= SHORTEST_SECRET || is_whole_word(text, start, end);
        if (counts) memset(is_secret + start, true, secret.size);
        at = counts ? end : start + 1;
    }
}

static ks_text escaped(ks_arena *arena, ks_text text) {
    char *quote = ks_allocate(arena, ks_escaped_bound(text));
    return ks_text_between(quote + 1, ks_write_json_string(quote, text) - 1);
}

ks_text ks_redact(ks_arena *arena, ks_text text, ks_text authorization, ks_texts secrets) {
    if (text.size == 0) return text;
    bool *is_secret = memset(ks_allocate(arena, text.size), false, text.size);
    ks_text credential = ks_after(authorization, " ");
    mark(text, credential.size < SHORTEST_SECRET ? authorization : credential, is_secret);
    KS_EACH(ks_text, secret, secrets) {
        mark(text, *secret, is_secret);
        mark(text, escaped(arena, *secret), is_secret);
    }
    ks_texts parts = {0};
    for (size_t start = 0, end; start < text.size; start = end) {
        for (end = start; end < text.size && is_secret[end] == is_secret[start];) end++;
        ks_text run = {text.data + start, end - start};
        ks_texts_add(arena, &parts, is_secret[start] ? ks_text_of("[redacted]") : run);
    }
    return ks_join(arena, parts, "");
}
