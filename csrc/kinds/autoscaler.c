#include "kinds/autoscaler.h"

#include "base/timestamp.h"
#include "decode/json.h"
#include "kinds/kind.h"

typedef struct {
    ks_text conditions, target_kind, target_name;
} autoscaler;

/* clang-format off */
static const ks_schema schema = KS_OWN_SCHEMA(sizeof(autoscaler),
    KS_OWN_OBJECT("metadata", KS_RULED,
        KS_OWN_OBJECT("annotations", KS_LENIENT,
            KS_OWN_OPTIONAL(autoscaler, TEXT, "autoscaling.alpha.kubernetes.io/conditions", conditions))),
    KS_OWN_OBJECT("spec", KS_RULED,
        KS_OWN_OBJECT("scaleTargetRef", KS_LENIENT,
            KS_OWN_OPTIONAL(autoscaler, TEXT, "kind", target_kind),
            KS_OWN_OPTIONAL(autoscaler, TEXT, "name", target_name))));
/* clang-format on */

/* Zeroed if it has none. autoscaling/v1 keeps its conditions as JSON in an annotation. */
static ks_condition condition_of(ks_arena *arena, const ks_object *object, const char *type) {
    const autoscaler *own = object->own;
    const ks_condition *plain = ks_condition_of(object, type, NULL);
    if (plain) return *plain;
    ks_value list = ks_json_value(arena, own->conditions);
    ks_values annotated = ks_children(&list);
    KS_EACH(ks_value, c, annotated) {
        if (!ks_is(ks_string_at(c, "type"), type)) continue;
        return (ks_condition){ks_text_of(type), ks_string_at(c, "status"),
                              ks_string_at(c, "reason"), ks_string_at(c, "message"),
                              .changed = ks_time_parse(ks_string_at(c, "lastTransitionTime"))};
    }
    return (ks_condition){0};
}

static bool is_unable(const ks_condition *able) {
    return ks_is(able->status, "False") && !ks_starts_with(able->reason, ks_text_of("Backoff"));
}

static bool is_blank(const ks_object *object) {
    const autoscaler *own = object->own;
    return object->status.conditions.count == 0 && own->conditions.size == 0;
}

static ks_verdict judge(ks_context *context, const ks_object *object, ks_rule_set rules) {
    (void)rules;
    ks_condition able = condition_of(context->arena, object, "AbleToScale");
    if (is_unable(&able)) return ks_verdict_by(KS_IN_PROGRESS, &able);
    return ks_current(
        ks_text_of(is_blank(object) ? "Autoscaler exists" : "Autoscaler can scale its target"));
}

void ks_warn_if_without_metrics(ks_arena *arena, const ks_object *object, ks_verdict *verdict) {
    ks_condition active = condition_of(arena, object, "ScalingActive");
    if (ks_is(active.status, "False") && !ks_is(active.reason, "ScalingDisabled"))
        ks_warn(arena, verdict, "NoMetrics", ks_either(active.message, active.reason));
}

static void warn(ks_context *context, const ks_object *object, ks_verdict *verdict) {
    if (is_blank(object)) {
        /* Its controller first looks at it after a whole period, which is 15 s by default. */
        ks_warn(context->arena, verdict, "NoMetrics",
                ks_text_of("Its controller has not looked at it yet"));
    }
    ks_warn_if_without_metrics(context->arena, object, verdict);
}

static bool blame(const ks_query *q, ks_diagnosis *d) {
    const autoscaler *own = d->object->own;
    ks_condition able = condition_of(q->context->arena, d->object, "AbleToScale");
    if (!is_unable(&able)) return false;
    d->hint =
        ks_format(q->context->arena,
                  "Correct its scaleTargetRef, or make sure that %t %t exists and can be scaled.",
                  own->target_kind, own->target_name);
    return ks_blame_condition(d, KS_CAUSE_CONFIG_ERROR, &able);
}

const ks_kind ks_autoscaler_kind = {
    .name = "HorizontalPodAutoscaler",
    .api_version = "autoscaling/v2",
    .plural = "horizontalpodautoscalers",
    .is_in_all = true,
    .short_names = "hpa",
    .schema = &schema,
    .judge = judge,
    .warn = warn,
    .takes_scripts = true,
    .blame = blame,
};
