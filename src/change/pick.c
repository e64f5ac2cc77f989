#include "change/pick.h"

/* From here on, what a scan reads takes enough memory to be worth sparing. */
enum { MANY_ROWS = 2000000 };

/* The columns of {fields}, besides the carried ones. */
enum { BOOKKEEPING_FIELDS = 9 };

bool pick_has_text(const Load *load, Names columns) {
    const Columns picked = columns_pick(load->sql.arena, load->table->columns, columns);
    EACH(column, picked) {
        if (column->type.kind == TYPE_TEXT) {
            return true;
        }
    }
    return false;
}

EbbStatus pick_begin_scan(const Load *load, Names columns, Frugal *frugal) {
    const Sql *sql = &load->sql;
    if (!engine_finds_many(sql->engine, load->stored, MANY_ROWS) || !load->batch->short_cuts ||
        pick_has_text(load, columns)) {
        return EBB_OK;
    }
    return frugal_scan(sql->engine, sql->arena, columns.count + BOOKKEEPING_FIELDS, frugal,
                       sql->error);
}

EbbStatus pick_keep(const Load *load, Sql *sql, const char *name, const char *query, Names columns,
                    Picking picking, int64_t *count) {
    Frugal frugal = {0};
    bool joinless;
    TRY(among_bind(sql, "picked", picking, &joinless));
    TRY(joinless ? pick_begin_scan(load, columns, &frugal) : EBB_OK);
    TRY(sql_keep(sql, name, arena_format(sql->arena, "%s WHERE {picked}", query), count));
    return frugal_end(sql->engine, sql->arena, frugal, sql->error);
}

EbbStatus pick_rows(const Load *load, Sql *sql, const char *name, const char *query, Names columns,
                    Picking picking) {
    if (among_pays(sql->engine, picking.count)) {
        return pick_keep(load, sql, name, query, columns, picking, NULL);
    }
    sql_bind_query(sql, name, query);
    return EBB_OK;
}
