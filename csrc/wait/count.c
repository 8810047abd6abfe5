#include "wait/count.h"

#include "base/format.h"
#include "compat/membership.h"
#include "kinds/lifecycle.h"

void ks_start_count(ks_arena *arena, ks_goal *goal, ks_count_terms terms, ks_goal *guard) {
    ks_selector *s = &terms.selector;
    ks_text *texts[] = {&terms.phase, &terms.job, &terms.cron_job, &s->namespace, &s->labels,
                        &s->fields,   NULL};
    ks_pod_count *count = ks_allocated(arena, malloc(sizeof *count + ks_size_of(texts)));
    ks_move_texts(texts, count + 1);
    *count = (ks_pod_count){terms, ks_is_final_phase(terms.phase), .guard = guard};
    goal->count = count;
    if (guard) guard->parent = goal;
}

void ks_count_free(ks_pod_count *count) {
    if (!count) return;
    ks_forget_all(&count->pods);
    ks_forget_all(&count->jobs);
    ks_forget_all(&count->evictions);
    ks_buffer_free(&count->selector);
    ks_release(count->cron_job);
    free(count);
}

/* An event may be the only sign of one. */
static bool follows_evictions(const ks_pod_count *count) {
    return ks_is(count->terms.phase, "Succeeded") && !count->terms.as_aws_tester;
}

ks_record *ks_eviction_of(const ks_pod_count *count, const ks_object *pod) {
    const ks_seen *event =
        pod->meta.uid.size ? ks_find_seen(&count->evictions, pod->meta.uid) : NULL;
    return event ? event->record : NULL;
}

/* The latest change of the Job, even once it is deleted; or NULL. */
static const ks_goal_change *job_of(const ks_pod_count *count) {
    const ks_goal_member *job = count->guard ? ks_ring_next(&count->guard->members) : NULL;
    return job ? &job->change : NULL;
}

static bool is_job_refused(const ks_pod_count *count) {
    return count->guard && count->guard->scope && count->guard->scope->coverage == KS_REFUSED;
}

static ks_text uid_of(const ks_record *record) {
    return record ? record->object.meta.uid : (ks_text){0};
}

static bool owns(const ks_pod_count *count, const ks_object *pod) {
    ks_text name = ks_either(count->terms.job, count->terms.cron_job);
    if (name.size == 0) return true;
    if (count->terms.as_aws_tester) return ks_belongs_to_job(pod, name, (ks_text){0}, true);
    if (count->guard) {
        /* While the Job is known not to exist, a pod of its name is of an earlier Job. */
        const ks_goal_change *job = job_of(count);
        return (job || is_job_refused(count)) &&
               ks_belongs_to_job(pod, name, uid_of(job ? job->record : NULL), false);
    }
    KS_EACH(ks_owner, owner, pod->meta.owners) {
        const ks_seen *job = ks_find_seen(&count->jobs, owner->uid);
        if (job && ks_belongs_to_cron_job(&job->record->object, name, uid_of(count->cron_job)))
            return true;
    }
    return false;
}

static void forget(ks_pod_count *count, ks_seen *pod) {
    count->count -= pod->is_counted;
    ks_forget(&count->pods, pod);
}

static void recount(ks_pod_count *count, ks_arena *arena, ks_seen *pod) {
    const ks_object *object = &pod->record->object;
    ks_pod_history history = {object, pod->before ? &pod->before->object : NULL, pod->is_deleted};
    const ks_arena mark = *arena;
    bool is_in_phase = ks_counts_in_phase(&(ks_context){.arena = arena}, history,
                                          count->terms.phase, count->terms.as_aws_tester);
    ks_arena_rewind(arena, mark);
    count->count -= pod->is_counted;
    pod->is_counted = is_in_phase && owns(count, object) && !ks_eviction_of(count, object);
    count->count += pod->is_counted;
    if (pod->is_deleted && !is_in_phase) forget(count, pod);
}

static ks_scope **scope_for(ks_pod_count *count, ks_role role) {
    switch (role) {
    case KS_FOR_JOBS: return &count->jobs_scope;
    case KS_FOR_CRON_JOB: return &count->cron_job_scope;
    case KS_FOR_EVICTIONS: return &count->evictions_scope;
    default: return &count->pods_scope;
    }
}

void ks_observe_for_count(ks_wait *wait, ks_arena *arena, ks_goal *goal,
                          const ks_goal_change *change) {
    ks_pod_count *count = goal->count;
    const ks_object *object = change->answered ? NULL : &change->record->object;
    if (!object) {
        *scope_for(count, change->role) = change->answered;
    } else if (change->role == KS_FOR_PODS) {
        ks_text key = ks_key_to_remember(arena, change->record);
        recount(count, arena, ks_remember(arena, &count->pods, key, change));
    } else if (change->role == KS_FOR_EVICTIONS) {
        if (object->involved) ks_remember(arena, &count->evictions, object->involved->uid, change);
    } else if (change->role == KS_FOR_CRON_JOB) {
        ks_assign(&count->cron_job, change->record);
    } else if (ks_belongs_to_cron_job(object, count->terms.cron_job, (ks_text){0})) {
        /* It may be of a new CronJob of that name, which the CronJobs' watch has yet to show. */
        ks_remember(arena, &count->jobs, object->meta.uid, change);
    }
    if (!object || (change->is_new && change->role != KS_FOR_PODS)) ks_queue(&goal->tracked);
    ks_review_goal(wait, goal);
}

/* A Job says which labels its pods have, so that no other pod need be read. Returns whether they
 * are to be followed anew. */
