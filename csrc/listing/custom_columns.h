/* kubectl's -o custom-columns: how they are written, and how their values are shown. */
#ifndef KS_LISTING_CUSTOM_COLUMNS_H
#define KS_LISTING_CUSTOM_COLUMNS_H

#include "base/format.h"
#include "path/set.h"

#define KS_NONE "<none>"

/* These add paths that are named by their headings, and return what is wrong, if anything is. The
 * first takes HEADING:PATH,..., and the second a line of headings and a line of paths. */
ks_text ks_parse_custom_columns(ks_arena *arena, ks_text text, ks_path_set *columns);
ks_text ks_parse_custom_columns_file(ks_arena *arena, ks_text text, ks_path_set *columns);

ks_texts ks_custom_cells(const ks_input *in, const ks_path_set *columns, const ks_object *object,
                         ks_text json);

#endif
