#include "rules/changes.h"

#include "base/index.h"
#include "base/quantity.h"

/* The values below these may be secrets. Those of `env` may too, but not its references. */
#define SECRET_KEYS                                                                                \
    "env command args httpHeaders annotations options volumeAttributes gitRepo gmsaCredentialSpec"

/* Servers fill these in, and each version may add to them. */
static const char defaults[] =
    "apiVersion=v1 defaultMode=420 divisor=0 dnsPolicy=ClusterFirst enableServiceLinks=true "
    "failureThreshold=3 hostIPC=false hostNetwork=false hostPID=false "
    "imagePullPolicy=IfNotPresent initialDelaySeconds=0 operator=Equal optional=false "
    "periodSeconds=10 protocol=TCP readOnly=false schedulerName=default-scheduler scheme=HTTP "
    "successThreshold=1 terminationGracePeriodSeconds=30 timeoutSeconds=1 "
    "terminationMessagePath=/dev/termination-log terminationMessagePolicy=File "
    "volumeMode=Filesystem";

/* Where two values are, as a chain on the C stack. It becomes text only if they differ. */
typedef struct place {
    const struct place *parent;
    ks_text step; /* a key, or an item's name */
    bool is_item, is_secret;
} place;

typedef struct {
    ks_arena *arena;
    ks_changes changes;
} comparison;

static const ks_value nothing = {0};

#define ANNOTATIONS "metadata.annotations"
static const place annotations = {.step = {ANNOTATIONS, sizeof ANNOTATIONS - 1}, .is_secret = true};

ks_text ks_without_query(ks_arena *arena, ks_text path) {
    ks_text start = ks_before(path, "?");
    return start.data ? ks_format(arena, "%t?...", start) : path;
}

/* A user's name or password may have an @ too. That of a digest has no slash after it. */
static ks_text after_login(ks_text image) {
    for (ks_text rest; ks_mentions(rest = ks_after(image, "@"), "/");) image = rest;
    return image;
}

ks_text ks_without_login(ks_arena *arena, ks_text image) {
    ks_text rest = after_login(image);
    return rest.size < image.size ? ks_format(arena, "...@%t", rest) : image;
}

ks_text ks_hide_query(ks_hider *hider, ks_text path) {
    ks_text start = ks_before(path, "?");
    if (!start.data) return path;
    return ks_format(hider->arena, "%t?%t", start, hider->hide(hider, ks_after(path, "?")));
}

ks_text ks_hide_login(ks_hider *hider, ks_text image) {
    ks_text rest = after_login(image);
    if (rest.size == image.size) return image;
    ks_text login = {image.data, image.size - rest.size - 1};
    return ks_format(hider->arena, "%t@%t", hider->hide(hider, login), rest);
}

static bool is_key(const place *p, const char *keys) {
    return p && !p->is_item && ks_is_among(p->step, keys);
}

/* Such a key means nothing here, and its value may be empty. */
static bool is_users_key(const place *p) {
    return is_key(p->parent, "nodeSelector matchLabels metadata.labels metadata.annotations");
}

static bool has_ordered_items(ks_text key) { return ks_is_among(key, "command args"); }

static bool is_compound(const ks_value *value) {
    if (value->type == KS_OBJECT) return true;
    KS_EACH(ks_value, item, ks_children(value)) {
        if (ks_children(item).count) return true;
    }
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): KS_DEEPEST_DEFERRED bounds it. */
static ks_text path_of(ks_arena *arena, const place *p) {
    if (!p->parent) return p->step;
    return ks_format(arena, p->is_item ? "%t[%t]" : "%t.%t", path_of(arena, p->parent), p->step);
}

/* A list of scalars is one value. */
static ks_text text_of(ks_arena *arena, const ks_value *value) {
    if (value->type == KS_STRING) return value->text;
    if (value->type == KS_INTEGER) return ks_format(arena, "%d", ks_or(value->number, 0));
    if (value->type == KS_BOOLEAN) return ks_text_of(value->is_true ? "true" : "false");
    ks_texts parts = {0};
    KS_EACH(ks_value, item, ks_children(value)) ks_texts_add(arena, &parts, text_of(arena, item));
    return ks_join(arena, parts, ", ");
}

