#include "decode/json.h"

#include "base/timestamp.h"
#include "decode/json_token.h"

/* Recursion follows the field table, which has no cycles, so input cannot deepen it. */
static const char *read_struct(ks_input *in, const char *p, const ks_schema *layout, char *model,
                               const ks_path *parent, int depth);

static ks_prefix_meaning meaning_of(const ks_input *in, ks_schema_id schema, ks_text key,
                                    bool is_string) {
    const ks_field *field = ks_field_named(in->builder.projection, schema, key);
    if (!field)
        return (ks_prefix_meaning){.type = is_string ? KS_BEFORE_UNREAD_STRING
                                                     : KS_BEFORE_UNREAD_VALUE};
    ks_prefix_type type = KS_BEFORE_VALUE;
    if (is_string && field->type == KS_FIELD_TEXT) type = KS_BEFORE_TEXT;
    if (is_string && field->type == KS_FIELD_TIME) type = KS_BEFORE_TIME;
    return (ks_prefix_meaning){field, (uint32_t)1 << (field - ks_schemas[schema].fields), type};
}

KS_INLINE bool ends_before_value(ks_prefix_type type) {
    return type == KS_BEFORE_VALUE || type == KS_BEFORE_UNREAD_VALUE;
}

/* Reads the prefix at `*at` token by token, moves past it, and has it guessed next time. */
static ks_prefix *read_prefix(ks_input *in, const char **at, ks_prefix *last, ks_schema_id schema,
                              uint8_t place) {
    bool is_first = place == ks_place_of(schema, true);
    const char *start = *at;
    const char *p = is_first ? ks_json_token(start, in->end) : ks_json_separator(in, start, '}');
    if (!p) return NULL;
    ks_prefix_meaning meaning = {.type = KS_END_OF_OBJECT};
    const char *quote = p;
    ks_text key = {0};
    if (*p != '}') {
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        meaning = meaning_of(in, schema, key, *p == '"');
    }
    *at = ends_before_value(meaning.type) ? p : p + 1;
    ks_prefix *prefix =
        ks_learn_prefix(in->guesses, last, place, ks_text_between(start, *at), meaning);
    prefix->key_at = (uint8_t)(quote + 1 - start);
    prefix->key_size = key.data == quote + 1 && *at - start <= UINT8_MAX ? (uint8_t)key.size : 0;
    return prefix;
}

static const char *skip_unfit(ks_input *in, const char *p, const ks_path *path, int depth) {
    if (*p == 'n') {
        ks_note_null(&in->builder, path);
    } else {
        ks_note_wrong_type(&in->builder, path);
    }
    return ks_json_skip(in, p, depth);
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_VALUE bound it. */
static const char *read_list(ks_input *in, const char *p, void *list, ks_path path, int depth) {
    for (p = ks_json_token(p + 1, in->end); p && *p != ']'; p = ks_json_separator(in, p, ']')) {
        path.item++;
        if (*p == '{') {
            void *item = ks_open_struct(&in->builder, path.field, list);
            p = read_struct(in, p, path.field->schema, item, &path, depth + 1);
        } else {
            p = skip_unfit(in, p, &path, depth + 1);
        }
    }
    return p ? p + 1 : NULL;
}

static const char *read_map(ks_input *in, const char *p, ks_map *map, const ks_path *path,
                            int depth) {
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = ks_json_separator(in, p, '}')) {
        ks_text key, value;
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        if (*p != '"') {
            p = skip_unfit(in, p, path, depth + 1);
        } else if ((p = ks_json_string(in, p, &value)) != NULL) {
            ks_store_pair(&in->builder, map, key, value);
        }
    }
    return p ? p + 1 : NULL;
}

static const char *read_integer(ks_input *in, const char *p, ks_int *number, const ks_path *path) {
    int64_t value;
    const char *end = ks_json_plain_integer(p, in->end, &value);
    if (end) {
        *number = ks_int_of(value);
        return end;
    }
    if (!(end = ks_json_word(in, p))) return NULL;
    *number = ks_int_parse(ks_text_between(p, end));
    if (!ks_has(*number)) ks_note_wrong_type(&in->builder, path);
    return end;
}

static const char *read_port(ks_input *in, const char *p, ks_text *port, const ks_path *path) {
    ks_int number = {0};
    p = read_integer(in, p, &number, path);
    ks_store_port(&in->builder, port, number);
    return p;
}

