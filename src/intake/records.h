/* The inside of a snapshot: its files, cut into segments, and the records that start in each.
 * Records are numbered through the whole snapshot, in the order of the files. */
#pragma once

#include "intake/cell.h"
#include "intake/find.h"
#include "intake/layout.h"
#include "intake/memory.h"
#include "intake/snapshot.h"

#include <stdatomic.h>

typedef struct Part {
    InputFile input;
    Layout layout;
    size_t feed;
    uint64_t seed;       /* of its records' fingerprints */
    ptrdiff_t *field_of; /* for each of the snapshot's names, its field here, or -1 */
} Part;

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

/* A record's state. */
enum {
    RECORD_CLAIMED = 1, /* not pending */
    RECORD_TWIN = 2     /* the index holds another with the same fingerprint instead */
};

typedef struct Index Index;

struct Snapshot {
    const Delivery *delivery;
    Arena *arena;
    Source source;
    bool glance;             /* only each file's first segment is scanned */
    char decimal, delimiter; /* as stated, or 0 */
    DateOrder order;         /* as stated */

    Feeds feeds;
    SnapshotFiles files;
    LIST(Part) parts; /* in step with `files` */
    Names names;      /* of all feeds */
    Spool spool;

    Pool pool;
    Segment *segments;
    Fingerprint *block_hashes; /* one for each segment */
    Stretch *stretches;        /* room for as many */
    size_t segment_count, record_count;
    atomic_uchar *states;
    Index *index; /* NULL until it is needed */
};

/* Fills in the segments, of which `part`, `begin` and `end` are set. */
EBB_CHECKED EbbStatus scan_segments(Snapshot *snapshot, EbbError *error);

/* Shares the pending records out among `stretches`, and gives the number of those. */
size_t snapshot_plan(Snapshot *snapshot, int64_t *pending);

static inline bool record_is_pending(const Snapshot *snapshot, size_t record) {
    return !(atomic_load_explicit(&snapshot->states[record], memory_order_relaxed) &
             RECORD_CLAIMED);
}
