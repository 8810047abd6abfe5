/* What the parts of core.reader share. reader.c has its methods, frames.c follows the documents in
 * its bytes, and objects.c makes an item of each object, and records.c gives or stores a record. */
#ifndef KS_BIND_READER_READER_H
#define KS_BIND_READER_READER_H

#include "base/buffer.h"
#include "bind/items.h"
#include "bind/pods.h"
#include "store/store.h"

enum { KIND_BITS = 64, VARIANTS = 4 };

/* The objects of one controller that later ones share parts with. */
typedef struct {
    ks_record *first, *variants[VARIANTS];
} family;

typedef struct {
    ks_stream stream;
    ks_buffer unconsumed, names, scratch;
    ks_reading reading;
    ks_pod_form form;    /* it borrows from the options, which are the attachment */
    bool yields_records; /* or else what `form` makes of pods */
    bool is_dump;        /* for pods: pass over other kinds, do not refuse them */
    bool is_out_of_step; /* an error left the position unknown */
    bool needs_names, notes_names, notes_times, is_selective;
    bool has_items;     /* in the current list */
    bool is_in_capture; /* whose objects are not whole, so their JSON is of no use */
    const ks_kind *default_kind;
    uint64_t kinds_with_text, only_kinds; /* by bit_of */
    ks_text only_namespace;               /* borrowed like `form` */
    size_t assumed_pods, untyped;         /* items of the current list that came before its kind */
    family families[KIND_BITS];           /* the last of each kind, by the place of its bit */
    ks_record *newest;                    /* so that it has an owner while it is given */
    ks_buffer waiting;                    /* the records of a dump from the first that is untyped */
    int64_t pod_records;                  /* that it has given */
} reader;

enum { READER_SLOT = 1, BYTES_SLOT, OUTPUT_SLOT };

/* The work of one `read`. */
typedef struct {
    reader *r;
    ks_call call;
    ks_pod_writer pods;
    ks_outlines outlines;
    ks_store *store;      /* that takes the records, or NULL */
    ks_type expected;     /* of a server's answer */
    ks_selector selector; /* of the pods to summarise or count */
    const char *start;    /* of the bytes that are being read */
    uint64_t offset;      /* of that, in the whole input */
    ks_int newest;        /* time in its pods or records */
    int count;
} batch;

/* Yields all that is complete in `bytes`, and leaves the rest there. */
void ks_read_frames(batch *b, ks_text *bytes);

/* For an object whose kind is settled, as far as it can be yet. */
void ks_yield_object(batch *b, ks_frame *frame);

/* Items that come before their list's kind wait for it, so that records leave with one, in order.
 * The second is for the end of such a list. */
void ks_yield_record(batch *b, const ks_object *object, ks_text json);
void ks_yield_waiting(batch *b, ks_type type);
void ks_drop_waiting(reader *r);

void ks_drop_family(family *it);

/* Raises a problem, if there is one. What the decoder has found malformed comes first. */
static inline void check(batch *b, ks_text problem) {
    if (b->call.input.problem)
        problem =
            ks_describe_malformed(&b->call, ks_format_name(&b->r->stream), b->start, b->offset);
    ks_raise_any(&b->call.arena, problem);
}

static inline void append_top(batch *b) { lua_rawseti(b->call.L, OUTPUT_SLOT, ++b->count); }

static inline void keep(lua_State *L, ks_buffer *buffer, ks_text bytes) {
    if (!ks_buffer_append(buffer, bytes)) luaL_error(L, "not enough memory");
}

/* Custom kinds share the bit above those of the registry. */
static inline uint64_t bit_of(const ks_kind *kind) {
    return kind->is_custom ? (uint64_t)1 << (KIND_BITS - 1) : ks_kind_bit(kind);
}

#endif
