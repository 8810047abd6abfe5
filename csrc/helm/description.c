#include "helm/description.h"

#include "base/words.h"
#include "decode/json_token.h"

enum { MOST_PARTS = 12, LONGEST_SEARCH = 64 << 10, LONGEST_WORD = 300, LONGEST_INDEX = 3 };

/* Charts make the keys of these from their values. */
#define FREE_KEYS "data stringData binaryData"

/* Whole descriptions, besides "Rollback to 7". */
static const char *const plain[] = {"Install complete", "Upgrade complete",
                                    "Initial install underway", "Preparing upgrade",
                                    "Deletion in progress (or silently failed)"};

#define HOOKS                                                                                      \
    "pre-install post-install pre-upgrade post-upgrade pre-rollback post-rollback pre-delete "     \
    "post-delete"

/* Kinds of error, in Helm's words or the server's. */
#define TIMEOUTS                                                                                   \
    "timed out waiting for the condition|context deadline exceeded|not ready|"                     \
    "exceed context deadline|Progress deadline exceeded"
#define REFUSALS                                                                                   \
    "already exists|is forbidden|exceeded quota|violates PodSecurity|denied the request|"          \
    "denied request|failed calling webhook|invalid ownership metadata|no matches for kind|"        \
    "conflict with|conflicts with|field is immutable|may not change once set|"                     \
    "pod updates may not change fields|updates to statefulset spec|port is already allocated|"     \
    "name may not be empty|cannot unmarshal|illegal base64 data|unknown field|"                    \
    "Request entity too large"
#define CANCELLED "context canceled"
#define OTHER_ERRORS                                                                               \
    CANCELLED "|BackoffLimitExceeded|DeadlineExceeded|not found|Unauthorized|"                     \
              "the object has been modified|connection refused"

/* Those that follow a field's path. */
#define UNDECLARED "field not declared in schema"
#define FIELD_ERRORS                                                                               \
    UNDECLARED "|Invalid value|Required value|Unsupported value|Duplicate value|Forbidden|"        \
               "Not found|Too long|Too many|duplicate entries for key|expected string|"            \
               "expected numeric|expected boolean|expected list|expected map"

/* How objects are named. %k is a kind or its plural, %n a name, and %q one in quotes; %g is the
 * rest of a resource's name, and %* any other word. */
static const char *const object_forms[] = {
    "%k%g \"%q\"",        "\"%q\" with kind %k",         "/%n %*, Kind=%k", "/%n; %*, Kind=%k",
    "name: %n, kind: %k", "resource %k/%n/%n not ready", "%k %n failed",
};

/* Safe words, and where the description had what they stand for. */
typedef struct {
    const char *at;
    ks_text text;
    ks_object_name object;
} part;

typedef struct {
    ks_input in;
    ks_arena *arena;
    ks_text text;
    ks_rendered_list manifests;
    ks_texts keys; /* of the manifests, sorted; gathered when they are first needed */
    KS_LIST(part) parts;
} search;

static bool is_letter(char c) { return ks_is_alphanumeric(c) && !ks_is_digit(c); }

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static bool is_in_class(char c, char class) {
    switch (class) {
    case 'k': return is_letter(c);
    case 'n': return !is_one_of(c, " \",;/");
    case 'q': return c != '"';
    case 'g': return ks_is_alphanumeric(c) || is_one_of(c, ".-");
    case 'd': return ks_is_digit(c);
    case 'y': return ks_is_alphanumeric(c) || is_one_of(c, "_-"); /* a key */
    case 'w': return !is_space(c);
    default: return !is_one_of(c, " ,");
    }
}

static ks_text take(ks_text *rest, size_t size) {
    ks_text taken = ks_front(*rest, size);
    *rest = ks_beyond(*rest, size);
    return taken;
}

static ks_text take_run(ks_text *rest, char class) {
    size_t size = 0;
    while (size < rest->size && is_in_class(rest->data[size], class)) size++;
    return take(rest, size);
}

static bool take_char(ks_text *rest, char c) {
    return rest->size && *rest->data == c && take(rest, 1).size;
}

/* Takes a form off the start of `rest`, if it is there. */
static bool take_form(ks_text *rest, const char *form, ks_object_name *named) {
    ks_text left = *rest;
    for (; *form; form++) {
        if (*form != '%') {
            if (!take_char(&left, *form)) return false;
            continue;
        }
        ks_text run = take_run(&left, *++form);
        if (*form == 'k' && (named->kind = run).size == 0) return false;
        if (*form == 'n' || *form == 'q') named->name = run;
    }
    *rest = left;
    return true;
}

