/* Opening and closing a warehouse in DuckDB.
 *
 * The engine starts in memory and attaches the file under a fixed name, so that no file name can
 * clash with a schema's. It closes no descriptor of its own on the file meanwhile: that would drop
 * DuckDB's lock. */
#include "engine/duckdb/engine.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double LOCK_RETRY_SECONDS = 0.05;

enum { SMALL_FILE = 32 << 20 }; /* see alone.h */

/* To add a row, DuckDB fills a new block for each column. These are a quarter of its usual size. */
static const char SMALL_BLOCKS[] = ", BLOCK_SIZE 65536";

/* File locks and the umask belong to the process, so its engines have to know of each other. */
static struct {
    pthread_mutex_t mutex;
    Engine *engines;
    mode_t umask;
} process = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Joins the process's open engines, unless another has the same file. */
static bool enter_process(Engine *engine) {
    pthread_mutex_lock(&process.mutex);
    const Engine *rival = process.engines;
    while (rival && strcmp(rival->path, engine->path) != 0) {
        rival = rival->next;
    }
    if (!rival) {
        if (!process.engines) {
            process.umask = umask(077);
        }
        engine->next = process.engines;
        process.engines = engine;
    }
    pthread_mutex_unlock(&process.mutex);
    return !rival;
}

static void leave_process(const Engine *engine) {
    pthread_mutex_lock(&process.mutex);
    for (Engine **link = &process.engines; *link; link = &(*link)->next) {
        if (*link == engine) {
            *link = engine->next;
            if (!process.engines) {
                umask(process.umask);
            }
            break;
        }
    }
    pthread_mutex_unlock(&process.mutex);
}

static EbbStatus find_file(Engine *engine, EbbError *error) {
    const char *db = engine->options->db;
    struct stat file;
    engine->path = engine_location(&engine->arena, engine->options);
    if (!engine->path) {
        return FAIL(error, "cannot use %s as the warehouse: %s", db, strerror(errno));
    }
    if (stat(engine->path, &file) != 0) {
        return engine->writing ? EBB_OK
                               : FAIL(error,
                                      "there is no warehouse at %s; name one with --db, or make "
                                      "one with `ebb sync` or `ebb run`",
                                      db);
    }
    return S_ISREG(file.st_mode) ? EBB_OK : FAIL(error, "the warehouse %s is not a file", db);
}

static const char *spill_folder(Engine *engine) {
    const char *folder = getenv("TMPDIR");
    if (engine->writing) {
        return arena_format(&engine->arena, "%s.tmp", engine->path);
    }
    return arena_format(&engine->arena, "%s/ebb-%08" PRIx32 "%08" PRIx32,
                        folder && *folder ? folder : "/tmp", arc4random(), arc4random());
}

static EbbStatus start(Engine *engine, EbbError *error) {
    const EbbOptions *options = engine->options;
    engine->alone = engine->writing && engine_duckdb_file_size(engine) <= SMALL_FILE;
    const char *const settings[][2] = {
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"threads", arena_format(&engine->arena, "%d", engine->alone ? 1 : options->threads)},
        {"memory_limit", options->memory_limit},
        {"temp_directory", spill_folder(engine)},
        {"preserve_insertion_order", engine->writing ? "false" : NULL},
        /* Commit by checkpointing, so that changes are written once rather than logged first. */
        {"checkpoint_threshold", "1B"},
        {"max_vacuum_tasks", "0"}, /* see tidy.h */
    };
    TRY(arena_check(&engine->arena, error));
    duckdb_config config;
    if (duckdb_create_config(&config) != DuckDBSuccess) {
        return FAIL_MEMORY(error);
    }
    EbbStatus status = EBB_OK;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *name = settings[i][0], *value = settings[i][1];
        if (value && duckdb_set_config(config, name, value) != DuckDBSuccess) {
            status = FAIL(error, "DuckDB does not accept %s for %s", value, name);
        }
    }
    char *message = NULL;
    if (status == EBB_OK &&
        (duckdb_open_ext(NULL, &engine->database, config, &message) != DuckDBSuccess ||
         duckdb_connect(engine->database, &engine->connection) != DuckDBSuccess)) {
        status = FAIL(error, "cannot start DuckDB: %s", message ? message : "no connection");
    }
    duckdb_free(message);
    duckdb_destroy_config(&config);
    return status;
}

static EbbStatus attach(Engine *engine, const char *path, const char *settings, EbbError *error) {
    const char *sql = arena_format(&engine->arena, "ATTACH %s AS warehouse (TYPE duckdb%s)",
                                   sql_literal(&engine->arena, path), settings);
    TRY(arena_check(&engine->arena, error));
    return engine_execute(engine, sql, NULL, error);
}

/* DuckDB refuses a file whose header is incomplete, so the file gets its name only once it is. */
static EbbStatus create_file(Engine *engine, EbbError *error) {
    const char *draft = arena_format(&engine->arena, "%s" ENGINE_DUCKDB_FIRST_DRAFT "%08" PRIx32,
                                     engine->path, arc4random());
    EbbStatus status =
        attach(engine, draft, engine->options->many_columns ? SMALL_BLOCKS : "", error);
    if (status == EBB_OK) {
        status = engine_execute(engine, "DETACH warehouse", NULL, error);
    }
    if (status == EBB_OK) {
        engine->created = path_publish(draft, engine->path);
        /* Another process may have made the warehouse first, and even cleared this draft away. */
        if (!engine->created && errno != EEXIST && errno != ENOENT) {
            status = FAIL(error, "cannot create %s: %s", engine->options->db, strerror(errno));
        }
    }
    unlink(draft);
    return status;
}

