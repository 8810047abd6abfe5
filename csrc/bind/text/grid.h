/* Text in aligned columns, as kubectl prints it. */
#ifndef KS_BIND_TEXT_GRID_H
#define KS_BIND_TEXT_GRID_H

#include "base/format.h"
#include "bind/call.h"

/* Pushes the cells as one string for a grid. One with NULL data is shown as a dash. */
void ks_push_row(ks_call *call, ks_texts cells);

#endif
