#include "change/shape.h"

#include "change/alter.h"
#include "change/check.h"
#include "change/records.h"
#include "change/shape.sql.h"
#include "engine/dialect.h"
#include "warehouse/journal.h"

const char *shape_definitions(Arena *arena, Columns columns) {
    Names parts = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &parts,
                 arena_format(arena, "%s %s", sql_name(arena, column->name),
                              dialect_type(arena, column->type)));
    }
    return names_join(arena, parts, ", ");
}

EbbStatus shape_drop(const Batch *batch, Table *table) {
    Sql sql = batch->sql;
    table_bind(&sql, table);
    TRY(journal_write_implied(&sql, table));
    TRY(sql_run(&sql, SQL_DROP));
    if (memory_read(sql.arena, table->state).history_table) {
        sql_bind(&sql, "name", sql_name(sql.arena, table->object));
        TRY(sql_run(&sql, "DROP TABLE IF EXISTS history.{name}"));
    }
    *table = (Table){.id = table->id,
                     .kind = table->kind,
                     .name = table->name,
                     .owner = table->owner,
                     .saved = table->saved};
    return EBB_OK;
}

/* Profiles the pending records. Declared columns that no file has brought yet are added too. */
static EbbStatus wanted_columns(const Load *load, Columns *columns) {
    Arena *arena = load->sql.arena;
    *columns = columns_copy(arena, load->table->columns);
    const Source *source = &load->import->source;
    EACH(declared, source->declared) {
        if (source->fixed && declared->type.kind != TYPE_NUMBER &&
            !columns_find(*columns, declared->name)) {
            LIST_ADD(arena, columns, *declared);
        }
    }
    TRY(records_profile(load, columns));
    const bool all_here = load_voices(load, VOICE_ROWS) == load->voices.count;
    EACH(declared, load->import->source.declared) {
        if (columns_find(*columns, declared->name)) {
            continue;
        }
        if (all_here && !source->fixed && !name_equal(declared->name, load->import->sender.text)) {
            return FAIL(load->sql.error, "COLUMNS declares %s.%s, but the delivery lacks it.%s",
                        load->plan->name, declared->name,
                        names_suggest(arena, columns_names(arena, *columns), declared->name));
        }
        const Type type = declared->type.kind == TYPE_NUMBER ? (Type){0} : declared->type;
        LIST_ADD(arena, columns, (Column){.name = declared->name, .type = type});
    }
    /* Evidence of other kinds stamps this column too, perhaps before any directive has typed it. */
    Column *stamp = columns_find(*columns, load->import->deleted_at.text);
    const Import *import = load->import;
    if (stamp && stamp->type.kind == TYPE_UNKNOWN && load->plan->flag &&
        (import->parents.count || import->snapshot || import->scope || import->deleted_if ||
         load->plan->lists.count)) {
        stamp->type.kind = TYPE_TIMESTAMP;
    }
    return EBB_OK;
}

static Sql creation_scope(const Load *load, Columns columns) {
    Sql sql = load->sql;
    sql_bind(&sql, "definitions", shape_definitions(sql.arena, columns));
    sql_bind(&sql, "print_type", dialect_print_type(sql.arena));
    sql_bind(&sql, "digest_type", dialect_digest_type(sql.arena));
    return sql;
}

static EbbStatus create_table(Load *load, Columns columns) {
    Arena *arena = load->sql.arena;
    Table *table = load->table;
    if (!table->saved) {
        TRY(warehouse_check_free(load->batch->warehouse, "source", table->name));
    }
    table->storage = STORAGE_TABLE;
    table->schema = "source";
    table->object = table->name;
    table->columns = columns;
    table->key = name_list_texts(arena, load->plan->key);
    table->sender = load->import->sender.text;
    table->flag = load->plan->flag;
    load->entry->delta.whole = true;
    load_bind(load);
    const Sql sql = creation_scope(load, table_visible_columns(arena, table));
    return sql_run(&sql, SQL_CREATE);
}

static EbbStatus alter_table(Load *load, Columns columns, bool *reshaped) {
    Arena *arena = load->sql.arena;
    EACH(column, columns) {
        const Column *old = columns_find(load->table->columns, column->name);
        if (!old) {
            TRY(alter_add(load, column));
            summary_note(arena, load->summary, "The column %s is new.", column->name);
        } else if (!type_equal(old->type, column->type)) {
            TRY(alter_retype(load, old, column->type));
        }
        *reshaped = *reshaped || !old || !type_equal(old->type, column->type);
    }
    load->table->columns = columns;
    load_bind(load);
    return EBB_OK;
}

EbbStatus shape_create_shadow(Load *load) {
    const Sql sql = creation_scope(load, load->table->columns);
    load->memory.systems = true;
    return sql_run(&sql, SQL_CREATE_SHADOW);
}

static EbbStatus create_companions(Load *load) {
    const Sql sql = creation_scope(load, load->table->columns);
    if (load_has_systems(load) && !load->memory.systems) {
        TRY(shape_create_shadow(load));
    }
    if (load->import->history && !load->memory.history_table) {
        if (!load->entry->rebuild) {
            TRY(warehouse_check_free(load->batch->warehouse, "history", load->table->object));
        }
        TRY(sql_run(&sql, SQL_CREATE_HISTORY));
        load->memory.history_table = true;
    }
    return EBB_OK;
}

EbbStatus shape_follow_delivery(Load *load, bool *reshaped) {
    Arena *arena = load->sql.arena;
    Columns columns;
    TRY(wanted_columns(load, &columns));
    const bool create = load->table->storage == STORAGE_NONE;
    const Names key = name_list_texts(arena, load->plan->key);
    if (create && (columns.count == 0 || columns_pick(arena, columns, key).count < key.count)) {
        return FAIL(load->sql.error,
                    "%s was not delivered (%s is missing or has no bytes), and its table cannot be "
                    "made without knowing its columns. Deliver it, if only as a header, or list "
                    "them in DEFINE SOURCE %s COLUMNS[...]",
                    load->plan->name, snapshot_feeds(load->snapshot).items[0].expected,
                    load->import->source.name);
    }
    check_clashes(load->plan, columns, load->batch->problems);
    TRY(problems_check(load->batch->problems, load->sql.error));
    TRY(create ? create_table(load, columns) : alter_table(load, columns, reshaped));
    return create_companions(load);
}
