#include "decode/json.h"

#include "decode/json_guess.h"
#include "decode/json_token.h"

/* Recursion follows the field table, which has no cycles, so input cannot deepen it. */
static const char *read_struct(ks_input *in, const char *p, ks_schema_id schema, char *model,
                               const ks_path *parent, int depth);

/* From a key to just past its colon. */
KS_INLINE const char *read_key(ks_input *in, const char *p, ks_text *key) {
    if (*p != '"') return ks_malformed(in, p, "expected a key in quotes");
    if (!(p = ks_json_string(in, p, key)) || !(p = ks_json_token(p, in->end))) return NULL;
    if (*p != ':') return ks_malformed(in, p, "expected a colon");
    return p + 1;
}

static const char *learn_key(ks_input *in, const char *start, ks_schema_id schema,
                             ks_key_guess *guess) {
    ks_text key;
    const char *p = read_key(in, start, &key);
    if (!p) return NULL;
    const ks_field *field = ks_field_named(in->builder.projection, schema, key);
    ks_learn_key(guess, schema, ks_text_between(start, p), field);
    return p;
}

/* From the end of a value to the next member or item, or else to the `close` that ends them. */
KS_INLINE const char *read_separator(ks_input *in, const char *p, char close) {
    if (!p || !(p = ks_json_token(p, in->end))) return NULL;
    if (*p == close) return p;
    if (*p != ',') return ks_malformed(in, p, "expected a comma or a closing bracket");
    p = ks_json_token(p + 1, in->end);
    return p && *p == close ? ks_malformed(in, p, "a comma has nothing after it") : p;
}

static const char *skip_unfit(ks_input *in, const char *p, const ks_path *path, int depth) {
    if (*p == 'n') {
        ks_note_null(&in->builder, path);
    } else {
        ks_note_wrong_type(&in->builder, path);
    }
    return ks_json_skip(in, p, depth);
}

/* NOLINTBEGIN(misc-no-recursion): the field table bounds it. */
static const char *read_list(ks_input *in, const char *p, void *list, ks_path path, int depth) {
    for (p = ks_json_token(p + 1, in->end); p && *p != ']'; p = read_separator(in, p, ']')) {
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
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = read_separator(in, p, '}')) {
        ks_text key, value;
        if (!(p = read_key(in, p, &key)) || !(p = ks_json_token(p, in->end))) return NULL;
        if (*p != '"') {
            p = skip_unfit(in, p, path, depth + 1);
        } else if ((p = ks_json_string(in, p, &value)) != NULL) {
            ks_store_pair(&in->builder, map, key, value);
        }
    }
    return p ? p + 1 : NULL;
}

static const char *read_integer(ks_input *in, const char *p, ks_int *number, const ks_path *path) {
    const char *end = ks_json_word(in, p);
    if (!end) return NULL;
    *number = ks_int_parse(ks_text_between(p, end));
    if (!ks_has(*number)) ks_note_wrong_type(&in->builder, path);
    return end;
}

KS_INLINE const char *read_member(ks_input *in, const char *p, void *member, const ks_path *path,
                                  int depth) {
    const ks_field *field = path->field;
    ks_text text;
    if (*p == '"') {
        if (field->type == KS_FIELD_TEXT) return ks_json_string(in, p, member);
        if (!(p = ks_json_string(in, p, &text))) return NULL;
        ks_store_string(&in->builder, path, member, text);
        return p;
    }
    switch (field->type) {
    case KS_FIELD_INTEGER:
    case KS_FIELD_GENERATION:
        if (*p != '-' && !ks_is_digit(*p)) break;
        return read_integer(in, p, member, path);
    case KS_FIELD_BOOLEAN:
        if (*p != 't' && *p != 'f') break;
        *(bool *)member = *p == 't';
        return ks_json_word(in, p);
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

static const char *read_struct(ks_input *in, const char *p, ks_schema_id schema, char *model,
                               const ks_path *parent, int depth) {
    ks_projection *projection = in->builder.projection;
    ks_key_guess *guess = &projection->guesses[schema];
    if (projection->schemas[schema].is_empty) return ks_json_skip(in, p, depth);
    uint32_t seen = 0;
    for (p = ks_json_token(p + 1, in->end); p && *p != '}'; p = read_separator(in, p, '}')) {
        p = ks_guess_holds(guess, schema, p, in->end) ? p + guess->size
                                                      : learn_key(in, p, schema, guess);
        if (!p || !(p = ks_json_token(p, in->end))) return NULL;
        const ks_field *field = guess->field;
        guess = &projection->guesses[guess->next];
        if (!field) {
            p = ks_json_skip(in, p, depth + 1);
            continue;
        }
        /* The last of a repeated key counts, as it does in a decoded table. */
        uint32_t bit = (uint32_t)1 << (field - ks_schemas[schema].fields);
        if (seen & bit) memset(model + field->offset, 0, field->size);
        seen |= bit;
        p = read_member(in, p, model + field->offset, &(ks_path){parent, field, 0}, depth + 1);
    }
    return p ? p + 1 : NULL;
}
/* NOLINTEND(misc-no-recursion) */

const char *ks_json_decode(ks_input *in, const char *brace, ks_schema_id schema, void *model) {
    if (*brace == '{') return read_struct(in, brace, schema, model, NULL, 0);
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
