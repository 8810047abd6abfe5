/* A question to a store: targets, and the objects that are their members. It diagnoses members as
 * they change, and tells the store what else that needs. */
#ifndef KS_STORE_QUERY_H
#define KS_STORE_QUERY_H

#include "base/ring.h"
#include "explain/explain.h"
#include "kinds/containers.h"
#include "store/select.h"

/* What is asked about a target's members. */
typedef enum {
    KS_RECORDS,   /* only what they are */
    KS_VERDICTS,  /* what each says by itself */
    KS_DIAGNOSES, /* with their relatives */
    KS_PROGRESS,  /* the same, and how they end or leave, for a wait */
    KS_ITEMS,     /* the diagnoses of those that no owner speaks for */
} ks_purpose;

typedef struct ks_target {
    ks_link link; /* its row is its id */
    ks_purpose purpose;
    ks_selector selector;
    ks_text plural;
    ks_terms terms;
    bool has_own_terms;   /* each member's must be asked for */
    bool awaits_deletion; /* so what its members own does not matter */
    bool awaits_end;      /* of its pods, and not only their readiness */
    bool needs_pods;      /* even of members that are done */
    bool is_guard;        /* its events matter only once it has failed */
    bool only_troubled;   /* of its members are items, whoever owns them */
    bool is_removed, is_announced;
    ks_scope *demanded, *scope; /* the second serves it, once that has answered */
    ks_coverage coverage;
    ks_ring members; /* of a follower */
} ks_target;

/* The members whose ends are awaited, of the controllers whose uids have one hash. */
typedef struct {
    ks_link link;
    ks_ring members;
} ks_siblings;

/* How a follower finds a member without visiting the others. */
typedef struct {
    ks_ring in_target, in_siblings;
    ks_siblings *siblings; /* or NULL */
} ks_member_links;

typedef struct ks_member {
    ks_link link;
    bool is_dirty, is_selected, is_deleted, is_item;
    bool was_staying; /* it has been seen while it was not being deleted */
    struct ks_member *next_dirty;
    ks_target *target;
    ks_record *record, *before;
    ks_record *deleted_job; /* of a pod whose end is awaited, as it last was */
    ks_terms *own_terms;
    ks_scopes needs;
    uint64_t id; /* a follower's own count, or else its entry's position */
    uint64_t answers;
    ks_int due, orphaned;
    bool is_new, has_changed, may_skip; /* since it was last given */
    ks_member_links links[];            /* one, in a follower */
} ks_member;

/* Start it zeroed, but for the first three fields. */
typedef struct ks_store_query {
    ks_store *store;
    bool follows; /* the store's changes. Otherwise it gives each member once, in order */
    /* What a script or a manifest adds to a member's terms. The texts are copied. */
    ks_terms (*terms_for)(ks_arena *arena, const ks_member *member);

    ks_index targets; /* a follower's by the scope and name that they follow */
    ks_index members; /* by uid, or else by name */
    ks_index siblings;
    ks_member *first_dirty, *last_dirty;
    ks_member *spent; /* to be freed once it has been given */
    ks_int next_due;
    uint64_t member_count, answers;
    size_t next_to_bind, next_to_announce;
    size_t next_to_tally; /* a row of the store's scopes */
    struct {
        ks_target *target; /* that is being given its members, or NULL */
        ks_selection selection;
        uint64_t changes; /* the store's, when that was made */
    } binding;
    struct {
        ks_member **members; /* while they are being put in order */
        size_t count, sifted, kept;
        bool has_items;
        ks_sorting sorting;
    } queue;
    ks_buffer scratch; /* for its caller */
    bool has_answers;  /* since its members were last looked over */
    bool needs_graph;
    bool takes_over; /* from a follower that gave items, perhaps in another process */
    bool has_new_owner, is_giving, has_caught_up;
    bool is_running; /* left set if it has raised, and then it can only be freed */
} ks_store_query;

/* query.c */

void ks_query_free(ks_store_query *query);

/* The member that has a uid and exists, or NULL. */
ks_member *ks_member_with(const ks_store_query *query, ks_text uid);

/* An object's member of a target, or of any if that is NULL; or NULL. */
ks_member *ks_member_for(const ks_store_query *query, const ks_target *target,
                         const ks_object *object);

