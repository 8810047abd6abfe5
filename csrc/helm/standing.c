#include "helm/standing.h"

#include "base/words.h"
#include "graph/join.h"
#include "kinds/custom/fields.h"
#include "kinds/registry.h"

#define ROLLED_BACK_HINT "Find out why, and upgrade again. To await the rollback, name revision %d."
#define REPLACED_HINT                                                                              \
    "See helm history for who replaced it. To await that, name revision %d or newest."
#define UNINSTALLED_HINT "Fix what Helm said of revision %d, and install again."
#define FAILED_HINT "Fix what helm history says and upgrade again, or run %t."
#define PENDING_HINT                                                                               \
    "Helm refuses to upgrade a release that is %t. If no helm is at work on it, the last one was " \
    "cut short: run %t, and deploy again."

/* How the newest revision is not the one that is wanted. It has no reason if it is that one. */
typedef struct {
    const char *reason, *hint;
    ks_text message;
    int64_t number;
} mismatch;

const ks_record *ks_newest_record(ks_arena *arena, ks_helm_records all) {
    const ks_record *newest = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const ks_record *one = all.items[i];
        if (newest && !ks_same(newest->object.meta.namespace, one->object.meta.namespace)) {
            ks_raise_any(arena,
                         ks_format(arena,
                                   "there is a release named %t in several namespaces; say which",
                                   ks_printable(arena, ks_helm_label(one, "name"))));
        }
        if (ks_revision_number(one) > (newest ? ks_revision_number(newest) : 0)) newest = one;
    }
    return newest;
}

ks_text ks_describe_revision(ks_arena *arena, const ks_helm_revision *revision) {
    const char *failed = revision->is_rollback ? "a rollback that failed" : "failed";
    return ks_format(arena, "Revision %d is %t%s%t", revision->number,
                     revision->has_failed ? ks_text_of(failed) : revision->status,
                     revision->summary.size ? ": " : "", revision->summary);
}

const ks_object *ks_release_object(ks_arena *arena, const ks_standing *standing) {
    ks_custom *own = ks_allocate(arena, sizeof *own);
    *own = (ks_custom){.status.type = KS_OBJECT};
    *ks_add_child(arena, &own->status, (ks_text){0}) =
        (ks_value){ks_text_of("phase"), .type = KS_STRING, .text = standing->phase};
    *ks_add_child(arena, &own->status, (ks_text){0}) =
        (ks_value){ks_text_of("message"), .type = KS_STRING, .text = standing->message};
    ks_close_value(&own->status);
    ks_object *object = ks_allocate(arena, sizeof *object);
    *object = (ks_object){ks_text_of("helm.sh/v1"),
                          ks_text_of("Release"),
                          .meta = {standing->name, standing->namespace, standing->uid,
                                   .created = standing->newest.created},
                          .status = {standing->phase, .message = standing->message},
                          .type = &ks_custom_kind,
                          .own = own};
    return object;
}

/* That revision if it was never deployed, and else a zeroed one. */
static ks_helm_revision failed_at(const ks_helm_reader *reader, ks_helm_records all,
                                  int64_t number) {
    ks_arena *arena = reader->input.builder.arena;
    for (size_t i = 0; number && i < all.count; i++) {
        const ks_record *record = all.items[i];
        ks_helm_revision read;
        if (ks_revision_number(record) != number) continue;
        if (ks_read_revision(reader, record, false, &read).size)
            ks_raise_any(arena, ks_printable(arena, ks_read_revision(reader, record, true, &read)));
        if (read.has_failed || ks_is_pending_revision(record)) return read;
    }
    return (ks_helm_revision){0};
}

/* It also finds the revision that failed. */
static mismatch find_mismatch(const ks_helm_reader *reader, ks_helm_records all,
                              ks_helm_demand demand, ks_standing *s) {
    ks_arena *arena = reader->input.builder.arena;
    int64_t wanted = ks_or(demand.revision, 0), number = s->newest.number;
    int64_t back_to = ks_or(s->newest.back_to, 0);
    if (demand.is_removed) {
        s->failed = s->newest;
        return (mismatch){
            "Uninstalled", UNINSTALLED_HINT,
            ks_format(arena, "Revision %d was never deployed, and has been uninstalled", number),
            number};
    }
    bool is_rollback = back_to || s->newest.is_rollback || demand.is_rollback;
    if (wanted ? wanted >= number || wanted == back_to : !is_rollback) return (mismatch){0};
    int64_t undone = wanted ? wanted : number - 1;
    s->failed = failed_at(reader, all, undone);
    /* With no revision named, an earlier rollback of a good one is only worth a warning. */
    if (!(wanted || s->failed.number || demand.is_new)) return (mismatch){0};
    const char *how = is_rollback ? "Revision %d %swas rolled back: revision %d is a rollback"
                                  : "Revision %d %shas been replaced by revision %d";
    ks_text message = ks_format(arena, how, undone, s->failed.number ? "failed and " : "", number);
    if (back_to) message = ks_format(arena, "%t to %d", message, back_to);
    return is_rollback ? (mismatch){"RolledBack", ROLLED_BACK_HINT, message, undone}
                       : (mismatch){"Replaced", REPLACED_HINT, message, undone};
}

