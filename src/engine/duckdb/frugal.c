/* DuckDB reuses a buffer only when it has reached its memory limit, so the limit is lowered. */
#include "engine/frugal.h"

#include "engine/duckdb/engine.h"

#include <inttypes.h>

/* Each thread pins the blocks of a column's values and NULLs, both where it reads and where it
 * writes, and one more to compress them. */
static const int64_t COLUMN_BYTES = 5 << 18;

/* A join, sort or aggregate that spills needs this much for each thread. Wide ones fail at less
 * than half of it. */
static const int64_t THREAD_BYTES = 96 << 20;

/* What cannot spill, such as one partition of a hash table or the marks on deleted rows, stays far
 * below this base plus this share of the data. */
enum { UNSPILLED_BASE = 32 << 20, UNSPILLED_SHARE = 16 };

/* RESET would change the setting, but not the limit in force. */
static EbbStatus set_limit(Engine *engine, Arena *arena, const char *limit, EbbError *error) {
    const char *sql = arena_format(arena, "SET memory_limit = '%s'", limit);
    TRY(arena_check(arena, error));
    return engine_execute(engine, sql, NULL, error);
}

static const char *as_limit(Arena *arena, int64_t bytes) {
    return arena_format(arena, "%" PRId64 "B", bytes);
}

/* Allows `bytes`, on top of what is in use if that is `kept`, unless the limit is lower already. */
static EbbStatus lower_limit(Engine *engine, Arena *arena, int64_t bytes, bool kept, Frugal *frugal,
                             EbbError *error) {
    Rows rows;
    TRY(engine_fetch(engine, arena,
                     "SELECT sum(memory_usage_bytes), current_setting('memory_limit'), "
                     "parse_formatted_bytes(current_setting('memory_limit')) FROM duckdb_memory()",
                     &rows, error));
    const int64_t limit = bytes + (kept ? rows_number(rows, 0, 0) : 0);
    if (limit >= rows_number(rows, 0, 2)) {
        return EBB_OK;
    }
    frugal->limit = rows_text(rows, 0, 1);
    return set_limit(engine, arena, as_limit(arena, limit), error);
}

EbbStatus frugal_scan(Engine *engine, Arena *arena, size_t columns, Frugal *frugal,
                      EbbError *error) {
    const int64_t bytes = COLUMN_BYTES * (int64_t)columns * (engine->options->threads + 1);
    return lower_limit(engine, arena, bytes, true, frugal, error);
}

EbbStatus frugal_spill(Engine *engine, Arena *arena, int64_t bytes, Frugal *frugal,
                       EbbError *error) {
    if (engine->options->memory_limit) {
        return EBB_OK;
    }
    bytes += engine_duckdb_file_size(engine);
    *frugal = (Frugal){.room = engine->room, .unspilled = UNSPILLED_BASE + bytes / UNSPILLED_SHARE};
    engine->room = 0; /* a held result cannot spill */
    const int64_t limit = frugal->unspilled + THREAD_BYTES * (engine->options->threads + 1);
    return lower_limit(engine, arena, limit, false, frugal, error);
}

EbbStatus frugal_end(Engine *engine, Arena *arena, Frugal frugal, EbbError *error) {
    engine->room += frugal.room;
    if (!frugal.limit) {
        return EBB_OK;
    }
    if (frugal.unspilled) { /* sends what is left to disk, and gives its memory back */
        TRY(set_limit(engine, arena, as_limit(arena, frugal.unspilled), error));
    }
    return set_limit(engine, arena, frugal.limit, error);
}

EbbStatus frugal_drop(Engine *engine, const char *name, EbbError *error) {
    if (engine_duckdb_release(engine, name)) {
        return EBB_OK;
    }
    const char *sql = arena_format(&engine->arena, "DROP TABLE %s", name);
    TRY(arena_check(&engine->arena, error));
    return engine_execute(engine, sql, NULL, error);
}
