#include "warehouse/journal.h"

#include "base/text.h"
#include "engine/dialect.h"
#include "warehouse/journal.sql.h"
#include "warehouse/packed.h"

enum { WORTH_PACKING = 5000 };

EbbStatus journal_write(const Sql *sql, const Table *table, const char *query) {
    Sql scope = *sql;
    sql_bind_query(&scope, "entries", query);
    table_bind(&scope, table);
    return sql_run(&scope, SQL_WRITE);
}

static void bind_key_number(Sql *sql, const Table *table) {
    const Columns key = table_bare_columns(sql->arena, table);
    sql_bind_columns(sql, "key_number", columns_are_one_integer(key) ? key : (Columns){0});
}

EbbStatus journal_write_changes(const Batch *batch, const Sql *sql, const Table *table,
                                JournalChanges changes) {
    Sql scope = *sql;
    bind_key_number(&scope, table);
    sql_bind_bool(&scope, "implied", changes.implied);
    sql_bind_query(&scope, "changes", changes.query);
    sql_bind_query(&scope, "entries", SQL_NAMED);
    table_bind(&scope, table);
    if (batch->packs && engine_finds_many(sql->engine, changes.count, WORTH_PACKING)) {
        return packed_write(&scope, changes.numbered_parents);
    }
    sql_bind_query(&scope, "firsts", SQL_FIRSTS_OF_ENTRIES);
    TRY(changes.implied ? sql_run(&scope, SQL_WRITE_IMPLIED) : EBB_OK);
    return journal_write(&scope, table, SQL_WITHOUT_IMPLIED);
}

EbbStatus journal_write_implied(const Sql *sql, const Table *table) {
    Sql scope = *sql;
    table_bind(&scope, table);
    sql_bind_query(&scope, "firsts", SQL_FIRSTS_OF_ROWS);
    return table->journal_implied ? sql_run(&scope, SQL_WRITE_IMPLIED) : EBB_OK;
}

void journal_bind(Warehouse *warehouse, bool has_packed) {
    sql_bind(&warehouse->sql, "journalled",
             has_packed ? "(SELECT * FROM ebb.entries UNION ALL SELECT * FROM ebb.unpacked)"
                        : "ebb.entries");
}

EbbStatus journal_define(const Warehouse *warehouse) {
    Sql sql = warehouse->sql;
    Text parts = {.arena = sql.arena};
    EACH(table, warehouse->tables) {
        if ((*table)->journal_implied && (*table)->storage != STORAGE_NONE) {
            table_bind(&sql, *table);
            if (name_equal((*table)->schema, "ebb")) {
                sql_bind(&sql, "table", sql_name(sql.arena, (*table)->object));
            }
            text_add(&parts, sql_fill(&sql, SQL_IMPLIED_PART));
        }
    }
    sql_bind(&sql, "written",
             dialect_is_trino(sql.arena)
                 ? "entries"
                 : "(SELECT * FROM entries UNION ALL SELECT * FROM unpacked)");
    sql_bind(&sql, "implied_parts", text_string(&parts));
    return sql_run(&sql, SQL_DEFINE);
}
