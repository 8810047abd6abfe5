/* Helm's records: a Secret or ConfigMap for each revision of a release. A record holds the
 * release's values too, so only what is named here may leave it. */
#ifndef KS_HELM_REVISION_H
#define KS_HELM_REVISION_H

#include "dump/input.h"
#include "manifest/manifest.h"
#include "model/lookup.h"
#include "store/record.h"

/* What is wanted until it is seen which revision comes next. It is later than any. */
#define KS_NEXT_REVISION (KS_INT_BOUND - 1)

/* What is demanded of a release's newest revision, and what else a wait has seen of it. */
typedef struct {
    ks_int revision;
    bool is_new;       /* it was not yet deployed when the wait began */
    bool is_rollback;  /* it was seen to be one */
    bool is_abandoned; /* the command that might have finished it has failed */
    bool is_removed;   /* Helm has deleted its record */
    bool is_preserved; /* a capture has its objects as they were before Helm undid it */
} ks_helm_demand;

/* What may be known of one revision. */
typedef struct {
    int64_t number;
    ks_int created;
    ks_text status;
    ks_text summary;     /* what is known to be safe in Helm's description */
    ks_text outcome;     /* why it failed, if that is known: timeout or refused */
    ks_object_name root; /* the first object that the description names */
    ks_int back_to;      /* the revision that it is a rollback to */
    bool is_rollback;    /* one that has failed, and so no longer says to which */
    bool has_failed;     /* some versions of Helm go on to mark such a revision as superseded */
    bool has_failed_hook;
    ks_object_targets objects;
    ks_object_targets hooks; /* that have begun, and have not succeeded */
    ks_helm_demand known;    /* in a capture, what the wait had seen */
} ks_helm_revision;

/* The arena may leave by longjmp, so the caller owns the stages, and then closes them. */
typedef struct {
    ks_input input;
    ks_dump_input *stages; /* zeroed */
} ks_helm_reader;

/* Returns why it cannot be read, if so. With `from_labels`, the record's data is not read. */
ks_text ks_read_revision(const ks_helm_reader *reader, const ks_record *record, bool from_labels,
                         ks_helm_revision *revision);

/* What a record's labels say. */

static inline ks_text ks_helm_label(const ks_record *record, const char *key) {
    return ks_map_get(record->object.meta.labels, key);
}

static inline bool ks_is_helm_record(const ks_record *record) {
    return record->object.type->is_judged_by_metadata &&
           ks_is(ks_helm_label(record, "owner"), "helm");
}

/* 0 if it has none. */
static inline int64_t ks_revision_number(const ks_record *record) {
    int64_t number = ks_or(ks_int_parse(ks_helm_label(record, "version")), 0);
    return number > 0 && number < (int64_t)1 << 53 ? number : 0;
}

static inline bool ks_is_labelled(const ks_record *record, const char *status) {
    return ks_is(ks_helm_label(record, "status"), status);
}

static inline bool ks_is_pending_revision(const ks_record *record) {
    return ks_starts_with(ks_helm_label(record, "status"), ks_text_of("pending"));
}

/* Each of the first's fields, or else the second's. */
static inline ks_helm_demand ks_join_demands(ks_helm_demand a, ks_helm_demand b) {
    return (ks_helm_demand){ks_first(a.revision, b.revision), a.is_new || b.is_new,
                            a.is_rollback || b.is_rollback,   a.is_abandoned || b.is_abandoned,
                            a.is_removed || b.is_removed,     a.is_preserved || b.is_preserved};
}

#endif
