#include "policy/pattern.h"

enum { MOST_CAPTURES = 32 };

/* These take what follows a [ or a %, and return its end, or NULL if it is malformed. */

static const char *end_of_set(const char *p, const char *end) {
    if (p < end && *p == '^') p++;
    do {
        ptrdiff_t size = p < end && *p == '%' ? 2 : 1;
        if (end - p <= size) return NULL;
        p += size;
    } while (*p != ']');
    return p + 1;
}

static const char *end_of_escape(const char *p, const char *end, int captures) {
    if (p == end) return NULL;
    if (*p == 'b') return end - p > 2 ? p + 3 : NULL;
    if (*p == 'f') return end - p > 1 && p[1] == '[' ? p + 1 : NULL;
    return ks_is_digit(*p) && (*p == '0' || *p - '0' > captures) ? NULL : p + 1;
}

ks_text ks_hyphenated_pattern(ks_arena *arena, ks_text pattern) {
    char *start = ks_allocate(arena, 2 * pattern.size + 1), *to = start;
    int open = 0, captures = 0;
    for (const char *p = pattern.data, *end = p + pattern.size, *next; p < end; p = next) {
        next = p + 1;
        if (*p == '%') next = end_of_escape(next, end, captures);
        if (*p == '[') next = end_of_set(next, end);
        open += (*p == '(') - (*p == ')');
        captures += *p == ')';
        if (!next || open < 0 || open + captures > MOST_CAPTURES) return (ks_text){0};
        to = mempcpy(to, p, (size_t)(next - p));
        if (ks_is_alphanumeric(*p) && end - p > 2 && p[1] == '-' && ks_is_alphanumeric(p[2]))
            *to++ = '%';
    }
    return open ? (ks_text){0} : ks_text_between(start, to);
}

bool ks_is_phrase(ks_text text) {
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i - 1] == '%' && ks_is_alphanumeric(text.data[i])) return false;
    }
    return ks_mentions(text, " ") && *text.data != '^' && !ks_mentions_any(text, ".*|.+|.-");
}
