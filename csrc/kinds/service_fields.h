/* A Service's own fields, and which of them keeps it from its pods. */
#ifndef KS_KINDS_SERVICE_FIELDS_H
#define KS_KINDS_SERVICE_FIELDS_H

#include "kinds/workload.h"

typedef struct {
    ks_text name, number, target, protocol;
} ks_service_port;

typedef struct {
    ks_label_selector selector;
    ks_text type, cluster_ip;
    ks_texts families;
    KS_LIST(ks_service_port) ports;
    KS_LIST(ks_opaque) addresses;
} ks_service_fields;

/* Blames a named port that no pod has, and warns of a number that they do not declare. */
bool ks_blame_target_port(const ks_query *q, ks_diagnosis *d, const ks_edge *pods);

/* For a Service that selects nothing: its selector, and the labels that come nearest. */
ks_setting ks_unmatched_selector(const ks_query *q);

#endif
