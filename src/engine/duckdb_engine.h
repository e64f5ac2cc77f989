/* What the files of the DuckDB engine share. Nothing outside this folder includes it. */
#pragma once

#include "engine/engine.h"

#include <duckdb.h>

#define FEED_TEST_PREFIX "_ebb_test_"

typedef struct Work Work;

struct Engine {
    const EbbOptions *options;
    Arena arena; /* lives as long as the engine */
    duckdb_database database;
    duckdb_connection connection;
    const char *path;     /* absolute; NULL for a scratch engine */
    const char *activity; /* for the progress display */
    int64_t serial;       /* makes the names of functions unique */
    LIST(Work *) works;   /* the work tables */
    size_t room;          /* for more cells in those that are held in memory */
    size_t widest;        /* the most columns that a relation has had */
    double last_report;   /* when progress was last reported */
    Engine *next;         /* among the process's open engines */
    bool writing, tracing;
    bool streaming; /* the next result is fetched a chunk at a time */
    bool created;   /* the file is new, and nothing has been committed to it */
};

/* Runs one statement, reporting progress. On success the caller destroys `result`. */
EBB_CHECKED EbbStatus engine_duckdb_query(Engine *engine, const char *sql, duckdb_result *result,
                                          EbbError *error);

/* Turns a message from DuckDB into one for a user. Returns EBB_FAILED. */
EBB_CHECKED EbbStatus engine_duckdb_fail(const Engine *engine, const char *message,
                                         EbbError *error);

/* Work tables: makes their names known, readies those that `sql` changes, and frees them. */
EBB_CHECKED EbbStatus engine_duckdb_offer_work(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_ready_work(Engine *engine, const char *sql, EbbError *error);
void engine_duckdb_drop_work(Engine *engine);

/* The nearest of ebb's types. */
Type engine_duckdb_type(duckdb_logical_type type);
