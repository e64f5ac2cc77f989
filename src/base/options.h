/* The caller's options, checked as they are set. Unset strings are NULL. */
#pragma once

#include "base/names.h"

typedef enum Format {
    FORMAT_DEFAULT,
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_JSONL,
    FORMAT_PARQUET
} Format;

/* The most that a run may delete from one table. */
typedef struct DeleteLimit {
    enum { LIMIT_DEFAULT, LIMIT_ROWS, LIMIT_PERCENT } kind;
    double value;
} DeleteLimit;

struct Batch;

struct EbbOptions {
    Arena arena;

    /* The warehouse */
    const char *db; /* never NULL: $EBB_DB, else warehouse.duckdb, until it is set */
    int wait;       /* seconds to wait for a locked warehouse */
    int threads;    /* never 0: the usable cores, until it is set */
    const char *memory_limit;
    bool many_columns; /* a new one will have hundreds, as for HMIS */

    /* The delivery */
    const char *data;
    const char *encoding, *delimiter, *decimal, *date_order; /* these override DEFINE SOURCE */
    const char *rows, *xslt, *sheet;                         /* and so do these */
    Names omit;
    Names empty; /* SOURCE or SOURCE:SYSTEM */
    bool no_fast_path;

    /* The script, or what stands in for one */
    Names params; /* NAME=VALUE */
    Names key;
    Names columns; /* "NAME TYPE", as in COLUMNS[...] */
    const char *table;
    bool soft;

    /* The run */
    bool dry_run;
    const char *now, *since; /* UTC, as "2026-01-31 23:59:00.000000" */
    DeleteLimit max_deletes;
    const char *approve;
    Names drop_columns; /* TABLE.COLUMN */
    Names rebuild;
    bool adopt;
    bool yes; /* confirms an erasure */
    bool replace;

    /* For the console. `review` sees a run's open transaction once the guard has judged it, and
     * may fail the run. `approver` is a user who approves it in the place of its own user.
     * `error_is_shared` is set to true if the run's error may quote any sender's rows. */
    EbbStatus (*review)(void *context, const struct Batch *batch);
    void *review_context;
    const char *approver;
    bool *error_is_shared;

    /* Who is asking, and about whose rows */
    const char *user, *source;

    /* HMIS imports, and users */
    const char *settings, *script;
    bool rebind;
    const char *agency;
    Names rights;

    /* Output */
    Format format;
    bool json, graph;
    Names actions, reasons;
    int64_t limit; /* 0 for none */
    int64_t offset;
    const char *search, *output;
    const char *where, *to;
    bool with_children;
    Format file_format; /* of an export */
    int64_t since_run;  /* -1 for none */
    bool exact;
    const char *schema;

    /* The server */
    const char *listen, *tls_cert, *tls_key;
    Names hosts;
    bool behind_proxy;
    int64_t max_upload; /* bytes; 0 for the default */

    EbbProgress progress;
    void *progress_context;
};

/* Tells the caller what is under way. Fails if the caller gives up. Call it only from the thread
 * that the operation was called on. */
EBB_CHECKED EbbStatus options_progress(const EbbOptions *options, const char *activity,
                                       double fraction, EbbError *error);
