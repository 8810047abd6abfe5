/* Why a release is not deployed: a hook, the server's refusal, an object, or else Helm's own words.
 */
#ifndef KS_HELM_BLAME_H
#define KS_HELM_BLAME_H

#include "helm/standing.h"
#include "rules/cause.h"

/* The diagnosis of a hook or an object as it is now, or as it last was while it showed what its
 * revision did. */
typedef struct {
    size_t candidate; /* its index among the standing's */
    ks_object_name object;
    ks_text uid, status, hint;
    ks_text awaited; /* what it waits on, without how long */
    ks_int since;
    bool is_hook, has_cause, is_done, is_final;
    bool is_past;
    int64_t revision; /* set for those that are blamed */
} ks_sighting;

typedef KS_LIST(ks_sighting) ks_sightings;

/* How much of a part's diagnosis becomes the release's. */
typedef enum {
    KS_TAKES_NOTHING,
    KS_TAKES_WAITING, /* what it waits on */
    KS_TAKES_HOLD_UP, /* that, and its root, evidence and changes: Helm failed while it waited */
    KS_TAKES_CAUSE,
} ks_taking;

/* What is set here replaces what the object's own diagnosis has. */
typedef struct {
    const ks_object *object; /* that stands for the release */
    int64_t revision;
    ks_text hint;
    ks_cause cause;
    ks_text detail;
    bool has_evidence;
    ks_text earlier; /* how the revision that failed stands, which is the evidence's next step */
    bool is_refused; /* so the root is the following, or none */
    ks_object_name root;
    ks_warning warning;
    ks_taking taking;
    ks_sighting part;    /* unless it takes nothing */
    ks_sightings others; /* that have a cause too */
} ks_release_blame;

/* The sightings are in the order of their candidates. */
ks_release_blame ks_blame_release(ks_context *context, const ks_standing *standing,
                                  ks_sightings seen);

#endif
