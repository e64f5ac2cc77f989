#include "change/alter.h"

#include "base/text.h"
#include "change/alter.sql.h"
#include "engine/dialect.h"

#include <string.h>

/* The tables that have the source's columns; those with digests come first. */
static Names targets(const Load *load, bool with_history) {
    const Sql *sql = &load->sql;
    Names tables = names_of(sql->arena, sql_fill(sql, "{table}"));
    if (load->memory.systems) {
        LIST_ADD(sql->arena, &tables, sql_fill(sql, "{shadow}"));
    }
    if (load->memory.history_table && with_history) {
        LIST_ADD(sql->arena, &tables, sql_fill(sql, "{history}"));
    }
    return tables;
}

static EbbStatus run_on(Sql sql, Names tables, const char *template) {
    EACH(table, tables) {
        sql_bind(&sql, "target", *table);
        TRY(sql_run(&sql, template));
    }
    return EBB_OK;
}

static EbbStatus rewrite_column(const Sql *sql, Names tables, const Column *column,
                                const char *value_sql) {
    EACH(table, tables) {
        TRY(engine_execute(sql->engine, dialect_retype(sql->arena, *table, column, value_sql), NULL,
                           sql->error));
    }
    return EBB_OK;
}

static Sql column_scope(const Load *load, const char *name, Type type) {
    Sql sql = load->sql;
    sql_bind(&sql, "column", sql_name(sql.arena, name));
    sql_bind(&sql, "type", dialect_type(sql.arena, type));
    sql_bind(&sql, "digest_type", dialect_digest_type(sql.arena));
    return sql;
}

EbbStatus alter_add(const Load *load, const Column *column) {
    return run_on(column_scope(load, column->name, column->type), targets(load, true), SQL_ADD);
}

EbbStatus alter_forget_digests(const Load *load) {
    return run_on(column_scope(load, "", (Type){0}), targets(load, false), SQL_FORGET_DIGESTS);
}

EbbStatus alter_drop(const Load *load, const char *name) {
    const Sql sql = column_scope(load, name, (Type){0});
    TRY(run_on(sql, targets(load, true), SQL_DROP));
    return alter_forget_digests(load);
}

EbbStatus alter_rename_system(const Load *load, const char *old, const char *name) {
    const Sql *sql = &load->sql;
    const Column column = {.name = "_ebb_system", .type = {.kind = TYPE_TEXT}};
    const char *renamed =
        arena_format(sql->arena, "CASE _ebb_system WHEN %s THEN %s ELSE _ebb_system END",
                     sql_literal(sql->arena, old), sql_literal(sql->arena, name));
    return rewrite_column(sql, targets(load, false), &column, renamed);
}

static EbbStatus check_nothing_lost(const Load *load, Sql sql, const Column *old, Type type) {
    Arena *arena = sql.arena;
    const Names tables = targets(load, true);
    sql_bind(&sql, "old_type", dialect_type(arena, old->type));
    EACH(table, tables) {
        Rows lost;
        sql_bind(&sql, "target", *table);
        TRY(sql_rows(&sql, SQL_LOST_VALUE, &lost));
        if (lost.count) {
            const char *value = rows_text(lost, 0, 0);
            return FAIL(sql.error,
                        "%s.%s cannot become %s: the stored value '%s' would not survive. Declare "
                        "a type that holds it, or start the table afresh with --rebuild %s",
                        load->plan->name, old->name, type_name(arena, type),
                        text_excerpt(arena, value, strlen(value)), load->plan->name);
        }
    }
    return EBB_OK;
}

static bool is_exact(Type type) {
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL;
}

/* The journal knows a key by its text, which therefore must not change. */
const char *alter_conversion(Arena *arena, const Column *old, Type type) {
    const char *name = sql_name(arena, old->name);
    return type.kind == TYPE_TEXT
               ? dialect_text(arena, name, old->type)
               : arena_format(arena, "CAST(%s AS %s)", name, dialect_type(arena, type));
}

EbbStatus alter_retype(const Load *load, const Column *old, Type type) {
    const Sql sql = column_scope(load, old->name, type);
    const bool empty = old->type.kind == TYPE_UNKNOWN;
    if (empty && type.kind == TYPE_TEXT) {
        return EBB_OK;
    }
    if (!empty && type.kind != TYPE_TEXT) {
        TRY(batch_shared_step(load->batch, check_nothing_lost(load, sql, old, type)));
    }
    const Column column = {.name = old->name, .type = type};
    TRY(rewrite_column(&sql, targets(load, true), &column, alter_conversion(sql.arena, old, type)));
    return empty || (is_exact(old->type) && is_exact(type)) ? EBB_OK : alter_forget_digests(load);
}