ks_member *ks_add_member(ks_store_query *query, ks_arena *arena, ks_target *target,
                         const ks_object *object);

/* Files a member whose record has changed under its controller, if its end is awaited. */
void ks_join_siblings(ks_store_query *query, ks_arena *arena, ks_member *member);

/* The first of those that may have this controller, or NULL. */
ks_member *ks_first_sibling(const ks_store_query *query, ks_text controller_uid);

/* A dirty member is one to be examined again. The second takes the next, or gives NULL. */
void ks_mark_dirty(ks_store_query *query, ks_member *member);
ks_member *ks_next_dirty(ks_store_query *query);

/* Takes a step in making dirty the members that may be given, in the order for that. False if
 * none was left, and then it `is_giving`. */
bool ks_queue_next(ks_store_query *query, ks_context *context);

/* Takes a step in finding its members, or in building the graph that they need. False if none was
 * left, and only then may members be examined. */
bool ks_prepare_next(ks_store_query *query, ks_context *context);

/* Makes dirty the members that the store's new answers, or the time, may have changed. */
void ks_refresh(ks_store_query *query, ks_context *context);

/* Sums up how far the scopes that a member needs have answered. */
uint64_t ks_answers_to(const ks_member *member);

/* For the store's follower, which may be NULL. Says whether the object explains a member. */
bool ks_note_relative(ks_store_query *query, ks_arena *arena, const ks_object *object);

/* target.c */

/* Copies the target, and demands its scope. */
ks_target *ks_add_target(ks_store_query *query, ks_arena *arena, ks_target target,
                         ks_demand demand);
void ks_remove_target(ks_store_query *query, ks_target *target);

/* Takes a step in giving each target the members of the scope that serves it, once that has
 * answered. False if none was left. */
bool ks_bind_next(ks_store_query *query, ks_arena *arena);

/* The next target whose scope has answered since it was last given, or NULL. */
ks_target *ks_next_answered(ks_store_query *query);

/* For the store's follower, which may be NULL. Offers its targets an entry that has changed. */
void ks_note_candidate(ks_store_query *query, ks_arena *arena, const ks_entry *entry);

/* The same, for a Job that has ended or gone: a wait on its pods may turn on that. */
void ks_note_end(ks_store_query *query, const ks_entry *job);

/* item.c */

typedef enum { KS_NO_ITEM, KS_ITEM, KS_ITEM_IF_TROUBLED, KS_EXTRA, KS_ORPHAN } ks_item_role;

/* What its owners leave a member to be, and then whether its diagnosis makes it an item. */
ks_item_role ks_item_role_of(ks_store_query *query, ks_context *context, ks_member *member);
bool ks_is_item(ks_item_role role, const ks_diagnosis *diagnosis);

/* Takes a step through the store's pods, and sets `pod` if it has come to one that is an item or
 * belongs to one. False if no step was left. The store must not change meanwhile. */
bool ks_next_pod_of_items(ks_store_query *query, ks_arena *arena, const ks_object **pod);

/* How many of the object's pods have the cause of its diagnosis. */
size_t ks_count_affected(const ks_query *q, const ks_diagnosis *diagnosis);

/* examine.c */

/* They are kept, since a health script may have to run for them. */
ks_terms ks_terms_of(ks_store_query *query, ks_arena *arena, ks_member *member);

typedef struct {
    bool has_left;     /* it is no member any more */
    bool is_leaving;   /* it only has to go, since it will be replaced */
    bool has_finished; /* it ran to its end, which no deletion undoes */
    bool has_diagnosis;
    const ks_object *unfinished_job; /* of a selector's pod, which may have more to start */
    bool has_lost_job;               /* that has been deleted */
    ks_needs needs;
    ks_query query;
    ks_diagnosis diagnosis;
    ks_texts missing; /* the kinds that it needs and that cannot be read */
    ks_started_containers containers;
    bool defers_containers;
    size_t affected_pods; /* with an item's cause, or its last Job's */
} ks_examination;

/* Diagnoses a member and notes its needs. Returns whether there is anything to tell of it. */
bool ks_examine_member(ks_store_query *query, ks_context *context, ks_member *member,
                       ks_examination *found);

#endif
