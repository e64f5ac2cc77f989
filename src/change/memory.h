/* What the catalog remembers of a source between runs, in Table.state. */
#pragma once

#include "intake/snapshot.h"

/* One system's or sender's latest delivery. A source with neither has one, with no name. */
typedef struct FeedMemory {
    const char *system;
    int64_t files;
    Names header;
    bool retired; /* declared empty, and no rows have come since */
} FeedMemory;

/* The latest reading of a source in PostgreSQL: see fetch.c. All 0 if there was none. */
typedef struct FetchMemory {
    const char *rules; /* a hash of the import and the server's columns */
    const char *era;
    int64_t horizon;
} FetchMemory;

typedef struct SourceMemory {
    bool loaded;       /* it has had its first load */
    const char *since; /* that load's --since */
    bool in_place;     /* its digests were made by Trino */
    LIST(FeedMemory) feeds;
    FetchMemory fetched;
    Likeness mirrored; /* see mirror.h */
    Names filled;      /* the columns of a FIXED source that some file has had */

    /* Which of its optional parts exist, or have rows. */
    bool systems, history_table, history_open, filtered, verdicts, graves, passed_over, former;
    bool flagged;  /* some row has been soft-deleted */
    bool confined; /* some remembered directive holds only at one agency */
} SourceMemory;

/* Accepts NULL, for a new source. */
SourceMemory memory_read(Arena *arena, const char *state);
const char *memory_write(Arena *arena, const SourceMemory *memory);

/* Adds the feed if it is new; NULL if memory is short. Valid until another is added. */
FeedMemory *memory_feed(Arena *arena, SourceMemory *memory, const char *system);
