/* A dataset's objects in the warehouse. Its rows are a table or view in the schema ebb_data, with
 * its internal columns and bookkeeping. A public dataset also has a view in main without those.
 *
 * The schema is not `ebb` because, in a file called ebb.duckdb, other clients take that name for
 * the database's, and could then not open the views. */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/storage.sql.h"
#include "warehouse/journal.h"

#include <string.h>

static const char SCHEMA[] = "ebb_data";

/* Table.state is these three marks, or a dash for each that does not hold, and then State.text. */
static const char MARKS[] = "nsp";

State state_stored(const Table *table) {
    const char *state = table->state;
    if (!state || strlen(state) < strlen(MARKS)) {
        return (State){.text = ""};
    }
    return (State){state[0] == MARKS[0], state[1] == MARKS[1], state[2] == MARKS[2],
                   state + strlen(MARKS)};
}

static const char *state_text(Arena *arena, State state) {
    return arena_format(arena, "%c%c%c%s", state.narrowed ? MARKS[0] : '-',
                        state.soft ? MARKS[1] : '-', state.published ? MARKS[2] : '-', state.text);
}

State state_wanted(const Upkeep *upkeep) {
    const Face *face = &upkeep->full.face;
    Text text = {.arena = upkeep->sql.arena};
    EACH(column, face->columns) {
        text_addf(&text, " %s%s%s%d:%s", names_have(face->key, column->name) ? "key:" : "",
                  names_have(face->flags, column->name) ? "flag:" : "",
                  names_have(face->internal, column->name) ? "internal:" : "", column->type.kind,
                  type_name(text.arena, column->type));
    }
    text_addf(&text, "\n%s;", query_rows(&upkeep->sql, &upkeep->full, (Reading){0}));
    if (upkeep->incremental.query) {
        text_addf(&text, "\n%s", query_rows(&upkeep->sql, &upkeep->incremental, (Reading){0}));
    }
    return (State){upkeep->narrowed, face->plan->flag != NULL,
                   face->plan->dataset->visibility == DATASET_PUBLIC, text_string(&text)};
}

/* A private dataset does not appear under its own name. */
static const char *object_name(const Upkeep *upkeep) {
    const bool hidden = upkeep->full.plan->dataset->visibility == DATASET_PRIVATE;
    return arena_format(upkeep->sql.arena, "%s%s", hidden ? "_private_" : "", upkeep->table->name);
}

static void bind_table(Upkeep *upkeep) {
    sql_bind(&upkeep->sql, "table", table_sql(upkeep->sql.arena, upkeep->table));
}

/* Makes room for the dataset's object, which the caller then creates. */
static EbbStatus claim(Upkeep *upkeep, Storage storage) {
    Table *table = upkeep->table;
    const char *object = object_name(upkeep);
    const bool ours = name_equal(table->object, object);
    if (!ours) {
        TRY(warehouse_check_free(upkeep->batch->warehouse, SCHEMA, object));
        Sql sql = upkeep->sql;
        sql_bind(&sql, "schema", SCHEMA);
        TRY(sql_run(&sql, SQL_SCHEMA));
    }
    if (!ours || storage != STORAGE_VIEW || table->storage != STORAGE_VIEW) {
        TRY(storage_drop(&upkeep->sql, table));
    }
    table->storage = storage;
    table->schema = SCHEMA;
    table->object = object;
    bind_table(upkeep);
    return EBB_OK;
}

EbbStatus storage_drop(const Sql *sql, Table *table) {
    if (table->storage == STORAGE_NONE) {
        return EBB_OK;
    }
    Sql local = *sql;
    sql_bind(&local, "table", table_sql(sql->arena, table));
    TRY(journal_write_implied(&local, table));
    TRY(sql_run(&local, table->storage == STORAGE_VIEW ? "DROP VIEW IF EXISTS {table}"
                                                       : "DROP TABLE IF EXISTS {table}"));
    table->storage = STORAGE_NONE;
    table->journal_implied = false;
    return EBB_OK;
}