/* Kubernetes writes a time in 20 characters. If those are a time, they hold no quote or escape. */
KS_INLINE const char *read_time(ks_input *in, const char *quote, ks_int *time,
                                const ks_field *field, const ks_path *parent) {
    enum { USUAL_SIZE = 20 };
    ks_text text = {quote + 1, USUAL_SIZE};
    if (in->end - text.data > USUAL_SIZE && text.data[USUAL_SIZE] == '"' &&
        ks_has(*time = ks_time_parse(text))) {
        return text.data + USUAL_SIZE + 1;
    }
    const char *end = ks_json_string(in, quote, &text);
    if (end) ks_store_string(&in->builder, &(ks_path){parent, field, 0}, time, text);
    return end;
}

static const char *read_scalars(ks_input *in, const char *p, void *list, const ks_path *path,
                                int depth) {
    bool are_texts = path->field->type == KS_FIELD_TEXTS;
    for (p = ks_json_token(p + 1, in->end); p && *p != ']'; p = ks_json_separator(in, p, ']')) {
        void *item =
            ks_list_add(in->builder.arena, list, are_texts ? sizeof(ks_text) : sizeof(ks_int));
        if (are_texts ? *p == '"' : *p == '-' || ks_is_digit(*p)) {
            p = are_texts ? ks_json_string(in, p, item) : read_integer(in, p, item, path);
        } else {
            p = skip_unfit(in, p, path, depth + 1);
        }
    }
    return p ? p + 1 : NULL;
}

static const char *read_value(ks_input *in, const char *p, ks_value *value, int levels, int depth);

static const char *read_children(ks_input *in, const char *p, ks_value *value, int levels,
                                 int depth) {
    char close = *p == '{' ? '}' : ']';
    value->type = *p == '{' ? KS_OBJECT : KS_ARRAY;
    for (p = ks_json_token(p + 1, in->end); p && *p != close; p = ks_json_separator(in, p, close)) {
        ks_text key = {0};
        if (close == '}' && (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))))
            break;
        p = read_value(in, p, ks_add_child(in->builder.arena, value, key), levels - 1, depth + 1);
    }
    ks_close_value(value);
    return p ? p + 1 : NULL;
}

static const char *read_value(ks_input *in, const char *p, ks_value *value, int levels, int depth) {
    if (*p == '{' || *p == '[') {
        return levels ? read_children(in, p, value, levels, depth) : ks_json_skip(in, p, depth);
    }
    if (*p == '"') {
        value->type = KS_STRING;
        return ks_json_string(in, p, &value->text);
    }
    const char *end = ks_json_word(in, p);
    if (*p == 't' || *p == 'f') {
        value->type = KS_BOOLEAN;
        value->is_true = *p == 't';
    } else if (end && *p != 'n' && ks_has(value->number = ks_int_parse(ks_text_between(p, end)))) {
        value->type = KS_INTEGER;
    }
    return end;
}

/* No string holds a line break, so what follows one is indentation, and most of a dump's bytes. */
static ks_text unindented(ks_arena *arena, ks_text json) {
    const char *p = json.data, *end = p + json.size, *line_end = memchr(p, '\n', json.size);
    if (!line_end) return json;
    char *start = ks_allocate(arena, json.size), *next = start;
    for (; line_end; line_end = memchr(p, '\n', (size_t)(end - p))) {
        next = (char *)memcpy(next, p, (size_t)(line_end - p)) + (line_end - p);
        for (p = line_end + 1; end - p > 8 && memcmp(p, "        ", 8) == 0;) p += 8;
        p = ks_json_token(p, end);
    }
    next = (char *)memcpy(next, p, (size_t)(end - p)) + (end - p);
    return ks_text_between(start, next);
}

static const char *defer(ks_input *in, const char *p, ks_deferred *json, int depth) {
    const char *end = ks_json_skip(in, p, depth);
    if (end) json->body = unindented(in->builder.arena, ks_text_between(p, end));
    return end;
}

