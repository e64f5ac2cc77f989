#include "warehouse/trail.h"

static bool counts_changes(const TableSummary *summary) {
    const int64_t *counts = summary->counts;
    return counts[EBB_INSERTED] || counts[EBB_UPDATED] || counts[EBB_DELETED] ||
           counts[EBB_RESTORED];
}

static Trail follow_view(const Batch *batch, const BatchTable *view) {
    Trail trail = {.changed = view->reads_clock, .replaced = view->reads_clock};
    EACH(input, view->plan->dataset->query->inputs) {
        const BatchTable *read = batch_table(batch, input->table);
        trail.changed |= read->trail.changed;
        trail.replaced |= input == view->anchor ? read->trail.replaced : read->trail.changed;
        if (input == view->anchor) {
            trail.follows = read->table->follows;
        }
    }
    return trail;
}

static Trail follow_table(const BatchTable *entry) {
    const Table *table = entry->table;
    const bool changed = counts_changes(entry->summary) || entry->delta.rows > 0;
    return (Trail){.changed = changed,
                   .replaced = changed && table->key.count == 0,
                   .follows = table->key.count > 0 ? table->id : 0};
}

EbbStatus trail_record(const Batch *batch) {
    EACH(entry, batch->tables) {
        Table *table = entry->table;
        Trail trail =
            table->storage == STORAGE_VIEW ? follow_view(batch, entry) : follow_table(entry);
        trail.replaced |= entry->delta.whole || trail.follows != table->follows;
        trail.changed |= trail.replaced;
        entry->trail = trail;
        table->follows = trail.follows;
        table->replaced = trail.replaced ? batch->summary->run : table->replaced;
        TRY(warehouse_save(batch->warehouse, table));
    }
    return EBB_OK;
}