static ino_t file_number(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file.st_ino : 0;
}

int64_t engine_duckdb_file_size(const Engine *engine) {
    struct stat file;
    return engine->path && stat(engine->path, &file) == 0 ? file.st_size : 0;
}

static EbbStatus settle_in(Engine *engine, EbbError *error) {
    if (engine->writing) {
        engine_duckdb_remove_drafts(engine);
        engine_duckdb_remove_spill(spill_folder(engine));
    }
    return engine_execute(engine, "USE warehouse", NULL, error);
}

/* On failure, `holder` names whoever has the lock, if that is the cause. */
static EbbStatus try_attach(Engine *engine, const char **holder, EbbError *error) {
    *holder = NULL;
    if (engine->writing && !engine_exists(engine->options)) {
        TRY(create_file(engine, error));
    }
    const ino_t opened = file_number(engine->path);
    const EbbStatus status =
        attach(engine, engine->path, engine->writing ? "" : ", READ_ONLY", error);
    const bool replaced = file_number(engine->path) != opened;
    if (status == EBB_OK && !replaced) {
        return settle_in(engine, error);
    }
    engine->created = false;
    if (replaced) { /* between opening and locking, so the lock may be on a file with no name */
        *holder = "another process";
        return status == EBB_OK ? engine_execute(engine, "DETACH warehouse", NULL, error) : status;
    }
    if (strstr(error->message, "Could not set lock")) {
        const char *who = strstr(error->message, "held in ");
        const char *end = who ? strchr(who, ')') : NULL;
        *holder =
            end ? arena_copy(&engine->arena, who + 8, (size_t)(end - who) - 7) : "another process";
    } else if (strstr(error->message, "not a valid DuckDB database")) {
        return FAIL(error, "%s is not a DuckDB database, so it cannot be the warehouse",
                    engine->options->db);
    }
    return status;
}

static EbbStatus wait_and_attach(Engine *engine, EbbError *error) {
    const EbbOptions *options = engine->options;
    const double deadline = clock_seconds() + options->wait;
    const char *usual = engine->activity;
    bool entered = false;
    for (;;) {
        const char *holder = "another thread of this program";
        entered = entered || enter_process(engine);
        if (entered) {
            const EbbStatus status = try_attach(engine, &holder, error);
            if (!holder) {
                engine->activity = usual;
                return status;
            }
        }
        if (clock_seconds() >= deadline) {
            return FAIL(error,
                        "the warehouse %s is locked by %s; gave up after %s. Try again when that "
                        "has finished, or wait longer with --wait SECONDS",
                        options->db, holder, text_count(&engine->arena, options->wait, "second"));
        }
        engine->activity = "Waiting for the warehouse's lock"; /* during each attempt too */
        TRY(options_progress(options, engine->activity, -1, error));
        clock_sleep(LOCK_RETRY_SECONDS);
    }
}

static EbbStatus open_engine(Engine *engine, EngineMode mode, EbbError *error) {
    engine->original = -1;
    if (mode != ENGINE_SCRATCH) {
        TRY(find_file(engine, error));
    }
    TRY(start(engine, error));
    TRY(engine_duckdb_offer_work(engine, error));
    if (mode != ENGINE_SCRATCH) {
        TRY(wait_and_attach(engine, error));
    }
    return engine_execute(engine,
                          "SET enable_progress_bar = true; SET enable_progress_bar_print = false",
                          NULL, error);
}

static void close_engine(Engine *engine) {
    if (engine->created) {
        unlink(engine->path);
    }
    if (engine->drafting) {
        engine_duckdb_remove_drafts(engine);
    }
    duckdb_disconnect(&engine->connection);
    engine_duckdb_drop_work(engine);
    duckdb_close(&engine->database);
    if (engine->original >= 0) {
        close(engine->original);
    }
    leave_process(engine);
}

static EbbStatus list_objects(Engine *engine, Arena *arena, Rows *rows, EbbError *error) {
    return engine_fetch(engine, arena,
                        "SELECT table_schema, table_name FROM information_schema.tables "
                        "WHERE table_catalog = current_catalog",
                        rows, error);
}

const Driver DUCKDB_DRIVER = {.open = open_engine,
                              .close = close_engine,
                              .begin = engine_duckdb_begin,
                              .commit = engine_duckdb_commit,
                              .rollback = engine_duckdb_rollback,
                              .execute = engine_duckdb_execute,
                              .fetch = engine_duckdb_fetch,
                              .describe = engine_duckdb_describe,
                              .keep = engine_duckdb_keep,
                              .objects = list_objects,
                              .confine = engine_duckdb_confine,
                              .stream = engine_duckdb_stream,
                              .feed = engine_duckdb_feed,
                              .visit = engine_duckdb_visit,
                              .among = engine_duckdb_among,
                              .tally = engine_duckdb_tally};
