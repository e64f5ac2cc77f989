#include "engine/tidy.h"

#include <inttypes.h>

/* A task merges up to four row groups, or any number of small ones. */
enum { GROUP_ROWS = 122880, GROUPS_A_TASK = 16, FEWEST_TASKS = 2 };

EbbStatus tidy_at_commit(Engine *engine, Arena *arena, EbbError *error) {
    Rows largest;
    TRY(engine_fetch(engine, arena, "SELECT max(estimated_size) FROM duckdb_tables()", &largest,
                     error));
    const int64_t tasks = FEWEST_TASKS + rows_number(largest, 0, 0) / GROUP_ROWS / GROUPS_A_TASK;
    const char *sql = arena_format(arena, "SET max_vacuum_tasks = %" PRId64, tasks);
    TRY(arena_check(arena, error));
    return engine_execute(engine, sql, NULL, error);
}
