#include "dump/unpack.h"

#include "dump/pattern.h"

#include <errno.h>
#include <stdint.h>

static bool inflate_some(ks_stage *stage) {
    ks_gzip *gzip = (ks_gzip *)stage;
    z_stream *stream = &gzip->stream;
    ks_text packed = ks_front(ks_stage_peek(stage->from, 1), KS_PIECE_SIZE);
    if (gzip->is_whole && packed.size == 0) return ks_stage_end(stage, NULL);
    /* Several gzip files that are joined make one. */
    if (gzip->is_whole) inflateReset(stream);
    stream->next_in = (const Bytef *)packed.data;
    stream->avail_in = (uInt)packed.size;
    stream->next_out = (Bytef *)ks_stage_room(stage, KS_PIECE_SIZE);
    stream->avail_out = KS_PIECE_SIZE;
    int result = stream->next_out ? inflate(stream, Z_NO_FLUSH) : Z_MEM_ERROR;
    gzip->is_whole = result == Z_STREAM_END;
    if (result == Z_BUF_ERROR) return ks_stage_end(stage, "the gzip data is cut off");
    if (result == Z_MEM_ERROR) return ks_stage_lack_memory(stage);
    if (result != Z_OK && result != Z_STREAM_END) {
        return ks_stage_fail(stage, "the gzip data is corrupt: %s",
                             stream->msg ? stream->msg : zError(result));
    }
    ks_stage_take(stage->from, packed.size - stream->avail_in);
    stage->bytes.size += KS_PIECE_SIZE - stream->avail_out;
    return true;
}

static void end_gzip(ks_stage *stage) { inflateEnd(&((ks_gzip *)stage)->stream); }

ks_stage *ks_undo_gzip(ks_gzip *gzip, ks_stage *from) {
    enum { GZIP_ONLY = MAX_WBITS + 16 };
    if (!ks_matches(ks_stage_peek(from, strlen(KS_GZIP_MAGIC)), KS_GZIP_MAGIC)) return from;
    gzip->stage = (ks_stage){.fill = inflate_some, .from = from, .release = end_gzip};
    if (inflateInit2(&gzip->stream, GZIP_ONLY) != Z_OK) ks_stage_lack_memory(&gzip->stage);
    return &gzip->stage;
}

enum { LONGEST_CHARACTER = 4 };

static bool convert_some(ks_stage *stage) {
    enum { MOST_GROWTH = 2 };
    ks_text wide = ks_stage_peek(stage->from, LONGEST_CHARACTER);
    if (wide.size == 0) return ks_stage_end(stage, NULL);
    size_t left = wide.size, room = wide.size * MOST_GROWTH;
    char *from = (char *)wide.data, *to = ks_stage_room(stage, room);
    if (!to) return false;
    size_t result = iconv(((ks_utf16 *)stage)->converter, &from, &left, &to, &room);
    if (result == (size_t)-1 && errno != EINVAL)
        return ks_stage_fail(stage, "cannot read the UTF-16 text: it has an invalid character");
    ks_stage_take(stage->from, wide.size - left);
    stage->bytes.size = (size_t)(to - stage->bytes.data);
    return left < wide.size || ks_stage_end(stage, "the UTF-16 text is cut off");
}

static void end_utf16(ks_stage *stage) { iconv_close(((ks_utf16 *)stage)->converter); }

static const char *utf16_of(ks_text head) {
    if (ks_matches(head, "\377\376") || ks_matches(head, "[\t-~]" KS_NUL "[\t-~]" KS_NUL))
        return "UTF-16LE";
    if (ks_matches(head, "\376\377") || ks_matches(head, KS_NUL "[\t-~]" KS_NUL "[\t-~]"))
        return "UTF-16BE";
    return NULL;
}

ks_stage *ks_undo_utf16(ks_utf16 *utf16, ks_stage *from) {
    const char *encoding = utf16_of(ks_stage_peek(from, LONGEST_CHARACTER));
    if (!encoding) return from;
    utf16->stage = (ks_stage){.fill = convert_some, .from = from};
    utf16->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)utf16->converter == -1) {
        ks_stage_fail(&utf16->stage, "cannot read the UTF-16 text: iconv cannot convert it here");
    } else {
        utf16->stage.release = end_utf16;
    }
    return &utf16->stage;
}

ks_text ks_without_mark(ks_text text) {
    ks_text mark = ks_text_of("\357\273\277");
    return ks_starts_with(text, mark) ? ks_beyond(text, mark.size) : text;
}
