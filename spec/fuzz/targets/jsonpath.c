/* The input is a line with custom columns, or a path and its value, and then an object. */
#include "../trial.h"

#include "decode/json.h"
#include "kinds/criteria.h"
#include "kinds/registry.h"
#include "listing/custom_columns.h"

#include <setjmp.h>

static trial t;
static jmp_buf on_problem;

static void leave(void *owner, ks_text problem) {
    REQUIRE(problem.size);
    note_text(owner, problem);
    longjmp(on_problem, 1);
}

static const ks_object pod = {.type = &ks_pod_kind, .kind = {"Pod", 3}};

/* A tree of the parts that the paths look at, found by the decoder's outlines, must give what a
 * tree of the whole does. */
static void compare_trees(const ks_input *in, ks_text line, ks_text json) {
    ks_path_set columns = {0};
    ks_raise_any(&t.arena, ks_parse_custom_columns(&t.arena, line, &columns));
    ks_outlines outlines = {0};
    ks_input outlined = input_of_every_field(&t.arena, in->skipper);
    outlined.outlines = &outlines;
    bool is_decoded =
        json.size && ks_json_decode_whole(&outlined, json, KS_SCHEMA_OBJECT, &(ks_object){0});
    ks_texts of_parts = ks_custom_cells(is_decoded ? &outlined : in, &columns, &pod, json);
    columns.shape.is_whole = true;
    ks_texts of_whole = ks_custom_cells(in, &columns, &pod, json);
    for (size_t i = 0; i < of_whole.count; i++)
        REQUIRE(ks_same(of_parts.items[i], of_whole.items[i]));
}

static void check_criterion(const ks_input *in, ks_text line, ks_text json) {
    ks_criteria criteria = {0};
    ks_demand_path(&t.arena, &criteria, line);
    note_text(&t, ks_check_criteria(in, &criteria, &pod, json));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ks_text all = {(const char *)data, size};
    const ks_text line = ks_before(all, "\n"), json = ks_after(all, "\n");
    begin_trial(&t);
    t.arena.raise = leave;
    const ks_input in = {.builder.arena = &t.arena, .skipper = ks_skip_paths()->skip};
    note_text(&t, ks_parse_custom_columns_file(&t.arena, all, &(ks_path_set){0}));
    if (!setjmp(on_problem)) compare_trees(&in, line, json);
    if (!setjmp(on_problem)) check_criterion(&in, line, json);
    end_trial(&t);
    return 0;
}
