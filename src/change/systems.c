#include "change/systems.h"

#include "base/text.h"
#include "change/admit.h"
#include "change/systems.sql.h"

static void bind_rank(Load *load) {
    Arena *arena = load->sql.arena;
    const Names systems = load->import->source.systems;
    Text rank = {.arena = arena};
    text_add(&rank, "CASE _ebb_system");
    EACH(system, systems) {
        text_addf(&rank, " WHEN %s THEN %td", sql_literal(arena, *system), system - systems.items);
    }
    text_addf(&rank, " ELSE %zu END", systems.count);
    sql_bind(&load->sql, "rank", text_string(&rank));
}

static EbbStatus pool_stored(Sql sql, const char *from, const char *table) {
    sql_bind_text(&sql, "from", from);
    sql_bind_template(&sql, "stored", table);
    return sql_run(&sql, SQL_POOL_STORED);
}

EbbStatus systems_merge(Load *load) {
    Sql *sql = &load->sql;
    int64_t moving, spared = 0;
    bind_rank(load);
    sql_bind_bool(sql, "snapshot", load->import->snapshot);
    sql_bind_query(sql, "versions", SQL_VERSIONS);
    if (load_has_directives(load) && load_typed_column(load, load->import->lud.text)) {
        admit_bind_directives(load);
        sql_bind_query(sql, "versions", SQL_VERSIONS_SINCE_DELETION);
    }
    TRY(sql_keep(sql, "claims", SQL_CLAIMS, NULL));
    TRY(sql_keep(sql, "pool", SQL_POOL, NULL));
    TRY(sql_keep(sql, "moving", SQL_MOVING, &moving));
    if (moving) {
        TRY(pool_stored(*sql, "shadow", "{shadow}"));
        TRY(pool_stored(*sql, "table", "{table}"));
    }
    TRY(sql_keep(sql, "unheld", SQL_UNHELD, NULL));
    if (load->import->snapshot && load_has_silent_system(load)) {
        TRY(load_add(load, &load->verdicts, SQL_KEPT_BY_SILENCE, &spared));
    }
    load->summary->spared += spared;
    load->merged = true;
    sql_bind_query(sql, "offers", "SELECT * FROM {pool} WHERE _ebb_rank = 1");
    return EBB_OK;
}

EbbStatus systems_apply(const Load *load) {
    Sql sql = load->sql;
    int64_t released = 0;
    if (load->merged) {
        TRY(sql_run(&sql, SQL_REPLACE_SHADOW));
    }
    if (load->merged && load->import->snapshot) {
        sql_bind_query(&sql, "removed", "SELECT * FROM {outcome} o WHERE _ebb_remove");
        TRY(sql_keep(&sql, "released", SQL_RELEASED, &released));
    }
    if (released) {
        TRY(sql_run(&sql, SQL_RELEASE));
    }
    return sql_run(&sql, load->table->flag ? SQL_FLAG_SHADOW : SQL_BURY_SHADOW);
}
