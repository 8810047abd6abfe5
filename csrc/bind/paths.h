/* The option `fields`: its compiled paths, and their values in an object. */
#ifndef KS_BIND_PATHS_H
#define KS_BIND_PATHS_H

#include "bind/call.h"
#include "path/set.h"

#define KS_FIELDS_TYPE "kubestatus.Fields"

enum { KS_RECENT_BITS = 6, KS_RECENT_TEXTS = 1 << KS_RECENT_BITS };

/* Keeps recent strings on Lua's stack. Neighbours in a list share most of their keys and values,
 * and Lua would hash each short one again, and copy each long one. */
typedef struct {
    ks_call *call;
    const ks_path_set *fields;
    int recent_slot;
    ks_text recent[KS_RECENT_TEXTS];
} ks_field_writer;

void ks_start_fields(ks_field_writer *writer, ks_call *call, const ks_path_set *fields);

/* Pushes a table of what each path selects, by its name. */
void ks_push_fields(ks_field_writer *writer, const ks_object *object, ks_text json);

#endif
