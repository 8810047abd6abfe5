#include "dump/transcript.h"

#include "dump/pattern.h"
#include "dump/unpack.h"

#define NAME "[0-9A-Za-z._-]"

enum { LONGEST_LINE = 4096 };

static const char *const PROMPTS[] = {
    NAME "*[$]" KS_SPACE,                          /* $, bash-5.2$ */
    NAME "+#" KS_SPACE,                            /* sh-5.1#; a # by itself starts a comment */
    "[[]?" NAME "+@" NAME "[^\"]*[$#%>]" KS_SPACE, /* user@box:~$, [root@box ~]#, user@mac ~ % */
    NAME "+@" NAME "+ MINGW",                      /* the upper line of Git Bash's */
    "PS [A-Z/][^>]*>",
    "[A-Z]:\\[^>]*>",
    "➜" KS_SPACE,
    "❯" KS_SPACE,
};

/* A virtual environment puts its name first, in brackets. */
static ks_text without_environment(ks_text line) {
    size_t end = 0, depth = 0;
    while (end < line.size && (depth || (end == 0 && *line.data == '('))) {
        char c = line.data[end++];
        depth = depth + (c == '(') - (c == ')');
    }
    return end && ks_matches(ks_beyond(line, end), " ") ? ks_beyond(line, end + 1) : line;
}

static bool is_prompt(ks_text line) {
    char ended[LONGEST_LINE + 1];
    ks_text bare = without_environment(line);
    memcpy(ended, bare.data, bare.size);
    ended[bare.size] = '\n';
    for (size_t i = 0; i < KS_COUNT(PROMPTS); i++) {
        if (ks_matches((ks_text){ended, bare.size + 1}, PROMPTS[i]))
            return !ks_matches(line, KS_VISIBLE "+:" KS_SPACE);
    }
    return false;
}

static bool is_from_helm(ks_text line) {
    return ks_matches(line, "Pulled: " KS_VISIBLE "+" KS_SPACE "*$") ||
           ks_matches(line, "Digest: " KS_ALPHANUMERIC "+:[0-9A-Fa-f]+" KS_SPACE "*$");
}

static ks_text first_line(ks_text text) {
    const char *end = memchr(text.data, '\n', text.size);
    return end ? ks_text_between(text.data, end) : text;
}

static ks_text last_line(ks_text text) {
    while (ks_matches(ks_back(text, 1), KS_SPACE)) text.size--;
    return ks_last_part(text, '\n');
}

bool ks_is_transcript(ks_text head) {
    ks_text start = ks_without_mark(ks_front(head, LONGEST_LINE));
    ks_text first = first_line(ks_after_match(start, KS_SPACE "*"));
    if (is_prompt(first) || is_from_helm(first) || ks_mentions_any(head, "\nPulled: ")) return true;
    return head.size < KS_PIECE_SIZE && is_prompt(last_line(ks_back(head, LONGEST_LINE)));
}

/* What stands in a line's place, before spaces; or NULL if it stays. */
static const char *replacement(ks_transcript *it, ks_text line) {
    if (it->is_within_line || line.size > LONGEST_LINE) {
        it->has_output = true;
        return NULL;
    }
    if (it->has_output && ks_matches(line, KS_SPACE)) return NULL;
    ks_text bare = ks_without_mark(line);
    if (is_from_helm(bare)) return "";
    /* What the next command prints is another document. */
    if (is_prompt(bare)) return it->has_output ? "---" : "";
    it->has_output |= ks_matches(bare, KS_SPACE "*" KS_VISIBLE);
    return NULL;
}

static bool clean_line(ks_stage *stage) {
    ks_transcript *it = (ks_transcript *)stage;
    ks_text text = ks_stage_peek(stage->from, LONGEST_LINE + 1), line = first_line(text);
    if (text.size == 0) return ks_stage_end(stage, NULL);
    ks_text with_break = ks_front(text, line.size + 1);
    const char *instead = replacement(it, line);
    it->is_within_line = line.size == text.size;
    ks_stage_take(stage->from, with_break.size);
    if (!instead) return ks_stage_put(stage, with_break);
    return ks_stage_put(stage, ks_text_of(instead)) &&
           ks_stage_repeat(stage, ' ', ks_beyond(line, strlen(instead)).size) &&
           ks_stage_put(stage, ks_beyond(with_break, line.size));
}

ks_stage *ks_remove_prompts(ks_transcript *transcript, ks_stage *from) {
    transcript->stage = (ks_stage){.fill = clean_line, .from = from};
    return &transcript->stage;
}
