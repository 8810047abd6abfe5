/* What a list makes of each pod, for readers and stores alike: a summary, a row or a count. */
#ifndef KS_BIND_PODS_H
#define KS_BIND_PODS_H

#include "bind/paths.h"
#include "bind/summary.h"
#include "bind/tally.h"
#include "listing/layout.h"
#include "store/record.h"

/* It borrows from the table that it was read from. */
typedef struct {
    bool counts, has_labels, only_failed, only_troubled;
    const ks_path_set *fields; /* for summaries */
    const ks_layout *layout;   /* for rows in their place */
} ks_pod_form;

/* Reads a kubestatus.PodForm, or nil. */
ks_pod_form ks_pod_form_of(lua_State *L, int index);

/* The least that must be decoded for it. */
ks_reading ks_reading_for(const ks_pod_form *form);

static inline bool ks_reads_paths(const ks_pod_form *form) {
    return form->fields || (form->layout && form->layout->type == KS_LAYOUT_CUSTOM);
}

typedef struct {
    ks_call *call;
    ks_pod_form form;
    ks_recent recent;
    ks_summary_writer summaries;
    ks_field_writer fields;
    ks_tally tally;
} ks_pod_writer;

/* It takes room on the stack. A form that counts has its table at `tally_slot`. */
void ks_start_pods(ks_pod_writer *writer, ks_call *call, ks_pod_form form, int tally_slot);

/* Unless the form counts, pushes the pod's item, which is false for one that it does not choose.
 * Raises if the pod cannot be judged. */
void ks_write_pod(ks_pod_writer *writer, const ks_object *pod, ks_text json);
void ks_write_stored_pod(ks_pod_writer *writer, const ks_record *pod);

void ks_end_pods(const ks_pod_writer *writer);

#endif
