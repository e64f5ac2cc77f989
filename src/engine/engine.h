/* The database that holds a warehouse. Everything above this folder reaches it through this
 * interface, sql.h and dialect.h, and writes only SQL that other engines understand too. */
#pragma once

#include "base/column.h"
#include "base/options.h"

typedef struct Engine Engine;

typedef enum EngineMode {
    ENGINE_WRITE,  /* creates the warehouse if need be, and excludes everyone else */
    ENGINE_READ,   /* shares an existing warehouse with other readers */
    ENGINE_SCRATCH /* an empty database in memory */
} EngineMode;

/* A small result, as text. A NULL value is NULL. */
typedef struct Rows {
    size_t count, width;
    const char **cells;
} Rows;

const char *rows_text(Rows rows, size_t row, size_t column);
/* 0 for NULL. */
int64_t rows_number(Rows rows, size_t row, size_t column);
/* False for NULL. */
bool rows_truth(Rows rows, size_t row, size_t column);

/* Opens the warehouse `options->db`, waiting for its lock. `options` must outlive the engine. */
EBB_CHECKED EbbStatus engine_open(const EbbOptions *options, EngineMode mode, Engine **engine,
                                  EbbError *error);
/* Abandons an open transaction. A warehouse that this engine created and never committed to is
 * removed again. Accepts NULL. */
void engine_close(Engine *engine);

/* Whether the warehouse is in Trino, rather than in a DuckDB file. */
bool engine_is_remote(const EbbOptions *options);
/* Refuses `what`, such as "ebb erase", if it is. */
EBB_CHECKED EbbStatus engine_require_file(const EbbOptions *options, const char *what,
                                          EbbError *error);

/* Whether a table of the warehouse can have this name. */
bool engine_takes_name(const EbbOptions *options, const char *name);

/* One in Trino is taken to exist. */
bool engine_exists(const EbbOptions *options);
/* The warehouse's absolute path; NULL, with errno set, if its folder does not exist. One in Trino
 * is taken to be in the root folder. */
const char *engine_location(Arena *arena, const EbbOptions *options);

EBB_CHECKED EbbStatus engine_begin(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_commit(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_rollback(Engine *engine, EbbError *error);

/* Whether `count` reaches `many`, from where some short cut pays. With EBB_EAGER in the environment
 * any count does, so that small tests take the short cuts too. */
bool engine_finds_many(const Engine *engine, int64_t count, int64_t many);

/* Names the work that the next statements do, for the caller's progress display. */
void engine_set_activity(Engine *engine, const char *activity);

/* Runs one statement. `affected`, unless NULL, gets the number of rows that it wrote. */
EBB_CHECKED EbbStatus engine_execute(Engine *engine, const char *sql, int64_t *affected,
                                     EbbError *error);
EBB_CHECKED EbbStatus engine_fetch(Engine *engine, Arena *arena, const char *sql, Rows *rows,
                                   EbbError *error);
/* The schema and the name of each table and view in the warehouse. */
EBB_CHECKED EbbStatus engine_objects(Engine *engine, Arena *arena, Rows *rows, EbbError *error);
/* The columns that a query would give, without running it. */
EBB_CHECKED EbbStatus engine_describe(Engine *engine, Arena *arena, const char *query,
                                      Columns *columns, EbbError *error);

/* Says that the next result to be kept has at most about this many rows. That lets the engine hold
 * it in memory though its query has side effects, and so cannot be tried first. */
void engine_bound_rows(Engine *engine, int64_t rows);
/* Keeps a query's result, until the transaction or the engine ends, in a new work table.
 * `name` gets SQL that names it; `label` becomes part of that, to make traces readable. */
EBB_CHECKED EbbStatus engine_keep(Engine *engine, Arena *arena, const char *label,
                                  const char *query, const char **name, int64_t *count,
                                  EbbError *error);
