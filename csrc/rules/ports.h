/* The ports that a pod declares. Of its init containers, only sidecars serve. */
#ifndef KS_RULES_PORTS_H
#define KS_RULES_PORTS_H

#include "model/object.h"

static inline ks_text ks_protocol(ks_text given) { return ks_either(given, ks_text_of("TCP")); }

/* The one with this name or number, or NULL. An empty `protocol` is any. */
const ks_port *ks_declared_port(const ks_object *pod, ks_text port, ks_text protocol);

/* Whether a probe of the pod asks that number, which shows that something listens there. */
bool ks_is_probed(const ks_object *pod, ks_text number);

/* Whether each of its containers declares some port. */
bool ks_do_all_declare_ports(const ks_object *pod);

/* Adds a text for each, such as "8080 (http)" or "53/UDP". */
void ks_describe_ports(ks_arena *arena, const ks_container *container, ks_texts *texts);

#endif
