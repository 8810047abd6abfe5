/* Kinds by the names that kubectl takes. */
#ifndef KS_KINDS_SPELLING_H
#define KS_KINDS_SPELLING_H

#include "kinds/registry.h"

/* Its name in lower case, its plural, and then its short names. */
ks_texts ks_names_of_kind(ks_arena *arena, const ks_kind *kind);

/* Splits NAME[.QUALIFIER], in lower case. */
ks_text ks_split_kind(ks_arena *arena, ks_text spelling, ks_text *qualifier);

/* The built-in kind that NAME, NAME.GROUP or NAME.VERSION.GROUP means, or NULL. The start of a
 * group is enough. */
const ks_kind *ks_kind_spelt(ks_arena *arena, ks_text spelling);

/* Kubernetes has no rule for plurals, but without discovery English is the best guess. */
ks_text ks_guess_plural(ks_arena *arena, ks_text kind);

#endif
