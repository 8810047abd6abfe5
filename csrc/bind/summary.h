/* A pod's summary as a Lua table. This is the inner loop of every list. */
#ifndef KS_BIND_SUMMARY_H
#define KS_BIND_SUMMARY_H

#include "bind/call.h"

enum { KS_SUMMARY_KEYS = 27 };

/* Keeps the keys, and the values of the previous summary, on Lua's stack. Neighbours in a list
 * share most of their strings, and comparing one is cheaper than interning it. */
typedef struct {
    ks_call *call;
    int keys_slot, values_slot;
    bool has_labels;
    ks_text previous[KS_SUMMARY_KEYS];
} ks_summary_writer;

void ks_start_summaries(ks_summary_writer *writer, ks_call *call, bool has_labels);

/* Raises if the pod cannot be judged. */
void ks_push_summary(ks_summary_writer *writer, const ks_object *pod);

#endif
