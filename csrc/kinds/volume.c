#include "kinds/kind.h"

static ks_verdict judge(ks_context *context, const ks_object *volume, ks_rule_set rules) {
    (void)rules;
    ks_text phase = ks_either(volume->status.phase, ks_text_of("Pending"));
    ks_text message =
        ks_either(volume->status.message, ks_format(context->arena, "Volume is %t", phase));
    if (ks_is(phase, "Failed")) return ks_failed("VolumeFailed", message);
    return ks_is(phase, "Pending") ? ks_in_progress("VolumePending", message) : ks_current(message);
}

const ks_kind ks_volume_kind = {
    .name = "PersistentVolume",
    .api_version = "v1",
    .plural = "persistentvolumes",
    .short_names = "pv",
    .is_cluster_scoped = true,
    .judge = judge,
    .takes_scripts = true,
};
