#include "dump/form.h"

#include "decode/protobuf.h"
#include "dump/pattern.h"
#include "dump/unpack.h"

#define INDENT KS_SPACE "*"
#define TABLE "kubectl's table output; "
#define KUBECTL_ERROR "an error from kubectl; fix that, then "
#define KUBECTL_STDERR "kubectl's standard error; save its output again without 2>&1"

enum { SNIFFED_SIZE = 1024, TAR_MAGIC_AT = 257 };

/* In each list, the first that matches counts. */
static const ks_other_form PACKED[] = {
    {KS_GZIP_MAGIC, .description = "gzip-compressed data; unpack it first, as with gunzip"},
    {"PK\3\4", .description = "a zip archive; unpack it first, as with unzip"},
    {"(\265/\375", .description = "zstd-compressed data; unpack it first, as with unzstd"},
    {"\3757zXZ", .description = "xz-compressed data; unpack it first, as with unxz"},
    {"BZh[0-9]1AY", .description = "bzip2-compressed data; unpack it first, as with bunzip2"},
    {"ustar[^\1-\37!-\377]", "a tar archive; unpack it first, as with tar xf",
     .offset = TAR_MAGIC_AT},
    {0},
};

static const ks_other_form OTHERS[] = {
    {INDENT "<[!?A-Za-z]", "an HTML or XML page, perhaps an error from a proxy; ",
     .needs_advice = true},
    {INDENT "/[/*]", .description = "JSON with a comment; remove it"},
    {INDENT "```", .description = "Markdown; remove the lines of backticks"},
    {INDENT "NAME[A-Z]*  ", TABLE, .needs_advice = true},
    {INDENT "LAST SEEN  ", TABLE, .needs_advice = true},
    {INDENT "Name:   ", "the output of kubectl describe; ", .needs_advice = true},
    {INDENT "No resources found", "kubectl's notice that it found nothing; ", .needs_advice = true},
    {INDENT "Error from server", KUBECTL_ERROR, .needs_advice = true},
    {INDENT "error: ", KUBECTL_ERROR, .needs_advice = true},
    {INDENT "The connection to the server", KUBECTL_ERROR, .needs_advice = true},
    {INDENT "Unable to connect to the server", KUBECTL_ERROR, .needs_advice = true},
    {INDENT "Warning: ", .description = KUBECTL_STDERR},
    {"[IWE][0-9][0-9][0-9][0-9] [0-9][0-9]:", .description = KUBECTL_STDERR},
    {INDENT "NAME: ",
     .description = "Helm's release notes; helm get manifest RELEASE prints its manifests"},
    {INDENT "[^\t-\r #\"][^\n\"]*kubectl [^\n]*-o ?[jy][sa][om][nl]",
     .description = "a paste that starts with a shell prompt; keep only what kubectl printed"},
    {"[\1-\377]*" KS_NUL, "binary data; ", .needs_advice = true},
    {0},
};

bool ks_is_protobuf(ks_text head) { return ks_starts_with(head, KS_PROTOBUF_MAGIC); }

bool ks_streams(ks_text head) {
    if (ks_is_protobuf(head)) return true;
    /* A brace or bracket also opens YAML's flow style, but there a bare word follows. */
    ks_text rest = ks_after_match(ks_without_mark(head), INDENT "[[{][[{\t-\r ]*");
    bool is_word = ks_matches(rest, "[A-Za-z#']") || ks_matches(rest, KS_NUL);
    return rest.data && (!is_word || ks_matches(rest, "null"));
}

static const ks_other_form *recognise(ks_text head, const ks_other_form *form) {
    ks_text start = ks_without_mark(ks_front(head, SNIFFED_SIZE));
    while (form->pattern && !ks_matches(ks_beyond(start, form->offset), form->pattern)) form++;
    return form->pattern ? form : NULL;
}

const ks_other_form *ks_packed_form(ks_text head) { return recognise(head, PACKED); }

const ks_other_form *ks_other_form_of(ks_text head) {
    const ks_other_form *packed = ks_packed_form(head);
    return packed ? packed : recognise(head, OTHERS);
}