static part *add(search *s, const char *at, ks_text text) {
    part *added = KS_ADD(s->arena, s->parts);
    *added = (part){at, .text = text};
    return added;
}

static const char *find(const search *s, ks_text phrase) {
    return memmem(s->text.data, s->text.size, phrase.data, phrase.size);
}

static void add_hooks(search *s) {
    for (ks_text rest = ks_text_of(HOOKS), hook; ks_next_part(&rest, ' ', &hook);) {
        const char *at = find(s, ks_format(s->arena, "%t hook", hook));
        if (!at) at = find(s, ks_format(s->arena, "failed %t", hook));
        if (at) add(s, at, ks_format(s->arena, "%t hook failed", hook));
    }
}

/* This and add_field_errors return whether there were any. */
static bool add_phrases(search *s, const char *phrases) {
    size_t before = s->parts.count;
    for (ks_text rest = ks_text_of(phrases), phrase; ks_next_part(&rest, '|', &phrase);) {
        const char *at = find(s, phrase);
        if (at) add(s, at, phrase);
    }
    return s->parts.count > before;
}

static bool is_kind_or_plural(ks_text word, ks_text kind) {
    ks_text stem = {kind.data, kind.size - 1};
    return word.size <= stem.size + strlen("ies") &&
           ks_same_but_for_case(ks_front(word, stem.size), stem);
}

/* The kind and name are then the manifest's, and not the description's. */
static void add_if_own(search *s, const char *at, ks_object_name named) {
    KS_EACH(ks_rendered, manifest, s->manifests) {
        const ks_object_target *own = &manifest->fields.target;
        if (own->name.size && ks_same(own->name, named.name) && own->kind.size &&
            is_kind_or_plural(named.kind, own->kind)) {
            add(s, at, ks_label(s->arena, own->kind, own->name, (ks_text){0}))->object =
                (ks_object_name){own->kind, .name = own->name};
            return;
        }
    }
}

static void add_objects(search *s, const char *form) {
    for (ks_text rest = s->text; rest.size;) {
        const char *at = rest.data;
        ks_object_name named = {0};
        if (take_form(&rest, form, &named)) {
            add_if_own(s, at, named);
        } else if (*form != '%' || take_run(&rest, 'k').size == 0) {
            take(&rest, 1);
        }
    }
}

/* A key is a string that a colon follows. One with nothing under it may be a stray value. */
static void gather_keys(search *s, ks_text json) {
    const char *end = s->in.end = json.data + json.size;
    for (const char *p = json.data; p && (p = memchr(p, '"', (size_t)(end - p))) != NULL;) {
        ks_text key;
        if (!(p = ks_json_string(&s->in, p, &key)) || !(p = ks_json_token(p, end))) return;
        if (*p != ':' || !(p = ks_json_token(p + 1, end)) || *p == 'n') continue;
        ks_texts_add(s->arena, &s->keys, key);
        if (ks_is_among(key, FREE_KEYS)) p = ks_json_skip(&s->in, p, 0);
    }
}

static bool is_key(search *s, ks_text word) {
    if (s->keys.count == 0) {
        KS_EACH(ks_rendered, manifest, s->manifests) gather_keys(s, manifest->json);
        ks_texts_sort(s->keys);
    }
    return word.size && ks_texts_have(s->keys, word);
}

static ks_text take_index(ks_text *path) {
    ks_text rest = *path;
    size_t digits = take_char(&rest, '[') ? take_run(&rest, 'd').size : 0;
    bool is_index = digits && digits <= LONGEST_INDEX && take_char(&rest, ']');
    return take(path, is_index ? path->size - rest.size : 0);
}

/* Such as [name="main"], which holds a value. */
static void skip_selector(ks_text *path) {
    for (size_t i = 0, depth = 0; i < path->size && *path->data == '['; i++) {
        if (path->data[i] == '[') depth++;
        if (path->data[i] != ']' || --depth) continue;
        take(path, i + 1);
        return;
    }
}

/* The path as far as it is made of the manifests' keys, and of indexes. */
static ks_text known_start(search *s, ks_text path) {
    ks_texts steps = {0};
    take_char(&path, '[');
    take_char(&path, '.');
    do {
        ks_text key = take_run(&path, 'y');
        if (!is_key(s, key)) break;
        ks_texts_add(s->arena, &steps, ks_format(s->arena, "%t%t", key, take_index(&path)));
        skip_selector(&path);
    } while (take_char(&path, '.'));
    return ks_join(s->arena, steps, ".");
}

