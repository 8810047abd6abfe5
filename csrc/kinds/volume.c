#include "kinds/volume.h"

#include "base/quantity.h"
#include "explain/samples.h"
#include "rules/node_match.h"

/* clang-format off */
static const ks_schema capacity_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OPTIONAL(ks_storage, TEXT, "storage", size));
static const ks_schema claim_schema = KS_OWN_SCHEMA(0,
    KS_OWN_OPTIONAL(ks_storage, TEXT, "name", counterpart));
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(ks_storage),
    KS_OWN_OBJECT("spec", KS_LENIENT,
        KS_OWN_STORAGE,
        KS_OWN_PART("capacity", KS_LENIENT, capacity_schema),
        KS_OWN_PART("claimRef", KS_LENIENT, claim_schema)));
/* clang-format on */

static ks_verdict judge(ks_context *context, const ks_object *volume, ks_rule_set rules) {
    (void)rules;
    ks_text phase = ks_either(volume->status.phase, ks_text_of("Pending"));
    ks_text message =
        ks_either(volume->status.message, ks_format(context->arena, "Volume is %t", phase));
    if (ks_is(phase, "Failed")) return ks_failed("VolumeFailed", message);
    return ks_is(phase, "Pending") ? ks_in_progress("VolumePending", message) : ks_current(message);
}

/* Only those that are free are ever looked for. */
static ks_object_name free_volumes(void) {
    return (ks_object_name){.kind = ks_text_of("PersistentVolume")};
}

static void edges(ks_arena *arena, const ks_object *volume, ks_reference_edges *found) {
    if (ks_in_phase(volume, "Available"))
        ks_add_edge(arena, found, ks_key_of(arena, free_volumes()), true);
}

static bool is_selected(const ks_label_selector *selector, ks_map labels) {
    KS_EACH(ks_pair, wanted, selector->labels) {
        if (!ks_same(ks_map_find(labels, wanted->key), wanted->value)) return false;
    }
    KS_EACH(ks_label_requirement, wanted, selector->requirements) {
        if (!ks_meets(wanted, ks_map_find(labels, wanted->key))) return false;
    }
    return true;
}

static bool offers_access(const ks_storage *offer, ks_texts modes) {
    KS_EACH(ks_text, wanted, modes) {
        bool is_offered = false;
        KS_EACH(ks_text, mode, offer->access_modes) is_offered |= ks_same(*mode, *wanted);
        if (!is_offered) return false;
    }
    return true;
}

static ks_text labels_of(ks_arena *arena, const ks_object *volume) {
    ks_texts labels = {0};
    KS_EACH(ks_pair, label, volume->meta.labels)
        ks_texts_add(arena, &labels, ks_format(arena, "%t=%t", label->key, label->value));
    ks_texts_sort(labels);
    return labels.count ? ks_join(arena, labels, ",") : ks_text_of("no labels");
}

typedef KS_LIST(ks_setting) differences;

/* Each message is only what the volume has. */
static differences compare(ks_arena *arena, const ks_object *claim, const ks_object *volume) {
    const ks_storage *want = claim->own, *offer = volume->own;
    const ks_text usual = ks_text_of("Filesystem");
    differences found = {0};
    if (ks_is_more(ks_quantity_parse(want->size), ks_quantity_parse(offer->size))) {
        *(ks_setting *)KS_ADD(arena, found) =
            (ks_setting){ks_text_of("resources.requests.storage"), want->size, offer->size};
    }
    if (!offers_access(offer, want->access_modes)) {
        *(ks_setting *)KS_ADD(arena, found) =
            (ks_setting){ks_text_of("accessModes"), ks_join(arena, want->access_modes, ", "),
                         ks_join(arena, offer->access_modes, ", ")};
    }
    if (!is_selected(&want->selector, volume->meta.labels)) {
        *(ks_setting *)KS_ADD(arena, found) = (ks_setting){
            ks_text_of("selector"), ks_selector_of(arena, claim), labels_of(arena, volume)};
    }
    if (!ks_same(ks_either(want->mode, usual), ks_either(offer->mode, usual))) {
        *(ks_setting *)KS_ADD(arena, found) =
            (ks_setting){ks_text_of("volumeMode"), want->mode, ks_either(offer->mode, usual)};
    }
    if (!ks_same(want->class, offer->class)) {
        *(ks_setting *)KS_ADD(arena, found) =
            (ks_setting){ks_text_of("storageClassName"), want->class,
                         offer->class.size ? ks_format(arena, "the class %t", offer->class)
                                           : ks_text_of("no class")};
    }
    return found;
}

