#include "rules/image.h"

typedef struct {
    ks_text registry, path, tag, digest;
} reference;

static reference parse(ks_text image) {
    ks_text name = ks_either(ks_before(image, "@"), image), first = ks_before(name, "/");
    bool has_registry =
        ks_mentions(first, ".") || ks_mentions(first, ":") || ks_is(first, "localhost");
    if (has_registry) name = ks_after(name, "/");
    if (!has_registry || ks_is(first, "index.docker.io")) first = ks_text_of("docker.io");
    if (ks_is(ks_before(name, "/"), "library")) name = ks_after(name, "/");
    return (reference){first, ks_either(ks_before(name, ":"), name), ks_after(name, ":"),
                       ks_after(image, "@")};
}

/* A mirror may keep each registry's images under a prefix. */
static bool lies_under_prefix(ks_text path, ks_text original) {
    while (path.size > original.size) path = ks_after(path, "/");
    return ks_same(path, original);
}

bool ks_is_same_image(ks_text wanted_image, ks_text live_image) {
    /* A template may leave it blank, for a trigger or an injector to fill in. */
    if (wanted_image.size == 0 || ks_is_among(wanted_image, "auto") || ks_is(wanted_image, " "))
        return true;
    const reference wanted = parse(wanted_image), live = parse(live_image);
    if (wanted.digest.size) return ks_same(wanted.digest, live.digest);
    const ks_text latest = ks_text_of("latest");
    bool is_resolved = live.digest.size && live.tag.size == 0;
    bool is_mirrored = !ks_same(wanted.registry, live.registry);
    return (is_mirrored ? lies_under_prefix : ks_same)(live.path, wanted.path) &&
           (is_resolved || ks_same(ks_either(wanted.tag, latest), ks_either(live.tag, latest)));
}
