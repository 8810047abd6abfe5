/* The files of a folder that may hold objects, and the others. */
#ifndef KS_DUMP_FOLDER_H
#define KS_DUMP_FOLDER_H

#include "base/format.h"
#include "base/index.h"
#include "base/integer.h"

#include <dirent.h>

typedef struct {
    const char *name;
    unsigned char type; /* as in a dirent */
} ks_folder_entry;

typedef KS_LIST(ks_folder_entry) ks_folder_entries;

typedef struct {
    ks_text path, log_name;
} ks_other_file;

/* Start it zeroed. Its owner closes it, since the arena that has its lists may raise. */
typedef struct {
    ks_texts parts;                /* in order of name */
    KS_LIST(ks_other_file) others; /* whose names say that they are something else */
    ks_int began, ended;           /* as its collector has recorded */
    DIR *open;
    ks_index seen; /* folders, since links can lead back to one */
} ks_folder;

/* In order of name, without the folder itself and its parent. Returns an errno, or 0. */
int ks_list_folder(ks_folder *folder, ks_arena *arena, const char *path, ks_folder_entries *found);

/* At any depth, without what is hidden. Returns the problem, if there is one. */
ks_text ks_walk_folder(ks_folder *folder, ks_arena *arena, ks_text path);

/* What to add to the message for a folder with no objects: the archive that may have them. */
ks_text ks_unpacking_advice(const ks_folder *folder, ks_arena *arena);

void ks_close_folder(ks_folder *folder);

#endif