static uint64_t digest_of(ks_arena *arena, const ks_value *value) {
    uint64_t digest = ks_hash(value->key, 0), sum = 0;
    if (ks_children(value).count == 0) return ks_hash(text_of(arena, value), digest);
    bool is_ordered = has_ordered_items(value->key);
    KS_EACH(ks_value, child, ks_children(value))
        sum = (is_ordered ? ks_mix(sum, child->position) : sum) + digest_of(arena, child);
    return ks_mix(digest ^ sum, 1);
}

static bool is_default(ks_arena *arena, const place *p, ks_text value) {
    /* Only the pod's own policy has a default. */
    if (!p->parent && ks_is(p->step, "restartPolicy") && ks_is(value, "Always")) return true;
    return !is_users_key(p) &&
           (value.size == 0 || ks_is_among(ks_format(arena, "%t=%t", p->step, value), defaults));
}

static ks_text shown(ks_arena *arena, const place *p, ks_text value) {
    if (is_key(p, "image reference")) return ks_without_login(arena, value);
    return is_key(p, "path") ? ks_without_query(arena, value) : value;
}

static bool are_same_amount(const place *p, ks_text a, ks_text b) {
    if (!is_key(p->parent, "limits requests") && !is_key(p, "sizeLimit")) return false;
    double x = ks_quantity_parse(a), y = ks_quantity_parse(b);
    return x > 0 && !ks_is_more(x, y) && !ks_is_more(y, x);
}

static ks_change *add_change(comparison *c, const place *p, const ks_value *a, const ks_value *b) {
    ks_change *change = KS_ADD(c->arena, c->changes);
    *change = (ks_change){path_of(c->arena, p), .is_added = !a->type, .is_removed = !b->type};
    return change;
}

static void compare_scalars(comparison *c, const place *p, const ks_value *a, const ks_value *b) {
    ks_arena *arena = c->arena;
    if (digest_of(arena, a) == digest_of(arena, b)) return;
    ks_text from = text_of(arena, a), to = text_of(arena, b);
    if ((is_default(arena, p, from) && is_default(arena, p, to)) || are_same_amount(p, from, to))
        return;
    /* A variable is known by its name, and is still there. */
    if (p->is_secret && is_key(p, "value") && p->parent && p->parent->is_item) {
        *(ks_change *)KS_ADD(arena, c->changes) = (ks_change){.path = path_of(arena, p->parent)};
        return;
    }
    ks_change *change = add_change(c, p, a, b);
    if (p->is_secret) return;
    change->from = shown(arena, p, from);
    change->to = shown(arena, p, to);
}

static void compare(comparison *c, const place *p, const ks_value *a, const ks_value *b);

static place place_of_member(const place *parent, ks_text key) {
    place p = {parent, key, .is_secret = parent && parent->is_secret};
    bool is_of_variable = parent && parent->is_item && is_key(parent->parent, "env");
    if (is_of_variable && is_key(&p, "valueFrom")) p.is_secret = false;
    p.is_secret |= is_key(&p, SECRET_KEYS) && !is_users_key(&p);
    return p;
}

/* `serviceAccount` is another name for `serviceAccountName`. */
static void compare_member(comparison *c, const place *parent, const ks_value *a,
                           const ks_value *b) {
    place p = place_of_member(parent, a->type ? a->key : b->key);
    if (parent || !is_key(&p, "serviceAccount")) compare(c, &p, a, b);
}

static ks_values members_of(const ks_value *value) {
    return value->type == KS_OBJECT ? ks_children(value) : (ks_values){0};
}

static void compare_objects(comparison *c, const place *p, ks_values a, ks_values b) {
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count   ? 1
                    : j == b.count ? -1
                                   : ks_text_order(&a.items[i].key, &b.items[j].key);
        const ks_value *old = order <= 0 ? &a.items[i++] : &nothing;
        compare_member(c, p, old, order >= 0 ? &b.items[j++] : &nothing);
    }
}

typedef struct {
    ks_text name;
    uint64_t rank; /* among those of its name: its digest, and then its position */
    const ks_value *value;
} item;

typedef KS_LIST(item) items;

