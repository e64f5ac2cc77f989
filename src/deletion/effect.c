#include "deletion/effect.h"

#include "change/pick.h"
#include "change/systems.h"
#include "deletion/directive.h"
#include "deletion/effect.sql.h"
#include "deletion/history.h"
#include "engine/dialect.h"
#include "warehouse/journal.h"

static const Column *stamp_of(const Load *load) {
    return load_typed_column(load, load->import->deleted_at.text);
}

/* `earlier` is a relation of the rows that were written in bulk, or NULL. */
static const char *together(const Sql *sql, const char *earlier, const char *relation) {
    relation = sql_fill(sql, relation);
    return earlier ? arena_format(sql->arena, "(SELECT * FROM %s a UNION ALL SELECT * FROM %s b)",
                                  earlier, relation)
                   : relation;
}

/* The old values must be read before they are overwritten. */
static EbbStatus publish_delta(const Load *load, int64_t entries) {
    Sql sql = load->sql;
    Delta *delta = &load->entry->delta;
    delta->rows += entries;
    if (!delta->needed || delta->whole || entries == 0) {
        return EBB_OK;
    }
    const Table *table = load->table;
    const Names asked = names_union(sql.arena, table->key, delta->wanted);
    const Names wanted = columns_names(sql.arena, columns_pick(sql.arena, table->columns, asked));
    const Column *stamp = stamp_of(load);
    const Names stamped =
        names_of(sql.arena, stamp && names_have(wanted, stamp->name) ? stamp->name : NULL);
    sql_bind_names(&sql, "wanted", wanted);
    sql_bind_names(&sql, "wanted_stamp", stamped);
    sql_bind_names(&sql, "wanted_unstamped", names_without(sql.arena, wanted, stamped));
    const Picking changed = {.value = "t._ebb_row",
                             .among =
                                 "SELECT _ebb_row FROM {outcome} o WHERE _ebb_action IS NOT NULL",
                             .count = entries};
    TRY(pick_rows(load, &sql, "old_rows", SQL_OLD_ROWS, wanted, changed));
    TRY(sql_keep(&sql, "before", SQL_BEFORE, NULL));
    TRY(sql_keep(&sql, "after", SQL_AFTER, NULL));
    sql_bind_template(&sql, "shown", "{wanted_unstamped} {wanted_stamp|, @} {flag|, @}, _ebb_gone");
    delta->before = together(&sql, delta->before, "(SELECT {shown} FROM {before})");
    delta->after = together(&sql, delta->after, "{after}");
    return EBB_OK;
}

static bool has_numbered_parents(const Load *load) {
    EACH(match, load->import->parents) {
        const Table *parent = loads_find(load->all, match->table)->table;
        if (!columns_are_one_integer(table_bare_columns(load->sql.arena, parent))) {
            return false;
        }
    }
    return true;
}

static EbbStatus write_journal(const Load *load, Writes writes) {
    const Sql *sql = &load->sql;
    const Table *table = load->table;
    const JournalChanges changes = {.query = SQL_ENTRIES,
                                    .count = writes.entries,
                                    .numbered_parents = has_numbered_parents(load),
                                    .implied = table->journal_implied && !table->flag &&
                                               !load->fresh && load->summary->counts[EBB_DELETED]};
    if (writes.entries) {
        TRY(journal_write_changes(load->batch, sql, table, changes));
    }
    return load->ignored.rows ? journal_write(sql, table, SQL_IGNORED_ENTRIES) : EBB_OK;
}

static EbbStatus write_rows(const Load *load, Writes writes) {
    Sql sql = load->sql;
    if (load_has_systems(load) && (load->merged || load->candidates.rows)) {
        TRY(systems_apply(load));
    }
    if (writes.marked) {
        sql_bind(&sql, "never_inserted", load->fresh ? ", _ebb_first = NULL" : "");
        TRY(sql_run(&sql, SQL_MARK));
    }
    if (writes.removed) {
        const Picking removed = {.value = "{row}",
                                 .among = "SELECT _ebb_row FROM {outcome} o WHERE _ebb_remove",
                                 .count = writes.removed};
        TRY(among_bind(&sql, "picked", removed, NULL));
        TRY(sql_run(&sql, SQL_REMOVE));
    }
    if (writes.written == 0) {
        return EBB_OK;
    }
    sql_bind_template(&sql, "stored_columns", SQL_STORED_COLUMNS);
    return sql_run(&sql, writes.all_changes ? SQL_WRITE_ALL : SQL_WRITE);
}

static EbbStatus write_verdicts(Load *load) {
    Sql sql = load->sql;
    const bool all_weighed =
        load->import->snapshot && load_speaks(load) && !load_has_silent_system(load);
    if (load->memory.verdicts) {
        sql_bind_bool(&sql, "all_weighed", all_weighed);
        sql_bind_template(&sql, "or_renewed",
                          load->verdicts.rows ? "OR key IN (SELECT key FROM {verdicts})" : "");
        TRY(sql_run(&sql, SQL_FORGET_VERDICTS));
    }
    load->memory.verdicts = load->verdicts.rows || (load->memory.verdicts && !all_weighed);
    return load->verdicts.rows ? sql_run(&sql, SQL_KEEP_VERDICTS) : EBB_OK;
}

EbbStatus effect_apply(Load *load, Writes writes) {
    Sql *sql = &load->sql;
    const Column *stamp = stamp_of(load);
    sql_bind(sql, "stamp_type", stamp ? dialect_type(sql->arena, stamp->type) : "");
    sql_bind_query(sql, "written", SQL_WRITTEN);
    load->memory.flagged |= load->table->flag && load->summary->counts[EBB_DELETED];
    TRY(publish_delta(load, writes.entries));
    TRY(write_journal(load, writes));
    TRY(write_verdicts(load));
    TRY(directive_remember(load));
    TRY(write_rows(load, writes));
    return history_write(load, writes.entries);
}
