/* The schema of ks_pod_settings. */
#ifndef KS_KINDS_POD_SETTINGS_H
#define KS_KINDS_POD_SETTINGS_H

#include "model/fields.h"

extern const ks_schema ks_pod_settings_schema, ks_requirement_schema;

#endif
