/* Every built-in kind, and which one an object is of. */
#ifndef KS_KINDS_REGISTRY_H
#define KS_KINDS_REGISTRY_H

#include "model/kind.h"

/* A row for each ks_kind. Reports list workloads in this order. */
#define KS_KINDS(ROW)                                                                              \
    ROW(ks_deployment_kind)                                                                        \
    ROW(ks_stateful_set_kind)                                                                      \
    ROW(ks_daemon_set_kind)                                                                        \
    ROW(ks_cron_job_kind)                                                                          \
    ROW(ks_job_kind)                                                                               \
    ROW(ks_replica_set_kind)                                                                       \
    ROW(ks_pod_kind)                                                                               \
    ROW(ks_event_kind)                                                                             \
    ROW(ks_service_kind)                                                                           \
    ROW(ks_claim_kind)                                                                             \
    ROW(ks_definition_kind)                                                                        \
    ROW(ks_config_map_kind)                                                                        \
    ROW(ks_secret_kind)                                                                            \
    ROW(ks_budget_kind)                                                                            \
    ROW(ks_replication_controller_kind)                                                            \
    ROW(ks_service_account_kind)                                                                   \
    ROW(ks_quota_kind)                                                                             \
    ROW(ks_limit_range_kind)                                                                       \
    ROW(ks_endpoints_kind)                                                                         \
    ROW(ks_volume_kind)                                                                            \
    ROW(ks_namespace_kind)                                                                         \
    ROW(ks_node_kind)                                                                              \
    ROW(ks_autoscaler_kind)                                                                        \
    ROW(ks_ingress_kind)                                                                           \
    ROW(ks_network_policy_kind)                                                                    \
    ROW(ks_signing_request_kind)                                                                   \
    ROW(ks_api_service_kind)                                                                       \
    ROW(ks_endpoint_slice_kind)                                                                    \
    ROW(ks_controller_revision_kind)

#define KS_DECLARE_KIND(kind) extern const ks_kind kind;
KS_KINDS(KS_DECLARE_KIND)

/* What every other kind is taken for. */
extern const ks_kind ks_custom_kind;

/* It ends in NULL. */
extern const ks_kind *const ks_registry[];

/* Its place in a set of kinds, or 0 if it is not built in. */
uint64_t ks_kind_bit(const ks_kind *kind);

/* Without an apiVersion, a built-in name means the built-in kind: judging a Job as a custom
 * resource would call it done. */
const ks_kind *ks_kind_named(ks_text name, ks_text api_version);

/* An item of an API list may carry no kind. It is then `assumed`, or else known by its shape. */
const ks_kind *ks_kind_of(const ks_object *object, const ks_kind *assumed);

/* Each of these returns why the object cannot be used, or nothing when it can. */

/* Refuses a kind that no server sends, such as `job`: it would be judged as a custom resource. */
ks_text ks_check_spelling(ks_arena *arena, const ks_object *object);

/* Refuses that too, and what has no kind, a list, and an API Status. */
ks_text ks_check_is_object(ks_arena *arena, const ks_object *object);

/* Refuses any other kind than this built-in one. An object with none, as in a list, passes. */
ks_text ks_check_kind(ks_arena *arena, const ks_object *object, const ks_kind *kind);

#endif
