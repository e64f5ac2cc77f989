/* One table's rows in the order of its key, or a feed of what became of them since some run.
 *
 * A feed has the net effect for each key: its row as it is now, or its deletion. Where the journal
 * cannot name the changes, the feed has a `reset` and then every row. */
#include "publish/export.h"

#include "publish/export_table.sql.h"
#include "publish/since.h"

#include <inttypes.h>

static const char *const FEED_COLUMNS[] = {"ebb_op", "ebb_run"};

/* The key's columns, and NULL for the others. */
static const char *blanks(Arena *arena, Columns columns, Names key) {
    Names fields = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &fields,
                 names_have(key, column->name) ? sql_name(arena, column->name) : "NULL");
    }
    return names_join(arena, fields, ", ");
}

static EbbStatus check_feed(const Reading *reading, const Table *table, Columns columns) {
    EbbError *error = reading->warehouse.sql.error;
    if (reading->options->since_run > reading->warehouse.last_run) {
        return FAIL(error, "there is no run %" PRId64 "; the latest is %" PRId64,
                    reading->options->since_run, reading->warehouse.last_run);
    }
    for (size_t i = 0; i < COUNT_OF(FEED_COLUMNS); i++) {
        if (columns_find(columns, FEED_COLUMNS[i])) {
            return FAIL(error,
                        "a feed adds the column %s, which %s has already; export a dataset that "
                        "leaves it out",
                        FEED_COLUMNS[i], table->name);
        }
    }
    return EBB_OK;
}

static EbbStatus bind_feed(Export *export, Sql *sql, Columns columns, Names key) {
    const Warehouse *warehouse = &export->reading->warehouse;
    const Table *table = export->family.items[0].table;
    Since since;
    TRY(check_feed(export->reading, table, columns));
    TRY(since_find(sql, warehouse, table, export->reading->options->since_run, &since));
    const char *why = since.untold                       ? since.untold
                      : since.null_key                   ? "a group with a NULL in its key changed"
                      : since.keys > 0 && key.count == 0 ? "its key is not among its columns"
                                                         : NULL;
    sql_bind_number(sql, "run", warehouse->last_run);
    if (why || since.keys == 0) {
        sql_bind_names(sql, "key", key);
        sql_bind_bool(sql, "any", why);
        sql_bind_template(sql, "result", SQL_AFRESH);
    } else {
        TRY(since_divide(sql));
        sql_bind(sql, "blanks", blanks(sql->arena, columns, key));
        sql_bind_template(sql, "result", SQL_CHANGES);
    }
    if (why) {
        text_addf(&export->listing, "It starts afresh, because %s.\n", why);
    }
    text_addf(&export->listing, "Go on with --since %" PRId64 ".\n", warehouse->last_run);
    return EBB_OK;
}

EbbStatus export_table(Export *export, Sql *sql) {
    Arena *arena = sql->arena;
    const Table *table = export->family.items[0].table;
    Columns columns;
    TRY(export_columns(sql, table, &columns));
    const bool keyed = columns_pick(arena, columns, table->key).count == table->key.count;
    sql_bind_columns(sql, "columns", columns);
    sql_bind_template(sql, "order", table->key.count > 0 ? "ORDER BY {key|t.@}" : "");
    if (export->reading->options->since_run >= 0) {
        return bind_feed(export, sql, columns, keyed ? table->key : (Names){0});
    }
    sql_bind_template(sql, "result", SQL_WHOLE);
    return EBB_OK;
}
