#include "dump/stage.h"

#include <errno.h>
#include <stdarg.h>

const char ks_no_memory[] = "not enough memory";

ks_text ks_stage_peek(ks_stage *stage, size_t least) {
    while (stage->bytes.size - stage->taken < least && !stage->has_ended) {
        ks_buffer_drop_front(&stage->bytes, stage->taken);
        stage->taken = 0;
        stage->has_ended = !stage->fill(stage);
    }
    ks_text all = ks_buffer_text(&stage->bytes);
    return (ks_text){all.data + stage->taken, all.size - stage->taken};
}

ks_text ks_stage_next(ks_stage *stage) {
    ks_text piece = ks_stage_peek(stage, KS_PIECE_SIZE);
    ks_stage_take(stage, piece.size);
    return piece;
}

const char *ks_stage_early_problem(ks_stage *stage) {
    return ks_stage_peek(stage, KS_PIECE_SIZE).size < KS_PIECE_SIZE ? stage->problem : NULL;
}

void ks_stage_close(ks_stage *stage) {
    for (; stage; stage = stage->from) {
        if (stage->release) stage->release(stage);
        ks_buffer_free(&stage->bytes);
    }
}

static bool stop(ks_stage *stage, const char *problem) {
    stage->problem = problem;
    stage->has_ended = true;
    return false;
}

char *ks_stage_room(ks_stage *stage, size_t size) {
    bool has_room = ks_buffer_reserve(&stage->bytes, size) || ks_stage_lack_memory(stage);
    return has_room ? stage->bytes.data + stage->bytes.size : NULL;
}

bool ks_stage_put(ks_stage *stage, ks_text bytes) {
    return ks_buffer_append(&stage->bytes, bytes) || ks_stage_lack_memory(stage);
}

bool ks_stage_pass(ks_stage *stage, size_t size) {
    ks_stage *from = stage->from;
    if (stage->bytes.size || size < from->bytes.size) {
        ks_stage_take(from, size);
        return ks_stage_put(stage, (ks_text){from->bytes.data + from->taken - size, size});
    }
    /* Most pieces pass whole, and then the two stages trade buffers. */
    ks_buffer empty = stage->bytes;
    stage->bytes = from->bytes;
    from->bytes = empty;
    return true;
}

bool ks_stage_repeat(ks_stage *stage, char byte, size_t count) {
    if (count == 0) return true;
    char *to = ks_stage_room(stage, count);
    if (!to) return false;
    memset(to, byte, count);
    stage->bytes.size += count;
    return true;
}

bool ks_stage_lack_memory(ks_stage *stage) { return stop(stage, ks_no_memory); }

bool ks_stage_fail(ks_stage *stage, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stage->message, sizeof stage->message, format, arguments);
    va_end(arguments);
    return stop(stage, stage->message);
}

bool ks_stage_end(ks_stage *stage, const char *problem) {
    return stop(stage, stage->from->problem ? stage->from->problem : problem);
}

static bool copy_text(ks_stage *stage) {
    ks_text *rest = &((ks_origin *)stage)->text, piece = ks_front(*rest, KS_PIECE_SIZE);
    *rest = ks_beyond(*rest, piece.size);
    return ks_stage_put(stage, piece) && rest->size;
}

ks_stage *ks_from_text(ks_origin *origin, ks_text text) {
    origin->stage.fill = copy_text;
    origin->text = text;
    return &origin->stage;
}

static bool cannot_read(ks_stage *stage, int error) {
    return ks_stage_fail(stage, "cannot read it: %s", strerror(error));
}

static bool read_file(ks_stage *stage) {
    const ks_origin *origin = (ks_origin *)stage;
    if (!origin->file) return cannot_read(stage, origin->open_error);
    char *to = ks_stage_room(stage, KS_PIECE_SIZE);
    if (!to) return false;
    clearerr(origin->file);
    size_t size = fread(to, 1, KS_PIECE_SIZE, origin->file);
    if (ferror(origin->file)) return cannot_read(stage, errno);
    stage->bytes.size += size;
    return size == KS_PIECE_SIZE;
}

static void close_file(ks_stage *stage) { fclose(((ks_origin *)stage)->file); }

ks_stage *ks_from_file(ks_origin *origin, const char *path) {
    origin->stage.fill = read_file;
    origin->file = path ? fopen(path, "rbe") : stdin;
    if (!origin->file) {
        origin->open_error = errno;
    } else if (path) {
        origin->stage.release = close_file;
        setvbuf(origin->file, NULL, _IONBF, 0);
    }
    return &origin->stage;
}
