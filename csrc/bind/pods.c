#include "bind/pods.h"

#include "bind/arguments.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/text/grid.h"
#include "kinds/registry.h"
#include "listing/custom_columns.h"
#include "rules/pod_cause.h"

#define LAYOUT_TYPE "kubestatus.Layout"

static const void *compiled_field(lua_State *L, int index, const char *key, const char *type) {
    lua_getfield(L, index, key);
    const void *compiled = lua_toboolean(L, -1) ? luaL_checkudata(L, lua_gettop(L), type) : NULL;
    lua_pop(L, 1);
    return compiled;
}

ks_pod_form ks_pod_form_of(lua_State *L, int index) {
    if (lua_isnoneornil(L, index)) return (ks_pod_form){0};
    luaL_checktype(L, index, LUA_TTABLE);
    return (ks_pod_form){.counts = ks_is(ks_text_field(L, index, "yields"), "tally"),
                         .has_labels = ks_boolean_field(L, index, "labels"),
                         .only_failed = ks_boolean_field(L, index, "failed"),
                         .only_troubled = ks_boolean_field(L, index, "troubled"),
                         .fields = compiled_field(L, index, "fields", KS_FIELDS_TYPE),
                         .layout = compiled_field(L, index, "layout", LAYOUT_TYPE)};
}

ks_reading ks_reading_for(const ks_pod_form *form) {
    if (form->layout && form->layout->type == KS_LAYOUT_WIDE) return KS_READ_EVERYTHING;
    return form->has_labels ? KS_READ_SUMMARY_AND_LABELS : KS_READ_SUMMARY;
}

void ks_start_pods(ks_pod_writer *w, ks_call *call, ks_pod_form form, int tally_slot) {
    w->call = call;
    w->form = form;
    if (form.counts) {
        w->tally = (ks_tally){.call = call, .slot = tally_slot};
    } else if (!form.layout) {
        ks_start_recent(&w->recent, call->L);
        ks_start_summaries(&w->summaries, call, &w->recent, form.has_labels);
        w->fields = (ks_field_writer){call, &w->recent, form.fields};
    }
}

void ks_end_pods(const ks_pod_writer *w) {
    if (w->form.counts) ks_flush_tally(&w->tally);
}

static bool is_chosen(const ks_pod_writer *w, const ks_object *pod) {
    /* A row shows no verdict, but a pod that cannot be judged is refused in any form. */
    if (!w->form.only_failed && !w->form.only_troubled && !w->form.layout) return true;
    ks_context *context = &w->call->context;
    ks_verdict verdict = ks_judge(context, pod, KS_DEFAULT_RULES);
    ks_raise_any(context->arena, verdict.problem);
    return (!w->form.only_failed || verdict.status == KS_FAILED) &&
           (!w->form.only_troubled || ks_blame_pod(context, pod).cause);
}

static void push_item(ks_pod_writer *w, ks_listed_pod pod) {
    ks_call *call = w->call;
    if (w->form.layout) {
        ks_push_row(call, ks_cells_of(&call->context, &call->input, w->form.layout, pod));
        return;
    }
    ks_push_summary(&w->summaries, pod.object);
    if (!w->form.fields) return;
    ks_push_fields(&w->fields, pod.object, pod.json);
    lua_setfield(call->L, -2, "fields");
}

void ks_write_pod(ks_pod_writer *w, const ks_object *pod, ks_text json) {
    bool chosen = is_chosen(w, pod);
    if (w->form.counts) {
        if (chosen) ks_tally_pod(&w->tally, pod);
    } else if (chosen) {
        push_item(w, (ks_listed_pod){.object = pod, .json = json});
    } else {
        lua_pushboolean(w->call->L, false);
    }
}

/* It may have to be inflated, so it is left alone unless it will be read. */
static ks_text json_of(const ks_pod_writer *w, const ks_record *pod) {
    return ks_reads_paths(&w->form) ? ks_json_in(&w->call->arena, pod) : (ks_text){0};
}

void ks_write_stored_pod(ks_pod_writer *w, const ks_record *pod) {
    ks_write_pod(w, &pod->object, json_of(w, pod));
}

enum { POD = 1, NOW, FORM, IS_GONE };

static ks_listed_pod begin_one(lua_State *L, ks_call *call, ks_pod_writer *writer) {
    ks_pod_form form = ks_pod_form_of(L, FORM);
    form.counts = false;
    ks_begin_call(call, L, IS_GONE, KS_READ_EVERYTHING);
    ks_set_now(call, NOW);
    ks_start_pods(writer, call, form, 0);
    ks_listed_pod pod = {.object = ks_object_argument(call, POD, &ks_pod_kind),
                         .json = ks_to_text(L, POD),
                         .is_gone = lua_toboolean(L, IS_GONE)};
    if (ks_to_model(L, POD)) pod.json = json_of(writer, *ks_check_record(L, POD));
    return pod;
}

/* core.pod(pod, now?, form?) -> summary */
static int summarise(lua_State *L) {
    ks_call call;
    ks_pod_writer writer;
    push_item(&writer, begin_one(L, &call, &writer));
    return 1;
}

/* core.listed_pod(record, now, form, is_gone) -> is_chosen, item, state? */
static int listed_pod(lua_State *L) {
    ks_call call;
    ks_pod_writer writer;
    ks_listed_pod pod = begin_one(L, &call, &writer);
    lua_pushboolean(L, is_chosen(&writer, pod.object));
    push_item(&writer, pod);
    if (!writer.form.layout) return 2;
    pod.has_times = true;
    push_item(&writer, pod);
    return 3;
}

/* core.layout(format, columns, has_namespace) -> layout, headings, needs_text */
static int new_layout(lua_State *L) {
    enum { CUSTOM_FILE = KS_LAYOUT_CUSTOM + 1 };
    static const char *const formats[] = {[KS_LAYOUT_TABLE] = "table",
                                          [KS_LAYOUT_WIDE] = "wide",
                                          [KS_LAYOUT_NAME] = "name",
                                          [KS_LAYOUT_CUSTOM] = "custom-columns",
                                          [CUSTOM_FILE] = "custom-columns-file",
                                          NULL};
    int format = luaL_checkoption(L, 1, NULL, formats);
    ks_text columns = ks_check_text(L, 2);
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    ks_layout *layout = ks_new_compiled(&call, LAYOUT_TYPE, sizeof *layout);
    layout->type = format == CUSTOM_FILE ? KS_LAYOUT_CUSTOM : (ks_layout_type)format;
    layout->has_namespace = lua_toboolean(L, 3);
    if (layout->type == KS_LAYOUT_CUSTOM) {
        ks_raise_any(&call.arena,
                     format == CUSTOM_FILE
                         ? ks_parse_custom_columns_file(&call.arena, columns, &layout->custom)
                         : ks_parse_custom_columns(&call.arena, columns, &layout->custom));
    }
    ks_push_texts(L, ks_headings_of(&call.arena, layout));
    lua_pushboolean(L, layout->type == KS_LAYOUT_CUSTOM);
    return 3;
}

const luaL_Reg ks_pods_functions[] = {
    {"pod", summarise}, {"listed_pod", listed_pod}, {"layout", new_layout}, {0}};
