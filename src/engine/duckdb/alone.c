#include "engine/alone.h"

#include "engine/duckdb/engine.h"

enum { FEW_ROWS = 5000, SMALL_FILE = 32 << 20 };

static EbbStatus set_alone(Engine *engine, bool alone, EbbError *error) {
    const char *sql =
        arena_format(&engine->arena, "SET threads = %d", alone ? 1 : engine->options->threads);
    TRY(arena_check(&engine->arena, error));
    engine->alone = alone;
    return engine_execute(engine, sql, NULL, error);
}

EbbStatus alone_begin(Engine *engine, int64_t rows, EbbError *error) {
    return engine->driver == &DUCKDB_DRIVER && !engine->alone && engine->options->threads > 1 &&
                   rows <= FEW_ROWS && engine_duckdb_file_size(engine) <= SMALL_FILE
               ? set_alone(engine, true, error)
               : EBB_OK;
}

EbbStatus alone_end(Engine *engine, EbbError *error) {
    return engine->alone ? set_alone(engine, false, error) : EBB_OK;
}
