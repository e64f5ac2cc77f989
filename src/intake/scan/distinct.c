/* Looks for repeated keys in two snapshots at once, without keeping a key. Each record puts a hash
 * of its key into one open-addressed table, with a bit for each side that has the record. Two that
 * meet on the same side have, all but surely, the same key.
 *
 * Where the old file is sorted by a number or a time, that shows its keys to be distinct. They are
 * then only looked up, in a table of the new records that is small enough for the cache. */
#include "intake/value/profile.h"

#include "base/parallel.h"
#include "intake/hash.h"
#include "intake/value/cell_read.h"
#include "intake/value/range.h"

#include <string.h>

enum { IN_OLD = 1, IN_NEW = 2, IN_BOTH = IN_OLD | IN_NEW, LOOK_AHEAD = 32, SPARSENESS = 8 };

typedef struct Worker {
    _Alignas(64) Reader reader;
    uint64_t entries[READER_BATCH + LOOK_AHEAD];
    Int128 values[READER_BATCH]; /* of the key's last part, unless that is text */
} Worker;

typedef struct Census {
    Columns key;
    _Atomic uint64_t *slots;
    size_t size;
    Worker *workers;
    Range *ranges; /* for each of the old file's segments, if it is taken to be sorted */
    atomic_bool doubt;

    /* The present pass */
    const Snapshot *snapshot;
    unsigned side;
} Census;

static bool mix_text(Worker *worker, ptrdiff_t position) {
    for (size_t row = 0; row < worker->reader.count; row++) {
        const Field *field = reader_field(&worker->reader, row, position);
        if (field->length == 0) {
            return false;
        }
        worker->entries[row] =
            XXH3_64bits_withSeed(field->bytes, field->length, worker->entries[row]);
    }
    return true;
}

CELL_INLINE bool mix_typed(Worker *worker, ptrdiff_t position, Type type, Style style) {
    const Field *fields = worker->reader.fields + position;
    const size_t count = worker->reader.count, stride = worker->reader.part->layout.names.count;
    for (size_t row = 0; row < count; row++) {
        const Field *field = &fields[row * stride];
        CellValue cell;
        if (field->length == 0 || !cell_read(field->bytes, field->length, type, style, &cell)) {
            return false;
        }
        const uint64_t canonical = cell.canonical;
        worker->values[row] = cell.value;
        worker->entries[row] =
            XXH3_64bits_withSeed(&canonical, sizeof canonical, worker->entries[row]);
    }
    return true;
}

/* Mixes one part of each record's key into its entry. False if one is empty or does not fit. */
static bool mix_column(Worker *worker, const Column *column) {
    const Reader *reader = &worker->reader;
    const ptrdiff_t position =
        reader_position(reader, names_find(reader->snapshot->names, column->name));
    const Style style = profile_style(reader->snapshot, reader->part, column);
    if (position < 0) {
        return false;
    }
    switch (column->type.kind) {
    case TYPE_TEXT:
    case TYPE_UNKNOWN:
        return mix_text(worker, position);
    case TYPE_INTEGER:
        return mix_typed(worker, position, (Type){.kind = TYPE_INTEGER}, style);
    default:
        return mix_typed(worker, position, column->type, style);
    }
}

static inline size_t home_of(const Census *census, uint64_t entry) {
    return (size_t)((entry >> 32) * census->size >> 32);
}

/* False if one of the entry's sides has its key already. */
static inline bool enter(const Census *census, uint64_t entry) {
    for (size_t slot = home_of(census, entry);; slot = slot + 1 == census->size ? 0 : slot + 1) {
        uint64_t found = atomic_load_explicit(&census->slots[slot], memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(&census->slots[slot], &found, entry)) {
            return true;
        }
        if ((found ^ entry) <= IN_BOTH) {
            return !(atomic_fetch_or(&census->slots[slot], entry) & entry & IN_BOTH);
        }
    }
}

static inline bool is_entered(const Census *census, uint64_t entry) {
    for (size_t slot = home_of(census, entry);; slot = slot + 1 == census->size ? 0 : slot + 1) {
        const uint64_t found = atomic_load_explicit(&census->slots[slot], memory_order_relaxed);
        if (!found || (found ^ entry) <= IN_BOTH) {
            return found != 0;
        }
    }
}

static bool look_up_batch(const Census *census, const Worker *worker, Range *kept) {
    const Reader *reader = &worker->reader;
    Range range = *kept;
    for (size_t row = 0; row < reader->count; row++) {
        __builtin_prefetch(
            (const void *)&census->slots[home_of(census, worker->entries[row + LOOK_AHEAD])]);
        if (!range_extend(&range, worker->values[row]) ||
            (is_entered(census, worker->entries[row]) &&
             !record_is_pending(census->snapshot, reader->records[row].number))) {
            return false;
        }
    }
    *kept = range;
    return true;
}

