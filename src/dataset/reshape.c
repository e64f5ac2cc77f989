/* Fits a stored dataset to its new shape, after an edit or a change in its inputs' columns.
 *
 * With the same key, the table is altered and keeps its rows, for maintain.c to bring in step.
 * Otherwise it is dropped and built again. Either way, rows that only it still holds are counted
 * first, and the run fails rather than lose them. */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/reshape.sql.h"
#include "engine/dialect.h"

#include <string.h>

static bool widens(Type from, Type to) {
    return type_equal(expr_common_type(from, to), to);
}

/* Whether the flag that the stored rows have is to take the name of the new one. */
static bool flag_renamed(const Upkeep *upkeep) {
    const Face *face = &upkeep->full.face;
    const Table *table = upkeep->table;
    return table->flag && face->flag && !columns_find(face->columns, table->flag) &&
           !columns_find(table->columns, face->flag);
}

/* The stored rows `t` that meet the condition `sought`, and whose keys none of `queries` gives. */
static EbbStatus count_stored(const Upkeep *upkeep, const char *sought, Names queries,
                              int64_t *count) {
    const Table *table = upkeep->table;
    Sql sql = upkeep->sql;
    sql_bind_columns(&sql, "old_key", columns_pick(sql.arena, table->columns, table->key));
    sql_bind_columns(&sql, "new_key",
                     columns_pick(sql.arena, upkeep->full.face.columns, table->key));
    Names given = names_of(sql.arena, "SELECT '' AS key WHERE FALSE");
    EACH(query, queries) {
        sql_bind(&sql, "query", *query);
        LIST_ADD(sql.arena, &given, sql_fill(&sql, SQL_KEYS_OF));
    }
    sql_bind(&sql, "given", names_join(sql.arena, given, " UNION ALL "));
    sql_bind(&sql, "sought", sought);
    return sql_number(&sql, SQL_RETAINED, count);
}

/* Stored rows that the inputs do not give, now or before this run: the flagged ones, and with
 * `live_too` the others. */
static EbbStatus count_retained(const Upkeep *upkeep, bool live_too, int64_t *count) {
    const Table *table = upkeep->table;
    const Shape *shape = &upkeep->full;
    Sql sql = upkeep->sql;
    Names queries = {0};
    if (columns_pick(sql.arena, shape->face.columns, table->key).count == table->key.count) {
        LIST_ADD(sql.arena, &queries, query_rows(&sql, shape, (Reading){0}));
        LIST_ADD(sql.arena, &queries, query_rows(&sql, shape, (Reading){.version = VERSION_OLD}));
    }
    const char *unfiltered = touched_unfiltered(upkeep);
    if (unfiltered && names_equal(table->key, shape->face.key)) {
        LIST_ADD(sql.arena, &queries, unfiltered);
    }
    sql_bind_names(&sql, "flag", names_of(sql.arena, table->flag));
    return count_stored(upkeep, live_too ? "TRUE" : sql_fill(&sql, "{flag|t.@||FALSE}"), queries,
                        count);
}

static EbbStatus protect_retained(const Upkeep *upkeep, bool dropping) {
    const Table *table = upkeep->table;
    const Face *face = &upkeep->full.face;
    const State was = state_stored(table);
    const bool loses_live = was.narrowed && (dropping || !upkeep->retains);
    const bool loses_flag =
        table->flag && !names_have(face->flags, table->flag) && !flag_renamed(upkeep);
    const bool loses_flagged =
        (was.soft || was.narrowed) && (dropping || !upkeep->retains || loses_flag);
    if (upkeep->entry->rebuild || !table->key.count || !loses_flagged) {
        return EBB_OK;
    }
    int64_t count;
    TRY(count_retained(upkeep, loses_live, &count));
    if (!count) {
        return EBB_OK;
    }
    problems_add(upkeep->batch->problems, face->plan->place,
                 "%s holds %s that its inputs cannot rebuild, and it could not keep %s with %s. "
                 "Undo the change, or pass --rebuild %s to drop %s.",
                 table->name, text_count(upkeep->sql.arena, count, "soft-deleted or retained row"),
                 count == 1 ? "it" : "them",
                 names_equal(table->key, face->key) ? "its new definition" : "another key",
                 table->name, count == 1 ? "it" : "them");
    return problems_check(upkeep->batch->problems, upkeep->sql.error);
}

static bool keeps_values(const Upkeep *upkeep) {
    return upkeep->retains && !upkeep->entry->rebuild;
}

static bool must_drop(const Upkeep *upkeep) {
    const Face *face = &upkeep->full.face;
    if (upkeep->view || !names_equal(upkeep->table->key, face->key)) {
        return true;
    }
    EACH(part, face->key) {
        const Column *old = columns_find(upkeep->table->columns, *part);
        if (!keeps_values(upkeep) && !widens(old->type, columns_find(face->columns, *part)->type)) {
            return true;
        }
    }
    return false;
}

static void note(const Upkeep *upkeep, const char *what, const char *column) {
    summary_note(upkeep->sql.arena, upkeep->entry->summary, "Column %s was %s.", column, what);
}

static EbbStatus convert(const Upkeep *upkeep, const Column *column, const char *using) {
    Sql sql = upkeep->sql;
    sql_bind(&sql, "alter", dialect_retype(sql.arena, sql_fill(&sql, "{table}"), column, using));
    return sql_run(&sql, "{alter}");
}

/* Fails if `using` has no value for a row that will not be computed again. A key's old values find
 * the rows, so there every one counts. */
