#include "report/shape.h"

#define LIST_OF(shape) (&(const ks_shape){KS_SHAPE_LIST, .each = &(shape)})
#define FIELDS(...) KS_SHAPE_OBJECT, .fields = ((const ks_shape_fields[]){__VA_ARGS__, {0}})

static const ks_shape text = {.type = KS_SHAPE_TEXT}, boolean = {.type = KS_SHAPE_BOOLEAN},
                      number = {.type = KS_SHAPE_NUMBER}, whole = {.type = KS_SHAPE_WHOLE},
                      object = {.type = KS_SHAPE_OBJECT}, any = {.type = KS_SHAPE_ANY};

static const ks_shape counts = {KS_SHAPE_OBJECT, .each = &whole};
static const ks_shape step = {FIELDS({"kind name reason message", &text}), {"kind"}};
static const ks_shape named = {FIELDS({"kind namespace name", &text}), {"kind"}};
static const ks_shape warning = {FIELDS({"reason message", &text}), {"reason"}};
static const ks_shape setting = {FIELDS({"path value message", &text}), {"path"}};
static const ks_shape change = {FIELDS({"path from to", &text}, {"added removed", &boolean}),
                                {"path"}};
static const ks_shape release = {FIELDS({"name", &text}, {"revision", &whole}),
                                 {"name", "revision"}};
static const ks_shape command = {FIELDS({"name", &text}, {"exit_code", &whole}), {"name"}};
static const ks_shape dump_time = {FIELDS({"now seen_until", &whole}, {"from", &text})};
static const ks_shape tally = {FIELDS({"by_status by_phase by_cause", &counts}, {"total", &whole}),
                               {"total"}};

static const ks_shape incident = {
    FIELDS({"cause fault detail hint", &text}, {"root", &named}, {"items", LIST_OF(named)}),
    {"cause", "items"},
};

static const ks_shape diagnosis = {
    FIELDS({"kind namespace name status reason message basis cause fault detail hint", &text},
           {"pod container action owner_kind owner_name waiting_on failed_indexes", &text},
           {"selector unmet group logs logs_error logs_run", &text},
           {"since exit_code restarts affected_pods revision previous_revision serving", &whole},
           {"done serving_mixed", &boolean}, {"conditions", LIST_OF(object)},
           {"evidence", LIST_OF(step)}, {"warnings", LIST_OF(warning)},
           {"changes", LIST_OF(change)}, {"missing", LIST_OF(text)}, {"field", &setting},
           {"root", &named}, {"in_release", &release}, {"last_job", &diagnosis}),
    {"kind", "status"},
};

const ks_shape ks_report_shape = {
    FIELDS({"context cluster server", &text}, {"format_version now total", &whole},
           {"dump_time", &dump_time}, {"by_status by_cause", &counts}, {"pods", &tally},
           {"items", LIST_OF(diagnosis)}, {"incidents", LIST_OF(incident)},
           {"missing refused", LIST_OF(text)}, {"has_policy", &boolean},
           {"warnings", LIST_OF(warning)}),
    {"items"},
};

const ks_shape ks_result_shape = {
    FIELDS({"context cluster server code message", &text}, {"now revision", &whole},
           {"dump_time", &dump_time}, {"elapsed", &number}, {"command", &command},
           {"culprit", &diagnosis}, {"targets", LIST_OF(diagnosis)}),
    {"code"},
};

const ks_shape *ks_shape_within(const ks_shape *shape, ks_text name) {
    for (const ks_shape_fields *fields = shape->fields; fields && fields->names; fields++) {
        if (ks_is_among(name, fields->names)) return fields->shape;
    }
    return shape->each ? shape->each : &any;
}

const char *ks_shape_name(ks_shape_type type) {
    static const char *const names[] = {
        [KS_SHAPE_TEXT] = "a string",    [KS_SHAPE_BOOLEAN] = "true or false",
        [KS_SHAPE_NUMBER] = "a number",  [KS_SHAPE_WHOLE] = "a whole number",
        [KS_SHAPE_LIST] = "a list",      [KS_SHAPE_OBJECT] = "an object",
        [KS_SHAPE_ANY] = "a JSON value",
    };
    return names[type];
}
