/* Opening a warehouse: lay it out or check its format, then read the catalog into memory. */
#include "warehouse/warehouse.h"

#include "engine/dialect.h"
#include "warehouse/catalog.h"
#include "warehouse/format.h"
#include "warehouse/warehouse.sql.h"

#include <string.h>
#include <strings.h>

bool warehouse_has_object(const Warehouse *warehouse, const char *schema, const char *name) {
    EACH(object, warehouse->objects) {
        if (name_equal(object->schema, schema) && name_equal(object->name, name)) {
            return true;
        }
    }
    return false;
}

static EbbStatus read_objects(Warehouse *warehouse) {
    Rows rows;
    TRY(engine_objects(warehouse->sql.engine, warehouse->sql.arena, &rows, warehouse->sql.error));
    for (size_t i = 0; i < rows.count; i++) {
        LIST_ADD(warehouse->sql.arena, &warehouse->objects,
                 (Object){rows_text(rows, i, 0), rows_text(rows, i, 1)});
    }
    return EBB_OK;
}

static EbbStatus read_catalog(Warehouse *warehouse, const char *db) {
    const Sql *sql = &warehouse->sql;
    Rows rows;
    TRY(sql_rows(sql, SQL_LAST_NUMBERS, &rows));
    warehouse->last_run = rows_number(rows, 0, 0);
    warehouse->last_table_id = rows_number(rows, 0, 1);
    TRY(sql_rows(sql, SQL_CATALOG, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        Table *table = ARENA_NEW(sql->arena, Table);
        if (!table) {
            return FAIL_MEMORY(sql->error);
        }
        if (!catalog_read(sql->arena, rows_text(rows, i, 1), table)) {
            return FAIL(sql->error, "entry %s of ebb.catalog in %s is damaged",
                        rows_text(rows, i, 0), db);
        }
        table->id = rows_number(rows, i, 0);
        LIST_ADD(sql->arena, &warehouse->tables, table);
    }
    return arena_check(sql->arena, sql->error);
}

EbbStatus warehouse_open(Warehouse *warehouse, const EbbOptions *options, EngineMode mode,
                         Arena *arena, EbbError *error) {
    *warehouse = (Warehouse){.sql = {.arena = arena, .error = error}};
    dialect_choose(arena, options);
    TRY(engine_open(options, mode, &warehouse->sql.engine, error));
    if (mode != ENGINE_READ) {
        TRY(engine_begin(warehouse->sql.engine, error));
    }
    TRY(read_objects(warehouse));
    if (warehouse_has_object(warehouse, "ebb", "format")) {
        TRY(format_check(warehouse, options->db));
        TRY(read_catalog(warehouse, options->db));
        return format_adopt(warehouse, mode != ENGINE_READ);
    }
    if (mode == ENGINE_READ) {
        return FAIL(error, "%s is not an ebb warehouse: no run has been applied to it",
                    options->db);
    }
    return format_lay_out(warehouse, options->db);
}

void warehouse_close(Warehouse *warehouse) {
    engine_close(warehouse->sql.engine);
    warehouse->sql.engine = NULL;
}

Table *warehouse_find(const Warehouse *warehouse, const char *name, bool dataset) {
    EACH(table, warehouse->tables) {
        if (((*table)->kind == TABLE_DATASET) == dataset && name_equal((*table)->name, name)) {
            return *table;
        }
    }
    return NULL;
}

/* What follows `prefix` in `name`; NULL if it does not start so. */
static const char *after(const char *name, const char *prefix) {
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

EbbStatus warehouse_lookup(const Warehouse *warehouse, const char *name, Table **table) {
    Table *const meanings[] = {warehouse_find(warehouse, name, false),
                               warehouse_find(warehouse, name, true),
                               warehouse_find(warehouse, after(name, "source."), false),
                               warehouse_find(warehouse, after(name, "main."), true)};
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (meanings[i]) {
            *table = meanings[i];
            return EBB_OK;
        }
    }
    Arena *arena = warehouse->sql.arena;
    Names known = {0};
    EACH(other, warehouse->tables) {
        LIST_ADD(arena, &known, (*other)->name);
    }
    return FAIL(warehouse->sql.error, "the warehouse has no table named %s.%s", name,
                names_suggest(arena, known, name));
}

EbbStatus warehouse_check_free(const Warehouse *warehouse, const char *schema, const char *name) {
    if (warehouse_has_object(warehouse, schema, name)) {
        return FAIL(warehouse->sql.error,
                    "the warehouse already has %s.%s, which ebb did not make and will not touch; "
                    "rename one of them",
                    schema, name);
    }
    return EBB_OK;
}

EbbStatus warehouse_add(Warehouse *warehouse, TableKind kind, const char *name, Table **table) {
    Sql sql = warehouse->sql;
    *table = ARENA_NEW(sql.arena, Table);
    if (!*table) {
        return FAIL_MEMORY(sql.error);
    }
    **table = (Table){.id = ++warehouse->last_table_id, .kind = kind, .name = name};
    LIST_ADD(sql.arena, &warehouse->tables, *table);
    sql_bind_number(&sql, "table_id", (*table)->id);
    return sql_run(&sql, SQL_TAKE_TABLE_ID);
}

EbbStatus warehouse_save(Warehouse *warehouse, Table *table) {
    Sql sql = warehouse->sql;
    const char *entry = table->storage == STORAGE_NONE ? NULL : catalog_write(sql.arena, table);
    if (entry && table->saved ? strcmp(entry, table->saved) == 0 : entry == table->saved) {
        return EBB_OK;
    }
    sql_bind_number(&sql, "table_id", table->id);
    sql_bind_text(&sql, "entry", entry);
    if (table->saved) {
        TRY(sql_run(&sql, SQL_FORGET_TABLE));
    }
    table->saved = entry;
    warehouse->journal_stale = true;
    return entry ? sql_run(&sql, SQL_SAVE_TABLE) : EBB_OK;
}
