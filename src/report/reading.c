/* The frame round every command that only reads, and the simplest of them: `ebb query`. */
#include "report/reading.h"

#include "engine/stream.h"

EbbStatus reading_do(const EbbOptions *options, FILE *out, Reader reader, const void *request,
                     EbbError *error) {
    Arena arena = {0};
    Reading reading = {.options = options, .output = output_for(options, out)};
    EbbStatus status = warehouse_open(&reading.warehouse, options, ENGINE_READ, &arena, error);
    if (status == EBB_OK) {
        engine_set_activity(reading.warehouse.sql.engine, "Reading the warehouse");
        status = reader(&reading, request);
    }
    warehouse_close(&reading.warehouse);
    arena_free(&arena);
    return status;
}

EbbStatus reading_definition(const Reading *reading, const Table *table, Plan *plan,
                             const PlanTable **definition) {
    *definition = NULL;
    TRY(warehouse_load_script(&reading->warehouse, table->owner, plan));
    EACH(it, plan->tables) {
        if ((*it)->kind == table->kind && name_equal((*it)->name, table->name)) {
            *definition = *it;
        }
    }
    return EBB_OK;
}

void reading_bind(Sql *sql, const Table *table) {
    table_bind(sql, table);
    sql_bind_template(sql, "live", "{flag|NOT t.@||TRUE}");
    sql_bind_template(sql, "shadow", "ebb.shadow_{table_id}");
}

static EbbStatus query(Reading *reading, const void *text) {
    Sql sql = reading->warehouse.sql;
    TRY(engine_confine(sql.engine, sql.error));
    sql_bind(&sql, "query", text);
    return output_query(&sql, "{query}", reading->output, NULL);
}

EbbStatus ebb_query(const EbbOptions *options, const char *sql, FILE *out, EbbError *error) {
    return reading_do(options, out, query, sql, error);
}
