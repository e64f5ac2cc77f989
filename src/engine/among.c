#include "engine/among.h"

#include "engine/driver.h"

enum { MANY = 2000 };

EbbStatus among_bind(Sql *sql, const char *name, const char *value, const char *query,
                     int64_t count) {
    value = sql_fill(sql, value);
    query = sql_fill(sql, query);
    const char *condition = arena_format(sql->arena, "%s IN (%s)", value, query);
    TRY(arena_check(sql->arena, sql->error));
    if (count >= MANY && sql->engine->driver->among) {
        TRY(sql->engine->driver->among(sql->engine, value, query, &condition, sql->error));
    }
    sql_bind(sql, name, condition);
    return EBB_OK;
}

EbbStatus among_bind_rows(Sql *sql, const char *name, const char *rows, Columns key,
                          const char *others, int64_t count) {
    Sql scope = *sql;
    Arena *arena = sql->arena;
    const char *query = arena_format(arena, "{among&%s,%s}", rows, others);
    sql_bind_columns(&scope, "among", key);
    if (count >= MANY && sql->engine->driver->among && columns_are_one_integer(key)) {
        TRY(among_bind(&scope, "picked", "t.{among}",
                       arena_format(arena, "SELECT {among} FROM {%s} o", others), count));
        query = arena_format(arena, "(SELECT * FROM {%s} t WHERE {picked})", rows);
    }
    sql_bind(sql, name, sql_fill(&scope, query));
    return EBB_OK;
}
