#include "model/builder.h"

#include "base/format.h"
#include "base/timestamp.h"

/* NOLINTNEXTLINE(misc-no-recursion): the field table bounds it. */
static ks_text describe(ks_arena *arena, const ks_path *path) {
    ks_text name = ks_text_of(path->field->name);
    if (path->item && path->field->type == KS_FIELD_LIST) {
        name = ks_format(arena, "%t[%d]", name, (int64_t)path->item - 1);
    }
    return path->parent ? ks_format(arena, "%t.%t", describe(arena, path->parent), name) : name;
}

static const char *expectation(const ks_path *path) {
    switch (path->field->type) {
    case KS_FIELD_TEXT: return "a string";
    case KS_FIELD_TEXTS: return "a list of strings";
    case KS_FIELD_INTEGER:
    case KS_FIELD_GENERATION: return "a whole number";
    case KS_FIELD_INTEGERS: return "a list of whole numbers";
    case KS_FIELD_BOOLEAN: return "true or false";
    case KS_FIELD_TIME:
    case KS_FIELD_MARK: return "an RFC 3339 time";
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: return "a map of strings";
    case KS_FIELD_LIST: return path->item ? "an object" : "a list";
    default: return "an object";
    }
}

/* Only the first flaw in each group of fields is kept, so there are never many. */
static void note(ks_builder *builder, const ks_path *path, ks_field_groups groups) {
    for (const ks_path *step = path; step; step = step->parent) {
        groups &= step->field->groups | ~(ks_field_groups)KS_ANY_KIND;
    }
    groups &= ~(builder->spoiled | KS_LENIENT | KS_LENIENT_POD);
    if (!groups) return;
    builder->spoiled |= groups;
    ks_text where = describe(builder->arena, path);
    ks_text message = ks_format(builder->arena, "%t must be %s", where, expectation(path));
    *(ks_flaw *)KS_ADD(builder->arena, builder->flaws) = (ks_flaw){message, groups};
}

void ks_note_wrong_type(ks_builder *builder, const ks_path *path) {
    note(builder, path, path->field->groups);
}

void ks_note_null(ks_builder *builder, const ks_path *path) {
    if (path->field->groups & KS_REFUSES_NULL) {
        note(builder, path, path->field->groups & KS_REFUSES_NULL);
    }
}

void ks_store_string(ks_builder *builder, const ks_path *path, void *member, ks_text string) {
    switch (path->field->type) {
    case KS_FIELD_TEXT:
    case KS_FIELD_PORT: *(ks_text *)member = string; return;
    case KS_FIELD_MARK:
        *(ks_int *)member =
            string.size ? ks_first(ks_time_parse(string), ks_int_of(0)) : (ks_int){0};
        return;
    case KS_FIELD_TIME:
        *(ks_int *)member = ks_time_parse(string);
        if (string.size == 0 || ks_has(*(ks_int *)member)) return;
        break;
    default: break;
    }
    ks_note_wrong_type(builder, path);
}
