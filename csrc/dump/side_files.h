/* Which files of a folder hold no objects, and the quirks of Troubleshoot's support bundles. */
#ifndef KS_DUMP_SIDE_FILES_H
#define KS_DUMP_SIDE_FILES_H

#include "dump/input.h"
#include "kinds/probe.h"
#include "model/kind.h"

typedef enum {
    KS_NAMED_OTHER,
    KS_NAMED_OBJECTS,
    KS_NAMED_GZIP, /* and no more, so it may be a log */
} ks_named_as;

ks_named_as ks_file_named_as(ks_text path);

bool ks_is_archive(ks_text path);

/* Some collectors save objects without their kind, which then only the path gives; or NULL. */
const ks_kind *ks_kind_of_file(ks_arena *arena, ks_text path);

/* Opens a file of a folder, unwrapped and converted. False for a side file. One that may be broken
 * objects is not that: it is read, and fails. */
bool ks_open_unless_side_file(ks_dump_input *input, ks_input *decoder, const char *path,
                              bool is_manifest);

#endif
