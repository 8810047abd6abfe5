#include "dump/time.h"

#include "dump/side_files.h"

#include <sys/stat.h>

typedef struct {
    const char *path;
    int64_t time;
} dated_file;

static int newest_first(const void *left, const void *right) {
    const dated_file *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

/* Of the newest file that is read. */
static ks_int modified(ks_dump_input *spare, ks_input *decoder, ks_texts paths) {
    /* Reproducible builds and some archives date their files to 1970 or 1980. */
    const int64_t earliest = 1000000000;
    size_t count = paths.count;
    if (count == 0) return (ks_int){0};
    dated_file *files = ks_allocate(decoder->builder.arena, count * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const char *path = paths.items[i].data;
        struct stat about;
        bool has_time = stat(path, &about) == 0 && ks_int_fits(about.st_mtime);
        files[i] = (dated_file){path, has_time ? about.st_mtime : 0};
    }
    qsort(files, count, sizeof *files, newest_first);
    /* Whether a file is read shows only when it is looked into, which the oldest need not be. */
    const dated_file *newest = files;
    for (; newest->time > files[count - 1].time; newest++) {
        ks_input fresh = *decoder;
        bool is_read = ks_open_unless_side_file(spare, &fresh, newest->path, false);
        ks_close_input(spare);
        if (is_read) break;
    }
    return newest->time > earliest ? ks_int_of(newest->time) : (ks_int){0};
}

ks_dump_time ks_date_dump(ks_dump_input *spare, ks_input *decoder, ks_dated_by dump,
                          int64_t present) {
    if (ks_has(dump.ended)) return (ks_dump_time){dump.ended, dump.began, "record"};
    if (dump.is_pipe) return (ks_dump_time){.now = ks_int_of(present), .from = "clock"};
    ks_int saved = modified(spare, decoder, dump.paths);
    return (ks_dump_time){ks_first(saved, ks_int_of(present)), ks_int_of(0),
                          ks_has(saved) ? "file" : "clock"};
}