static ks_text command_to_undo(ks_arena *arena, ks_helm_records all, const ks_standing *s) {
    int64_t good = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (ks_is_labelled(all.items[i], "deployed"))
            good = ks_at_least(good, ks_revision_number(all.items[i]));
    }
    ks_text command =
        ks_format(arena, "helm %s %t", s->newest.number == 1 ? "uninstall" : "rollback", s->name);
    if (good) command = ks_format(arena, "%t %d", command, good);
    return s->namespace.size ? ks_format(arena, "%t -n %t", command, s->namespace) : command;
}

/* Objects are applied only after the hooks before them. */
static void add_candidates(ks_arena *arena, ks_standing *s, const ks_helm_revision *revision) {
    KS_EACH(ks_object_target, hook, revision->hooks)
        *(ks_object_target *)KS_ADD(arena, s->candidates) = *hook;
    if (revision->has_failed_hook || ks_is(revision->outcome, "refused")) return;
    KS_EACH(ks_object_target, object, revision->objects)
        *(ks_object_target *)KS_ADD(arena, s->candidates) = *object;
}

static void choose_candidates(ks_arena *arena, ks_standing *s) {
    if (s->is_unfinished) add_candidates(arena, s, &s->newest);
    s->newest_count = s->candidates.count;
    add_candidates(arena, s, &s->failed);
    /* The objects of a revision that has been replaced no longer show what it did. */
    s->suspect_count = s->failed.known.is_preserved ? s->candidates.count
                                                    : s->newest_count + s->failed.hooks.count;
}

static void judge(const ks_helm_reader *reader, ks_helm_records all, const ks_record *record,
                  ks_helm_demand demand, ks_standing *s) {
    ks_arena *arena = reader->input.builder.arena;
    const ks_helm_revision *newest = &s->newest;
    s->number = newest->number;
    s->phase = newest->status;
    s->message = ks_describe_revision(arena, newest);
    s->is_deployed =
        ks_judge(&(ks_context){.arena = arena}, ks_release_object(arena, s), KS_DEFAULT_RULES)
            .status == KS_CURRENT;
    mismatch other = find_mismatch(reader, all, demand, s);
    bool is_rolled_back = other.reason && strcmp(other.reason, "RolledBack") == 0;
    s->is_failed_wanted = s->failed.number && ks_has(demand.revision);
    /* A rollback that is under way, or has failed, is judged as any such revision is. */
    if (other.reason && (s->is_deployed || !is_rolled_back)) {
        s->number = other.number;
        s->phase = ks_text_of(other.reason);
        s->message = other.message;
        s->hint = ks_format(arena, other.hint, newest->number);
        s->is_deployed = is_rolled_back;
    } else if (!s->is_deployed) {
        ks_text undo = command_to_undo(arena, all, s);
        s->is_unfinished = newest->number >= ks_or(demand.revision, 0);
        if (newest->has_failed) s->hint = ks_format(arena, FAILED_HINT, undo);
        if (!ks_is_pending_revision(record)) return;
        s->way_out = ks_format(arena, PENDING_HINT, newest->status, undo);
        if (!(s->is_left = demand.is_abandoned)) return;
        s->phase = ks_text_of("LeftPending");
        s->message = ks_format(arena, "Revision %d was left %t", newest->number, newest->status);
    } else if (ks_has(newest->back_to) && !ks_has(demand.revision)) {
        s->rollback = ks_format(arena, "Rollback to %d", ks_or(newest->back_to, 0));
    } else {
        s->is_hidden = newest->objects.count > 0;
    }
}

bool ks_find_standing(const ks_helm_reader *reader, ks_helm_records all, ks_helm_demand demand,
                      bool from_labels, ks_standing *standing) {
    ks_arena *arena = reader->input.builder.arena;
    const ks_record *record = ks_newest_record(arena, all);
    if (!record) return false;
    const ks_metadata *meta = &record->object.meta;
    *standing = (ks_standing){meta->namespace, ks_helm_label(record, "name"),
                              .uid = ks_given_uid(meta->uid)};
    ks_text problem = ks_read_revision(reader, record, from_labels, &standing->newest);
    ks_helm_demand known = standing->newest.known;
    if (ks_or(demand.revision, 0) == KS_NEXT_REVISION)
        demand.revision = ks_first(known.revision, demand.revision);
    demand = ks_join_demands(demand, known);
    bool is_left = demand.is_abandoned && ks_is_pending_revision(record);
    if (standing->newest.number < ks_or(demand.revision, 0) && !is_left) return false;
    ks_raise_any(arena, ks_printable(arena, problem));
    if (ks_is(standing->newest.status, "uninstalled")) return false;
    judge(reader, all, record, demand, standing);
    choose_candidates(arena, standing);
    return true;
}

#define REVISION_TEXTS(r) &(r).status, &(r).summary, &(r).outcome, &(r).root.kind, &(r).root.name
#define TEXTS(s)                                                                                   \
    ((ks_text *const[]){&(s).namespace, &(s).name, &(s).uid, &(s).phase, &(s).message, &(s).hint,  \
                        &(s).way_out, &(s).rollback, REVISION_TEXTS((s).newest),                   \
                        REVISION_TEXTS((s).failed), NULL})

size_t ks_size_of_standing(ks_standing standing) {
    return sizeof standing + ks_size_of(TEXTS(standing));
}

void ks_keep_standing(ks_standing standing, ks_standing *room) {
    ks_move_texts(TEXTS(standing), room + 1);
    standing.candidates = standing.newest.objects = standing.newest.hooks =
        standing.failed.objects = standing.failed.hooks = (ks_object_targets){0};
    *room = standing;
}
