#include "change/agency.h"

#include "change/agency.sql.h"
#include "engine/dialect.h"

static const char *agency_of(const Load *load, const char *alias, bool after) {
    Arena *arena = load->sql.arena;
    const Column *column = columns_find(load->table->columns, load->import->agency.text);
    if (column) {
        return dialect_text(arena, expr_column(arena, alias, column).sql, column->type);
    }
    const Match *link = plan_agency_link(load->plan);
    return link ? agency_through(load, link, alias, after) : sql_literal(arena, NULL);
}

const char *agency_through(const Load *load, const Match *link, const char *alias, bool after) {
    const Load *parent = loads_find(load->all, link->table);
    Sql sql = parent->sql;
    const char *above = arena_format(sql.arena, "%s_up", alias);
    const ExprTable theirs = load_expr_table(parent, above), ours = load_expr_table(load, alias);
    sql_bind(&sql, "above", above);
    sql_bind(&sql, "linked", expr_match(load->batch->problems, link, &theirs, &ours));
    sql_bind(&sql, "agency", agency_of(parent, above, after));
    sql_bind_query(&sql, "ancestors", after ? SQL_AFTER : SQL_BEFORE);
    return sql_fill(&sql, SQL_OF_PARENT);
}

const char *agency_before(const Load *load, const char *alias) {
    return agency_of(load, alias, false);
}

const char *agency_after(const Load *load, const char *alias) {
    return agency_of(load, alias, true);
}
