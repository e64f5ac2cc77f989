/* What an engine supplies to engine.c, which chooses one and passes each call on. Nothing outside
 * this folder includes it. */
#pragma once

#include "engine/feed.h"
#include "engine/stream.h"

#include <duckdb.h>

typedef struct Trino Trino;
typedef struct Work Work;

/* Each is as engine.h, stream.h, feed.h, among.h or tally.h describes it. `close` is called even if
 * `open` failed. */
typedef struct Driver {
    EbbStatus (*open)(Engine *engine, EngineMode mode, EbbError *error);
    void (*close)(Engine *engine);
    EbbStatus (*begin)(Engine *engine, EbbError *error);
    EbbStatus (*commit)(Engine *engine, EbbError *error);
    EbbStatus (*rollback)(Engine *engine, EbbError *error);
    EbbStatus (*execute)(Engine *engine, const char *sql, int64_t *affected, EbbError *error);
    EbbStatus (*fetch)(Engine *engine, Arena *arena, const char *sql, Rows *rows, EbbError *error);
    EbbStatus (*describe)(Engine *engine, Arena *arena, const char *query, Columns *columns,
                          EbbError *error);
    EbbStatus (*keep)(Engine *engine, Arena *arena, const char *label, const char *query,
                      const char **name, int64_t *count, EbbError *error);
    EbbStatus (*objects)(Engine *engine, Arena *arena, Rows *rows, EbbError *error);
    EbbStatus (*confine)(Engine *engine, EbbError *error);
    EbbStatus (*stream)(Engine *engine, Arena *arena, const char *query, Stream **stream,
                        EbbError *error);
    EbbStatus (*feed)(Engine *engine, const FeedRelation *relation, const char **sql,
                      EbbError *error);
    EbbStatus (*visit)(Engine *engine, const char *query, FeedTest test, void *context,
                       EbbError *error);
    /* May be NULL. Sets `condition` if it has one that needs no join. */
    EbbStatus (*among)(Engine *engine, const char *value, const char *query, const char **condition,
                       EbbError *error);
    /* May be NULL. Gives false if it takes a statement after all. */
    bool (*tally)(Engine *engine, Arena *arena, const char *name, Names columns, Rows *rows);
} Driver;

extern const Driver DUCKDB_DRIVER, TRINO_DRIVER;

struct Engine {
    const Driver *driver;
    const EbbOptions *options;
    Arena arena;          /* lives as long as the engine */
    const char *activity; /* for the progress display */
    int64_t serial;       /* makes names unique */
    bool writing, tracing, eager;

    Trino *trino; /* that driver's; the rest is DuckDB's */

    duckdb_database database;
    duckdb_connection connection;
    const char *path;   /* absolute; NULL for a scratch engine */
    LIST(Work *) works; /* the work tables */
    size_t room;        /* for more cells in those that are held in memory */
    size_t bound;       /* see engine_bound_rows */
    size_t widest;      /* the most columns that a relation has had */
    size_t overhang; /* the most further cells that a relation's text takes for each of its own */
    size_t sparse_bits; /* that sparse bitmaps have taken: see among.c */
    double last_report; /* when progress was last reported */
    Engine *next;       /* among the process's open engines */
    bool streaming;     /* the next result is fetched a chunk at a time */
    bool alone;         /* see alone.h */
    bool created;       /* the file is new, and nothing has been committed to it */
    bool drafting;      /* rewrite.h has made files, which go when the engine closes */
    int original;       /* while it works on a copy, a descriptor on the warehouse; otherwise -1 */
};

/* The start of each driver's own kind of stream. */
struct Stream {
    Columns columns;
    EbbStatus (*next)(Stream *stream, const Cell **cells, size_t *count, EbbError *error);
    void (*close)(Stream *stream);
};

/* With EBB_TRACE set, shows a statement that began at `start`, by clock_seconds. */
void engine_trace(const Engine *engine, const char *sql, double start);
