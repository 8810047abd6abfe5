#include "base/format.h"
#include "decode/json_token.h"
#include "path/jsonpath.h"

enum { DEEPEST_FILTER = 8 };

/* After the first problem it takes nothing more, so callers need not check. */
typedef struct {
    ks_arena *arena;
    const char *at, *end;
    int filter_depth;
    ks_text problem;
    const char *problem_at;
} parser;

static void refuse(parser *p, const char *problem) {
    if (p->problem.size) return;
    p->problem = ks_text_of(problem);
    p->problem_at = p->at;
    p->at = p->end;
}

static bool is_next(const parser *p, const char *characters) {
    return p->at < p->end && *p->at && strchr(characters, *p->at);
}

static bool take(parser *p, const char *word) {
    bool is_there = ks_starts_with(ks_text_between(p->at, p->end), ks_text_of(word));
    if (is_there) p->at += strlen(word);
    return is_there;
}

static ks_text take_run(parser *p, const char *characters) {
    const char *start = p->at;
    while (is_next(p, characters)) p->at++;
    return ks_text_between(start, p->at);
}

static void expect_after_spaces(parser *p, const char *word, const char *problem) {
    ks_text spaces = take_run(p, KS_SPACES);
    if (take(p, word)) return;
    p->at = spaces.data;
    refuse(p, problem);
}

/* Up to the first of `stops` that no backslash precedes, without the backslashes. */
static ks_text take_until(parser *p, const char *stops) {
    const char *start = p->at;
    while (p->at < p->end && !is_next(p, stops))
        p->at += 1 + (*p->at == '\\' && p->at + 1 < p->end);
    char *text = ks_allocate(p->arena, (size_t)(p->at - start)), *to = text;
    for (const char *from = start; from < p->at; from++) {
        from += *from == '\\' && from + 1 < p->at;
        *to++ = *from;
    }
    return ks_text_between(text, to);
}

static bool take_quoted(parser *p, ks_text *text) {
    const char *quote = take(p, "\"") ? "\"" : take(p, "'") ? "'" : NULL;
    if (!quote) return false;
    *text = take_until(p, quote);
    if (!take(p, quote))
        refuse(p, *quote == '"' ? "expected the closing \"" : "expected the closing '");
    return true;
}

/* No list is long enough to tell the largest from a larger one. */
static bool take_index(parser *p, int64_t *index) {
    const char *start = p->at;
    bool is_negative = take(p, "-");
    ks_text digits = take_run(p, "0123456789");
    if (digits.size == 0) p->at = start;
    if (digits.size) *index = ks_or(ks_int_parse(digits), KS_INT_BOUND) * (is_negative ? -1 : 1);
    return digits.size > 0;
}

static ks_path_step parse_member(parser *p) {
    if (take(p, "*")) return (ks_path_step){.type = KS_STEP_CHILDREN};
    ks_text key = take_until(p, KS_SPACES ".,[]{}()$@=!<>'\"");
    if (key.size == 0) refuse(p, "expected the name of a field");
    return (ks_path_step){.type = KS_STEP_MEMBER, .key = key};
}

static ks_json_node parse_constant(parser *p) {
    ks_json_node constant = {.type = KS_JSON_STRING};
    if (take_quoted(p, &constant.text)) return constant;
    const char *start = p->at;
    while (p->at < p->end && (ks_is_alphanumeric(*p->at) || is_next(p, ".-"))) p->at++;
    ks_text word = constant.text = ks_text_between(start, p->at);
    constant.type = ks_is_among(word, "true false") ? KS_JSON_BOOLEAN : KS_JSON_NUMBER;
    if (constant.type == KS_JSON_NUMBER && !ks_json_is_number(word)) {
        p->at = start;
        refuse(p, "expected @, a quoted string, a number, true or false");
    }
    return constant;
}

static unsigned parse_operator(parser *p) {
    static const char *const operators[] = {
        [KS_LESS] = "<",    [KS_LESS | KS_EQUAL] = "<=",    [KS_EQUAL] = "==",
        [KS_GREATER] = ">", [KS_GREATER | KS_EQUAL] = ">=", [KS_LESS | KS_GREATER] = "!=",
    };
    take_run(p, KS_SPACES);
    ks_text word = take_run(p, "=!<>~");
    for (unsigned holds_if = 1; holds_if < KS_COUNT(operators); holds_if++) {
        if (ks_is(word, operators[holds_if])) return holds_if;
    }
    p->at = word.data;
    return 0;
}

