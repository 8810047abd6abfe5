#include "dump/saved_logs.h"

#include "base/buffer.h"

ks_text ks_log_name(ks_arena *arena, ks_text namespace, ks_text pod, ks_text container,
                    bool is_previous) {
    return ks_format(arena, "%t/%t/%t%s", namespace, pod, container,
                     is_previous ? "-previous" : "");
}

ks_text ks_log_name_of_file(ks_arena *arena, ks_text path) {
    /* The file's name, its folder's, and so on up. */
    ks_text up[7] = {{0}};
    for (size_t i = 0; i < KS_COUNT(up); i++) {
        up[i] = ks_last_part(path, '/');
        path.size -= ks_back(path, up[i].size + 1).size;
        if (up[i].size == 0) break;
    }
    bool is_previous = ks_is(up[0], "previous.log");
    /* must-gather: NS/pods/POD/C/C/logs/current.log */
    if ((is_previous || ks_is(up[0], "current.log")) && ks_is(up[1], "logs") &&
        ks_same(up[2], up[3]) && ks_is(up[5], "pods") && up[6].size)
        return ks_log_name(arena, up[6], up[4], up[2], is_previous);
    /* A support bundle: logs/NS/POD/C.log, where C may end in -previous */
    if (ks_ends_with(up[0], ".log") && ks_is(up[3], "logs"))
        return ks_log_name(arena, up[2], up[1], ks_front(up[0], up[0].size - strlen(".log")),
                           false);
    /* kubectl: NS/POD/logs.txt */
    if (ks_is(up[0], "logs.txt") && up[2].size) return ks_format(arena, "%t/%t", up[2], up[1]);
    return (ks_text){0};
}

ks_text ks_last_lines(ks_text log, size_t lines) {
    log = ks_back(log, KS_LARGEST_SAVED_LOG);
    /* The last byte belongs to the last line, be it a line break or not. */
    for (size_t start = log.size; start-- > 1;) {
        if (log.data[start - 1] == '\n' && --lines == 0) return ks_beyond(log, start);
    }
    return log;
}

typedef struct {
    ks_link link;
    ks_buffer log;
    ks_text heading;
} section;

static uint64_t hash_of(const ks_log_sections *sections, ks_text heading) {
    return ks_hash(heading, (uintptr_t)sections);
}

static section *find(const ks_log_sections *sections, ks_text heading) {
    section *it = ks_index_find(&sections->kept, hash_of(sections, heading));
    while (it && !ks_same(it->heading, heading)) it = ks_index_find_next(&sections->kept, it);
    return it;
}

bool ks_start_section(ks_log_sections *sections, ks_text heading) {
    sections->has_any = true;
    if (sections->lines == 0) return true;
    section *it = find(sections, heading);
    if (!it) {
        it = ks_index_add(&sections->kept, hash_of(sections, heading), sizeof *it + heading.size);
        if (!it) return false;
        it->heading = (ks_text){memcpy(it + 1, heading.data, heading.size), heading.size};
    }
    it->log.size = 0;
    return true;
}

bool ks_add_to_section(ks_log_sections *sections, ks_text heading, ks_text log) {
    section *it = find(sections, heading);
    if (!it) return true;
    /* Cut first, so that a few lines do not keep the room of a whole piece. */
    ks_text end = ks_last_lines(log, sections->lines);
    if (end.size < log.size) it->log.size = 0;
    if (!ks_buffer_append(&it->log, end)) return false;
    end = ks_last_lines(ks_buffer_text(&it->log), sections->lines);
    ks_buffer_drop_front(&it->log, it->log.size - end.size);
    return true;
}

ks_text ks_section_text(const ks_log_sections *sections, ks_text heading) {
    const section *it = find(sections, heading);
    return it ? ks_buffer_text(&it->log) : (ks_text){0};
}

static void free_section(void *it) { ks_buffer_free(&((section *)it)->log); }

void ks_free_sections(ks_log_sections *sections) { ks_index_free(&sections->kept, free_section); }
