#include "engine/tally.h"

#include "engine/driver.h"

EbbStatus tally_rows(const Sql *sql, const char *table, Names columns, Rows *rows) {
    Sql scope = *sql;
    const Driver *driver = sql->engine->driver;
    const char *name = sql_fill(sql, table);
    TRY(arena_check(sql->arena, sql->error));
    if (driver->tally && driver->tally(sql->engine, sql->arena, name, columns, rows)) {
        return arena_check(sql->arena, sql->error);
    }
    sql_bind(&scope, "tallied", name);
    sql_bind_names(&scope, "kinds", columns);
    return sql_rows(&scope,
                    "SELECT {kinds}, count(*) FROM {tallied} t GROUP BY {kinds} ORDER BY {kinds}",
                    rows);
}
