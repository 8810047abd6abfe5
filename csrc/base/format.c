#include "base/format.h"

#include <stdarg.h>
#include <stdint.h>

enum { LONGEST_DECIMAL = 20 };

static ks_text decimal(char digits[LONGEST_DECIMAL], int64_t value) {
    char *end = digits + LONGEST_DECIMAL, *p = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--p = (char)('0' + rest % 10);
    } while ((rest /= 10) != 0);
    if (value < 0) *--p = '-';
    return ks_text_between(p, end);
}

static char *put(char *to, ks_text text) {
    if (text.size) memcpy(to, text.data, text.size);
    return to + text.size;
}

/* Enough room for the result. */
static size_t formatted_bound(const char *pattern, va_list arguments) {
    char digits[LONGEST_DECIMAL];
    size_t size = 0;
    for (; *pattern; pattern++, size++) {
        if (*pattern != '%') continue;
        pattern++;
        if (*pattern == 't') size += va_arg(arguments, ks_text).size;
        if (*pattern == 's') size += strlen(va_arg(arguments, char *));
        if (*pattern == 'd') size += decimal(digits, va_arg(arguments, int64_t)).size;
    }
    return size;
}

ks_text ks_format(ks_arena *arena, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    size_t bound = formatted_bound(pattern, arguments);
    va_end(arguments);
    char digits[LONGEST_DECIMAL], *start = ks_allocate(arena, bound), *to = start;
    va_start(arguments, pattern);
    for (; *pattern; pattern++) {
        if (*pattern != '%') {
            *to++ = *pattern;
            continue;
        }
        pattern++;
        if (*pattern == 't') to = put(to, va_arg(arguments, ks_text));
        if (*pattern == 's') to = put(to, ks_text_of(va_arg(arguments, char *)));
        if (*pattern == 'd') to = put(to, decimal(digits, va_arg(arguments, int64_t)));
    }
    va_end(arguments);
    return ks_text_between(start, to);
}

static int text_and_place_order(const void *left, const void *right) {
    const ks_text *a = *(const ks_text *const *)left, *b = *(const ks_text *const *)right;
    int order = ks_text_order(a, b);
    return order ? order : KS_ORDER(a, b);
}

bool *ks_find_repeats(ks_arena *arena, ks_texts texts) {
    bool *is_repeat = ks_allocate(arena, texts.count * sizeof(bool));
    const ks_text **sorted = ks_allocate(arena, texts.count * sizeof(ks_text *));
    for (size_t i = 0; i < texts.count; i++) sorted[i] = &texts.items[i];
    if (texts.count > 1)
        qsort((void *)sorted, texts.count, sizeof(ks_text *), text_and_place_order);
    for (size_t i = 0; i < texts.count; i++)
        is_repeat[sorted[i] - texts.items] = i > 0 && ks_same(*sorted[i - 1], *sorted[i]);
    return is_repeat;
}

ks_text ks_join(ks_arena *arena, ks_texts parts, const char *separator) {
    ks_text between = ks_text_of(separator);
    size_t size = 0;
    KS_EACH(ks_text, part, parts) size += part->size + between.size;
    char *start = ks_allocate(arena, size), *p = start;
    KS_EACH(ks_text, part, parts) {
        if (part != parts.items) p = put(p, between);
        p = put(p, *part);
    }
    return ks_text_between(start, p);
}

ks_text ks_join_unambiguously(ks_arena *arena, ks_texts parts) {
    size_t size = 0;
    KS_EACH(ks_text, part, parts) size += sizeof(uint32_t) + part->size;
    char *start = ks_allocate(arena, size), *end = start;
    KS_EACH(ks_text, part, parts) {
        uint32_t prefix = (uint32_t)part->size + (part->data != NULL);
        memcpy(end, &prefix, sizeof prefix);
        if (part->data) memcpy(end + sizeof prefix, part->data, part->size);
        end += sizeof prefix + part->size;
    }
    return (ks_text){start, size};
}

ks_text ks_copy_text(ks_arena *arena, ks_text text) {
    char *start = ks_allocate(arena, text.size);
    return ks_text_between(start, put(start, text));
}

const char *ks_c_string(ks_arena *arena, ks_text text) {
    char *start = ks_allocate(arena, text.size + 1);
    *put(start, text) = '\0';
    return start;
}

ks_text ks_lower_case(ks_arena *arena, ks_text text) {
    char *lower = ks_allocate(arena, text.size);
    for (size_t i = 0; i < text.size; i++) lower[i] = ks_to_lower(text.data[i]);
    return (ks_text){lower, text.size};
}

ks_texts ks_with_words(ks_arena *arena, ks_texts texts, const char *words) {
    for (ks_text rest = ks_text_of(words ? words : ""), word; ks_next_part(&rest, ' ', &word);)
        ks_texts_add(arena, &texts, word);
    return texts;
}
