#include "warehouse/packed.h"

#include "engine/dialect.h"
#include "warehouse/packed.sql.h"

EbbStatus packed_lay_out(const Sql *sql) {
    return dialect_is_trino(sql->arena) ? EBB_OK : sql_run(sql, SQL_LAYOUT);
}

EbbStatus packed_write(const Sql *sql, bool numbered_parents) {
    static const char *words[] = {"system", "action", "reason", "cause", "parent_table"};
    Sql scope = *sql;
    sql_bind_names(&scope, "words", (Names){.items = words, .count = COUNT_OF(words)});
    sql_bind(&scope, "parent",
             numbered_parents ? "NULL, CAST(e.parent_key AS BIGINT)" : "e.parent_key, NULL");
    int64_t added;
    TRY(sql_write(&scope, SQL_ADD_LABELS, &added));
    sql_bind_number(&scope, "added", added);
    sql_bind_query(&scope, "new_labels", SQL_NEW_LABELS);
    sql_bind_template(&scope, "matching", added == 1 ? "TRUE" : "{words~e,l}");
    return sql_run(&scope, SQL_PACK);
}

EbbStatus packed_unpack(const Sql *sql) {
    return sql_run(sql, SQL_UNPACK);
}
