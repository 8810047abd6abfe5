#include "capture/format.h"

#include "decode/json.h"
#include "kinds/kind.h"

typedef struct {
    ks_text kind, api_version, namespace, name, selector, field_selector, refusal, plural;
    ks_texts names;
    ks_int http_status;
    bool is_listed, is_absent, is_cluster_scoped, lacks_status;
} list;

/* One struct serves all three kinds. */
typedef struct {
    ks_text kind, source, namespace, context, cluster, server;
    ks_int version, now, seen_until;
    bool is_partial;
    KS_LIST(list) lists;
    ks_text name, text, error, status, message, unapplied;
} item;

/* clang-format off */
const ks_schema ks_marks_schema = KS_OWN_SCHEMA(sizeof(ks_marks),
    KS_OWN_OBJECT(KS_CAPTURE_GROUP, KS_LENIENT,
        KS_OWN_OPTIONAL(ks_marks, BOOLEAN, "removed", removed),
        KS_OWN_OPTIONAL(ks_marks, BOOLEAN, "cut_short", was_cut_short),
        KS_OWN_OPTIONAL(ks_marks, BOOLEAN, "stand_in", is_stand_in),
        KS_OWN_OPTIONAL(ks_marks, TEXT, "flaw", flaw)));

static const ks_schema list_schema = KS_OWN_SCHEMA(sizeof(list),
    KS_OWN(list, TEXT, "kind", kind),
    KS_OWN(list, TEXT, "api_version", api_version),
    KS_OWN(list, TEXT, "namespace", namespace),
    KS_OWN(list, TEXT, "name", name),
    KS_OWN(list, TEXT, "selector", selector),
    KS_OWN(list, TEXT, "field_selector", field_selector),
    KS_OWN(list, BOOLEAN, "listed", is_listed),
    KS_OWN(list, TEXT, "refusal", refusal),
    KS_OWN(list, INTEGER, "http_status", http_status),
    KS_OWN(list, BOOLEAN, "absent", is_absent),
    KS_OWN(list, TEXT, "plural", plural),
    KS_OWN(list, TEXTS, "names", names),
    KS_OWN(list, BOOLEAN, "cluster_scoped", is_cluster_scoped),
    KS_OWN(list, BOOLEAN, "lacks_status", lacks_status));
static const ks_schema head_schema = KS_OWN_SCHEMA(sizeof(item),
    KS_OWN(item, TEXT, "kind", kind),
    KS_OWN(item, INTEGER, "format_version", version),
    KS_OWN(item, INTEGER, "now", now),
    KS_OWN(item, INTEGER, "seen_until", seen_until),
    KS_OWN(item, TEXT, "source", source),
    KS_OWN(item, TEXT, "namespace", namespace),
    KS_OWN(item, TEXT, "context", context),
    KS_OWN(item, TEXT, "cluster", cluster),
    KS_OWN(item, TEXT, "server", server),
    KS_OWN(item, BOOLEAN, "partial", is_partial),
    KS_OWN_LIST(item, list_schema, "lists", lists, KS_RULED));
static const ks_schema log_schema = KS_OWN_SCHEMA(sizeof(item),
    KS_OWN(item, TEXT, "kind", kind),
    KS_OWN(item, TEXT, "name", name),
    KS_OWN(item, TEXT, "text", text),
    KS_OWN(item, TEXT, "error", error));
static const ks_schema verdict_schema = KS_OWN_SCHEMA(sizeof(item),
    KS_OWN(item, TEXT, "kind", kind),
    KS_OWN(item, TEXT, "name", name),
    KS_OWN(item, TEXT, "status", status),
    KS_OWN(item, TEXT, "message", message),
    KS_OWN(item, TEXT, "unapplied", unapplied));
/* clang-format on */

/* A field of the wrong type is not written, and the object must not become sound by that. */
ks_marks ks_marks_of(const ks_object *object) {
    ks_marks marks = {object->removed, .was_cut_short = object->was_cut_short};
    KS_EACH(ks_flaw, flaw, object->flaws) {
        if (flaw->groups & ks_field_groups_of(object->type))
            marks.flaw = ks_either(marks.flaw, flaw->message);
    }
    return marks;
}

bool ks_read_marks(ks_input *in, ks_object *object, ks_text json) {
    ks_marks marks = {0};
    ks_json_decode_own(in, json, &ks_marks_schema, &marks);
    object->removed = marks.removed;
    object->was_cut_short = marks.was_cut_short;
    if (marks.flaw.size)
        *(ks_flaw *)KS_ADD(in->builder.arena, object->flaws) = (ks_flaw){marks.flaw, KS_ANY_KIND};
    return marks.is_stand_in;
}

static const char *lack_in_head(const item *head) {
    if (ks_or(head->version, 0) < 1) return "its format_version";
    if (!ks_has(head->now)) return "its time, now";
    KS_EACH(list, one, head->lists) {
        if (one->kind.size == 0) return "the kind of one of its lists";
    }
    return NULL;
}

const void *ks_read_capture_item(ks_input *in, ks_text kind, ks_text json,
                                 const ks_schema **schema) {
    ks_arena *arena = in->builder.arena;
    bool is_head = ks_is(kind, "Capture");
    *schema = is_head ? &head_schema : ks_is(kind, "Log") ? &log_schema : &verdict_schema;
    item *found = memset(ks_allocate(arena, sizeof *found), 0, sizeof *found);
    ks_json_decode_own(in, json, *schema, found);
    found->kind = kind;
    ks_flaws flaws = ks_take_flaws(&in->builder);
    if (ks_or(found->version, 0) > KS_CAPTURE_VERSION) {
        ks_raise_any(arena, ks_format(arena,
                                      "the capture has format version %d, and this kubestatus "
                                      "reads up to %d; open it with a newer one",
                                      ks_or(found->version, 0), (int64_t)KS_CAPTURE_VERSION));
    }
    if (flaws.count)
        ks_raise_any(arena, ks_format(arena, "in the capture, %t", flaws.items->message));
    const char *lack = is_head ? lack_in_head(found) : found->name.size ? NULL : "an item's name";
    if (lack) ks_raise_any(arena, ks_format(arena, "the capture lacks %s", lack));
    return found;
}
