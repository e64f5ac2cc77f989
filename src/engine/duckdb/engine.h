/* What the files of the DuckDB engine share. Nothing outside this folder includes it. */
#pragma once

#include "engine/driver.h"

#define FEED_TEST_PREFIX "_ebb_test_"

/* The driver's functions. */
EBB_CHECKED EbbStatus engine_duckdb_begin(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_commit(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_rollback(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_execute(Engine *engine, const char *sql, int64_t *affected,
                                            EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_fetch(Engine *engine, Arena *arena, const char *sql, Rows *rows,
                                          EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_describe(Engine *engine, Arena *arena, const char *query,
                                             Columns *columns, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_keep(Engine *engine, Arena *arena, const char *label,
                                         const char *query, const char **name, int64_t *count,
                                         EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_confine(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_stream(Engine *engine, Arena *arena, const char *query,
                                           Stream **stream, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_feed(Engine *engine, const FeedRelation *relation,
                                         const char **sql, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_visit(Engine *engine, const char *query, FeedTest test,
                                          void *context, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_among(Engine *engine, const char *value, const char *query,
                                          const char **condition, EbbError *error);
bool engine_duckdb_tally(Engine *engine, Arena *arena, const char *name, Names columns, Rows *rows);

/* It sees NULLs too. One that takes DUCKDB_TYPE_ANY takes any number of arguments. */
typedef struct Scalar {
    const char *name;
    duckdb_type takes, gives;
    bool pure; /* DuckDB may repeat, skip or move its calls */
    duckdb_scalar_function_t apply;
    void *context;
} Scalar;

EBB_CHECKED EbbStatus engine_duckdb_offer_scalar(const Engine *engine, const Scalar *scalar,
                                                 EbbError *error);

/* Runs one statement, reporting progress. On success the caller destroys `result`. */
EBB_CHECKED EbbStatus engine_duckdb_query(Engine *engine, const char *sql, duckdb_result *result,
                                          EbbError *error);

/* 0 for a scratch engine. */
int64_t engine_duckdb_file_size(const Engine *engine);

/* A new warehouse is drafted under its name, this, and a random number. */
#define ENGINE_DUCKDB_FIRST_DRAFT ".ebb-first-"

/* Remove what creating, rewrite.h, or spilling to `folder` left behind. Only for the holder of the
 * lock. */
void engine_duckdb_remove_drafts(Engine *engine);
void engine_duckdb_remove_spill(const char *folder);

/* Turns a message from DuckDB into one for a user. Returns EBB_FAILED. */
EBB_CHECKED EbbStatus engine_duckdb_fail(const Engine *engine, const char *message,
                                         EbbError *error);

/* Work tables: makes their names known, readies those that `sql` changes, and frees them. */
EBB_CHECKED EbbStatus engine_duckdb_offer_work(Engine *engine, EbbError *error);
EBB_CHECKED EbbStatus engine_duckdb_ready_work(Engine *engine, const char *sql, EbbError *error);
/* Sets `added` to -1 unless `sql` only adds to a held result, and that has been done. */
EBB_CHECKED EbbStatus engine_duckdb_extend_work(Engine *engine, const char *sql, int64_t *added,
                                                EbbError *error);
void engine_duckdb_drop_work(Engine *engine);
/* Its rows; NULL unless they are held rather than in a temporary table. */
duckdb_result *engine_duckdb_held(const Engine *engine, const char *name);
/* Frees one, and says so, if it is held. */
bool engine_duckdb_release(Engine *engine, const char *name);
/* Results may from now on have rows as large as the relation's. */
void engine_duckdb_expect_rows(Engine *engine, const FeedRelation *relation);

/* `valid` is a vector's mask, which may be NULL. */
static inline bool engine_duckdb_is_valid(const uint64_t *valid, size_t row) {
    return !valid || (valid[row / 64] >> (row % 64) & 1);
}

/* The nearest of ebb's types. */
Type engine_duckdb_type(duckdb_logical_type type);
