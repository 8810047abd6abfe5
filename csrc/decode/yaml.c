#include "decode/yaml.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/limits.h"
#include "decode/yaml_anchors.h"
#include "decode/yaml_keys.h"
#include "decode/yaml_scalar.h"

#include <stdlib.h>
#include <yaml.h>

/* An open mapping or sequence. Each finished child is followed by a comma until it closes. */
typedef struct {
    size_t start;
    yaml_char_t *anchor;
    int height;
    bool is_mapping, wants_value;
    bool is_merging; /* the next value, or each item of this sequence, belongs to a << key */
    bool is_list;    /* its items are objects, and so it may be of any size */
    bool holds_objects, is_object, is_metadata;
    ks_key key;               /* the last, if it is one of those two */
    ks_object_keys keys;      /* if it is an object */
    yaml_mark_t first_repeat; /* of those keys */
    ks_anchors all_keys;      /* in settings */
} level;

struct ks_yaml_converter {
    ks_yaml_dialect dialect;
    yaml_parser_t parser;
    yaml_event_t event; /* between calls, the one that starts the next piece */
    ks_yaml_source *source;
    void *context;
    ks_text unread;
    size_t read_for_event;
    ks_buffer json;
    bool has_given_start; /* of the open document, in an earlier piece */
    bool has_ended;
    ks_anchors anchors;
    size_t budget; /* bytes that anchors, aliases and merges may still copy */
    size_t object_start;
    const char *problem;
    yaml_mark_t mark;
    int depth;
    level levels[KS_MAX_BUILT_DEPTH];
};

typedef ks_yaml_converter converter;

static const char OUT_OF_MEMORY[] = "not enough memory";
static const char TAG_DIRECTIVE[] = "%TAG directives are not read";

static bool refuse(converter *c, const char *problem) {
    c->problem = problem;
    return false;
}

static bool emit(converter *c, ks_text text) {
    return ks_buffer_append(&c->json, text) || refuse(c, OUT_OF_MEMORY);
}

static bool spend(converter *c, size_t bytes) {
    if (bytes > c->budget) return refuse(c, KS_ALIASES_TOO_LARGE);
    c->budget -= bytes;
    return true;
}

static level *innermost(converter *c) { return c->depth ? &c->levels[c->depth - 1] : NULL; }

static bool is_at_key(converter *c) {
    return c->depth && innermost(c)->is_mapping && !innermost(c)->wants_value;
}

/* Moves the members of the mapping at `start` to the front of `into`. Readers take the last of a
 * repeated key, so the mapping's own keys and earlier merges win, as YAML wants. */
static bool merge(converter *c, const level *into, size_t start) {
    ks_buffer *json = &c->json;
    if (json->data[start] != '{') return refuse(c, "only mappings can be merged with <<");
    if (into == c->levels && c->has_given_start) return refuse(c, KS_YAML_LATE_MERGE);
    size_t size = json->size - start - 1, front = into->start + 1;
    if (size == 1) size = 0;
    if (!spend(c, json->size - front)) return false;
    if (!ks_buffer_reserve(json, size)) return refuse(c, OUT_OF_MEMORY);
    json->data[json->size - 1] = ',';
    memmove(json->data + front + size, json->data + front, json->size - front);
    memmove(json->data + front, json->data + start + size + 1, size);
    json->size = start + size;
    return true;
}

static bool finish_document(converter *c, ks_text node) {
    ks_anchors_free(&c->anchors);
    c->has_given_start = false;
    bool is_empty = ks_is(node, "null");
    if (is_empty) c->json.size -= node.size;
    c->object_start = c->json.size;
    return is_empty || emit(c, ks_text_of("\n"));
}

static level *object_of(level *mapping) {
    return mapping->is_object ? mapping : mapping->is_metadata ? mapping - 1 : NULL;
}

static bool check_is_one_object(converter *c, const level *object) {
    if (!ks_holds_two_objects(&object->keys)) return true;
    c->mark = object->first_repeat;
    return refuse(c,
                  object == c->levels
                      ? "a second object starts here, and would hide the first; put --- before it"
                      : "a second item starts here, and would hide the first; put - before it");
}

static bool check_is_new_key(converter *c, ks_anchors *keys, ks_text key) {
    if (ks_anchors_find(keys, key)) return refuse(c, KS_YAML_REPEATED_KEY);
    return ks_anchors_add(keys, key, ks_text_of(""), 0) || refuse(c, OUT_OF_MEMORY);
}

static bool finish_key(converter *c, ks_text key) {
    level *mapping = innermost(c);
    if (key.data[0] != '"') return refuse(c, "a key must be text");
    if (c->dialect == KS_YAML_SETTINGS) {
        if (!check_is_new_key(c, &mapping->all_keys, key)) return false;
    } else if (object_of(mapping)) {
        level *object = object_of(mapping);
        if (!object->keys.has_repeat) object->first_repeat = c->mark;
        mapping->key = ks_note_key(&object->keys, key, mapping->is_metadata);
        if (!check_is_one_object(c, object)) return false;
    }
    mapping->wants_value = true;
    return emit(c, ks_text_of(":"));
}