static int item_order(const void *left, const void *right) {
    const item *a = left, *b = right;
    int order = ks_alphabetical_order(a->name, b->name);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static items sorted(items list) {
    KS_SORT(list, item_order);
    return list;
}

static items items_of(ks_arena *arena, const ks_value *list) {
    items found = {0};
    KS_EACH(ks_value, value, ks_children(list->type == KS_ARRAY ? list : &nothing)) {
        *(item *)KS_ADD(arena, found) =
            (item){ks_string_at(value, "name"), digest_of(arena, value), value};
    }
    return sorted(found);
}

static void drop_equal_items(ks_arena *arena, items *a, items *b) {
    items rest[2] = {0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : j == b->count ? -1 : item_order(a->items + i, b->items + j);
        item one = order > 0 ? b->items[j] : a->items[i];
        one.rank = one.value->position;
        if (order) *(item *)KS_ADD(arena, rest[order > 0]) = one;
        i += order <= 0;
        j += order >= 0;
    }
    *a = sorted(rest[0]);
    *b = sorted(rest[1]);
}

/* What has been found of an item that is new or has gone becomes one change. */
static void merge_changes(comparison *c, size_t first, const place *p, const ks_value *a,
                          const ks_value *b) {
    ks_texts parts = {0};
    for (size_t i = first; i < c->changes.count; i++) {
        const ks_change *part = &c->changes.items[i];
        ks_text key = part->path, value = ks_either(part->to, part->from);
        while (ks_mentions(key, ".")) key = ks_after(key, ".");
        if (value.size) ks_texts_add(c->arena, &parts, ks_format(c->arena, "%t: %t", key, value));
    }
    c->changes.count = first;
    ks_change *change = add_change(c, p, a, b);
    *(b->type ? &change->to : &change->from) = ks_join(c->arena, parts, "; ");
}

static void compare_items(comparison *c, const place *list, const ks_value *a, const ks_value *b) {
    const ks_value *either = b->type ? b : a;
    ks_text name = ks_string_at(either, "name");
    ks_text step = name.size ? name : ks_format(c->arena, "%d", (int64_t)either->position - 1);
    place p = {list, step, .is_item = true, .is_secret = list->is_secret};
    bool is_in_both = a->type && b->type;
    size_t first = c->changes.count;
    if (name.size && !is_in_both) {
        add_change(c, &p, a, b);
        return;
    }
    compare(c, &p, a, b);
    if (!is_in_both && c->changes.count > first + 1) merge_changes(c, first, &p, a, b);
}

/* Items that have one name, or none, are paired in their order. */
static void compare_lists(comparison *c, const place *p, items a, items b) {
    drop_equal_items(c->arena, &a, &b);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count   ? 1
                    : j == b.count ? -1
                                   : ks_alphabetical_order(a.items[i].name, b.items[j].name);
        const ks_value *old = order <= 0 ? a.items[i++].value : &nothing;
        compare_items(c, p, old, order >= 0 ? b.items[j++].value : &nothing);
    }
}

static void compare(comparison *c, const place *p, const ks_value *a, const ks_value *b) {
    if (!is_compound(a) && !is_compound(b)) {
        compare_scalars(c, p, a, b);
    } else if (a->type && b->type && a->type != b->type) {
        add_change(c, p, a, b);
    } else if (a->type == KS_OBJECT || b->type == KS_OBJECT) {
        compare_objects(c, p, members_of(a), members_of(b));
    } else {
        compare_lists(c, p, items_of(c->arena, a), items_of(c->arena, b));
    }
}

/* An item's name is part of a path, and a default must still be taken for one. */
static ks_value hidden_scalar(ks_hider *hider, const place *p, ks_value value) {
    ks_text text = text_of(hider->arena, &value);
    bool is_name = is_key(p, "name") && p->parent && p->parent->is_item;
    if (p->is_secret && !is_name && !is_default(hider->arena, p, text)) {
        value.type = KS_STRING;
        value.text = hider->hide(hider, text);
    } else if (value.type == KS_STRING && is_key(p, "image reference")) {
        value.text = ks_hide_login(hider, text);
    } else if (value.type == KS_STRING && is_key(p, "path")) {
        value.text = ks_hide_query(hider, text);
    }
    return value;
}

static ks_value hidden(ks_hider *hider, const place *p, const ks_value *value) {
    ks_values children = ks_children(value);
    ks_value copy = *value;
    if (children.count == 0) return p && value->type ? hidden_scalar(hider, p, copy) : nothing;
    copy.children.items = ks_allocate(hider->arena, children.count * sizeof copy);
    for (size_t i = 0; i < children.count; i++) {
        place inner = {p, .is_item = true, .is_secret = p && p->is_secret};
        if (value->type == KS_OBJECT) inner = place_of_member(p, children.items[i].key);
        copy.children.items[i] = hidden(hider, &inner, &children.items[i]);
    }
    return copy;
}
/* NOLINTEND(misc-no-recursion) */

