#include "listing/layout.h"

#include "base/timestamp.h"
#include "listing/custom_columns.h"
#include "rules/columns.h"
#include "rules/pod_cause.h"

static void add_headings(ks_arena *arena, ks_texts *headings, const char *names) {
    for (ks_text rest = ks_text_of(names), name; ks_next_part(&rest, ',', &name);)
        ks_texts_add(arena, headings, name);
}

ks_texts ks_headings_of(ks_arena *arena, const ks_layout *layout) {
    ks_texts headings = {0};
    KS_EACH(ks_named_path, column, layout->custom.paths)
        ks_texts_add(arena, &headings, column->name);
    if (layout->type == KS_LAYOUT_NAME || layout->type == KS_LAYOUT_CUSTOM) return headings;
    if (layout->has_namespace) add_headings(arena, &headings, "NAMESPACE");
    add_headings(arena, &headings, "NAME,READY,STATUS,RESTARTS,AGE");
    if (layout->type == KS_LAYOUT_WIDE)
        add_headings(arena, &headings, "IP,NODE,NOMINATED NODE,READINESS GATES");
    /* It comes last, so that the other columns are where scripts for kubectl expect them. */
    add_headings(arena, &headings, "CAUSE");
    return headings;
}

static ks_text age_of(const ks_context *context, ks_listed_pod pod, ks_int time) {
    if (!ks_has(time)) return (ks_text){0};
    if (pod.has_times) return ks_format(context->arena, "%d", ks_or(time, 0));
    return ks_age_format(context->arena, context->now - ks_or(time, 0));
}

static void add_cell(ks_arena *arena, ks_texts *cells, ks_text text, const char *if_empty) {
    ks_texts_add(arena, cells, text.size ? text : if_empty ? ks_text_of(if_empty) : (ks_text){0});
}

static ks_texts table_cells(ks_context *context, const ks_layout *layout, ks_listed_pod pod) {
    ks_arena *arena = context->arena;
    const ks_object *object = pod.object;
    ks_columns columns = ks_columns_of(arena, object);
    ks_text since_restart = age_of(context, pod, columns.last_restart);
    ks_cause cause = ks_blame_pod(context, object).cause;
    ks_texts cells = {0};
    if (layout->has_namespace) add_cell(arena, &cells, object->meta.namespace, NULL);
    add_cell(arena, &cells, object->meta.name, NULL);
    ks_texts_add(arena, &cells,
                 ks_format(arena, "%d/%d", columns.ready_count, columns.container_count));
    add_cell(arena, &cells, pod.is_gone ? ks_text_of("Gone") : columns.display, NULL);
    ks_texts_add(arena, &cells,
                 ks_format(arena, since_restart.size ? "%d (%t ago)" : "%d", columns.restarts,
                           since_restart));
    add_cell(arena, &cells, age_of(context, pod, object->meta.created), "<unknown>");
    if (layout->type == KS_LAYOUT_WIDE) {
        add_cell(arena, &cells, object->status.pod_ip, KS_NONE);
        add_cell(arena, &cells, object->spec.node_name, KS_NONE);
        add_cell(arena, &cells, object->status.nominated_node, KS_NONE);
        add_cell(arena, &cells, ks_readiness_gates_of(arena, object), KS_NONE);
    }
    ks_texts_add(arena, &cells, cause ? ks_text_of(ks_cause_name(cause)) : (ks_text){0});
    return cells;
}

ks_texts ks_cells_of(ks_context *context, const ks_input *in, const ks_layout *layout,
                     ks_listed_pod pod) {
    if (layout->type == KS_LAYOUT_CUSTOM)
        return ks_custom_cells(in, &layout->custom, pod.object, pod.json);
    if (layout->type != KS_LAYOUT_NAME) return table_cells(context, layout, pod);
    ks_texts cells = {0};
    ks_texts_add(context->arena, &cells,
                 ks_format(context->arena, "pod/%t", pod.object->meta.name));
    return cells;
}
