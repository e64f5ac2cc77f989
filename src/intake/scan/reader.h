/* Goes through the pending records of a stretch, a batch at a time. One reader serves one thread.
 */
#pragma once

#include "intake/records.h"

typedef struct Record {
    Fingerprint print;
    int64_t line;
    int64_t offset;    /* in the file */
    size_t position;   /* in the reader's text */
    size_t length;     /* up to the next record */
    size_t number;     /* in the snapshot */
    const char *fault; /* in a lenient source: what is wrong with it, or NULL */
    bool malformed;
} Record;

/* Starts as {.snapshot = snapshot}. */
typedef struct Reader {
    const Snapshot *snapshot;
    bool claimed_too; /* every record counts as pending */
    bool surveying;   /* no value is kept, so the fingerprint of a sound record goes unchecked */
    bool met_new_key; /* see json_rows.h */
    const Part *part;
    Stretch rest;
    size_t at; /* in the first segment of `rest` */

    /* The batch */
    size_t count;
    Record *records;
    Field *fields; /* for each record, as many as the part's layout has names */
    Buffer record_room, field_room, text;
    Arena arena;
} Reader;

enum { READER_BATCH = 2048 };

void reader_seek(Reader *reader, Stretch stretch);
/* Picks the next batch of at most `most` records, without reading them. None are left at the end.
 */
EBB_CHECKED EbbStatus reader_next(Reader *reader, size_t most, EbbError *error);
/* Only reads the batch, which must not be empty. */
EBB_CHECKED EbbStatus reader_fetch(Reader *reader, EbbError *error);
/* Reads, checks and splits the batch. */
EBB_CHECKED EbbStatus reader_load(Reader *reader, EbbError *error);
void reader_close(Reader *reader);

/* The field that has one of the snapshot's names in the reader's file; -1 if none, and for -1. */
static inline ptrdiff_t reader_position(const Reader *reader, ptrdiff_t name) {
    return name < 0 ? -1 : reader->part->field_of[name];
}

static inline const Field *reader_field(const Reader *reader, size_t row, ptrdiff_t field) {
    return &reader->fields[row * reader->part->layout.names.count + (size_t)field];
}