static bool mix_key(const Census *census, Worker *worker) {
    memset(worker->entries, 0, worker->reader.count * sizeof *worker->entries);
    EACH(column, census->key) {
        if (!mix_column(worker, column)) {
            return false;
        }
    }
    return !worker->reader.met_new_key;
}

static bool enter_batch(const Census *census, const Worker *worker) {
    const Reader *reader = &worker->reader;
    for (size_t row = 0; row < reader->count; row++) {
        __builtin_prefetch(
            (const void *)&census->slots[home_of(census, worker->entries[row + LOOK_AHEAD])], 1);
        const bool alone = record_is_pending(census->snapshot, reader->records[row].number);
        if (!enter(census, (worker->entries[row] & ~(uint64_t)IN_BOTH) |
                               (alone ? census->side : IN_BOTH))) {
            return false;
        }
    }
    return true;
}

static EbbStatus enter_segment(void *context, size_t number, size_t task, EbbError *error) {
    Census *census = context;
    Worker *worker = &census->workers[number];
    Reader *reader = &worker->reader;
    const Segment *segment = &census->snapshot->segments[task];
    reader->snapshot = census->snapshot;
    reader->claimed_too = census->side == IN_OLD;
    reader->surveying = true;
    reader_seek(reader, (Stretch){segment, segment + 1});
    while (!census->doubt) {
        TRY(reader_next(reader, READER_BATCH, error));
        if (reader->count == 0) {
            break;
        }
        TRY(reader_load(reader, error));
        const bool sorted = census->ranges && census->side == IN_OLD;
        if (!mix_key(census, worker) ||
            !(sorted ? look_up_batch(census, worker, &census->ranges[task])
                     : enter_batch(census, worker))) {
            census->doubt = true;
        }
    }
    return EBB_OK;
}

static EbbStatus enter_side(Census *census, const Snapshot *snapshot, unsigned side,
                            EbbError *error) {
    census->snapshot = snapshot;
    census->side = side;
    return parallel_run(snapshot->delivery->options, "Checking the keys", snapshot->segment_count,
                        enter_segment, census, error);
}

static EbbStatus enter_sides(Census *census, const Snapshot *old, const Snapshot *new,
                             EbbError *error) {
    TRY(enter_side(census, new, IN_NEW, error));
    TRY(enter_side(census, old, IN_OLD, error));
    if (census->ranges && !ranges_ascend(census->ranges, old->segment_count)) {
        census->doubt = true;
    }
    return EBB_OK;
}

static EbbStatus take_census(const Snapshot *old, const Snapshot *new, Columns key, bool sorted,
                             bool *distinct, EbbError *error) {
    const size_t workers = parallel_workers(old->delivery->options, SIZE_MAX);
    const size_t pending = (size_t)snapshot_pending(new);
    const size_t count = sorted ? pending * SPARSENESS : old->record_count + pending;
    const size_t size = count < UINT32_MAX / 2 ? count + count / 2 + 1 : UINT32_MAX;
    Pool pool = POOL_INIT;
    Census census = {.key = key,
                     .workers = pool_alloc(&pool, workers * sizeof(Worker)),
                     .slots = pool_alloc(&pool, size * sizeof *census.slots),
                     .ranges = sorted ? pool_alloc(&pool, (old->segment_count + 1) * sizeof(Range))
                                      : NULL,
                     .size = size};
    EbbStatus status = EBB_FAILED;
    if (census.slots && census.workers && (census.ranges || !sorted)) {
        status = enter_sides(&census, old, new, error);
    } else {
        status = FAIL_MEMORY(error);
    }
    for (size_t i = 0; census.workers && i < workers; i++) {
        reader_close(&census.workers[i].reader);
    }
    pool_free(&pool);
    *distinct = !census.doubt;
    return status;
}

EbbStatus snapshot_keys_are_distinct(const Snapshot *old, const Snapshot *new, Columns key,
                                     bool *distinct, EbbError *error) {
    const bool orderly =
        key.count == 1 && (type_is_number(key.items[0].type) || type_is_time(key.items[0].type));
    *distinct = false;
    if (orderly && (size_t)snapshot_pending(new) * SPARSENESS < old->record_count) {
        TRY(take_census(old, new, key, true, distinct, error));
    }
    return *distinct ? EBB_OK : take_census(old, new, key, false, distinct, error);
}
