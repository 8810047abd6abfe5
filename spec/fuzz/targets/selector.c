/* The input is a line with a label selector, a line with a field selector, and then objects. */
#include "../trial.h"

#include "bind/items.h"
#include "store/selector.h"

/* A block of its exact size, so that ASan sees a read past its end. */
static ks_text take_line(ks_text *rest) {
    const char *end = memchr(rest->data, '\n', rest->size);
    size_t size = end ? (size_t)(end - rest->data) : rest->size, taken = size + (end != NULL);
    char *line = malloc(size);
    REQUIRE(line);
    memcpy(line, rest->data, size);
    *rest = (ks_text){rest->data + taken, rest->size - taken};
    return (ks_text){line, size};
}

static bool selects(trial *t, ks_selector selector, ks_candidate candidate) {
    ks_text problem = {0};
    bool is_selected = ks_selects(&t->arena, &selector, candidate, &problem);
    note_text(t, problem);
    REQUIRE(!is_selected || problem.size == 0);
    return is_selected;
}

/* A streamed object must match as it does in a store, where its JSON may be deflated. */
static void match(trial *t, ks_selector selector, const ks_object *object, ks_text json,
                  ks_record **previous) {
    note_text(t, ks_check_selector(&t->arena, &selector, object->kind, object->type));
    ks_candidate streamed = {object, NULL, json};
    bool is_selected = selects(t, selector, streamed);
    REQUIRE(is_selected == (selects(t, (ks_selector){.labels = selector.labels}, streamed) &&
                            selects(t, (ks_selector){.fields = selector.fields}, streamed)));
    if (json.size == 0) return;

    /* Each object shares what it can with the one before, if that is of its kind. */
    ks_record *base = *previous && (*previous)->object.type == object->type ? *previous : NULL;
    ks_record *record = ks_new_record(&t->arena, *object, json, base);
    ks_record *similar = ks_new_record(&t->arena, record->object, json, NULL);
    ks_record *eldest = NULL;
    ks_release(ks_deflated(&t->arena, record, similar, &eldest));
    ks_record *deflated = ks_deflated(&t->arena, record, similar, &eldest);
    ks_release(eldest);
    ks_assign(previous, similar);
    REQUIRE(is_selected == selects(t, selector, (ks_candidate){&record->object, record, {0}}));
    REQUIRE(is_selected == selects(t, selector, (ks_candidate){&deflated->object, deflated, {0}}));
    ks_release(deflated);
    ks_release(similar);
    ks_release(record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ks_text rest = {(const char *)data, size};
    ks_selector selector = {.labels = take_line(&rest)};
    selector.fields = take_line(&rest);

    trial t;
    ks_input input = input_of_every_field(&t.arena, ks_skip_paths()->skip);
    begin_trial(&t);
    note_text(&t, ks_check_selector(&t.arena, &selector, ks_text_of("Pod"), &ks_pod_kind));
    ks_stream stream = {0};
    ks_record *previous = NULL;
    while (!input.problem) {
        ks_frame frame;
        ks_stream_event event = ks_stream_next(&stream, &input, &rest, &frame);
        if (event == KS_STREAM_SHORT || event == KS_STREAM_MALFORMED) break;
        if (event == KS_STREAM_STATUS || event == KS_STREAM_LIST_END) continue;
        ks_text json = ks_json_of(&stream, &frame);
        ks_inherit_type(&frame.object, ks_item_type(&stream.head));
        ks_read_as_its_kind(&input, &frame.object, NULL, json);
        if (!input.problem) match(&t, selector, &frame.object, json, &previous);
    }
    ks_release(previous);
    end_trial(&t);
    free((char *)selector.labels.data);
    free((char *)selector.fields.data);
    return 0;
}
