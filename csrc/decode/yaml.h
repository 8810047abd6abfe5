/* YAML to JSON through libyaml, so that one set of readers serves both. The JSON has a line for
 * each document that is not empty. It comes in pieces, so that a list may be of any size. */
#ifndef KS_DECODE_YAML_H
#define KS_DECODE_YAML_H

#include "base/text.h"

/* Gives the next bytes, which must last until it is called again; none at the end. False if it
 * has failed. It must return, since libyaml is in the middle of a token. */
typedef bool ks_yaml_source(void *context, ks_text *piece);

typedef struct {
    ks_text json;        /* empty at the end; it lasts until the next call */
    const char *problem; /* NULL on success. It never quotes the input, which may hold a secret. */
    size_t line, column;
} ks_yaml_result;

/* For printf, with a result's line, column and problem. */
#define KS_YAML_FAILURE "cannot read the YAML at line %zu, column %zu: %s"

typedef enum {
    KS_YAML_KUBERNETES, /* as kubectl reads it, unless that would lose an object */
    KS_YAML_SETTINGS,   /* no key may be repeated, and numbers are JSON's */
} ks_yaml_dialect;

typedef struct ks_yaml_converter ks_yaml_converter;

/* The one problem that depends on where pieces end. */
#define KS_YAML_LATE_MERGE "<< must come before the items of a long list"

#define KS_YAML_REPEATED_KEY "this key is repeated, and would hide the first; is a - missing?"

/* NULL when memory runs out. */
ks_yaml_converter *ks_yaml_new(ks_yaml_dialect dialect);
void ks_yaml_free(ks_yaml_converter *converter);

/* Converts until it has `enough` bytes and another document or item of a list starts. */
ks_yaml_result ks_yaml_next(ks_yaml_converter *converter, size_t enough, ks_yaml_source *source,
                            void *context);

#endif
