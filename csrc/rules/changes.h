/* The differences between two pod templates. */
#ifndef KS_RULES_CHANGES_H
#define KS_RULES_CHANGES_H

#include "model/settings.h"
#include "rules/cause.h"

/* What can be a secret, or is a whole item of a list, has neither `from` nor `to`. */
typedef struct {
    ks_text path, from, to;
    bool is_added, is_removed;
} ks_change;

typedef KS_LIST(ks_change) ks_changes;

typedef struct {
    ks_map labels;
    ks_value annotations, spec;
} ks_parsed_template;

/* Defaults, and the order of a list's items, do not count. */
ks_changes ks_compare_templates(ks_arena *arena, const ks_parsed_template *before,
                                const ks_parsed_template *after);

/* Puts first those that bear on the cause, and on the field to fix if there is one. */
ks_changes ks_order_changes(ks_arena *arena, ks_changes changes, const ks_blame *blame,
                            ks_text field);

/* A probe's path, without the query that may hold a token. */
ks_text ks_without_query(ks_arena *arena, ks_text path);

/* An image, without a login that was written into its name. */
ks_text ks_without_login(ks_arena *arena, ks_text image);

/* Gives a secret a placeholder, which is the same for equal values. */
typedef struct ks_hider {
    ks_arena *arena;
    ks_text (*hide)(struct ks_hider *hider, ks_text secret);
} ks_hider;

/* These hide what the functions above never show, and leave their results as they were. */
ks_text ks_hide_query(ks_hider *hider, ks_text path);
ks_text ks_hide_login(ks_hider *hider, ks_text image);
ks_value ks_hide_in_spec(ks_hider *hider, const ks_value *spec);
ks_value ks_hide_in_annotations(ks_hider *hider, const ks_value *annotations);

#endif
