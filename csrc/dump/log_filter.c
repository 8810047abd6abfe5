#include "dump/log_filter.h"

#include "dump/pattern.h"

#define START "==== START logs for "
#define END "==== END logs for "
#define RULE " ===="

static bool blank(ks_log_filter *it, ks_text log) {
    ks_stage_take(it->stage.from, log.size);
    if (!it->keeps_lines) return ks_stage_repeat(&it->stage, ' ', log.size);
    size_t breaks = 0;
    for (size_t i = 0; i < log.size; i++) breaks += log.data[i] == '\n';
    return ks_stage_repeat(&it->stage, '\n', breaks);
}

/* `line` has its break, and is no longer than KS_LONGEST_HEADING. */
static bool start_log(ks_log_filter *it, ks_text line) {
    ks_text title = ks_beyond(line, strlen(START));
    title.size -= ks_ends_with(title, "\r\n") ? 2 : 1;
    memcpy(it->room, END, strlen(END));
    it->heading.data = memcpy(it->room + strlen(END), title.data, title.size);
    it->heading.size = title.size - strlen(RULE);
    it->ending = (ks_text){it->room, strlen(END) + title.size};
    if (it->sections && !ks_start_section(it->sections, it->heading))
        return ks_stage_lack_memory(&it->stage);
    return blank(it, line);
}

static bool pass_log(ks_log_filter *it) {
    size_t ending_size = it->ending.size;
    ks_text text = ks_stage_peek(it->stage.from, ending_size);
    if (text.size < ending_size)
        return ks_stage_end(&it->stage, "the input is cut off within a container's log");
    const char *end = memmem(text.data, text.size, it->ending.data, ending_size);
    /* Its last bytes could be the start of the ending. */
    ks_text log = ks_text_between(text.data, end ? end : text.data + text.size - ending_size + 1);
    if (it->sections && !ks_add_to_section(it->sections, it->heading, log))
        return ks_stage_lack_memory(&it->stage);
    if (end) it->ending.size = 0;
    return blank(it, ks_front(text, log.size + (end ? ending_size : 0)));
}

/* Up to the next line that could be a heading. */
static ks_text before_rule(ks_text text) {
    const char *end = text.data + text.size, *p = text.data;
    do {
        p = memchr(p + 1, '=', (size_t)(end - p - 1));
    } while (p && p[-1] != '\n');
    return ks_text_between(text.data, p ? p : end);
}

static bool filter_some(ks_stage *stage) {
    ks_log_filter *it = (ks_log_filter *)stage;
    if (it->ending.size) return pass_log(it);
    ks_text text = ks_stage_peek(stage->from, KS_LONGEST_HEADING);
    if (text.size == 0) return ks_stage_end(stage, NULL);
    ks_text log = ks_after_match(ks_front(text, KS_LONGEST_HEADING), START "[^\n]*" RULE "\r?\n");
    if (log.data && it->starts_line) {
        it->starts_line = false;
        return start_log(it, ks_text_between(text.data, log.data));
    }
    text = before_rule(text);
    it->starts_line = ks_ends_with(text, "\n");
    return ks_stage_pass(stage, text.size);
}

ks_stage *ks_remove_logs(ks_log_filter *filter, ks_stage *from, bool keeps_lines,
                         ks_log_sections *sections) {
    filter->stage = (ks_stage){.fill = filter_some, .from = from};
    filter->keeps_lines = keeps_lines;
    filter->sections = sections;
    return &filter->stage;
}
