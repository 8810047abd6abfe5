#include "kinds/spelling.h"

ks_texts ks_names_of_kind(ks_arena *arena, const ks_kind *kind) {
    ks_texts names = {0};
    ks_texts_add(arena, &names, ks_lower_case(arena, ks_text_of(kind->name)));
    ks_texts_add(arena, &names, ks_text_of(kind->plural));
    return ks_with_words(arena, names, kind->short_names);
}

ks_text ks_split_kind(ks_arena *arena, ks_text spelling, ks_text *qualifier) {
    ks_text name = *qualifier = ks_lower_case(arena, spelling);
    ks_next_part(qualifier, '.', &name);
    return name;
}

static bool answers_to(const ks_kind *kind, ks_text name, ks_text qualifier) {
    bool has_name = ks_same_but_for_case(name, ks_text_of(kind->name)) ||
                    ks_is(name, kind->plural) || ks_is_among(name, kind->short_names);
    if (!has_name) return false;
    ks_text api_version = ks_text_of(kind->api_version);
    ks_text version = ks_either(ks_after(api_version, "/"), api_version);
    if (ks_same(ks_before(qualifier, "."), version)) qualifier = ks_after(qualifier, ".");
    return ks_starts_with(ks_group_of(api_version), qualifier);
}

const ks_kind *ks_kind_spelt(ks_arena *arena, ks_text spelling) {
    ks_text qualifier, name = ks_split_kind(arena, spelling, &qualifier);
    const ks_kind *const *kind = ks_registry;
    while (*kind && !answers_to(*kind, name, qualifier)) kind++;
    return *kind;
}

ks_text ks_guess_plural(ks_arena *arena, ks_text kind) {
    ks_text name = ks_lower_case(arena, kind);
    if (name.size > 1 && ks_ends_with(name, "y") &&
        !ks_is_one_of(name.data[name.size - 2], "aeiou"))
        return ks_format(arena, "%ties", (ks_text){name.data, name.size - 1});
    bool takes_es = (name.size && ks_is_one_of(name.data[name.size - 1], "sxz")) ||
                    ks_ends_with(name, "ch") || ks_ends_with(name, "sh");
    return ks_format(arena, takes_es ? "%tes" : "%ts", name);
}