/* Places the node that was just written from `start` on. */
static bool finish_node(converter *c, size_t start, const yaml_char_t *anchor, int height) {
    ks_text node = {c->json.data + start, c->json.size - start};
    if (c->json.size - c->object_start > KS_MAX_OBJECT_SIZE) return refuse(c, KS_OBJECT_TOO_LARGE);
    level *parent = innermost(c);
    if (!parent) return finish_document(c, node);
    if (anchor && !spend(c, node.size)) return false;
    if (anchor && !ks_anchors_add(&c->anchors, ks_text_of((const char *)anchor), node, height)) {
        return refuse(c, OUT_OF_MEMORY);
    }
    if (parent->is_list) c->object_start = c->json.size;
    if (height >= parent->height) parent->height = height + 1;
    if (is_at_key(c)) return finish_key(c, node);
    if (parent->key) {
        ks_note_value(&object_of(parent)->keys, parent->key, node);
        if (!check_is_one_object(c, object_of(parent))) return false;
    }
    parent->wants_value = false;
    parent->key = KS_KEY_OTHER;
    if (!parent->is_merging) return emit(c, ks_text_of(","));
    if (!parent->is_mapping) return merge(c, parent - 1, start);
    parent->is_merging = false;
    return merge(c, parent, start);
}

static bool is_typed(const yaml_event_t *event) {
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && (strcmp(tag, YAML_INT_TAG) == 0 || strcmp(tag, YAML_FLOAT_TAG) == 0)) return true;
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           !(tag && strcmp(tag, YAML_STR_TAG) == 0);
}

static bool on_scalar(converter *c, const yaml_event_t *event) {
    ks_text scalar = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (is_at_key(c) && ks_is(scalar, "<<") && is_typed(event)) {
        innermost(c)->wants_value = innermost(c)->is_merging = true;
        return true;
    }
    if (scalar.size > KS_MAX_OBJECT_SIZE) return refuse(c, KS_OBJECT_TOO_LARGE);
    if (!ks_buffer_reserve(&c->json, ks_escaped_bound(scalar) + KS_YAML_SCALAR_GROWTH)) {
        return refuse(c, OUT_OF_MEMORY);
    }
    size_t start = c->json.size, size = 0;
    char *json = c->json.data + start;
    if (!is_at_key(c) && is_typed(event)) {
        size = ks_yaml_scalar_to_json(scalar, c->dialect == KS_YAML_KUBERNETES, json);
    }
    c->json.size += size ? size : (size_t)(ks_write_json_string(json, scalar) - json);
    return finish_node(c, start, event->data.scalar.anchor, 0);
}

static bool on_alias(converter *c, const yaml_event_t *event) {
    const ks_anchor *anchor =
        ks_anchors_find(&c->anchors, ks_text_of((const char *)event->data.alias.anchor));
    if (!anchor) return refuse(c, "an alias names no anchor that was complete before it");
    if (c->depth + anchor->height > KS_MAX_BUILT_DEPTH) return refuse(c, KS_BUILT_TOO_DEEP);
    size_t start = c->json.size;
    return spend(c, anchor->json.size) && emit(c, anchor->json) &&
           finish_node(c, start, NULL, anchor->height);
}

/* Takes over the event's anchor, which is needed when the level closes. */
static bool on_open(converter *c, yaml_char_t **anchor, bool is_mapping) {
    if (c->depth == KS_MAX_BUILT_DEPTH) return refuse(c, KS_BUILT_TOO_DEEP);
    const level *parent = innermost(c);
    bool lists_merges = !is_mapping && parent && parent->is_mapping && parent->is_merging;
    bool is_items = parent && parent->key == KS_KEY_ITEMS;
    bool holds_objects = !is_mapping && !lists_merges && (!parent || is_items);
    /* An alias would need the whole of an anchored list. */
    bool is_list = holds_objects && (!parent || (c->depth == 1 && !*anchor));
    c->levels[c->depth++] =
        (level){.start = c->json.size,
                .anchor = *anchor,
                .height = 1,
                .is_mapping = is_mapping,
                .is_merging = lists_merges,
                .is_list = is_list,
                .holds_objects = holds_objects,
                .is_metadata = is_mapping && parent && parent->key == KS_KEY_METADATA,
                .is_object = is_mapping && (!parent || parent->holds_objects)};
    *anchor = NULL;
    return lists_merges || emit(c, ks_text_of(is_mapping ? "{" : "["));
}

static void free_level(level *closed) {
    free(closed->anchor);
    ks_anchors_free(&closed->all_keys);
}

static bool on_close(converter *c) {
    if (c->depth == 1 && ks_is_cut_list(&c->levels[0].keys)) {
        return refuse(c, "the list is cut off: no kind follows its items");
    }
    level *closed = &c->levels[--c->depth];
    bool succeeded = true;
    if (closed->is_merging) {
        innermost(c)->wants_value = innermost(c)->is_merging = false;
    } else {
        if (c->json.data[c->json.size - 1] == ',') c->json.size--;
        succeeded = emit(c, ks_text_of(closed->is_mapping ? "}" : "]")) &&
                    finish_node(c, closed->start, closed->anchor, closed->height);
    }
    free_level(closed);
    return succeeded;
}

