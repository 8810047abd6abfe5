/* Finds the end of a JSON object or array, 64 bytes at a time, checking its balance alone. */
#ifndef KS_DECODE_SKIP_H
#define KS_DECODE_SKIP_H

#include "base/text.h"

#include <stdint.h>

/* Start it just past an opening bracket, with `depth` 1. */
typedef struct {
    size_t scanned;
    int64_t depth, max_depth;
    uint64_t in_string; /* all ones or none */
    uint64_t escaped;   /* 1 when the next byte follows a backslash */
} ks_skip;

typedef enum { KS_SKIP_CLOSED, KS_SKIP_SHORT, KS_SKIP_TOO_DEEP } ks_skip_result;

/* When closed, `scanned` ends with the closing bracket. When short, call it again with the same
 * bytes and more: it goes on from where it was. */
typedef ks_skip_result ks_skipper(ks_skip *skip, const char *data, size_t size);

typedef struct {
    const char *name;
    ks_skipper *skip;
} ks_skip_path;

/* The paths that this processor can run, fastest first, up to one with no name. */
const ks_skip_path *ks_skip_paths(void);

#endif
