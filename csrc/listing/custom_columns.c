#include "listing/custom_columns.h"

static ks_text add_column(ks_arena *arena, ks_path_set *columns, ks_text heading, ks_text path) {
    ks_text problem = ks_add_path(arena, columns, heading, path, false);
    return problem.size ? ks_format(arena, "column %t: %t", heading, problem) : problem;
}

ks_text ks_parse_custom_columns(ks_arena *arena, ks_text text, ks_path_set *columns) {
    ks_text problem = {0}, column;
    do {
        if (!ks_next_part(&text, ',', &column)) column = text;
        ks_text path = ks_after(column, ":");
        problem = path.data ? add_column(arena, columns, ks_before(column, ":"), path)
                            : ks_format(arena,
                                        "cannot use the column \"%t\": write HEADING:PATH, as in "
                                        "custom-columns=NAME:.metadata.name,IP:.status.podIP",
                                        column);
    } while (text.size && problem.size == 0);
    return problem;
}

static ks_texts take_line_of_words(ks_arena *arena, ks_text *rest) {
    ks_texts words = {0};
    ks_text line = {0};
    ks_next_part(rest, '\n', &line);
    for (size_t at = 0, start = 0; at <= line.size; at++) {
        if (at < line.size && (uint8_t)line.data[at] > ' ') continue;
        if (at > start) ks_texts_add(arena, &words, (ks_text){line.data + start, at - start});
        start = at + 1;
    }
    return words;
}

ks_text ks_parse_custom_columns_file(ks_arena *arena, ks_text text, ks_path_set *columns) {
    ks_texts headings = take_line_of_words(arena, &text), paths = take_line_of_words(arena, &text);
    if (headings.count == 0 || headings.count != paths.count) {
        return ks_format(arena,
                         "a file of columns needs a line of headings and a line of as many paths, "
                         "and this has %d and %d",
                         (int64_t)headings.count, (int64_t)paths.count);
    }
    ks_text problem = {0};
    for (size_t i = 0; i < paths.count && problem.size == 0; i++)
        problem = add_column(arena, columns, headings.items[i], paths.items[i]);
    return problem;
}

/* As Go prints it, such as map[a:1 b:[x y]]. The parts are joined once, however deep it is.
 * NOLINTNEXTLINE(misc-no-recursion): the decoder has bounded the depth. */
static void add_parts(ks_arena *arena, ks_texts *parts, const ks_json_node *value) {
    if (!ks_json_is_nested(value)) {
        ks_texts_add(arena, parts, value->type == KS_JSON_NULL ? ks_text_of("<nil>") : value->text);
        return;
    }
    ks_texts_add(arena, parts, ks_text_of(value->type == KS_JSON_OBJECT ? "map[" : "["));
    KS_EACH(ks_json_node, child, value->children) {
        if (child != value->children.items) ks_texts_add(arena, parts, ks_text_of(" "));
        if (value->type == KS_JSON_OBJECT)
            ks_texts_add(arena, parts, ks_format(arena, "%t:", child->key));
        add_parts(arena, parts, child);
    }
    ks_texts_add(arena, parts, ks_text_of("]"));
}

ks_texts ks_custom_cells(const ks_input *in, const ks_path_set *columns, const ks_object *object,
                         ks_text json) {
    ks_arena *arena = in->builder.arena;
    ks_json_node root = ks_read_for_paths(in, columns, object, json);
    ks_texts cells = {0};
    KS_EACH(ks_named_path, column, columns->paths) {
        ks_json_nodes values = ks_select_path(arena, &column->path, &root);
        ks_texts parts = {0};
        for (size_t i = 0; i < values.count; i++) {
            if (i) ks_texts_add(arena, &parts, ks_text_of(","));
            add_parts(arena, &parts, values.items[i]);
        }
        ks_texts_add(arena, &cells, values.count ? ks_join(arena, parts, "") : ks_text_of(KS_NONE));
    }
    return cells;
}
