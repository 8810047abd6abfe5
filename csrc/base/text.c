#include "base/text.h"

#include "base/simd.h"

bool ks_same_but_for_case(ks_text a, ks_text b) {
    size_t same = 0;
    while (same < a.size && same < b.size && ks_to_lower(a.data[same]) == ks_to_lower(b.data[same]))
        same++;
    return same == a.size && same == b.size;
}

bool ks_ends_with(ks_text text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && ks_is((ks_text){text.data + text.size - size, size}, suffix);
}

ks_text ks_before(ks_text text, const char *word) {
    const char *found = text.data ? memmem(text.data, text.size, word, strlen(word)) : NULL;
    return found ? ks_text_between(text.data, found) : (ks_text){0};
}

ks_text ks_after(ks_text text, const char *word) {
    ks_text head = ks_before(text, word);
    if (!head.data) return head;
    return ks_text_between(head.data + head.size + strlen(word), text.data + text.size);
}

ks_text ks_last_part(ks_text text, char separator) {
    size_t start = text.size;
    while (start && text.data[start - 1] != separator) start--;
    return ks_beyond(text, start);
}

static bool is_one_of(char c, const char *characters) { return c && strchr(characters, c); }

ks_text ks_trimmed(ks_text text, const char *characters) {
    while (text.size && is_one_of(*text.data, characters)) text.data++, text.size--;
    while (text.size && is_one_of(text.data[text.size - 1], characters)) text.size--;
    return text;
}

bool ks_next_part(ks_text *rest, char separator, ks_text *part) {
    if (rest->size == 0) return false;
    const char *end = rest->data + rest->size, *stop = memchr(rest->data, separator, rest->size);
    *part = ks_text_between(rest->data, stop ? stop : end);
    *rest = ks_text_between(stop ? stop + 1 : end, end);
    return true;
}

bool ks_mentions_any(ks_text text, const char *phrases) {
    for (ks_text rest = ks_text_of(phrases), phrase; ks_next_part(&rest, '|', &phrase);) {
        if (text.size && memmem(text.data, text.size, phrase.data, phrase.size)) return true;
    }
    return false;
}

static bool is_word_at(const char *words, size_t at, ks_text text) {
    char next = words[at + text.size];
    return (at == 0 || words[at - 1] == ' ') && (next == ' ' || next == '\0') &&
           memcmp(words + at, text.data, text.size) == 0 && !memchr(text.data, ' ', text.size);
}

/* Some lists are long, so it looks for the text's first and last letters at eight places at once.
 */
bool ks_is_among(ks_text text, const char *words) {
    size_t size = words ? strlen(words) : 0, at = 0;
    if (text.size == 0 || text.size > size) return false;
    size_t places = size - text.size + 1, last = text.size - 1;
    uint64_t firsts = KS_EVERY_BYTE((uint8_t)text.data[0]),
             lasts = KS_EVERY_BYTE((uint8_t)text.data[last]);
    for (; at + sizeof firsts <= places; at += sizeof firsts) {
        uint64_t found = ks_match_bytes(
            (ks_load_word(words + at) ^ firsts) | (ks_load_word(words + at + last) ^ lasts), 0);
        for (; found; found &= found - 1) {
            if (is_word_at(words, at + (size_t)__builtin_ctzll(found) / 8, text)) return true;
        }
    }
    for (; at < places; at++) {
        if (words[at] == text.data[0] && is_word_at(words, at, text)) return true;
    }
    return false;
}

int ks_text_order(const void *left, const void *right) {
    const ks_text *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return a->size ? memcmp(a->data, b->data, a->size) : 0;
}

size_t ks_size_of(ks_text *const *texts) {
    size_t size = 0;
    for (; *texts; texts++) size += (*texts)->size;
    return size;
}

void ks_move_texts(ks_text *const *texts, void *room) {
    for (char *next = room; *texts; next += (*texts++)->size)
        (*texts)->data = (*texts)->size ? memcpy(next, (*texts)->data, (*texts)->size) : NULL;
}