ks_value ks_hide_in_spec(ks_hider *hider, const ks_value *spec) {
    return hidden(hider, NULL, spec);
}

ks_value ks_hide_in_annotations(ks_hider *hider, const ks_value *value) {
    return hidden(hider, &annotations, value);
}

static ks_values labels_of(ks_arena *arena, const ks_parsed_template *template) {
    ks_value labels = {.type = KS_OBJECT};
    KS_EACH(ks_pair, label, template->labels) {
        if (ks_is(label->key, "pod-template-hash")) continue;
        ks_value *child = ks_add_child(arena, &labels, label->key);
        child->type = KS_STRING;
        child->text = label->value;
    }
    ks_close_value(&labels);
    return members_of(&labels);
}

ks_changes ks_compare_templates(ks_arena *arena, const ks_parsed_template *before,
                                const ks_parsed_template *after) {
    comparison c = {.arena = arena};
    const place labels = {.step = ks_text_of("metadata.labels")};
    compare_objects(&c, NULL, members_of(&before->spec), members_of(&after->spec));
    compare_objects(&c, &labels, labels_of(arena, before), labels_of(arena, after));
    compare_objects(&c, &annotations, members_of(&before->annotations),
                    members_of(&after->annotations));
    return c.changes;
}

/* Parts of paths, the likeliest first. */
static const char *suspects_of(ks_cause cause) {
    switch (cause) {
    case KS_CAUSE_OOM: return "memory env args command image";
    case KS_CAUSE_APP_ERROR:
    case KS_CAUSE_CRASH_LOOP: return "command args env image olume securityContext";
    case KS_CAUSE_START_ERROR: return "command args lifecycle olume securityContext image";
    case KS_CAUSE_PROBE_FAILED: return "Probe ports env args command image cpu";
    case KS_CAUSE_INVALID_IMAGE:
    case KS_CAUSE_IMAGE_PULL: return "image serviceAccount";
    case KS_CAUSE_CONFIG_ERROR: return "env securityContext olume image";
    case KS_CAUSE_VOLUME_MOUNT: return "volumes volumeMounts";
    case KS_CAUSE_EVICTED: return "ephemeral-storage sizeLimit resources";
    case KS_CAUSE_QUOTA_EXCEEDED:
    case KS_CAUSE_NODE_REJECTED: return "resources";
    case KS_CAUSE_ADMISSION_DENIED:
        return "serviceAccount ClassName securityContext host resources";
    case KS_CAUSE_UNSCHEDULABLE:
        return "nodeSelector affinity tolerations requests topology volumes hostPort scheduler";
    case KS_CAUSE_READINESS_GATE: return "readinessGates";
    default: return "";
    }
}

enum { RANKS = 24 };

static size_t rank_of(ks_arena *arena, ks_text path, const ks_blame *blame, ks_text field) {
    if (field.size && (ks_starts_with(path, field) || ks_starts_with(field, path))) return 0;
    if (ks_starts_with(path, ks_text_of("metadata."))) return RANKS - 1;
    ks_text within = ks_after(path, "ontainers[");
    bool is_elsewhere = blame->container.size && within.size &&
                        !ks_starts_with(within, ks_format(arena, "%t]", blame->container));
    if (within.size) path = ks_after(within, "]");
    size_t rank = 1;
    ks_text suspects = ks_text_of(suspects_of(blame->cause)), word;
    while (ks_next_part(&suspects, ' ', &word) &&
           !(path.size && memmem(path.data, path.size, word.data, word.size)))
        rank++;
    return is_elsewhere ? rank + RANKS / 2 : rank;
}

ks_changes ks_order_changes(ks_arena *arena, ks_changes changes, const ks_blame *blame,
                            ks_text field) {
    ks_changes by_rank[RANKS] = {0}, ordered = {0};
    KS_EACH(ks_change, change, changes) {
        ks_changes *peers = &by_rank[rank_of(arena, change->path, blame, field)];
        *(ks_change *)KS_ADD(arena, *peers) = *change;
    }
    for (size_t i = 0; i < RANKS; i++) {
        KS_EACH(ks_change, change, by_rank[i]) *(ks_change *)KS_ADD(arena, ordered) = *change;
    }
    return ordered;
}
