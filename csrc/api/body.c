#include "api/body.h"

#include "base/escape.h"
#include "decode/json_token.h"

typedef struct {
    ks_input *in;
    char *at;
    int depth;
    bool is_in_metadata;
} writer;

/* A key, and where it has been written with its value and comma. */
typedef struct {
    ks_text key;
    char *start, *end;
} member;

typedef KS_LIST(member) member_list;

static void put(writer *w, ks_text text) {
    w->at = (char *)memcpy(w->at, text.data, text.size) + text.size;
}

static int member_order(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = ks_text_order(&a->key, &b->key);
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

static void blank_overridden(member_list members) {
    if (members.count > 1) qsort(members.items, members.count, sizeof(member), member_order);
    for (size_t i = 1; i < members.count; i++) {
        const member *earlier = &members.items[i - 1];
        if (ks_same(earlier->key, members.items[i].key))
            memset(earlier->start, ' ', (size_t)(earlier->end - earlier->start));
    }
}

static const char *write_value(writer *w, const char *p);

/* NOLINTBEGIN(misc-no-recursion): KS_MAX_BUILT_DEPTH bounds it. */
static const char *write_member(writer *w, const char *p, member_list *members) {
    ks_input *in = w->in;
    member one = {.start = w->at};
    if (!(p = ks_json_key(in, p, &one.key)) || !(p = ks_json_token(p, in->end))) return NULL;
    if (w->depth == 1) w->is_in_metadata = ks_is(one.key, "metadata");
    if (w->depth == 2 && w->is_in_metadata && ks_is(one.key, "managedFields"))
        return ks_json_skip(in, p, w->depth);
    w->at = ks_write_json_string(w->at, one.key);
    *w->at++ = ':';
    p = write_value(w, p);
    *w->at++ = ',';
    one.end = w->at;
    *(member *)KS_ADD(in->builder.arena, *members) = one;
    return p;
}

static const char *write_nested(writer *w, const char *p) {
    if (++w->depth > KS_MAX_BUILT_DEPTH) return ks_malformed(w->in, p, KS_BUILT_TOO_DEEP);
    char close = *p == '{' ? '}' : ']';
    member_list members = {0};
    *w->at++ = *p;
    p = ks_json_token(p + 1, w->in->end);
    for (; p && *p != close; p = ks_json_separator(w->in, p, close)) {
        p = close == '}' ? write_member(w, p, &members) : write_value(w, p);
        if (close == ']') *w->at++ = ',';
    }
    blank_overridden(members);
    if (w->at[-1] == ',') w->at--;
    *w->at++ = close;
    w->depth--;
    return p ? p + 1 : NULL;
}

static const char *write_value(writer *w, const char *p) {
    if (*p == '{' || *p == '[') return write_nested(w, p);
    ks_text text = {0};
    const char *end = *p == '"' ? ks_json_string(w->in, p, &text) : ks_json_word(w->in, p);
    if (end && *p == '"') {
        w->at = ks_write_json_string(w->at, text);
    } else if (end) {
        text = ks_text_between(p, end);
        ks_int whole = ks_int_parse(text);
        put(w, ks_has(whole) ? ks_format(w->in->builder.arena, "%d", ks_or(whole, 0)) : text);
    }
    return end;
}
/* NOLINTEND(misc-no-recursion) */

const char *ks_write_body(ks_input *in, const char *brace, ks_text *body) {
    /* No token grows by more than a string can. */
    char *start = ks_allocate(in->builder.arena, ks_escaped_bound(ks_text_between(brace, in->end)));
    writer w = {in, start, 0, false};
    const char *end = write_nested(&w, brace);
    *body = ks_text_between(start, w.at);
    return end;
}

ks_text ks_from_first_content(ks_text yaml) {
    for (ks_text rest = yaml, line; ks_next_part(&rest, '\n', &line); yaml = rest) {
        size_t dashes = ks_starts_with(line, ks_text_of("---")) ? 3 : 0;
        const char *content = ks_json_token(line.data + dashes, line.data + line.size);
        if (content && *content != '#') break;
    }
    return yaml;
}
