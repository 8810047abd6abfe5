#include "kinds/indexes.h"

typedef struct {
    ks_int first, last;
} range;

typedef KS_LIST(range) ranges;

static ranges parse(ks_arena *arena, ks_text text) {
    ranges parsed = {0};
    for (; text.size; text = ks_after(text, ",")) {
        ks_text part = ks_either(ks_before(text, ","), text);
        ks_int first = ks_int_parse(ks_either(ks_before(part, "-"), part));
        ks_int last = ks_int_parse(ks_either(ks_after(part, "-"), part));
        if (ks_has(first) && ks_has(last)) *(range *)KS_ADD(arena, parsed) = (range){first, last};
    }
    return parsed;
}

static int index_order(const void *key, const void *item) {
    const ks_int *index = key;
    const range *r = item;
    return ks_above(*index, r->last) - ks_above(r->first, *index);
}

/* Kubernetes writes them in ascending order. */
static bool covers(ranges all, ks_int index) {
    return all.count && bsearch(&index, all.items, all.count, sizeof *all.items, index_order);
}

ks_int ks_completion_index(const ks_object *pod) {
    ks_text text =
        ks_either(ks_annotations_of(pod).completion_index,
                  ks_map_get(pod->meta.labels, "batch.kubernetes.io/job-completion-index"));
    return text.size ? ks_int_parse(text) : (ks_int){0};
}

ks_objects ks_pods_of_failed_indexes(ks_arena *arena, const ks_job *job, ks_objects pods) {
    ranges failed = parse(arena, job->failed_indexes);
    ranges completed = parse(arena, job->completed_indexes);
    ks_objects kept = {0};
    for (size_t i = 0; i < pods.count; i++) {
        ks_int index = ks_completion_index(pods.items[i]);
        /* Only a Job with backoffLimitPerIndex says which have failed. */
        bool counts = failed.count ? covers(failed, index) : !covers(completed, index);
        if (counts || !ks_has(index)) ks_objects_add(arena, &kept, pods.items[i]);
    }
    return kept;
}
