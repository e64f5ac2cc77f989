#include "warehouse/batch.h"

bool batch_has(const Batch *batch, const Table *table) {
    EACH(entry, batch->tables) {
        if (entry->table == table) {
            return true;
        }
    }
    return false;
}

EbbStatus batch_shared_step(const Batch *batch, EbbStatus status) {
    if (status != EBB_OK && batch->options->error_is_shared) {
        *batch->options->error_is_shared = true;
    }
    return status;
}

EbbStatus batch_save(const Batch *batch, const BatchTable *table) {
    table->table->definition = table->plan->definition;
    return warehouse_save(batch->warehouse, table->table);
}

const Columns *batch_columns(const Batch *batch) {
    Columns *columns = arena_alloc(batch->sql.arena, batch->tables.count, sizeof *columns);
    for (size_t i = 0; columns && i < batch->tables.count; i++) {
        columns[i] = batch->tables.items[i].table->columns;
    }
    return columns;
}
