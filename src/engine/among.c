#include "engine/among.h"

#include "engine/driver.h"

enum { MANY = 2000 };

bool among_pays(const Engine *engine, int64_t count) {
    return engine->driver->among && engine_finds_many(engine, count, MANY);
}

EbbStatus among_bind(Sql *sql, const char *name, Picking picking, bool *joinless) {
    const char *value = sql_fill(sql, picking.value), *query = sql_fill(sql, picking.among);
    const char *quick = NULL;
    TRY(arena_check(sql->arena, sql->error));
    if (among_pays(sql->engine, picking.count)) {
        TRY(sql->engine->driver->among(sql->engine, value, query, &quick, sql->error));
    }
    sql_bind(sql, name, quick ? quick : arena_format(sql->arena, "%s IN (%s)", value, query));
    if (joinless) {
        *joinless = quick != NULL;
    }
    return EBB_OK;
}
