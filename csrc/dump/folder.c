#include "dump/folder.h"

#include "base/timestamp.h"
#include "dump/pattern.h"
#include "dump/side_files.h"

#include <errno.h>
#include <sys/stat.h>

static int by_name(const void *a, const void *b) {
    return strcmp(((const ks_folder_entry *)a)->name, ((const ks_folder_entry *)b)->name);
}

int ks_list_folder(ks_folder *folder, ks_arena *arena, const char *path, ks_folder_entries *found) {
    folder->open = opendir(path);
    if (!folder->open) return errno;
    for (const struct dirent *it; (it = readdir(folder->open)) != NULL;) {
        ks_text name = ks_text_of(it->d_name);
        if (ks_is_among(name, ". ..")) continue;
        *(ks_folder_entry *)KS_ADD(arena, *found) =
            (ks_folder_entry){ks_c_string(arena, name), it->d_type};
    }
    closedir(folder->open);
    folder->open = NULL;
    if (found->count > 1) qsort(found->items, found->count, sizeof *found->items, by_name);
    return 0;
}

/* `oc adm must-gather` and `oc adm inspect` write a line as they begin and as they end, such as
 * `2026-01-15 11:00:00.5 +0100 CET m=+0.1`. Returns whether the file has any. */
static bool add_times(ks_folder *folder, ks_arena *arena, const char *path) {
    enum { MOST_READ = 4096 };
    char *start = ks_allocate(arena, MOST_READ);
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    ks_text text = {start, fread(start, 1, MOST_READ, file)};
    fclose(file);
    bool has_any = false;
    for (ks_text rest; text.size; text = rest.data ? rest : ks_beyond(text, 1)) {
        rest = ks_after_match(text, "[0-9-]+ [0-9:.]+ [+-][0-9][0-9][0-9][0-9]");
        if (!rest.data) continue;
        ks_text zone = ks_text_between(text.data, rest.data), day, hour;
        ks_next_part(&zone, ' ', &day);
        ks_next_part(&zone, ' ', &hour);
        ks_int time = ks_time_parse(
            ks_format(arena, "%tT%t%t:%t", day, hour, ks_front(zone, 3), ks_beyond(zone, 3)));
        folder->began = ks_min(folder->began, time);
        folder->ended = ks_max(folder->ended, time);
        has_any |= ks_has(time);
    }
    return has_any;
}

/* A link to nothing has no type. It may be a part, which then fails to open. */
static void add_file(ks_folder *folder, ks_arena *arena, const char *path, mode_t type) {
    ks_text name = ks_text_of(path);
    /* Opening a named pipe would block. */
    bool is_file = S_ISREG(type);
    if ((is_file || !type) && ks_file_named_as(name) != KS_NAMED_OTHER) {
        ks_texts_add(arena, &folder->parts, name);
    } else if (!(is_file && ks_ends_with(name, "/timestamp") && add_times(folder, arena, path))) {
        ks_text log_name = is_file ? ks_log_name_of_file(arena, name) : (ks_text){0};
        *(ks_other_file *)KS_ADD(arena, folder->others) = (ks_other_file){name, log_name};
    }
}

typedef struct {
    ks_link link;
    dev_t device;
    ino_t inode;
} seen_folder;

static bool is_new(ks_folder *folder, ks_arena *arena, const struct stat *about) {
    uint64_t hash = ks_mix(0, (uint32_t)about->st_ino);
    seen_folder *it = ks_index_find(&folder->seen, hash);
    for (; it; it = ks_index_find_next(&folder->seen, it)) {
        if (it->device == about->st_dev && it->inode == about->st_ino) return false;
    }
    it = ks_allocated(arena, ks_index_add(&folder->seen, hash, sizeof *it));
    it->device = about->st_dev;
    it->inode = about->st_ino;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the longest path that stat takes bounds it. */
static ks_text add(ks_folder *folder, ks_arena *arena, const char *path, unsigned char type) {
    struct stat about = {.st_mode = S_IFREG};
    if (type != DT_REG && stat(path, &about) != 0) about.st_mode = 0;
    if (!S_ISDIR(about.st_mode)) {
        add_file(folder, arena, path, about.st_mode);
        return (ks_text){0};
    }
    ks_folder_entries entries = {0};
    int error = is_new(folder, arena, &about) ? ks_list_folder(folder, arena, path, &entries) : 0;
    if (error) return ks_format(arena, "cannot read %s: %s", path, strerror(error));
    KS_EACH(ks_folder_entry, entry, entries) {
        if (*entry->name == '.') continue;
        const char *inner = ks_c_string(arena, ks_format(arena, "%s/%s", path, entry->name));
        ks_text problem = add(folder, arena, inner, entry->type);
        if (problem.size) return problem;
    }
    return (ks_text){0};
}

ks_text ks_walk_folder(ks_folder *folder, ks_arena *arena, ks_text path) {
    ks_text bare = path;
    while (bare.size > 1 && ks_ends_with(bare, "/")) bare.size--;
    ks_text problem = add(folder, arena, ks_c_string(arena, bare), DT_DIR);
    if (problem.size || folder->parts.count) return problem;
    return ks_format(arena, "%t holds no JSON or YAML file%t", path,
                     ks_unpacking_advice(folder, arena));
}

ks_text ks_unpacking_advice(const ks_folder *folder, ks_arena *arena) {
    KS_EACH(ks_other_file, file, folder->others) {
        if (!ks_is_archive(file->path)) continue;
        bool is_zip = ks_same_but_for_case(ks_back(file->path, strlen(".zip")), ks_text_of(".zip"));
        return ks_format(arena, "; %t is an archive: unpack it first, as with %s", file->path,
                         is_zip ? "unzip" : "tar xf");
    }
    return (ks_text){0};
}

void ks_close_folder(ks_folder *folder) {
    if (folder->open) closedir(folder->open);
    folder->open = NULL;
    ks_index_free(&folder->seen, NULL);
}
