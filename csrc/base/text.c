#include "base/text.h"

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

bool ks_is_among(ks_text text, const char *words) {
    /* The words are short, so calls to libc would cost more than they save. */
    for (const char *word = words, *end; word && *word; word = *end ? end + 1 : end) {
        for (end = word; *end && *end != ' ';) end++;
        if (text.size && *word == *text.data && ks_same(ks_text_between(word, end), text))
            return true;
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
