/* Keeps untrusted text from being syntax in an output format. */
#ifndef KS_RENDER_QUOTE_H
#define KS_RENDER_QUOTE_H

#include "base/arena.h"

typedef enum {
    KS_MARKUP,         /* a line of HTML or XML: content, or an attribute's value */
    KS_MARKDOWN,       /* with no link, emoji, mention or reference to an issue either */
    KS_METRIC_LABEL,   /* its value, for Prometheus */
    KS_GITHUB_MESSAGE, /* of a workflow command. These two take lines that are printable */
    KS_GITHUB_PROPERTY,
} ks_syntax;

ks_text ks_quote(ks_arena *arena, ks_text text, ks_syntax syntax);

#endif
