/* When a dump was saved, as far as that can be told before its objects are read. */
#ifndef KS_DUMP_TIME_H
#define KS_DUMP_TIME_H

#include "decode/input.h"
#include "dump/input.h"

typedef struct {
    ks_texts paths;      /* of its parts, which end in NULs; a text has none */
    ks_int began, ended; /* as a folder's collector has recorded */
    bool is_pipe;
} ks_dated_by;

typedef struct {
    ks_int now;
    ks_int seen_until; /* present if the newest time in the objects is to raise it */
    const char *from;
} ks_dump_time;

/* It looks into a folder's files through `spare`, a closed input that the caller owns. */
ks_dump_time ks_date_dump(ks_dump_input *spare, ks_input *decoder, ks_dated_by dump,
                          int64_t present);

#endif
