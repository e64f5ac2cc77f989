#include "warehouse/journal.h"

#include "base/text.h"
#include "warehouse/journal.sql.h"

EbbStatus journal_write(const Sql *sql, const Table *table, const char *query) {
    Sql scope = *sql;
    sql_bind_query(&scope, "entries", query);
    table_bind(&scope, table);
    return sql_run(&scope, SQL_WRITE);
}

EbbStatus journal_write_implied(const Sql *sql, const Table *table, const char *rows) {
    Sql scope = *sql;
    sql_bind_template(&scope, "implied", rows);
    table_bind(&scope, table);
    return table->journal_implied ? sql_run(&scope, SQL_WRITE_IMPLIED) : EBB_OK;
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
    sql_bind(&sql, "implied_parts", text_string(&parts));
    return sql_run(&sql, SQL_DEFINE);
}
