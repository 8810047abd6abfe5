/* The containers' logs that a dump holds: their names, and the ends of those among its lists. */
#ifndef KS_DUMP_SAVED_LOGS_H
#define KS_DUMP_SAVED_LOGS_H

#include "base/format.h"
#include "base/index.h"

enum { KS_LARGEST_SAVED_LOG = 1 << 20 };

/* What a capture and a support bundle call a run of a container. */
ks_text ks_log_name(ks_arena *arena, ks_text namespace, ks_text pod, ks_text container,
                    bool is_previous);

/* That name for a file of any layout, or NAMESPACE/POD for kubectl's, which has sections. Empty
 * for another file. */
ks_text ks_log_name_of_file(ks_arena *arena, ks_text path);

/* They come to at most KS_LARGEST_SAVED_LOG bytes. */
ks_text ks_last_lines(ks_text log, size_t lines);

/* The logs that kubectl prints under headings such as "container main of pod shop/web". Start it
 * zeroed, but for `lines`. */
typedef struct {
    size_t lines; /* to keep of each */
    bool has_any; /* kept or not */
    ks_index kept;
} ks_log_sections;

/* These two return false when memory runs out. A heading that comes again starts afresh. */
bool ks_start_section(ks_log_sections *sections, ks_text heading);
bool ks_add_to_section(ks_log_sections *sections, ks_text heading, ks_text log);

/* Its `data` is NULL if none was kept. */
ks_text ks_section_text(const ks_log_sections *sections, ks_text heading);

void ks_free_sections(ks_log_sections *sections);

#endif
