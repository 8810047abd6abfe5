#include "dump/side_files.h"

#include "dump/form.h"
#include "dump/pattern.h"
#include "kinds/registry.h"

#include <limits.h>
#include <sys/stat.h>

static ks_text lower_name(ks_text path, char room[NAME_MAX]) {
    ks_text name = ks_back(ks_last_part(path, '/'), NAME_MAX);
    for (size_t i = 0; i < name.size; i++) room[i] = ks_to_lower(name.data[i]);
    return (ks_text){room, name.size};
}

/* Takes it off the name, with its dot. */
static ks_text take_extension(ks_text *name) {
    size_t start = name->size;
    while (start && ks_is_alphanumeric(name->data[start - 1])) start--;
    if (start == 0 || name->data[start - 1] != '.') return (ks_text){0};
    ks_text extension = ks_beyond(*name, start);
    name->size = start - 1;
    return extension;
}

ks_named_as ks_file_named_as(ks_text path) {
    char room[NAME_MAX];
    ks_text name = lower_name(path, room), last = take_extension(&name), extension = last;
    /* Only gzip is read, but a dump in another is refused by name and not lost. */
    if (ks_is_among(last, "gz zst xz bz2 zip")) extension = take_extension(&name);
    if (ks_is_among(extension, "json jsonl ndjson yaml yml pb")) return KS_NAMED_OBJECTS;
    bool says_more = ks_matches(extension, "[a-z]") || ks_mentions(name, ".log");
    return ks_is(last, "gz") && !says_more ? KS_NAMED_GZIP : KS_NAMED_OTHER;
}

bool ks_is_archive(ks_text path) {
    char room[NAME_MAX];
    ks_text name = lower_name(path, room);
    return ks_matches(name, "[^/]*.tar.?[0-9a-z]*$") || ks_ends_with(name, ".tgz") ||
           ks_ends_with(name, ".zip");
}

/* The name of its file or folder in a bundle's `cluster-resources`, such as `pvcs`. */
static ks_text resource_of(ks_text path) {
    ks_text found = {0}, folder;
    while (ks_next_part(&path, '/', &folder)) {
        if (!ks_is(folder, "cluster-resources")) continue;
        ks_text rest = ks_after_match(path, "[0-9A-Za-z-]+");
        if (rest.data) found = ks_text_between(path.data, rest.data);
    }
    return found;
}

static const ks_kind *kind_called(ks_text name) {
    for (const ks_kind *const *kind = ks_registry; *kind; kind++) {
        if (ks_same_but_for_case(name, ks_text_of((*kind)->name)) || ks_is(name, (*kind)->plural) ||
            ks_is_among(name, (*kind)->short_names))
            return *kind;
    }
    return NULL;
}

const ks_kind *ks_kind_of_file(ks_arena *arena, ks_text path) {
    ks_text resource = resource_of(path);
    if (resource.size == 0) return NULL;
    char *letters = ks_allocate(arena, resource.size);
    ks_text name = {letters, 0};
    for (size_t i = 0; i < resource.size; i++) {
        if (resource.data[i] != '-') letters[name.size++] = ks_to_lower(resource.data[i]);
    }
    const ks_kind *kind = kind_called(name);
    return kind || !ks_ends_with(name, "s") ? kind : kind_called(ks_front(name, name.size - 1));
}

static bool file_mentions(const char *path, const char *phrase) {
    ks_origin origin = {0};
    ks_stage *file = ks_from_file(&origin, path);
    size_t size = strlen(phrase);
    ks_text text;
    while ((text = ks_stage_peek(file, size)).size >= size && !ks_mentions_any(text, phrase))
        ks_stage_take(file, text.size - size + 1);
    ks_stage_close(file);
    return text.size >= size;
}

/* Custom resources are saved in both formats. Redaction leaves the JSON valid, but in YAML a value
 * that starts with its asterisks is a broken alias. */
static bool is_redacted_copy(ks_arena *arena, const char *path) {
    ks_text stem = ks_text_of(path);
    if (!ks_is(take_extension(&stem), "yaml") || !ks_is(resource_of(stem), "custom-resources"))
        return false;
    struct stat about;
    return stat(ks_c_string(arena, ks_format(arena, "%t.json", stem)), &about) == 0 &&
           S_ISREG(about.st_mode) && file_mentions(path, " ***HIDDEN***");
}

/* For text that cannot be parsed. */
static bool starts_line_with_object_key(ks_text head) {
    for (ks_text rest = ks_without_mark(head), line; ks_next_part(&rest, '\n', &line);) {
        ks_text key = ks_after_match(line, "[ \t{[-]*[\"']?");
        ks_text after = ks_after_match(key, "[A-Za-z]*");
        if (ks_matches(after, "[\"']?:") &&
            ks_is_among(ks_text_between(key.data, after.data), "apiVersion kind metadata items"))
            return true;
    }
    return false;
}

bool ks_open_unless_side_file(ks_dump_input *input, ks_input *decoder, const char *path,
                              bool is_manifest) {
    ks_arena *arena = decoder->builder.arena;
    ks_text name = ks_text_of(path);
    if (is_redacted_copy(arena, path)) return false;
    input->last = ks_from_file(&input->origin, path);
    if (!ks_unwrap_input(input)) return true;
    ks_text head = ks_stage_peek(input->last, KS_PIECE_SIZE);
    bool has_keys = starts_line_with_object_key(head);
    /* A log may well quote an object within a line. */
    if (!has_keys && !ks_streams(head) && ks_file_named_as(name) == KS_NAMED_GZIP) return false;
    has_keys = has_keys || ks_mentions_any(head, "\"apiVersion\":|\"kind\":");
    ks_convert_input(input);
    if (ks_is_protobuf(head) || ks_packed_form(head)) return true;

    const char *problem = ks_stage_early_problem(input->last);
    if (problem == ks_no_memory) return true;
    ks_text json = ks_stage_peek(input->last, KS_PIECE_SIZE);
    ks_contents contents = ks_probe(decoder, ks_without_mark(json));
    /* Manifests say what a gate waits for, so skip only a sound file that is plainly something
     * else. An empty one may be what a failed command left. */
    if (is_manifest && problem) return !input->yaml.has_only_comments;
    if (is_manifest) return contents != KS_HOLDS_OTHER || json.size >= KS_PIECE_SIZE;
    if (contents == KS_HOLDS_UNTYPED)
        return !resource_of(name).size || ks_kind_of_file(arena, name);
    return contents == KS_HOLDS_OBJECTS ||
           ((problem || contents == KS_HOLDS_MALFORMED) && has_keys);
}
