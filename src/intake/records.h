/* The inside of a snapshot: its files, cut into segments, and the records that start in each.
 * Records are numbered through the whole snapshot, in the order of the files. */
#pragma once

#include "intake/find.h"
#include "intake/format/layout.h"
#include "intake/format/unpack.h"
#include "intake/memory.h"
#include "intake/snapshot.h"
#include "intake/value/cell.h"

#include <stdatomic.h>
#include <string.h>

typedef struct Part Part;

typedef struct Segment {
    const Part *part;
    int64_t begin, end; /* the bytes in which its records start */
    int64_t start,
        stop; /* where the first of them starts, and the first after them; blanks count */
    int64_t first_line, line_count;
    size_t first, count; /* of its records */
    Fingerprint *prints;
    uint32_t *offsets; /* from `start` */
    uint32_t *lines;   /* from `first_line`; NULL if they are 0, 1, 2, ... */
} Segment;

/* Consecutive segments of one file, as one thread's piece of work. */
typedef struct Stretch {
    const Segment *from, *to;
} Stretch;

struct Part {
    InputFile input;
    Layout layout; /* with the names of columns; "" for a field that is none */
    size_t feed;
    Stretch segments;
    LIST(Segment) early; /* its first segments, if they were scanned while it was unpacked */
    uint64_t seed;       /* of its records' fingerprints */
    ptrdiff_t *field_of; /* for each of the snapshot's names, its field here, or -1 */
    size_t least_fields; /* that a record may have */
    size_t incidental;   /* fields at the end that fingerprints leave out */
    bool skips;          /* fields that are no column may hold anything */
    bool has_unnamed;    /* it has some that must be empty */
    bool keys_known;     /* of JSON Lines: no line has a key that is not learnt */
};

/* A member's name as JSON Lines writes it. */
typedef struct JsonKey {
    const char *bytes;
    size_t length;
    ptrdiff_t name; /* among the snapshot's; -1 if it is skipped */
} JsonKey;

enum { TALLY_BLANK, TALLY_LONG, TALLY_KINDS };

typedef struct Tally {
    _Atomic int64_t counts[TALLY_KINDS];
} Tally;

/* A record's state. */
enum {
    RECORD_CLAIMED = 1, /* not pending */
    RECORD_COUNTED = 2  /* in the tallies */
};

struct Snapshot {
    const Delivery *delivery;
    Arena *arena;
    Source source;
    struct InPlace *in_place; /* set if it is a table in Trino, which has no parts */
    Supply supply;            /* all 0 for files */
    Likeness known;
    bool repeats;            /* it is the known file, and is not scanned */
    bool key_ascends;        /* as integers, through all records */
    bool glance;             /* only each file's first segment is scanned */
    char decimal, delimiter; /* as stated, or 0 */
    DateOrder order;         /* as stated */

    Feeds feeds;
    SnapshotFiles files;
    LIST(Part) parts; /* in step with `files` */
    Names names;      /* of all feeds */
    Names skipped;
    LIST(JsonKey) keys;
    Tally *tallies;  /* for each declared column */
    int latest_year; /* as in Style */
    Spool spool;

    Pool pool;
    Segment *segments;
    Fingerprint *block_hashes; /* one for each segment */
    Stretch *stretches;        /* room for as many */
    size_t segment_count, record_count;
    atomic_uchar *states;
};

/* Finishes unpacking the part, and meanwhile scans most of it into `early`. */
EBB_CHECKED EbbStatus scan_early(Snapshot *snapshot, Part *part, Unpacking *unpacking,
                                 EbbError *error);
/* Sets `repeats` and, if that holds, the block hashes. */
EBB_CHECKED EbbStatus likeness_compare(Snapshot *snapshot, EbbError *error);
/* Fills in the segments, of which `part`, `begin` and `end` are set. */
EBB_CHECKED EbbStatus scan_segments(Snapshot *snapshot, EbbError *error);

/* Shares the pending records out among `stretches`, and gives the number of those. */
size_t snapshot_plan(Snapshot *snapshot, int64_t *pending);

static inline bool record_is_pending(const Snapshot *snapshot, size_t record) {
    return !(atomic_load_explicit(&snapshot->states[record], memory_order_relaxed) &
             RECORD_CLAIMED);
}

/* The segment's first pending record from `at` on; beyond its last if there is none. No claim may
 * be under way, since the states are read eight at a time. */
static inline size_t record_next_pending(const Snapshot *snapshot, const Segment *segment,
                                         size_t at) {
    for (uint64_t states; at + sizeof states <= segment->count; at += sizeof states) {
        memcpy(&states, (const void *)(snapshot->states + segment->first + at), sizeof states);
        const uint64_t pending = ~states & UINT64_C(0x0101010101010101) * RECORD_CLAIMED;
        if (pending) {
            return at + (size_t)__builtin_ctzll(pending) / 8;
        }
    }
    while (at < segment->count && !record_is_pending(snapshot, segment->first + at)) {
        at++;
    }
    return at;
}
