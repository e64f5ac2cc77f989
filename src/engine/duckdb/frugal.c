/* DuckDB reuses a buffer only when it has reached its memory limit, so the limit is lowered. */
#include "engine/frugal.h"

#include <inttypes.h>

/* Each thread pins the blocks of a column's values and NULLs, both where it reads and where it
 * writes, and one more to compress them. */
static const int64_t COLUMN_BYTES = 5 << 18;

/* RESET would change the setting, but not the limit in force. */
static EbbStatus set_limit(Engine *engine, Arena *arena, const char *limit, EbbError *error) {
    const char *sql = arena_format(arena, "SET memory_limit = '%s'", limit);
    TRY(arena_check(arena, error));
    return engine_execute(engine, sql, NULL, error);
}

EbbStatus frugal_begin(Engine *engine, Arena *arena, const EbbOptions *options, size_t columns,
                       const char **usual, EbbError *error) {
    Rows rows;
    TRY(engine_fetch(engine, arena,
                     "SELECT sum(memory_usage_bytes), current_setting('memory_limit'), "
                     "parse_formatted_bytes(current_setting('memory_limit')) FROM duckdb_memory()",
                     &rows, error));
    const int64_t limit =
        rows_number(rows, 0, 0) + COLUMN_BYTES * (int64_t)columns * (options->threads + 1);
    *usual = limit < rows_number(rows, 0, 2) ? rows_text(rows, 0, 1) : NULL;
    return *usual ? set_limit(engine, arena, arena_format(arena, "%" PRId64 "B", limit), error)
                  : EBB_OK;
}

EbbStatus frugal_end(Engine *engine, Arena *arena, const char *usual, EbbError *error) {
    return usual ? set_limit(engine, arena, usual, error) : EBB_OK;
}
