#include "dump/input.h"

#include "decode/protobuf.h"
#include "dump/form.h"
#include "dump/pattern.h"

#define HOW_TO_DUMP "save objects with kubectl get KIND -o json (or -o yaml)"

bool ks_unwrap_input(ks_dump_input *input) {
    if (!input->refuses_gzip) input->last = ks_undo_gzip(&input->gzip, input->last);
    input->last = ks_undo_utf16(&input->utf16, input->last);
    ks_text head = ks_stage_peek(input->last, KS_PIECE_SIZE);
    if (!ks_is_protobuf(head) && ks_is_transcript(head))
        input->last = ks_remove_prompts(&input->transcript, input->last);
    if (!ks_stage_early_problem(input->last)) return true;
    ks_stage_next(input->last);
    return false;
}

static bool give_yaml(void *context, ks_text *piece) {
    ks_stage *stage = context;
    *piece = ks_stage_next(stage->from);
    return piece->size || !stage->from->problem || ks_stage_end(stage, NULL);
}

/* Each document is a line of JSON. */
static bool has_scalar(ks_text lines, bool is_within_line) {
    for (ks_text line; ks_next_part(&lines, '\n', &line); is_within_line = false) {
        if (!is_within_line && !ks_matches(line, "[[{]")) return true;
    }
    return false;
}

static bool convert_yaml(ks_stage *stage) {
    ks_yaml_stage *it = (ks_yaml_stage *)stage;
    if (!it->converter) it->converter = ks_yaml_new(KS_YAML_KUBERNETES);
    if (!it->converter) return ks_stage_lack_memory(stage);
    ks_yaml_result result = ks_yaml_next(it->converter, KS_PIECE_SIZE, give_yaml, stage);
    if (stage->problem) return false;
    if (result.problem && strcmp(result.problem, ks_no_memory) == 0)
        return ks_stage_lack_memory(stage);
    if (result.problem)
        return ks_stage_fail(stage, KS_YAML_FAILURE, result.line, result.column, result.problem);
    if (!it->has_given && result.json.size == 0) {
        it->has_only_comments = !it->is_blank;
        return ks_stage_fail(stage, "the input is empty; %s", it->advice);
    }
    if (!it->has_given && !ks_matches(result.json, "[[{]"))
        return ks_stage_fail(stage, "this looks like plain text; %s", it->advice);
    if (has_scalar(result.json, it->is_within_line))
        return ks_stage_fail(stage, "one of the YAML documents is plain text, and not an object");
    it->has_given = true;
    it->is_within_line = !ks_ends_with(result.json, "\n");
    return result.json.size && ks_stage_put(stage, result.json);
}

static void end_yaml(ks_stage *stage) { ks_yaml_free(((ks_yaml_stage *)stage)->converter); }

void ks_convert_input(ks_dump_input *input) {
    ks_text head = ks_stage_peek(input->last, KS_PIECE_SIZE);
    if (ks_is_protobuf(head) || (head.size && ks_starts_with(KS_PROTOBUF_MAGIC, head))) return;
    bool is_json = ks_streams(head);
    input->last = ks_remove_logs(&input->logs, input->last, !is_json, input->sections);
    if (is_json) return;
    ks_yaml_stage *yaml = &input->yaml;
    yaml->stage = (ks_stage){.fill = convert_yaml, .from = input->last, .release = end_yaml};
    yaml->advice = input->advice ? input->advice : HOW_TO_DUMP;
    yaml->is_blank = !ks_matches(ks_without_mark(head), KS_SPACE "*" KS_VISIBLE);
    input->last = &yaml->stage;
    const ks_other_form *other = ks_other_form_of(head);
    if (other) {
        ks_stage_fail(input->last, "this looks like %s%s", other->description,
                      other->needs_advice ? yaml->advice : "");
    }
}

void ks_close_input(ks_dump_input *input) {
    ks_stage_close(input->last);
    *input = (ks_dump_input){0};
}