static bool add_field_errors(search *s) {
    size_t before = s->parts.count;
    for (ks_text rest = s->text; rest.size;) {
        ks_text path = take_run(&rest, 'w');
        take(&rest, 1);
        if (path.size < 2 || path.data[--path.size] != ':') continue;
        for (ks_text all = ks_text_of(FIELD_ERRORS), error; ks_next_part(&all, '|', &error);) {
            if (!ks_starts_with(rest, error)) continue;
            /* A field that no schema has may be a value that was indented wrongly. */
            while (ks_is(error, UNDECLARED) && path.size && path.data[path.size - 1] != '.')
                path.size--;
            ks_text known = known_start(s, path);
            add(s, path.data, known.size ? ks_format(s->arena, "%t: %t", known, error) : error);
        }
    }
    return s->parts.count > before;
}

/* Only a value can be a long word, so nothing is looked for in one. */
static ks_text searched_in(ks_arena *arena, ks_text description) {
    ks_texts pieces = {0};
    for (ks_text rest = ks_front(description, LONGEST_SEARCH); rest.size;) {
        ks_text word = take_run(&rest, 'w');
        ks_texts_add(arena, &pieces, word.size > LONGEST_WORD ? ks_text_of("...") : word);
        ks_texts_add(arena, &pieces, take(&rest, 1));
    }
    return ks_join(arena, pieces, "");
}

static int part_order(const void *left, const void *right) {
    const part *a = left, *b = right;
    return a->at == b->at ? ks_alphabetical_order(a->text, b->text) : a->at < b->at ? -1 : 1;
}

static void join_parts(search *s, ks_helm_revision *revision) {
    if (s->parts.count) qsort(s->parts.items, s->parts.count, sizeof(part), part_order);
    ks_texts texts = {0};
    KS_EACH(part, one, s->parts) {
        bool is_new = texts.count < MOST_PARTS;
        KS_EACH(ks_text, text, texts) is_new &= !ks_same(*text, one->text);
        if (is_new) ks_texts_add(s->arena, &texts, one->text);
        if (revision->root.name.size == 0) revision->root = one->object;
    }
    revision->summary = ks_join(s->arena, texts, "; ");
}

static void summarise(search *s, ks_helm_revision *revision) {
    add_hooks(s);
    bool is_late = add_phrases(s, TIMEOUTS), is_refused = add_phrases(s, REFUSALS);
    add_phrases(s, OTHER_ERRORS);
    for (size_t i = 0; i < KS_COUNT(object_forms); i++) add_objects(s, object_forms[i]);
    is_refused |= add_field_errors(s);
    join_parts(s, revision);
    if (!revision->has_failed || ks_mentions(s->text, CANCELLED)) return;
    /* A webhook can time out, and the status of what was not ready can quote a refusal. */
    is_refused &= !ks_mentions_any(s->text, "not ready. |not ready, ");
    revision->outcome = ks_text_of(is_refused ? "refused" : is_late ? "timeout" : "");
}

void ks_summarise_description(ks_input in, ks_text description, ks_rendered_list manifests,
                              ks_helm_revision *revision) {
    revision->has_failed = ks_is(revision->status, "failed");
    if (description.size == 0) return;
    ks_text rest = description;
    ks_object_name said = {0};
    if (take_form(&rest, "%k \"%q\" failed", &said)) {
        revision->has_failed |= ks_is(revision->status, "superseded");
        /* A failed install has the second form too, but it is the first revision. */
        revision->is_rollback =
            revision->has_failed &&
            (ks_is(said.kind, "Rollback") || (ks_is(said.kind, "Release") && revision->number > 1));
    }
    rest = description;
    bool is_plain = false;
    if (take_form(&rest, "Rollback to ", &said)) {
        ks_text number = take_run(&rest, 'd');
        is_plain = number.size && rest.size == 0;
        if (is_plain) revision->back_to = ks_int_parse(number);
    }
    for (size_t i = 0; i < KS_COUNT(plain); i++) is_plain |= ks_is(description, plain[i]);
    if (is_plain) {
        revision->summary = description;
        return;
    }
    ks_arena *arena = in.builder.arena;
    summarise(&(search){in, arena, searched_in(arena, description), .manifests = manifests},
              revision);
}
