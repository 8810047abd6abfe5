#include "dump/pattern.h"

#include <stdint.h>

/* An item is a character or a set. */
static bool accepts(const char *item, char c) {
    if (*item != '[') return *item == c;
    bool is_negated = item[1] == '^';
    for (const char *low = item + 1 + is_negated, *high; *low != ']'; low = high + 1) {
        high = low[1] == '-' && low[2] != ']' ? low + 2 : low;
        if ((uint8_t)c >= (uint8_t)*low && (uint8_t)c <= (uint8_t)*high) return !is_negated;
    }
    return is_negated;
}

/* NOLINTNEXTLINE(misc-no-recursion): the pattern bounds it. */
ks_text ks_after_match(ks_text text, const char *pattern) {
    if (*pattern == '\0' || (*pattern == '$' && text.size == 0)) return text;
    if (*pattern == '$') return (ks_text){0};
    const char *next = (*pattern == '[' ? strchr(pattern, ']') : pattern) + 1;
    bool is_optional = *next == '*' || *next == '?', repeats = *next == '*' || *next == '+';
    size_t count = 0;
    while (count < text.size && (repeats || count == 0) && accepts(pattern, text.data[count]))
        count++;
    for (count++; count-- > (is_optional ? 0 : 1);) {
        ks_text rest = ks_after_match(ks_beyond(text, count), next + (is_optional || repeats));
        if (rest.data) return rest;
    }
    return (ks_text){0};
}
