#include "deletion/track_set.h"

#include "change/alter.h"
#include "change/shape.h"
#include "deletion/track_set.sql.h"
#include "engine/dialect.h"
#include "warehouse/journal.h"

static BatchTable *set_of(const Load *load) {
    return batch_table(load->batch, load->import->track_set);
}

static EbbStatus create(const Load *load, Sql sql, BatchTable *set, Columns key) {
    Table *table = set->table;
    if (!table->saved) {
        TRY(warehouse_check_free(load->batch->warehouse, "source", table->name));
    }
    table->storage = STORAGE_TABLE;
    table->schema = "source";
    table->object = table->name;
    table->columns = key;
    table->key = load->table->key;
    set->delta.whole = true;
    table_bind(&sql, table);
    sql_bind(&sql, "definitions", shape_definitions(sql.arena, key));
    return sql_run(&sql, "CREATE TABLE {table} ({definitions})");
}

EbbStatus track_set_shape(const Load *load) {
    const Sql sql = load->sql;
    BatchTable *set = set_of(load);
    Table *table = set->table;
    const Columns key = columns_pick(sql.arena, load->table->columns, load->table->key);
    if (set->rebuild && table->storage != STORAGE_NONE) {
        TRY(shape_drop(load->batch, table));
    }
    if (table->storage == STORAGE_NONE) {
        return create(load, sql, set, key);
    }
    if (!names_equal(table->key, load->table->key)) {
        return FAIL(sql.error,
                    "the key of %s has changed, and its track set %s holds keys of the old kind. "
                    "Undo the edit, or empty the set with --rebuild %s",
                    load->plan->name, table->name, table->name);
    }
    EACH(column, key) {
        const Column *old = columns_find(table->columns, column->name);
        if (!type_equal(old->type, column->type)) {
            const char *converted = alter_conversion(sql.arena, old, column->type);
            TRY(engine_execute(
                sql.engine,
                dialect_retype(sql.arena, table_sql(sql.arena, table), column, converted), NULL,
                sql.error));
            set->delta.whole = true;
        }
    }
    table->columns = key;
    return EBB_OK;
}

/* Where the source deletes the rows as well, the guard weighs that instead. */
static EbbStatus weigh(const Load *load, int64_t entering) {
    Loss loss = {.rows = load->import->deletes_absent ? 0 : entering,
                 .keys = sql_fill(&load->sql, "(SELECT {key#m} AS key FROM {moves} m "
                                              "WHERE NOT _ebb_gone)")};
    EACH(voice, load->voices) {
        loss.fewer_files = loss.fewer_files || voice->fewer_files;
    }
    if (loss.rows) {
        TRY(sql_number(&load->sql, SQL_COUNT_UNTRACKED, &loss.live));
    }
    LIST_ADD(load->sql.arena, &set_of(load)->losses, loss);
    return EBB_OK;
}

EbbStatus track_set_decide(Load *load) {
    Sql *sql = &load->sql;
    BatchTable *set = set_of(load);
    sql_bind(sql, "set", table_sql(sql->arena, set->table));
    sql_bind_template(sql, "back",
                      load->voices.count
                          ? "{delivered}"
                          : "(SELECT * FROM {changes} c WHERE _ebb_back = 'manual')");
    if (load->merged) { /* a record that makes no system hold its key, such as a directive */
        sql_bind_template(sql, "not_held", "{key!staged,claims}");
        sql_bind_template(sql, "back", "{key!back,not_held}");
    }
    TRY(sql_keep(sql, "moves", SQL_MOVES, &set->delta.rows));
    if (set->delta.rows == 0) {
        return EBB_OK;
    }
    Rows counts;
    TRY(sql_rows(sql, SQL_COUNT_MOVES, &counts));
    summary_count(sql->arena, set->summary, "inserted", NULL, rows_number(counts, 0, 0));
    summary_count(sql->arena, set->summary, "deleted", "propagated", rows_number(counts, 0, 1));
    set->delta.before = sql_fill(sql, "(SELECT {key}, _ebb_gone FROM {moves} WHERE _ebb_gone)");
    set->delta.after = sql_fill(sql, "(SELECT {key}, _ebb_gone FROM {moves} WHERE NOT _ebb_gone)");
    return rows_number(counts, 0, 0) ? weigh(load, rows_number(counts, 0, 2)) : EBB_OK;
}

const char *track_set_members(const Load *load) {
    return sql_fill(&load->sql, SQL_MEMBERS);
}

EbbStatus track_set_apply(const Load *load) {
    const BatchTable *set = set_of(load);
    if (set->delta.rows) {
        TRY(journal_write(&load->sql, set->table, SQL_ENTRIES));
        TRY(sql_run(&load->sql, SQL_APPLY));
    }
    return batch_save(load->batch, set);
}
