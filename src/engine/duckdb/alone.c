#include "engine/alone.h"

#include "engine/duckdb/engine.h"

enum { FEW_ROWS = 5000 };

EbbStatus alone_end(Engine *engine, EbbError *error) {
    if (!engine->alone) {
        return EBB_OK;
    }
    const char *sql = arena_format(&engine->arena, "SET threads = %d", engine->options->threads);
    TRY(arena_check(&engine->arena, error));
    engine->alone = false;
    return engine_execute(engine, sql, NULL, error);
}

EbbStatus alone_end_for(Engine *engine, int64_t rows, EbbError *error) {
    return rows > FEW_ROWS ? alone_end(engine, error) : EBB_OK;
}
