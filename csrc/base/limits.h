/* The bounds on input. Lists have none: they stream. */
#ifndef KS_BASE_LIMITS_H
#define KS_BASE_LIMITS_H

#include <stddef.h>

#define KS_MAX_OBJECT_SIZE ((size_t)32 << 20)
#define KS_MAX_SKIPPED_DEPTH 10000
#define KS_MAX_BUILT_DEPTH 1000
#define KS_MAX_ALIAS_GROWTH 100
#define KS_MAX_TABLE_VALUES 1000000
#define KS_MAX_PATH_VISITS 5000000

#define KS_OBJECT_TOO_LARGE "an object is larger than the limit of 32 MiB"
#define KS_SKIPPED_TOO_DEEP "nesting is deeper than the limit of 10000 levels"
#define KS_BUILT_TOO_DEEP "nesting is deeper than the limit of 1000 levels"
#define KS_ALIASES_TOO_LARGE "aliases expand past the limit of 100 times the input's size"
#define KS_TOO_MANY_VALUES "status holds more than the limit of 1000000 values"
#define KS_TOO_MANY_VISITS "it looks at more than the limit of 5000000 values in one object"
#define KS_SELECTION_TOO_LARGE "it selects more than the limit of 32 MiB in one object"

#endif
