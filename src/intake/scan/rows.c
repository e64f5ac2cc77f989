/* Offers the pending records to SQL. Each of the engine's threads has a reader, and converts its
 * batches column by column, straight into the engine's vectors. Columns that the statement does not
 * need are not converted, and if it needs no value at all, the files are not read. */
#include "intake/value/profile.h"

#include "intake/hash.h"
#include "intake/scan/lenient.h"
#include "intake/value/cell_read.h"

#include <stdlib.h>
#include <string.h>

/* The columns that follow the table's. */
enum {
    EXTRA_PRINT,
    EXTRA_DIGEST,
    EXTRA_FEED,
    EXTRA_FILE,
    EXTRA_LINE,
    EXTRA_FAULT,
    EXTRA_MALFORMED
};

static const FeedColumn EXTRAS[] = {
    [EXTRA_PRINT] = {.name = "_ebb_print", .kind = FEED_PRINT},
    [EXTRA_DIGEST] = {.name = "_ebb_digest", .kind = FEED_DIGEST},
    [EXTRA_FEED] = {.name = "_ebb_feed", .kind = FEED_POSITION},
    [EXTRA_FILE] = {.name = "_ebb_file", .kind = FEED_POSITION},
    [EXTRA_LINE] = {.name = "_ebb_line", .type = {.kind = TYPE_INTEGER}},
    [EXTRA_FAULT] = {.name = "_ebb_fault", .type = {.kind = TYPE_TEXT}},
    [EXTRA_MALFORMED] = {.name = "_ebb_malformed", .type = {.kind = TYPE_BOOLEAN}}};

typedef struct Offer {
    Column column;
    ptrdiff_t name; /* among the snapshot's, or -1 */
    uint64_t seed;  /* of its share of the digest */
    bool incidental;
    const char *fault; /* of a misfit in a lenient source; NULL in any other */
} Offer;

typedef struct Table {
    Snapshot *snapshot;
    LIST(Offer) offers;
} Table;

typedef struct Cursor {
    const Table *table;
    Reader reader;
    const FeedVector *wanted[]; /* for each offer and extra, its vector in the batch, or NULL */
} Cursor;

static inline uint32_t digest_word(uint64_t word, uint64_t seed) {
    word = (word ^ seed) * 0xD6E8FEB86659FD93;
    word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
    return (uint32_t)(word >> 32);
}

static inline void store(void *values, size_t row, size_t width, Int128 value) {
    if (width == 8) {
        ((int64_t *)values)[row] = (int64_t)value;
    } else if (width == 4) {
        ((int32_t *)values)[row] = (int32_t)value;
    } else {
        const Int128 copy = value;
        memcpy((char *)values + row * width, &copy, width);
    }
}

static inline void set_null(const FeedVector *vector, size_t row) {
    if (vector) {
        vector->valid[row / 64] &= ~(UINT64_C(1) << (row % 64));
    }
}

static void convert_text(const Reader *reader, const Offer *offer, ptrdiff_t position,
                         const FeedVector *vector, uint32_t *digests) {
    for (size_t row = 0; row < reader->count; row++) {
        const Field *field = reader_field(reader, row, position);
        if (field->length == 0) {
            set_null(vector, row);
            continue;
        }
        if (vector) {
            ((FeedText *)vector->values)[row] = (FeedText){field->bytes, field->length};
        }
        if (digests) {
            digests[row] +=
                (uint32_t)XXH3_64bits_withSeed(field->bytes, field->length, offer->seed);
        }
    }
}

/* A field that does not fit is NULL if it is blank, or if the source is lenient. */
static EbbStatus excuse_misfit(const Reader *reader, size_t row, const Field *field,
                               const Offer *offer, EbbError *error) {
    if (cell_is_blank(field->bytes, field->length)) {
        return EBB_OK;
    }
    if (!offer->fault) {
        return profile_fail(reader, row, field, &offer->column, 0, error);
    }
    Record *record = &reader->records[row];
    record->fault = record->fault ? record->fault : offer->fault;
    return EBB_OK;
}

