#include "warehouse/batch.h"

EbbStatus batch_save(const Batch *batch, const BatchTable *table) {
    table->table->definition = table->plan->definition;
    return warehouse_save(batch->warehouse, table->table);
}
