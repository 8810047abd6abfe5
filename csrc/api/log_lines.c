#include "api/log_lines.h"

#include "base/escape.h"
#include "base/timestamp.h"

void ks_begin_log_answer(ks_log_position *position, bool is_tail) {
    position->partial.size = position->repeats = 0;
    position->has_new_line = false;
    position->is_tail = is_tail;
}

static ks_stamp parse_stamp(ks_text text) {
    enum { DIGITS = 9 };
    ks_stamp stamp = {ks_time_parse(text), 0};
    ks_text fraction = ks_after(text, ".");
    for (size_t i = 0; i < DIGITS; i++) {
        if (i < fraction.size && !ks_is_digit(fraction.data[i])) fraction.size = i;
        stamp.nanoseconds =
            stamp.nanoseconds * 10 + (i < fraction.size ? fraction.data[i] - '0' : 0);
    }
    return stamp;
}

static int stamp_order(ks_stamp a, ks_stamp b) {
    int order = ks_above(a.seconds, b.seconds) - ks_above(b.seconds, a.seconds);
    return order ? order : a.nanoseconds - b.nanoseconds;
}

/* An answer starts with lines that have been given. After them all is new, in whatever order. */
static bool note_if_new(ks_log_position *position, ks_stamp stamp) {
    int order = stamp_order(stamp, position->latest);
    if (!position->has_new_line && order <= 0) {
        if (order < 0 || position->is_count_unknown) return false;
        if (++position->repeats <= position->count) return false;
    }
    position->has_new_line = true;
    if (order > 0) {
        position->latest = stamp;
        position->count = 0;
        position->is_count_unknown = position->is_tail;
        position->is_tail = false;
    }
    position->count += order >= 0;
    return true;
}

static void take_line(ks_arena *arena, ks_log_position *position, ks_text stamped,
                      ks_log_lines *found) {
    ks_text time = ks_before(stamped, " ");
    ks_stamp stamp = parse_stamp(time);
    if (!ks_has(stamp.seconds)) {
        ks_texts_add(arena, &found->unstamped, stamped);
    } else if (note_if_new(position, stamp)) {
        ks_text line = ks_beyond(stamped, time.size + 1);
        if (line.size && line.data[line.size - 1] == '\r') line.size--;
        ks_texts_add(arena, &found->lines, line);
    }
}

ks_log_lines ks_read_log_piece(ks_arena *arena, ks_log_position *position, ks_text piece) {
    ks_log_lines found = {0};
    ks_buffer *partial = &position->partial;
    bool ends_line = ks_ends_with(piece, "\n");
    for (ks_text part; ks_next_part(&piece, '\n', &part);) {
        size_t room = KS_LONGEST_LOG_LINE - partial->size;
        if (part.size > room) part.size = room;
        if (piece.size == 0 && !ends_line) {
            if (!ks_buffer_append(partial, part)) arena->raise(arena->owner, (ks_text){0});
            break;
        }
        if (partial->size) part = ks_format(arena, "%t%t", ks_buffer_text(partial), part);
        partial->size = 0;
        take_line(arena, position, part, &found);
    }
    return found;
}

static char *write_line(char *to, ks_text line) {
    enum { TAB_WIDTH = 4 };
    for (ks_text part; (part = ks_before(line, "\t")).data; line = ks_beyond(line, part.size + 1))
        to = (char *)memset(ks_write_printable(to, part), ' ', TAB_WIDTH) + TAB_WIDTH;
    return ks_write_printable(to, line);
}

ks_text ks_log_text(ks_arena *arena, ks_texts lines, ks_text prefix) {
    size_t bound = 0;
    KS_EACH(ks_text, line, lines) bound += 1 + prefix.size + ks_escaped_bound(*line);
    char *start = ks_allocate(arena, bound), *to = start;
    KS_EACH(ks_text, line, lines) {
        if (line != lines.items) *to++ = '\n';
        to = write_line((char *)memcpy(to, prefix.data, prefix.size) + prefix.size, *line);
    }
    return ks_text_between(start, to);
}