/* `kind` is the column's, apart so that each common one can get a loop of its own. */
CELL_INLINE EbbStatus convert_typed(const Reader *reader, const Offer *offer, TypeKind kind,
                                    ptrdiff_t position, const FeedVector *vector, uint32_t *digests,
                                    EbbError *error) {
    const Type type = {kind, offer->column.type.size, offer->column.type.scale};
    const Style style = profile_style(reader->snapshot, reader->part, &offer->column);
    const size_t width = feed_width(type), count = reader->count;
    const size_t stride = reader->part->layout.names.count;
    const Field *fields = reader->fields + position;
    const uint64_t seed = offer->seed;
    void *values = vector ? vector->values : NULL;
    /* Any other source has failed already if a spelling is ambiguous. */
    const unsigned unsettled = offer->fault && !style.order && !offer->column.spelling
                                   ? SHOWS_EITHER_MARK | SHOWS_EITHER_ORDER
                                   : 0;
    for (size_t row = 0; row < count; row++) {
        const Field *field = &fields[row * stride];
        CellValue cell;
        if (field->length == 0) {
            set_null(vector, row);
        } else if (!cell_read(field->bytes, field->length, type, style, &cell) ||
                   (cell.shows & unsettled)) {
            TRY(excuse_misfit(reader, row, field, offer, error));
            set_null(vector, row);
        } else {
            if (values) {
                store(values, row, width, cell.value);
            }
            if (digests) {
                digests[row] += digest_word(cell.canonical, seed);
            }
        }
    }
    return EBB_OK;
}

/* Fills `vector` and adds to `digests`; either may be NULL. */
__attribute__((noinline)) static EbbStatus convert(const Reader *reader, const Offer *offer,
                                                   const FeedVector *vector, uint32_t *digests,
                                                   EbbError *error) {
    const ptrdiff_t position = reader_position(reader, offer->name);
    if (position < 0) {
        for (size_t row = 0; row < reader->count; row++) {
            set_null(vector, row);
        }
        return EBB_OK;
    }
    switch (offer->column.type.kind) {
    case TYPE_TEXT:
        convert_text(reader, offer, position, vector, digests);
        return EBB_OK;
    case TYPE_INTEGER:
        return convert_typed(reader, offer, TYPE_INTEGER, position, vector, digests, error);
    case TYPE_DECIMAL:
        return convert_typed(reader, offer, TYPE_DECIMAL, position, vector, digests, error);
    case TYPE_DATE:
        return convert_typed(reader, offer, TYPE_DATE, position, vector, digests, error);
    default:
        return convert_typed(reader, offer, offer->column.type.kind, position, vector, digests,
                             error);
    }
}

static void fill_extra(const Reader *reader, size_t extra, const FeedVector *vector) {
    const size_t file = (size_t)(reader->part - reader->snapshot->parts.items);
    void *values = vector->values;
    for (size_t row = 0; row < reader->count; row++) {
        const Record *record = &reader->records[row];
        if (extra == EXTRA_PRINT) {
            ((Fingerprint *)values)[row] = record->print;
        } else if (extra == EXTRA_LINE) {
            ((int64_t *)values)[row] = record->line;
        } else if (extra == EXTRA_FEED || extra == EXTRA_FILE) {
            ((int32_t *)values)[row] = (int32_t)(extra == EXTRA_FEED ? reader->part->feed : file);
        } else if (extra == EXTRA_MALFORMED) {
            ((bool *)values)[row] = record->malformed;
        } else if (record->fault) {
            ((FeedText *)values)[row] = (FeedText){record->fault, strlen(record->fault)};
        } else {
            set_null(vector, row);
        }
    }
}

static EbbStatus fill_values(Cursor *cursor, EbbError *error) {
    Reader *reader = &cursor->reader;
    const size_t width = cursor->table->offers.count;
    const FeedVector *const *extras = cursor->wanted + width;
    uint32_t *digests = extras[EXTRA_DIGEST] ? extras[EXTRA_DIGEST]->values : NULL;
    if (digests) {
        memset(digests, 0, reader->count * sizeof *digests);
    }
    TRY(reader_load(reader, error));
    if (reader->snapshot->source.lenient) {
        lenient_count(reader);
    }
    for (size_t i = 0; i < width; i++) {
        const Offer *offer = &cursor->table->offers.items[i];
        if (cursor->wanted[i] || digests || extras[EXTRA_FAULT]) {
            TRY(convert(reader, offer, cursor->wanted[i], offer->incidental ? NULL : digests,
                        error));
        }
    }
    return EBB_OK;
}

