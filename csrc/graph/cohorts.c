#include "graph/cohorts.h"

#include <stdlib.h>

ks_traits ks_traits_of(const ks_object *pod) {
    return (ks_traits){.is_unfinished = !ks_pod_finished(pod) && !pod->removed,
                       .is_ready = ks_holds(pod, "Ready") != NULL,
                       .is_deleting = ks_is_deleting(pod),
                       .revision = ks_revision_of(pod)};
}

static bool are_alike(const ks_traits *a, const ks_traits *b) {
    return a->group == b->group && a->cause == b->cause && a->is_unfinished == b->is_unfinished &&
           a->is_ready == b->is_ready && a->is_deleting == b->is_deleting &&
           ks_same(a->revision.hash, b->revision.hash) &&
           ks_same(a->revision.generation, b->revision.generation);
}

static ks_cohort *new_cohort(ks_traits traits) {
    ks_text *texts[] = {&traits.revision.hash, &traits.revision.generation, NULL};
    ks_cohort *cohort = malloc(sizeof *cohort + ks_size_of(texts));
    if (!cohort) return NULL;
    ks_move_texts(texts, cohort + 1);
    *cohort = (ks_cohort){.traits = traits};
    return cohort;
}

ks_cohort *ks_join_cohort(ks_cohort **list, const ks_object *pod, ks_traits traits) {
    while (*list && !are_alike(&(*list)->traits, &traits)) list = &(*list)->next;
    if (!*list && !(*list = new_cohort(traits))) return NULL;
    ks_cohort *cohort = *list;
    if (!cohort->count++ || (cohort->newest && ks_is_newer(pod, cohort->newest)))
        cohort->newest = pod;
    return cohort;
}

void ks_leave_cohort(ks_cohort **list, ks_cohort *cohort, const ks_object *pod) {
    if (cohort->newest == pod) cohort->newest = NULL;
    if (--cohort->count) return;
    while (*list != cohort) list = &(*list)->next;
    *list = cohort->next;
    free(cohort);
}

void ks_free_cohorts(ks_cohort *list) {
    for (ks_cohort *next; list; list = next) {
        next = list->next;
        free(list);
    }
}