KS_INLINE const char *read_member(ks_input *in, const char *p, void *member, const ks_path *path,
                                  int depth) {
    const ks_field *field = path->field;
    ks_text text;
    if (*p == '"') {
        if (!(p = ks_json_string(in, p, &text))) return NULL;
        ks_store_string(&in->builder, path, member, text);
        return p;
    }
    switch (field->type) {
    case KS_FIELD_INTEGER:
    case KS_FIELD_GENERATION:
        if (*p != '-' && !ks_is_digit(*p)) break;
        return read_integer(in, p, member, path);
    case KS_FIELD_PORT:
        if (*p != '-' && !ks_is_digit(*p)) break;
        return read_port(in, p, member, path);
    case KS_FIELD_TEXTS:
    case KS_FIELD_INTEGERS:
        if (*p != '[') break;
        return read_scalars(in, p, member, path, depth);
    case KS_FIELD_BOOLEAN:
        if (*p != 't' && *p != 'f') break;
        *(bool *)member = *p == 't';
        return ks_json_word(in, p);
    case KS_FIELD_DEFERRED:
        if (*p != '{') break;
        return defer(in, p, member, depth);
    case KS_FIELD_RAW:
        if (*p != '{') break;
        text.data = p;
        if ((p = ks_json_skip(in, p, 0)) != NULL)
            *(ks_text *)member = ks_text_between(text.data, p);
        return p;
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES:
        if (*p != '{') break;
        return read_map(in, p, member, path, depth);
    case KS_FIELD_STRUCT:
    case KS_FIELD_ENTRIES:
    case KS_FIELD_OPTIONAL:
        if (*p != '{') break;
        member = ks_open_struct(&in->builder, field, member);
        return read_struct(in, p, field->schema, member, path, depth);
    case KS_FIELD_LIST:
        if (*p != '[') break;
        return read_list(in, p, member, *path, depth);
    default: break;
    }
    return skip_unfit(in, p, path, depth);
}

/* The last of a repeated key counts. A row with no member stands for the rows within it. */
static void *cleared(char *model, const ks_field *field) {
    for (size_t i = 0; field->size == 0 && i < field->schema->count; i++)
        cleared(model, &field->schema->fields[i]);
    return memset(model + field->offset, 0, field->size);
}

