/* A pod's summary as a Lua table. This is the inner loop of every list. */
#ifndef KS_BIND_SUMMARY_H
#define KS_BIND_SUMMARY_H

#include "bind/call.h"
#include "bind/recent.h"

typedef struct {
    ks_call *call;
    ks_recent *recent;
    int keys_slot; /* the first of those on Lua's stack */
    bool has_labels;
} ks_summary_writer;

void ks_start_summaries(ks_summary_writer *writer, ks_call *call, ks_recent *recent,
                        bool has_labels);

/* Raises if the pod cannot be judged. */
void ks_push_summary(ks_summary_writer *writer, const ks_object *pod);

#endif
