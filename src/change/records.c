#include "change/records.h"

#include "intake/in_place.h"

bool records_can_be_claimed(const Load *load) {
    if (engine_is_remote(load->batch->options)) {
        return in_place_of(load->snapshot) && load->table->key.count;
    }
    return load->table->key.count || table_has_handle(load->table);
}

int64_t records_pending(const Load *load) {
    const InPlace *table = in_place_of(load->snapshot);
    return table ? in_place_pending(table) : snapshot_pending(load->snapshot);
}

EbbStatus records_claim(Load *load, const char *name, Claimants claimants, int64_t *count) {
    InPlace *table = in_place_of(load->snapshot);
    return table ? in_place_claim(table, &load->sql, name, claimants, count)
                 : snapshot_claim(load->snapshot, &load->sql, name, claimants, count);
}

EbbStatus records_profile(const Load *load, Columns *columns) {
    const InPlace *table = in_place_of(load->snapshot);
    return table ? in_place_profile(table, columns)
                 : snapshot_profile(load->snapshot, load->sql.arena, columns, load->sql.error);
}

EbbStatus records_rows(Load *load) {
    const InPlace *table = in_place_of(load->snapshot);
    if (!table) {
        return snapshot_rows(load->snapshot, &load->sql, "records", load->table->columns);
    }
    in_place_rows(table, &load->sql, "records", load->table->columns);
    return EBB_OK;
}

EbbStatus records_recall(const Load *load, const char *query) {
    InPlace *table = in_place_of(load->snapshot);
    return table ? in_place_recall(table, &load->sql, query)
                 : snapshot_recall(load->snapshot, &load->sql, query);
}