static EbbStatus protect_values(const Upkeep *upkeep, const Column *column, const char *using) {
    Arena *arena = upkeep->sql.arena;
    const char *name = upkeep->table->name;
    const bool recomputed = (!upkeep->narrowed || upkeep->entry->edited) &&
                            !names_have(upkeep->table->key, column->name);
    const char *rows = recomputed ? query_rows(&upkeep->sql, &upkeep->full, (Reading){0}) : NULL;
    const char *lost =
        arena_format(arena, "%s IS NOT NULL AND %s IS NULL", sql_name(arena, column->name), using);
    int64_t count;
    TRY(count_stored(upkeep, lost, names_of(arena, rows), &count));
    if (count) {
        problems_add(upkeep->batch->problems, shape_output(&upkeep->full, column->name)->place,
                     "%s keeps %s whose %s cannot be converted to %s. Give the column a type that "
                     "holds the old values too, or pass --rebuild %s to start from its inputs.",
                     name, text_count(arena, count, "row"), column->name,
                     type_name(arena, column->type), name);
    }
    return problems_check(upkeep->batch->problems, upkeep->sql.error);
}

static EbbStatus retype(const Upkeep *upkeep, const Column *stored, const Column *column) {
    Arena *arena = upkeep->sql.arena;
    const Column *known = columns_find(upkeep->table->columns, column->name);
    const bool lossless = widens(known ? known->type : stored->type, column->type);
    const char *type = dialect_type(arena, column->type);
    const char *using = arena_format(arena, "CAST(NULL AS %s)", type);
    const Value old = {.sql = sql_name(arena, stored->name), .type = stored->type};
    if (widens(stored->type, column->type)) {
        using = expr_widen(arena, old, column->type).sql;
    } else if (keeps_values(upkeep)) {
        using = expr_try_cast(arena, old, column->type);
        TRY(protect_values(upkeep, column, using));
    }
    upkeep->entry->delta.whole |= !lossless;
    note(upkeep, arena_format(arena, "changed to %s", type_name(arena, column->type)),
         column->name);
    return convert(upkeep, column, using);
}

static EbbStatus fit_column(const Upkeep *upkeep, Columns stored, const Column *column) {
    const Column *old = columns_find(stored, column->name);
    Sql sql = upkeep->sql;
    if (old) {
        const bool same =
            name_equal(dialect_type(sql.arena, old->type), dialect_type(sql.arena, column->type));
        return same ? EBB_OK : retype(upkeep, old, column);
    }
    const bool flag = names_have(upkeep->full.face.flags, column->name);
    sql_bind(&sql, "column", sql_name(sql.arena, column->name));
    sql_bind(&sql, "type", dialect_type(sql.arena, column->type));
    note(upkeep, "added", column->name);
    TRY(sql_run(&sql, SQL_ADD_COLUMN));
    /* A DEFAULT would be filled in by an update, after which the table could not be altered again.
     */
    return flag ? convert(upkeep, column, "FALSE") : EBB_OK;
}

static EbbStatus rename_column(const Upkeep *upkeep, const char *from, const char *to) {
    Sql sql = upkeep->sql;
    sql_bind(&sql, "column", sql_name(sql.arena, from));
    sql_bind(&sql, "new_name", sql_name(sql.arena, to));
    return sql_run(&sql, SQL_RENAME_COLUMN);
}

/* The stored column that is mapped no more, and was computed just as the new `output` is. */
static const char *former_name(const Upkeep *upkeep, Columns stored, const Output *output) {
    Arena *arena = upkeep->sql.arena;
    const char *was = state_stored(upkeep->table).text;
    EACH(column, stored) {
        if (!shape_output(&upkeep->full, column->name) &&
            strstr(was, query_item(arena, output->value.sql, column->name))) {
            return column->name;
        }
    }
    return NULL;
}

/* A column that only has another name keeps its values, which may be all that is left of a row. */
static EbbStatus rename_columns(const Upkeep *upkeep) {
    Columns stored;
    TRY(sql_describe(&upkeep->sql, "SELECT * FROM {table}", &stored));
    EACH(output, upkeep->full.outputs) {
        const char *former =
            columns_find(stored, output->name) ? NULL : former_name(upkeep, stored, output);
        if (former) {
            TRY(rename_column(upkeep, former, output->name));
            note(upkeep, arena_format(upkeep->sql.arena, "renamed to %s", output->name), former);
            TRY(sql_describe(&upkeep->sql, "SELECT * FROM {table}", &stored));
            upkeep->entry->delta.whole = true;
        }
    }
    return EBB_OK;
}

static EbbStatus alter(const Upkeep *upkeep) {
    const Face *face = &upkeep->full.face;
    Delta *delta = &upkeep->entry->delta;
    Sql sql = upkeep->sql;
    delta->whole |= !name_equal(upkeep->table->flag, face->flag);
    if (flag_renamed(upkeep)) {
        TRY(rename_column(upkeep, upkeep->table->flag, face->flag));
    }
    TRY(rename_columns(upkeep));
    Columns stored;
    TRY(sql_describe(&sql, "SELECT * FROM {table}", &stored));
    EACH(column, face->columns) {
        TRY(fit_column(upkeep, stored, column));
    }
    EACH(column, stored) {
        if (!columns_find(face->columns, column->name) && !name_equal(column->name, "_ebb_first")) {
            sql_bind(&sql, "column", sql_name(sql.arena, column->name));
            TRY(sql_run(&sql, SQL_DROP_COLUMN));
            note(upkeep, "dropped", column->name);
            delta->whole = true;
        }
    }
    return EBB_OK;
}

EbbStatus reshape_table(Upkeep *upkeep) {
    const bool dropping = must_drop(upkeep);
    TRY(protect_retained(upkeep, dropping));
    return dropping ? storage_drop(&upkeep->sql, upkeep->table) : alter(upkeep);
}