static EbbStatus fill(void *data, FeedBatch *batch, EbbError *error) {
    Cursor *cursor = data;
    const size_t width = cursor->table->offers.count;
    TRY(reader_next(&cursor->reader, batch->capacity, error));
    batch->rows = cursor->reader.count;
    bool needs_values = false;
    for (size_t i = 0; i < batch->width; i++) {
        const size_t column = batch->vectors[i].column;
        cursor->wanted[column] = &batch->vectors[i];
        needs_values |=
            column < width || column == width + EXTRA_DIGEST || column >= width + EXTRA_FAULT;
    }
    if (needs_values) {
        TRY(fill_values(cursor, error));
    }
    for (size_t extra = 0; extra < COUNT_OF(EXTRAS); extra++) {
        if (extra != EXTRA_DIGEST && cursor->wanted[width + extra]) {
            fill_extra(&cursor->reader, extra, cursor->wanted[width + extra]);
        }
    }
    return EBB_OK;
}

static size_t measure(void *context, int64_t *rows) {
    return snapshot_plan(((Table *)context)->snapshot, rows);
}

static void *open_cursor(void *context) {
    const Table *table = context;
    Cursor *cursor = calloc(1, sizeof *cursor + (table->offers.count + COUNT_OF(EXTRAS)) *
                                                    sizeof *cursor->wanted);
    if (cursor) {
        cursor->table = table;
        cursor->reader.snapshot = table->snapshot;
    }
    return cursor;
}

static void seek_cursor(void *data, size_t part) {
    Cursor *cursor = data;
    reader_seek(&cursor->reader, cursor->table->snapshot->stretches[part]);
}

static void close_cursor(void *data) {
    reader_close(&((Cursor *)data)->reader);
    free(data);
}

static uint64_t seed_of(const char *name) {
    uint64_t seed = 0;
    for (; *name; name++) {
        const char lower = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        seed = XXH3_64bits_withSeed(&lower, 1, seed);
    }
    return seed;
}

static size_t mean_length(const Snapshot *snapshot) {
    size_t bytes = 0;
    EACH(part, snapshot->parts) {
        bytes += (size_t)part->input.size;
    }
    return snapshot->record_count ? bytes / snapshot->record_count : 0;
}

EbbStatus snapshot_rows(Snapshot *snapshot, Sql *sql, const char *name, Columns columns) {
    Arena *arena = snapshot->arena;
    const Source *source = &snapshot->source;
    Table *table = ARENA_NEW(arena, Table);
    if (!table) {
        return FAIL_MEMORY(sql->error);
    }
    table->snapshot = snapshot;
    LIST(FeedColumn) all = {0};
    EACH(column, columns) {
        const Offer offer = {*column, names_find(snapshot->names, column->name),
                             seed_of(column->name), names_have(source->incidental, column->name),
                             source->lenient ? lenient_misfit(arena, column) : NULL};
        LIST_ADD(arena, &table->offers, offer);
        LIST_ADD(arena, &all, (FeedColumn){.name = column->name, .type = column->type});
    }
    for (size_t i = 0; i < (source->lenient ? COUNT_OF(EXTRAS) : EXTRA_FAULT); i++) {
        LIST_ADD(arena, &all, EXTRAS[i]);
    }
    TRY(arena_check(arena, sql->error));
    const FeedRelation relation = {.columns = all.items,
                                   .width = all.count,
                                   .row_bytes = mean_length(snapshot),
                                   .context = table,
                                   .measure = measure,
                                   .open = open_cursor,
                                   .seek = seek_cursor,
                                   .fill = fill,
                                   .close = close_cursor};
    const char *from = NULL;
    TRY(feed_relation(sql->engine, &relation, &from, sql->error));
    sql_bind(sql, name, from);
    return EBB_OK;
}
