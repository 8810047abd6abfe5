#include "base/format.h"

#include <stdarg.h>
#include <stdint.h>

enum { LONGEST_DECIMAL = 20 };

static ks_text decimal(ks_arena *arena, int64_t value) {
    char *end = (char *)ks_allocate(arena, LONGEST_DECIMAL) + LONGEST_DECIMAL, *p = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--p = (char)('0' + rest % 10);
    } while ((rest /= 10) != 0);
    if (value < 0) *--p = '-';
    return ks_text_between(p, end);
}

ks_text ks_format(ks_arena *arena, const char *pattern, ...) {
    ks_texts parts = {0};
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *mark; (mark = strchr(pattern, '%')) != NULL; pattern = mark + 2) {
        ks_texts_add(arena, &parts, ks_text_between(pattern, mark));
        if (mark[1] == 't') ks_texts_add(arena, &parts, va_arg(arguments, ks_text));
        if (mark[1] == 's') ks_texts_add(arena, &parts, ks_text_of(va_arg(arguments, char *)));
        if (mark[1] == 'd') ks_texts_add(arena, &parts, decimal(arena, va_arg(arguments, int64_t)));
    }
    va_end(arguments);
    ks_texts_add(arena, &parts, ks_text_of(pattern));
    return ks_join(arena, parts, "");
}

static char *put(char *to, ks_text text) {
    if (text.size) memcpy(to, text.data, text.size);
    return to + text.size;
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

ks_text ks_copy_text(ks_arena *arena, ks_text text) {
    char *start = ks_allocate(arena, text.size);
    return ks_text_between(start, put(start, text));
}
