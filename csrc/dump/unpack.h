/* Stages that undo gzip, and the UTF-16 that PowerShell writes. Each gives `from` itself if its
 * bytes are not of that form. */
#ifndef KS_DUMP_UNPACK_H
#define KS_DUMP_UNPACK_H

#include "dump/stage.h"

#include <iconv.h>

#define ZLIB_CONST
#include <zlib.h>

#define KS_GZIP_MAGIC "\37\213"

typedef struct {
    ks_stage stage;
    z_stream stream;
    bool is_whole;
} ks_gzip;

typedef struct {
    ks_stage stage;
    iconv_t converter;
} ks_utf16;

ks_stage *ks_undo_gzip(ks_gzip *gzip, ks_stage *from);

/* A byte order mark becomes that of UTF-8. */
ks_stage *ks_undo_utf16(ks_utf16 *utf16, ks_stage *from);

ks_text ks_without_mark(ks_text text);

#endif
