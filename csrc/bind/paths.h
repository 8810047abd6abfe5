/* The option `fields`: its compiled paths, and their values in an object. */
#ifndef KS_BIND_PATHS_H
#define KS_BIND_PATHS_H

#include "bind/call.h"
#include "bind/recent.h"
#include "path/set.h"

#define KS_FIELDS_TYPE "kubestatus.Fields"

typedef struct {
    ks_call *call;
    ks_recent *recent;
    const ks_path_set *fields;
} ks_field_writer;

/* Pushes a table of what each path selects, by its name. */
void ks_push_fields(ks_field_writer *writer, const ks_object *object, ks_text json);

#endif
