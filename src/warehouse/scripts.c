/* The latest applied text of each script, so that `restore`, `why` and `export` can plan without
 * it. */
#include "warehouse/warehouse.h"

#include "script/script.h"
#include "warehouse/json.h"
#include "warehouse/scripts.sql.h"

#include <string.h>

static EbbStatus read_entry(Sql *sql, const char *owner, const char **entry) {
    Rows rows;
    sql_bind_text(sql, "owner", owner);
    TRY(sql_rows(sql, SQL_SCRIPT, &rows));
    *entry = rows.count ? rows_text(rows, 0, 0) : "";
    return EBB_OK;
}

EbbStatus warehouse_save_script(const Warehouse *warehouse, const char *owner, const Plan *plan) {
    Sql sql = warehouse->sql;
    json_t *files = json_array();
    EACH(file, plan->files) {
        json_add(sql.arena, files,
                 json_pack("{so so}", "name", json_text(sql.arena, (*file)->name), "text",
                           json_text(sql.arena, (*file)->text)));
    }
    const char *entry = json_finish(sql.arena, json_pack("{so so}", "files", files, "params",
                                                         json_names(sql.arena, plan->params)));
    const char *stored;
    TRY(read_entry(&sql, owner, &stored));
    sql_bind_text(&sql, "entry", entry);
    return strcmp(entry, stored) == 0 ? EBB_OK : sql_run(&sql, SQL_SAVE_SCRIPT);
}

static ScriptFiles read_files(Arena *arena, const json_t *array) {
    ScriptFiles files = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        ScriptFile *file = ARENA_NEW(arena, ScriptFile);
        const char *name = json_get_text(arena, json_array_get(array, i), "name");
        const char *text = json_get_text(arena, json_array_get(array, i), "text");
        if (file && name && text) {
            *file = (ScriptFile){.name = name, .path = name, .text = text};
            LIST_ADD(arena, &files, file);
        }
    }
    return files;
}

EbbStatus warehouse_read_script(const Warehouse *warehouse, const char *owner, ScriptFiles *files,
                                Names *params) {
    Sql sql = warehouse->sql;
    const char *entry;
    TRY(read_entry(&sql, owner, &entry));
    json_t *json = json_loads(entry, 0, NULL);
    *files = read_files(sql.arena, json_object_get(json, "files"));
    *params = json_get_names(sql.arena, json, "params");
    json_decref(json);
    return arena_check(sql.arena, sql.error);
}

EbbStatus warehouse_load_script(const Warehouse *warehouse, const char *owner, Plan *plan) {
    const Sql sql = warehouse->sql;
    ScriptFiles files;
    Names params;
    TRY(warehouse_read_script(warehouse, owner, &files, &params));
    if (files.count == 0) {
        return FAIL(sql.error, "the warehouse does not hold the script %s", owner);
    }
    Problems problems = {.arena = sql.arena};
    return script_parse(files, params, &problems, plan, sql.error);
}
