#include "warehouse/redact.h"

#include "warehouse/json.h"
#include "warehouse/redact.sql.h"

#include <string.h>

static const char *redacted(Arena *arena, const char *text, bool notes_quote_keys) {
    json_t *summary = json_loads(text, 0, NULL), *item;
    const char *name;
    size_t index;
    json_array_foreach(json_object_get(summary, "holds"), index, item) {
        json_array_clear(json_object_get(item, "sample"));
    }
    json_t *tables = notes_quote_keys ? json_object_get(summary, "tables") : NULL;
    json_object_foreach(tables, name, item) {
        json_array_clear(json_object_get(item, "notes"));
    }
    return json_finish(arena, summary);
}

static void bind_owners(Sql *sql, const Warehouse *warehouse, const char *owner) {
    Names others = names_of(sql->arena, "''");
    EACH(table, warehouse->tables) {
        if (strcmp((*table)->owner, owner) != 0) {
            LIST_ADD(sql->arena, &others, sql_literal(sql->arena, (*table)->owner));
        }
    }
    sql_bind_text(sql, "owner", owner);
    sql_bind(sql, "other_owners", names_join(sql->arena, others, ", "));
    sql_bind_query(sql, "owners", SQL_OWNERS);
}

EbbStatus redact_runs(const Batch *batch, const char *owner) {
    Sql sql = batch->sql;
    Rows runs;
    bind_owners(&sql, batch->warehouse, owner);
    TRY(sql_rows(&sql, SQL_QUOTING_RUNS, &runs));
    for (size_t i = 0; i < runs.count; i++) {
        const char *before = rows_text(runs, i, 1);
        const char *after = redacted(sql.arena, before, name_equal(rows_text(runs, i, 2), "true"));
        sql_bind_number(&sql, "redacted", rows_number(runs, i, 0));
        sql_bind_text(&sql, "summary", after);
        TRY(strcmp(before, after) != 0 ? sql_run(&sql, SQL_SAVE_SUMMARY) : EBB_OK);
    }
    return sql_run(&sql, SQL_FORGET_DROPPED);
}