static void describe(const Upkeep *upkeep) {
    Arena *arena = upkeep->sql.arena;
    const Face *face = &upkeep->full.face;
    const Names hidden = names_without(arena, face->internal, face->key);
    upkeep->table->columns = columns_pick(
        arena, face->columns, names_without(arena, columns_names(arena, face->columns), hidden));
    upkeep->table->key = face->key;
    upkeep->table->null_key = face->null_key;
    upkeep->table->flag = face->flag;
}

EbbStatus storage_define_view(Upkeep *upkeep) {
    TRY(claim(upkeep, STORAGE_VIEW));
    Sql sql = upkeep->sql;
    sql_bind(&sql, "query", query_rows(&sql, &upkeep->full, (Reading){0}));
    return sql_run(&sql, SQL_VIEW);
}

EbbStatus storage_materialise(Upkeep *upkeep) {
    Sql sql = upkeep->sql;
    TRY(sql_keep(&sql, "shown", "SELECT * FROM {table}", NULL));
    TRY(claim(upkeep, STORAGE_TABLE));
    sql_bind(&sql, "table", table_sql(sql.arena, upkeep->table));
    sql_bind_template(&sql, "query", "SELECT * FROM {shown}");
    sql_bind(&sql, "first", "NULL");
    sql_bind(&sql, "list", "NULL");
    return sql_run(&sql, SQL_CREATE);
}

EbbStatus storage_create(Upkeep *upkeep) {
    const Shape *shape = &upkeep->full;
    TRY(claim(upkeep, STORAGE_TABLE));
    Sql sql = upkeep->sql;
    sql_bind(&sql, "query", query_rows(&sql, shape, (Reading){0}));
    sql_bind_template(&sql, "first", "{run}");
    sql_bind(&sql, "list", lists_naming(upkeep));
    TRY(sql_run(&sql, SQL_CREATE));
    upkeep->table->journal_implied = shape->face.key.count > 0;
    TRY(check_rows(upkeep, sql_fill(&sql, "{table}")));
    return sql_number(&sql, "SELECT count(*) FROM {table}",
                      &upkeep->entry->summary->counts[EBB_INSERTED]);
}

EbbStatus storage_unpublish(const Sql *sql, const Table *table) {
    Sql local = *sql;
    sql_bind(&local, "name", sql_name(sql->arena, table->name));
    return state_stored(table).published ? sql_run(&local, SQL_UNPUBLISH) : EBB_OK;
}

static EbbStatus rename_table(Upkeep *upkeep, const char *object) {
    TRY(warehouse_check_free(upkeep->batch->warehouse, SCHEMA, object));
    Sql sql = upkeep->sql;
    sql_bind(&sql, "name", sql_name(sql.arena, object));
    TRY(sql_run(&sql, "ALTER TABLE {table} RENAME TO {name}"));
    upkeep->table->object = object;
    bind_table(upkeep);
    return EBB_OK;
}

EbbStatus storage_publish(Upkeep *upkeep) {
    Table *table = upkeep->table;
    const Face *face = &upkeep->full.face;
    const State wanted = state_wanted(upkeep);
    if (!name_equal(table->object, object_name(upkeep))) {
        TRY(rename_table(upkeep, object_name(upkeep)));
    }
    Sql sql = upkeep->sql;
    if (wanted.published && !state_stored(table).published) {
        TRY(warehouse_check_free(upkeep->batch->warehouse, "main", table->name));
    }
    sql_bind(&sql, "name", sql_name(sql.arena, table->name));
    sql_bind_names(
        &sql, "shown",
        names_without(sql.arena, columns_names(sql.arena, face->columns), face->internal));
    TRY(wanted.published ? sql_run(&sql, SQL_PUBLISH) : storage_unpublish(&sql, table));
    describe(upkeep);
    table->state = state_text(sql.arena, wanted);
    return batch_save(upkeep->batch, upkeep->entry);
}
