/* Many releases at once: where their records are, which ones a report shows, and which of their
 * records a capture reads. */
#ifndef KS_HELM_RELEASES_H
#define KS_HELM_RELEASES_H

#include "capture/placeholders.h"
#include "helm/history.h"
#include "store/store.h"

/* By HELM_DRIVER, which may be NULL. NULL for a storage that cannot be read. */
const ks_kind *ks_storage_of_driver(const char *driver);

/* A dump may come from anywhere, so it goes by what is in it. */
const ks_kind *ks_storage_in(const ks_store *dump);

/* The newest record of each release that is failed or long pending, by its labels. */
ks_helm_records ks_troubled_releases(ks_arena *arena, ks_helm_records all, int64_t now);

/* An object that is to go into a capture. */
typedef struct {
    const ks_record *record;
    bool is_judged; /* it is one of Helm's records, and more than its labels may count */
    ks_helm_demand known;
} ks_saved;

typedef KS_LIST(ks_saved) ks_saved_list;

/* All of a store's objects, in its order. */
ks_saved_list ks_save_store(ks_arena *arena, const ks_store *store);

/* Adds a release's records, in place of the store's own. `is_preserved` if those are older. */
void ks_save_history(ks_arena *arena, ks_saved_list *all, const ks_helm_history *history,
                     bool is_preserved);

/* The object as a capture has it, which for such a record is a stand-in if it can be read. */
ks_value ks_saved_value(const ks_helm_reader *reader, ks_placeholders *placeholders,
                        const ks_saved *saved);

#endif
