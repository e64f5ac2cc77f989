#include "hmis/glance.h"

EbbStatus glance_open(Delivery *delivery, const Source *source, Sql *sql, const char *name,
                      Snapshot **snapshot) {
    Columns columns = columns_copy(sql->arena, source->declared);
    TRY(snapshot_open(delivery, sql->arena, source, "", snapshot, sql->error));
    TRY(snapshot_profile(*snapshot, sql->arena, &columns, sql->error));
    return snapshot_rows(*snapshot, sql, name, columns);
}

EbbStatus glance_keep(Delivery *delivery, const Source *source, Sql *sql, const char *name,
                      const char *query) {
    Snapshot *snapshot = NULL;
    EbbStatus status = glance_open(delivery, source, sql, "records", &snapshot);
    if (status == EBB_OK) {
        status = sql_keep(sql, name, query, NULL);
    }
    snapshot_close(snapshot);
    return status;
}
