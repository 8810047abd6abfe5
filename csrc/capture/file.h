/* A file that appears whole or not at all, and that only its owner may read. */
#ifndef KS_CAPTURE_FILE_H
#define KS_CAPTURE_FILE_H

#include "base/text.h"

#include <limits.h>
#include <stdio.h>

/* It is written beside its path, under another name. A zeroed one is closed. */
typedef struct {
    FILE *stream;
    char path[PATH_MAX], draft[PATH_MAX];
} ks_file;

/* These three return why they have failed, or NULL. */
const char *ks_file_open(ks_file *file, ks_text path);
const char *ks_file_write(ks_file *file, ks_text bytes);
const char *ks_file_commit(ks_file *file);

/* Removes what has not been committed. */
void ks_file_close(ks_file *file);

#endif
