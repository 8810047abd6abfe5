/* A pod's summary as a Lua table. This is the inner loop of every list. */
#ifndef KS_BIND_SUMMARY_H
#define KS_BIND_SUMMARY_H

#include "bind/call.h"

enum { KS_SUMMARY_KEYS = 27 };

/* A brief summary has only what a listing shows and filters by, and so fits half the table.
 * A wide one adds the columns of `-o wide`, which only KS_READ_EVERYTHING decodes. */
typedef enum { KS_BRIEF, KS_WIDE, KS_WHOLE, KS_WHOLE_WITH_LABELS } ks_summary_form;

/* The form for the values of the options `labels` and `brief`, at these places on the stack. */
ks_summary_form ks_summary_form_of(lua_State *L, int labels, int brief);

/* Keeps the keys, and the values of the previous summary, on Lua's stack. Neighbours in a list
 * share most of their strings, and comparing one is cheaper than interning it. */
typedef struct {
    ks_call *call;
    int keys_slot, values_slot;
    ks_summary_form form;
    ks_text previous[KS_SUMMARY_KEYS];
} ks_summary_writer;

void ks_start_summaries(ks_summary_writer *writer, ks_call *call, ks_summary_form form);

/* Raises if the pod cannot be judged. */
void ks_push_summary(ks_summary_writer *writer, const ks_object *pod);

#endif