static void parse_steps(parser *p, ks_path_steps *steps);

/* NOLINTBEGIN(misc-no-recursion): DEEPEST_FILTER bounds it. */
static void parse_operand(parser *p, ks_path_operand *operand) {
    take_run(p, KS_SPACES);
    operand->is_path = take(p, "@");
    if (operand->is_path) {
        parse_steps(p, &operand->steps);
    } else {
        operand->constant = parse_constant(p);
    }
}

static ks_path_step parse_filter(parser *p) {
    ks_path_filter *filter = memset(ks_allocate(p->arena, sizeof *filter), 0, sizeof *filter);
    if (++p->filter_depth > DEEPEST_FILTER) refuse(p, "filters are nested too deeply");
    parse_operand(p, &filter->left);
    filter->holds_if = parse_operator(p);
    if (filter->holds_if) parse_operand(p, &filter->right);
    expect_after_spaces(p, ")",
                        filter->holds_if ? "expected )" : "expected ), ==, !=, <, <=, > or >=");
    p->filter_depth--;
    return (ks_path_step){.type = KS_STEP_FILTER, .filter = filter};
}

/* As in kubectl, [] is the first item. */
static ks_path_step parse_subscript(parser *p) {
    ks_path_step step = {.type = KS_STEP_MEMBER, .limit = KS_INT_BOUND};
    if (take(p, "?(")) return parse_filter(p);
    if (take(p, "*")) return (ks_path_step){.type = KS_STEP_CHILDREN};
    if (take_quoted(p, &step.key)) return step;
    if (!take_index(p, &step.first) && !is_next(p, ":]"))
        refuse(p, "expected an index, a quoted key, * or ?(");
    step.type = take(p, ":") ? KS_STEP_SLICE : KS_STEP_ITEM;
    if (step.type == KS_STEP_SLICE) {
        take_index(p, &step.limit);
    } else if (step.first != -1) {
        step.limit = step.first + 1;
    }
    return step;
}

static void add_step(parser *p, ks_path_steps *steps, ks_path_step step) {
    *(ks_path_step *)KS_ADD(p->arena, *steps) = step;
}

static void parse_steps(parser *p, ks_path_steps *steps) {
    for (;;) {
        if (take(p, "..")) {
            add_step(p, steps, (ks_path_step){.type = KS_STEP_DESCENDANTS});
            if (!is_next(p, "[")) add_step(p, steps, parse_member(p));
        } else if (take(p, ".")) {
            add_step(p, steps, parse_member(p));
        } else if (take(p, "[")) {
            add_step(p, steps, parse_subscript(p));
            if (!take(p, "]")) refuse(p, "expected ]");
        } else {
            return;
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

static ks_text parse_value(parser *p) {
    if (!take(p, "=")) refuse(p, "expected = and a value, or the end");
    if (is_next(p, "=")) refuse(p, "expected one = and not two");
    ks_text value = ks_trimmed(ks_trimmed(ks_text_between(p->at, p->end), "\"'"), KS_SPACES);
    p->at = p->end;
    if (value.size == 0) refuse(p, "expected a value");
    return value;
}

ks_text ks_parse_jsonpath(ks_arena *arena, ks_text text, bool takes_value, ks_jsonpath *path) {
    text = ks_copy_text(arena, text);
    parser p = {.arena = arena, .at = text.data, .end = text.data + text.size};
    *path = (ks_jsonpath){.is_definite = true};
    bool is_braced = take(&p, "{");
    if (is_braced) take_run(&p, KS_SPACES);
    if (is_next(&p, "$@")) p.at++;
    if (!is_next(&p, ".[")) add_step(&p, &path->steps, parse_member(&p));
    parse_steps(&p, &path->steps);
    if (is_braced) expect_after_spaces(&p, "}", "expected }");
    path->text = ks_text_between(text.data, p.at);
    if (p.at < p.end && takes_value) path->wanted = parse_value(&p);
    if (p.at < p.end) refuse(&p, "expected the end");
    KS_EACH(ks_path_step, step, path->steps) {
        path->is_definite &= step->type == KS_STEP_MEMBER || step->type == KS_STEP_ITEM;
    }
    if (p.problem.size == 0) return p.problem;
    return ks_format(arena, "cannot use the JSONPath %t: at position %d, %t", text,
                     (int64_t)(p.problem_at - text.data) + 1, p.problem);
}
