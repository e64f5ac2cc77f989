/* Fits a stored dataset to its new shape, after an edit or a change in its inputs' columns.
 *
 * With the same key, the table is altered and keeps its rows, for maintain.c to bring in step.
 * Otherwise it is dropped and built again. Either way, rows that only it still holds are counted
 * first, and the run fails rather than lose them. */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/reshape.sql.h"
#include "engine/dialect.h"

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

static void add_keys_of(Sql *sql, const char *query, Names *given) {
    sql_bind(sql, "query", query);
    LIST_ADD(sql->arena, given, sql_fill(sql, SQL_KEYS_OF));
}

/* Stored rows that the inputs do not give, now or before this run: the flagged ones, and with
 * `live_too` the others. */
static EbbStatus count_retained(const Upkeep *upkeep, bool live_too, int64_t *count) {
    const Table *table = upkeep->table;
    const Shape *shape = &upkeep->full;
    Sql sql = upkeep->sql;
    const Columns new_key = columns_pick(sql.arena, shape->face.columns, table->key);
    sql_bind_columns(&sql, "old_key", columns_pick(sql.arena, table->columns, table->key));
    sql_bind_columns(&sql, "new_key", new_key);
    Names given = {0};
    if (new_key.count == table->key.count) {
        add_keys_of(&sql, query_rows(&sql, shape, (Reading){0}), &given);
        add_keys_of(&sql, query_rows(&sql, shape, (Reading){.version = VERSION_OLD}), &given);
    }
    const char *unfiltered = touched_unfiltered(upkeep);
    if (unfiltered && names_equal(table->key, shape->face.key)) {
        add_keys_of(&sql, unfiltered, &given);
    }
    sql_bind(&sql, "given",
             given.count ? names_join(sql.arena, given, "UNION ALL ")
                         : "SELECT '' AS key WHERE FALSE");
    sql_bind_names(&sql, "flag", names_of(sql.arena, table->flag));
    sql_bind_bool(&sql, "live_too", live_too);
    return sql_number(&sql, SQL_RETAINED, count);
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
        using = arena_format(arena, "CAST(%s AS %s)", old.sql, type);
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

static EbbStatus alter(const Upkeep *upkeep) {
    const Face *face = &upkeep->full.face;
    Delta *delta = &upkeep->entry->delta;
    Sql sql = upkeep->sql;
    delta->whole |= !name_equal(upkeep->table->flag, face->flag);
    if (flag_renamed(upkeep)) {
        sql_bind(&sql, "column", sql_name(sql.arena, upkeep->table->flag));
        sql_bind(&sql, "new_name", sql_name(sql.arena, face->flag));
        TRY(sql_run(&sql, SQL_RENAME_COLUMN));
    }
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