/* One of the claim's own class is nearer than any other, and then the closest in size. */
static bool is_nearer(const ks_storage *want, const ks_storage *a, const ks_storage *b) {
    if (ks_same(a->class, want->class) != ks_same(b->class, want->class))
        return ks_same(a->class, want->class);
    double size = ks_quantity_parse(want->size);
    double x = ks_quantity_parse(a->size) - size, y = ks_quantity_parse(b->size) - size;
    return x * x < y * y;
}

static void add_volume_fields(ks_arena *arena, const ks_object *volume, ks_texts *fields) {
    const ks_storage *offer = volume->own;
    const ks_text parts[] = {offer->size, offer->mode, offer->class, offer->counterpart};
    for (size_t i = 0; i < KS_COUNT(parts); i++) ks_texts_add(arena, fields, parts[i]);
    KS_EACH(ks_text, mode, offer->access_modes) ks_texts_add(arena, fields, *mode);
}

/* One or two of each sort that the claim could tell apart. */
static ks_objects volumes_for(const ks_query *q, const ks_storage *want) {
    ks_arena *arena = q->context->arena;
    ks_aspect aspect = {add_volume_fields, .has_name = want->counterpart.size > 0};
    KS_EACH(ks_pair, label, want->selector.labels)
        ks_texts_add(arena, &aspect.label_keys, label->key);
    KS_EACH(ks_label_requirement, label, want->selector.requirements)
        ks_texts_add(arena, &aspect.label_keys, label->key);
    ks_need_named(q, free_volumes());
    return ks_samples_under(q, ks_key_of(arena, free_volumes()), aspect);
}

ks_setting ks_unmet_by_volumes(const ks_query *q, const ks_object *claim) {
    ks_arena *arena = q->context->arena;
    const ks_storage *want = claim->own;
    ks_objects volumes = volumes_for(q, want);
    const ks_object *nearest = NULL;
    const ks_arena mark = *arena;
    for (size_t i = 0; i < volumes.count; i++) {
        const ks_object *volume = volumes.items[i];
        const ks_storage *offer = volume->own;
        if ((want->counterpart.size && !ks_same(want->counterpart, volume->meta.name)) ||
            (offer->counterpart.size && !ks_same(offer->counterpart, claim->meta.name)))
            continue;
        size_t count = compare(arena, claim, volume).count;
        ks_arena_rewind(arena, mark);
        /* It is then kept from the pod by something else, such as its node. */
        if (count == 0) return (ks_setting){0};
        if (count == 1 && (!nearest || is_nearer(want, offer, nearest->own))) nearest = volume;
    }
    differences found = nearest ? compare(arena, claim, nearest) : (differences){0};
    if (!nearest || !found.items) return (ks_setting){0};
    found.items->message = ks_format(arena, "The nearest free volume, %t, has %t",
                                     nearest->meta.name, found.items->message);
    return *found.items;
}

const ks_kind ks_volume_kind = {
    .name = "PersistentVolume",
    .api_version = "v1",
    .plural = "persistentvolumes",
    .short_names = "pv",
    .is_cluster_scoped = true,
    .schema = &schema,
    .judge = judge,
    .edges = edges,
    .takes_scripts = true,
};
