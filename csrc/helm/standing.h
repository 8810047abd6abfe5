/* How a release stands: its newest revision, and whether that is the one that was asked for. */
#ifndef KS_HELM_STANDING_H
#define KS_HELM_STANDING_H

#include "helm/revision.h"
#include "rules/status.h"

/* Twice what Helm waits by default. */
enum { KS_LONG_PENDING = 10 * 60 };

typedef KS_LIST(const ks_record *) ks_helm_records;

static inline void ks_add_helm_record(ks_arena *arena, ks_helm_records *all, const ks_record *one) {
    *(const ks_record **)ks_list_add(arena, all, sizeof(const ks_record *)) = one;
}

typedef struct {
    ks_text namespace, name, uid;
    ks_helm_revision newest;
    ks_helm_revision failed; /* one whose failure the newest has replaced, unless its number is 0 */
    int64_t number;          /* the revision that is judged */
    ks_text phase, message;  /* of the object that stands for the release */
    ks_text hint;
    ks_text way_out;       /* if it is pending */
    ks_text rollback;      /* the message of the warning RolledBack */
    bool is_deployed;      /* so its objects count, even if it is not the revision that is wanted */
    bool is_unfinished;    /* the newest is to be explained */
    bool is_failed_wanted; /* `failed` is what was asked about */
    bool is_left;          /* it is pending, and what was to finish it has failed */
    bool is_hidden;        /* results list its objects, and not the release itself */
    /* The hooks and objects that may say what is wrong: so many of the newest, and then those of
     * the failed one. Only the first `suspect_count` still show what their revision did. */
    ks_object_targets candidates;
    size_t newest_count, suspect_count;
} ks_standing;

/* NULL if none has a number. Raises if they are of several namespaces. */
const ks_record *ks_newest_record(ks_arena *arena, ks_helm_records all);

/* False if the revision is yet to come, or has been uninstalled. Raises if it cannot be read. */
bool ks_find_standing(const ks_helm_reader *reader, ks_helm_records all, ks_helm_demand demand,
                      bool from_labels, ks_standing *standing);

/* To keep one after its arena: the bytes that it needs, and a copy in such room. The copy has no
 * lists. */
size_t ks_size_of_standing(ks_standing standing);
void ks_keep_standing(ks_standing standing, ks_standing *room);

/* An object that rules can judge, of a kind that no server has. */
const ks_object *ks_release_object(ks_arena *arena, const ks_standing *standing);

/* Such as "Revision 2 is failed: service/web". */
ks_text ks_describe_revision(ks_arena *arena, const ks_helm_revision *revision);

#endif
