/* layout.sql is version 1, and a new warehouse takes the same steps from there as an old one.
 *
 *   2  adds packed journal entries */
#include "warehouse/format.h"

#include "engine/dialect.h"
#include "warehouse/journal.h"
#include "warehouse/layout.sql.h"
#include "warehouse/packed.h"

#include <inttypes.h>

enum { FORMAT_VERSION = 2 };

static Sql layout_scope(const Warehouse *warehouse) {
    Sql sql = warehouse->sql;
    sql_bind_number(&sql, "version", FORMAT_VERSION);
    sql_bind(&sql, "print_type", dialect_print_type(sql.arena));
    sql_bind(&sql, "label", dialect_label_type(sql.arena));
    sql_bind(&sql, "key_type", dialect_key_type(sql.arena));
    return sql;
}

static EbbStatus extend_layout(const Sql *sql, int64_t version) {
    return version < 2 ? packed_lay_out(sql) : EBB_OK;
}

static void bind_version(Warehouse *warehouse, int64_t version) {
    journal_bind(warehouse, version >= 2 && !dialect_is_trino(warehouse->sql.arena));
}

EbbStatus format_lay_out(Warehouse *warehouse, const char *db) {
    const Sql sql = layout_scope(warehouse);
    EACH(object, warehouse->objects) {
        if (name_equal(object->schema, "ebb")) {
            return FAIL(sql.error, "%s has a schema named ebb that ebb did not make", db);
        }
    }
    warehouse->version = FORMAT_VERSION;
    warehouse->journal_stale = true;
    bind_version(warehouse, FORMAT_VERSION);
    TRY(sql_run(&sql, SQL_LAYOUT));
    return extend_layout(&sql, 1);
}

EbbStatus format_check(Warehouse *warehouse, const char *db) {
    TRY(sql_number(&warehouse->sql, SQL_VERSION, &warehouse->version));
    const int64_t version = warehouse->version;
    if (version < 1 || version > FORMAT_VERSION) {
        return FAIL(warehouse->sql.error,
                    "%s has format version %" PRId64 ", and this ebb knows only versions 1 to %d; "
                    "use a newer ebb",
                    db, version, FORMAT_VERSION);
    }
    return EBB_OK;
}

EbbStatus format_adopt(Warehouse *warehouse, bool writing) {
    const int64_t version = warehouse->version;
    bind_version(warehouse, writing ? FORMAT_VERSION : version);
    if (!writing || version == FORMAT_VERSION) {
        return EBB_OK;
    }
    const Sql sql = layout_scope(warehouse);
    TRY(extend_layout(&sql, version));
    TRY(sql_run(&sql, SQL_SET_VERSION));
    return journal_define(warehouse);
}
