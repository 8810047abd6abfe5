/* Borrowed strings. They may hold NUL and invalid UTF-8; a zeroed one is empty. */
#ifndef KS_BASE_TEXT_H
#define KS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define KS_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const char *data;
    size_t size;
} ks_text;

static inline ks_text ks_text_of(const char *string) { return (ks_text){string, strlen(string)}; }

static inline ks_text ks_text_between(const char *start, const char *end) {
    return (ks_text){start, (size_t)(end - start)};
}

/* Its first bytes, what follows those, and its last bytes. It may have fewer than `size`. */
static inline ks_text ks_front(ks_text text, size_t size) {
    return (ks_text){text.data, size < text.size ? size : text.size};
}

static inline ks_text ks_beyond(ks_text text, size_t size) {
    size = ks_front(text, size).size;
    return size ? (ks_text){text.data + size, text.size - size} : text;
}

static inline ks_text ks_back(ks_text text, size_t size) {
    return ks_beyond(text, text.size - ks_front(text, size).size);
}

static inline bool ks_same(ks_text a, ks_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Most comparisons with a table's words end at the first letter, before any is measured. */
static inline bool ks_is(ks_text text, const char *word) {
    return (text.size == 0 || *text.data == *word) && ks_same(text, ks_text_of(word));
}

static inline ks_text ks_either(ks_text first, ks_text second) {
    return first.size ? first : second;
}

static inline bool ks_starts_with(ks_text text, ks_text prefix) {
    return text.size >= prefix.size && ks_same((ks_text){text.data, prefix.size}, prefix);
}

static inline bool ks_is_digit(char c) { return c >= '0' && c <= '9'; }

static inline bool ks_is_alphanumeric(char c) {
    return ks_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

static inline bool ks_is_one_of(char c, const char *characters) {
    return c && strchr(characters, c);
}

static inline char ks_to_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c | ' ' : c); }

bool ks_same_but_for_case(ks_text a, ks_text b);

bool ks_ends_with(ks_text text, const char *suffix);

/* What follows the first `word`. Its `data` is NULL when there is no `word`. */
ks_text ks_after(ks_text text, const char *word);

/* What precedes the first `word`. Its `data` is NULL when there is no `word`. */
ks_text ks_before(ks_text text, const char *word);

static inline bool ks_mentions(ks_text text, const char *word) {
    return ks_after(text, word).data != NULL;
}

/* The phrases have `|` between. */
bool ks_mentions_any(ks_text text, const char *phrases);

/* What follows the last `separator`, or all if there is none. */
ks_text ks_last_part(ks_text text, char separator);

#define KS_SPACES " \t\n\v\f\r"

/* Without any of the characters at its two ends. */
ks_text ks_trimmed(ks_text text, const char *characters);

/* Takes what precedes the next separator off `rest`. False once nothing is left. */
bool ks_next_part(ks_text *rest, char separator, ks_text *part);

/* Whether it is one of some words with spaces between. A NULL list has none. */
bool ks_is_among(ks_text text, const char *words);

/* To keep texts behind the struct that has them: their bytes in all, and a move to such room.
 * The array ends in NULL. */
size_t ks_size_of(ks_text *const *texts);
void ks_move_texts(ks_text *const *texts, void *room);

/* Orders two ks_text, or two structs that start with one, for qsort and bsearch. */
int ks_text_order(const void *left, const void *right);

/* By bytes, for what people read. */
static inline int ks_alphabetical_order(ks_text a, ks_text b) {
    int order = a.size && b.size ? memcmp(a.data, b.data, a.size < b.size ? a.size : b.size) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

#endif
