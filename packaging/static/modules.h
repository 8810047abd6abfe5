/* What precompile.lua writes. */
#ifndef KS_STATIC_MODULES_H
#define KS_STATIC_MODULES_H

#include <stddef.h>

typedef struct {
    const char *name; /* as `require` takes it; NULL ends the list */
    const unsigned char *bytecode;
    size_t size;
} ks_module;

extern const ks_module ks_modules[];

/* The name and version of each library that is linked in, each after a line break. */
extern const char ks_libraries[];

#endif
