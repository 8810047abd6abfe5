#include "decode/framing.h"

#include "decode/json_token.h"

const char *ks_measure_json(ks_json_position *position, ks_input *in, const char *p) {
    ks_skip *skip = &position->skip;
    if (!position->is_measuring) *skip = ks_json_start_skip(0);
    const char *end = NULL, *resume = p + 1 + skip->scanned;
    if (*p == '{' || *p == '[') {
        end = ks_json_nested(in, p, skip);
    } else {
        bool is_string = *p == '"';
        resume =
            is_string ? ks_json_string_rest(resume, in->end) : ks_json_word_end(resume, in->end);
        skip->scanned = (size_t)(resume - p - 1);
        if (resume < in->end && !is_string) end = ks_json_word(in, p);
        if (resume < in->end && is_string && *resume == '"') end = resume + 1;
    }
    position->is_measuring = !end;
    return end;
}

void ks_start_list_head(ks_list_head *head) {
    head->kind.size = head->api_version.size = 0;
    head->resource_version.size = head->next_page.size = 0;
    head->remaining = (ks_int){0};
}

bool ks_keep_text(ks_input *in, const char *at, ks_kept_text *kept, ks_text text) {
    if (text.size > sizeof kept->data)
        return ks_reject(in, at, "a kind, version or page token is longer than 4096 bytes");
    if (text.size) memcpy(kept->data, text.data, text.size);
    kept->size = text.size;
    return true;
}

bool ks_keep_list_metadata(ks_input *in, const char *at, ks_list_head *head,
                           const ks_list_metadata *metadata) {
    /* A page token that was passed over would make the list look complete. */
    if (ks_take_flaws(&in->builder).count)
        return ks_reject(in, at, "the list's metadata has a value of the wrong type");
    head->remaining = metadata->remaining;
    return ks_keep_text(in, at, &head->resource_version, metadata->resource_version) &&
           ks_keep_text(in, at, &head->next_page, metadata->next_page);
}