static bool on_event(converter *c, yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT: return on_scalar(c, event);
    case YAML_ALIAS_EVENT: return on_alias(c, event);
    case YAML_MAPPING_START_EVENT: return on_open(c, &event->data.mapping_start.anchor, true);
    case YAML_SEQUENCE_START_EVENT: return on_open(c, &event->data.sequence_start.anchor, false);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT: return on_close(c);
    case YAML_DOCUMENT_START_EVENT:
        return !event->data.document_start.tag_directives.start || refuse(c, TAG_DIRECTIVE);
    case YAML_NO_EVENT: return refuse(c, OUT_OF_MEMORY);
    default: return event->type != YAML_STREAM_END_EVENT;
    }
}

/* libyaml's read handler. It also stops what libyaml would spend too much on before its next
 * event: memory on a huge scalar, and quadratic time on %TAG, which Kubernetes never uses. */
static int read_input(void *data, unsigned char *buffer, size_t room, size_t *size) {
    enum { BUILT_IN_TAGS = 2, READ_AHEAD = 64 << 10 };
    converter *c = data;
    if (c->read_for_event > KS_MAX_OBJECT_SIZE + READ_AHEAD) return refuse(c, KS_OBJECT_TOO_LARGE);
    if (c->parser.tag_directives.top - c->parser.tag_directives.start > BUILT_IN_TAGS) {
        return refuse(c, TAG_DIRECTIVE);
    }
    if (c->unread.size == 0) {
        if (!c->source(c->context, &c->unread)) return refuse(c, "its source failed");
        c->budget += c->unread.size * KS_MAX_ALIAS_GROWTH;
    }
    *size = c->unread.size < room ? c->unread.size : room;
    if (*size == 0) return true;
    memcpy(buffer, c->unread.data, *size);
    c->unread = (ks_text){c->unread.data + *size, c->unread.size - *size};
    c->read_for_event += *size;
    return true;
}

/* libyaml decodes ahead of its mark, and gives no line for a byte that it cannot decode. */
static yaml_mark_t end_of_decoded(const yaml_parser_t *parser) {
    yaml_mark_t mark = parser->mark;
    for (const yaml_char_t *p = parser->buffer.pointer; p < parser->buffer.last; p++) {
        mark.line += *p == '\n';
        mark.column = *p == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static bool parse_event(converter *c) {
    const yaml_parser_t *parser = &c->parser;
    c->read_for_event = 0;
    if (yaml_parser_parse(&c->parser, &c->event)) {
        c->mark = c->event.start_mark;
        return true;
    }
    if (c->problem) return false;
    c->mark = parser->error == YAML_READER_ERROR ? end_of_decoded(parser) : parser->problem_mark;
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t') {
        return refuse(c, "a tab cannot stand here; indent with spaces");
    }
    return refuse(c, parser->problem ? parser->problem : OUT_OF_MEMORY);
}

/* Only then is the last one known to be whole: a cut in YAML closes all that is open. */
static bool starts_item_or_document(converter *c) {
    if (c->depth == 0) return c->event.type == YAML_DOCUMENT_START_EVENT;
    return innermost(c)->is_list && c->event.type != YAML_SEQUENCE_END_EVENT;
}

static void forget_given(converter *c) {
    c->json.size = c->object_start = 0;
    c->has_given_start = c->depth > 0;
    for (int i = 0; i < c->depth; i++) c->levels[i].start = 0;
}

ks_yaml_result ks_yaml_next(converter *c, size_t enough, ks_yaml_source *source, void *context) {
    c->source = source;
    c->context = context;
    forget_given(c);
    while (!c->has_ended && (c->event.type != YAML_NO_EVENT || parse_event(c))) {
        if (c->json.size && c->json.size >= enough && starts_item_or_document(c)) break;
        c->has_ended = !on_event(c, &c->event);
        yaml_event_delete(&c->event);
    }
    if (!c->problem) return (ks_yaml_result){.json = ks_buffer_text(&c->json)};
    c->has_ended = true;
    return (ks_yaml_result){{0}, c->problem, c->mark.line + 1, c->mark.column + 1};
}

converter *ks_yaml_new(ks_yaml_dialect dialect) {
    converter *c = calloc(1, sizeof *c);
    if (!c || !yaml_parser_initialize(&c->parser)) {
        free(c);
        return NULL;
    }
    c->dialect = dialect;
    yaml_parser_set_input(&c->parser, read_input, c);
    return c;
}

void ks_yaml_free(converter *c) {
    if (!c) return;
    yaml_event_delete(&c->event);
    yaml_parser_delete(&c->parser);
    while (c->depth) free_level(&c->levels[--c->depth]);
    ks_anchors_free(&c->anchors);
    ks_buffer_free(&c->json);
    free(c);
}