/* A kind's own schema is short and seldom used, so its keys are searched for and not guessed. */
static const char *read_own_struct(ks_input *in, const char *p, const ks_schema *schema,
                                   char *model, const ks_path *parent, int depth) {
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = ks_json_separator(in, p, '}')) {
        ks_text key;
        if (!(p = ks_json_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        const ks_field *field = schema->fields, *end = field + schema->count;
        while (field < end && !ks_is(key, field->name)) field++;
        if (field == end) {
            p = ks_json_skip(in, p, depth + 1);
            continue;
        }
        void *member = cleared(model, field);
        p = field->type == KS_FIELD_VALUE
                ? read_value(in, p, member, KS_DEEPEST_VALUE, depth + 1)
                : read_member(in, p, member, &(ks_path){parent, field, 0}, depth + 1);
    }
    return p ? p + 1 : NULL;
}

/* For a prefix that ends at `p`. Returns the outline, or NULL if it has to be given up. */
KS_INLINE ks_outline *add_to_outline(ks_outline *outline, const ks_prefix *prefix, const char *p) {
    if (prefix->meaning.type == KS_END_OF_OBJECT) {
        outline->end = p;
        return outline;
    }
    if (prefix->key_size == 0 || outline->count == KS_COUNT(outline->members)) return NULL;
    size_t last = outline->count++;
    outline->members[last].key = (ks_text){p - prefix->size + prefix->key_at, prefix->key_size};
    outline->members[last].value = ends_before_value(prefix->meaning.type) ? p : p - 1;
    return outline;
}

/* It is inlined twice, so that reading with no outline pays nothing for one. */
KS_INLINE const char *read_guessing(ks_input *in, const char *p, ks_schema_id schema, char *model,
                                    const ks_path *parent, int depth, ks_outline *outline) {
    const char *const end = in->end;
    ks_guesses *const guesses = in->guesses;
    const uint8_t later_place = ks_place_of(schema, false);
    ks_prefix *last = &guesses->starts[schema];
    uint8_t place = ks_place_of(schema, true);
    uint32_t seen = 0;
    for (p++; p; place = later_place) {
        ks_prefetch_ahead(p);
        ks_prefix *prefix = ks_guess_prefix(guesses, last, place, p, end);
        if (prefix) {
            p += prefix->size;
        } else {
            const char *at = p; /* a copy, so that `p` can stay in a register */
            if (!(prefix = read_prefix(in, &at, last, schema, place))) return NULL;
            p = at;
        }
        last = prefix;
        if (outline) outline = add_to_outline(outline, prefix, p);
        const ks_prefix_meaning *meaning = &prefix->meaning;
        const ks_field *field = meaning->field;
        switch (meaning->type) {
        case KS_BEFORE_TEXT:
            seen |= meaning->field_bit;
            p = ks_json_string(in, p - 1, (ks_text *)(void *)(model + field->offset));
            break;
        case KS_BEFORE_TIME:
            seen |= meaning->field_bit;
            p = read_time(in, p - 1, (ks_int *)(void *)(model + field->offset), field, parent);
            break;
        case KS_BEFORE_UNREAD_STRING: p = ks_json_skip_string(p - 1, end); break;
        case KS_BEFORE_UNREAD_VALUE:
            if ((p = ks_json_token(p, end)) != NULL) p = ks_json_skip(in, p, depth + 1);
            break;
        case KS_BEFORE_VALUE:
            if (!(p = ks_json_token(p, end))) return NULL;
            /* The last of a repeated key counts, as it does in a decoded table. */
            if (seen & meaning->field_bit) memset(model + field->offset, 0, field->size);
            seen |= meaning->field_bit;
            p = read_member(in, p, model + field->offset, &(ks_path){parent, field, 0}, depth + 1);
            break;
        case KS_END_OF_OBJECT: return p;
        }
    }
    return NULL;
}

static const char *read_struct(ks_input *in, const char *p, const ks_schema *layout, char *model,
                               const ks_path *parent, int depth) {
    const ks_schema_id schema = layout->id;
    if (schema == KS_SCHEMA_OF_A_KIND) return read_own_struct(in, p, layout, model, parent, depth);
    /* Below the outer objects, only those that would be skipped are outlined: the containers. */
    bool is_unread = in->builder.projection->schemas[schema].is_empty;
    ks_outlines *outlines = in->outlines;
    if (outlines && depth == 0) outlines->count = 0;
    if (!outlines || outlines->count == KS_COUNT(outlines->items) || (depth > 1 && !is_unread)) {
        return is_unread ? ks_json_skip(in, p, depth)
                         : read_guessing(in, p, schema, model, parent, depth, NULL);
    }
    ks_outline *outline = &outlines->items[outlines->count++];
    outline->start = p;
    outline->end = NULL;
    outline->count = 0;
    return read_guessing(in, p, schema, model, parent, depth, outline);
}
/* NOLINTEND(misc-no-recursion) */

const char *ks_json_decode(ks_input *in, const char *brace, ks_schema_id schema, void *model) {
    if (*brace == '{') return read_struct(in, brace, &ks_schemas[schema], model, NULL, 0);
    /* Crossing an array first lets a flood of brackets be refused by its name. */
    if (*brace == '[' && !ks_json_skip(in, brace, 0)) return NULL;
    return ks_malformed(in, brace, "expected an object");
}

bool ks_json_decode_whole(ks_input *in, ks_text text, ks_schema_id schema, void *model) {
    ks_input whole = *in;
    whole.end = text.data + text.size;
    const char *p = ks_json_token(text.data, whole.end);
    if (p) p = ks_json_decode(&whole, p, schema, model);
    if (!p && !whole.problem) ks_malformed(&whole, whole.end, "the text is cut off");
    if (p && (p = ks_json_token(p, whole.end)) != NULL) {
        ks_malformed(&whole, p, "there is more text after the object");
    }
    whole.end = in->end;
    *in = whole;
    return !in->problem;
}

void ks_json_decode_own(ks_input *in, ks_text text, const ks_schema *schema, void *model) {
    ks_input again = *in;
    again.end = text.data + text.size;
    const char *brace = ks_json_token(text.data, again.end);
    if (brace) read_struct(&again, brace, schema, model, NULL, 0);
    in->builder = again.builder;
    if (again.problem) ks_malformed(in, again.problem_at, again.problem);
}

static ks_value parse(ks_arena *arena, ks_text text, int levels) {
    ks_value value = {0};
    if (text.size == 0) return value;
    ks_input in = {
        .builder.arena = arena, .skipper = ks_skip_paths()->skip, .end = text.data + text.size};
    const char *p = ks_json_token(text.data, in.end);
    return p && read_value(&in, p, &value, levels, 0) ? value : (ks_value){0};
}

ks_value ks_json_value(ks_arena *arena, ks_text text) {
    return parse(arena, text, KS_DEEPEST_VALUE);
}

ks_value ks_parse_deferred(ks_arena *arena, const ks_deferred *json) {
    ks_text text = ks_format(arena, "%t%t%t", json->head, json->body, json->tail);
    return text.size ? parse(arena, text, KS_DEEPEST_DEFERRED) : json->value;
}