static bool choose_pods(ks_pod_count *count, ks_arena *arena) {
    ks_texts terms = {0};
    if (count->guard && !count->terms.as_aws_tester && !is_job_refused(count)) {
        if (!job_of(count)) return false;
        const ks_object *job = &job_of(count)->record->object;
        ks_text own = job->type->selector ? job->type->selector(arena, job) : (ks_text){0};
        if (own.size) ks_texts_add(arena, &terms, own);
    }
    if (count->terms.selector.labels.size)
        ks_texts_add(arena, &terms, count->terms.selector.labels);
    ks_text selector = ks_join(arena, terms, ",");
    if (count->follows_pods && ks_same(selector, ks_buffer_text(&count->selector))) return false;
    count->selector.size = 0;
    if (!ks_buffer_append(&count->selector, selector)) ks_allocated(arena, NULL);
    count->pods_scope = NULL;
    return count->follows_pods = true;
}

static void follow_owners(ks_arena *arena, ks_goal *goal, ks_errands *errands) {
    const ks_count_terms *terms = &goal->count->terms;
    const ks_selector here = {.namespace = terms->selector.namespace};
    if (terms->cron_job.size) {
        ks_selector named = {here.namespace, .name = terms->cron_job};
        ks_follow(arena, errands,
                  (ks_following){goal, KS_FOR_JOBS, "Job", here, .is_required = true});
        ks_follow(arena, errands,
                  (ks_following){goal, KS_FOR_CRON_JOB, "CronJob", .selector = named});
    }
    if (!follows_evictions(goal->count)) return;
    ks_selector evicted = {here.namespace, .fields = ks_text_of("reason=Evicted")};
    ks_follow(arena, errands, (ks_following){goal, KS_FOR_EVICTIONS, "Event", .selector = evicted});
}

void ks_advance_count(ks_wait *wait, ks_arena *arena, ks_goal *goal, ks_errands *errands) {
    ks_pod_count *count = goal->count;
    if (!count->has_begun) follow_owners(arena, goal, errands);
    count->has_begun = true;
    bool is_anew = choose_pods(count, arena);
    if (is_anew) {
        /* Only the server can tell whether the user's own selectors are sound. */
        ks_following pods = {goal,
                             KS_FOR_PODS,
                             "Pod",
                             count->terms.selector,
                             .is_required = true,
                             .is_exact = count->terms.has_selector};
        pods.selector.labels = ks_buffer_text(&count->selector);
        ks_follow(arena, errands, pods);
    }
    for (ks_seen *pod = ks_index_from(&count->pods, 0), *next; pod; pod = next) {
        next = ks_index_from(&count->pods, pod->link.row + 1);
        bool is_kept = !is_anew || (count->is_phase_final && pod->is_counted);
        is_kept ? recount(count, arena, pod) : forget(count, pod);
    }
    ks_review_goal(wait, goal);
}

bool ks_is_count_known(const ks_pod_count *count) {
    if (count->follows_pods && !count->pods_scope) return false;
    if (count->terms.cron_job.size && !(count->jobs_scope && count->cron_job_scope)) return false;
    if (follows_evictions(count) && !count->evictions_scope) return false;
    return !count->guard || ks_is_goal_known(count->guard);
}

bool ks_has_only_orphans(const ks_pod_count *count) {
    const ks_goal_change *job = count->terms.as_aws_tester ? NULL : job_of(count);
    return job && job->is_deleted && !(count->is_phase_final && job->has_finished);
}

bool ks_is_count_met(const ks_pod_count *count) {
    return ks_is_count_known(count) && !ks_has_only_orphans(count) &&
           count->count >= count->terms.wanted;
}

void ks_add_count_inputs(ks_inputs *inputs, const ks_pod_count *count) {
    ks_add_input(inputs, count->pods_scope, count->is_phase_final);
    ks_add_input(inputs, count->guard ? count->guard->scope : NULL, count->is_phase_final);
    ks_add_input(inputs, count->jobs_scope, count->is_phase_final);
    ks_add_input(inputs, count->cron_job_scope, count->is_phase_final);
    ks_add_input(inputs, count->evictions_scope, false);
}

/* For aws-k8s-tester it need not exist. */
bool ks_lacks_owner(const ks_wait *wait, ks_arena *arena, const ks_pod_count *count) {
    bool has_appeared = job_of(count) || count->cron_job || count->jobs.count || count->count;
    if (has_appeared || count->terms.as_aws_tester) return false;
    const ks_scope *named = count->guard ? count->guard->scope : count->cron_job_scope;
    if (!named || named->coverage != KS_LISTED || !ks_shows_absence(wait, arena, named))
        return false;
    return count->guard || (count->jobs_scope && ks_shows_absence(wait, arena, count->jobs_scope));
}

static int key_order(const void *left, const void *right) {
    return ks_alphabetical_order((*(const ks_seen *const *)left)->key,
                                 (*(const ks_seen *const *)right)->key);
}

ks_seen_list ks_pods_of_count(ks_arena *arena, const ks_pod_count *count, bool are_counted) {
    ks_seen_list pods = {ks_allocate(arena, count->pods.count * sizeof(ks_seen *)), 0};
    KS_EACH_IN_INDEX(const ks_seen, pod, &count->pods) {
        if (pod->is_counted != are_counted) continue;
        if (are_counted || (!pod->is_deleted && owns(count, &pod->record->object)))
            pods.items[pods.count++] = pod;
    }
    if (pods.count > 1) qsort(pods.items, pods.count, sizeof(ks_seen *), key_order);
    return pods;
}
