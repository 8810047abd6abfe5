/* Stands in for the parts of glibc that load shared libraries, which a static executable cannot
 * count on. The linker's --wrap sends the calls here. */
#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <stddef.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__wrap_dlopen(const char *path, int flags) {
    (void)path, (void)flags;
    return NULL;
}

const char *__wrap_dlerror(void) {
    return "this kubestatus is a static executable, and can load only modules written in Lua";
}

/* glibc's iconv has UTF-16 only as a shared library. These convert it to UTF-8 and no more. A
 * converter is the position of the high byte in a code unit. */
static int little_endian = 1, big_endian = 0;

iconv_t __wrap_iconv_open(const char *to, const char *from) {
    if (strcmp(to, "UTF-8") == 0 && strcmp(from, "UTF-16LE") == 0) return &little_endian;
    if (strcmp(to, "UTF-8") == 0 && strcmp(from, "UTF-16BE") == 0) return &big_endian;
    errno = EINVAL;
    return (iconv_t)-1; /* NOLINT(performance-no-int-to-ptr) */
}

static uint32_t unit_at(const char *bytes, int high) {
    return (uint32_t)(uint8_t)bytes[high] << 8 | (uint8_t)bytes[!high];
}

static size_t fail_with(int error) {
    errno = error;
    return (size_t)-1;
}

size_t __wrap_iconv(iconv_t converter, char **from, size_t *left, char **to, size_t *room) {
    const int high = *(const int *)converter;
    while (*left > 0) {
        if (*left < 2) return fail_with(EINVAL);
        uint32_t code = unit_at(*from, high);
        size_t taken = code >= 0xD800 && code <= 0xDFFF ? 4 : 2;
        if (taken == 4) {
            if (code < 0xDC00 && *left < taken) return fail_with(EINVAL);
            if (code >= 0xDC00 || !ks_is_surrogate_pair(code, unit_at(*from + 2, high)))
                return fail_with(EILSEQ);
            code = ks_join_surrogates(code, unit_at(*from + 2, high));
        }
        char bytes[4];
        size_t size = (size_t)(ks_put_utf8(bytes, code) - bytes);
        if (size > *room) return fail_with(E2BIG);
        memcpy(*to, bytes, size);
        *from += taken, *left -= taken, *to += size, *room -= size;
    }
    return 0;
}

int __wrap_iconv_close(iconv_t converter) {
    (void)converter;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
