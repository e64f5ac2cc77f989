#include "warehouse/catalog.h"

#include "warehouse/json.h"

static const char *const KINDS[] = {
    [TABLE_SOURCE] = "source", [TABLE_TRACK_SET] = "track set", [TABLE_DATASET] = "dataset"};

static const char *const TYPES[] = {
    [TYPE_UNKNOWN] = "unknown", [TYPE_TEXT] = "text",           [TYPE_BOOLEAN] = "boolean",
    [TYPE_INTEGER] = "integer", [TYPE_DECIMAL] = "decimal",     [TYPE_DOUBLE] = "double",
    [TYPE_DATE] = "date",       [TYPE_TIMESTAMP] = "timestamp", [TYPE_NUMBER] = "number"};

const char *catalog_write(Arena *arena, const Table *table) {
    json_t *columns = json_array();
    EACH(column, table->columns) {
        json_add(arena, columns,
                 json_pack("{ss ss si si ss*}", "name", column->name, "type",
                           TYPES[column->type.kind], "size", column->type.size, "scale",
                           column->type.scale, "spelling", column->spelling));
    }
    return json_finish(
        arena,
        json_pack("{ss ss so so sb ss* ss* so so ss* sb ss* ss* sb sI sI}", "kind",
                  KINDS[table->kind], "name", table->name, "owner", json_text(arena, table->owner),
                  "definition", json_text(arena, table->definition), "view",
                  table->storage == STORAGE_VIEW, "schema", table->schema, "object", table->object,
                  "columns", columns, "key", json_names(arena, table->key), "flag", table->flag,
                  "journal_implied", table->journal_implied, "state", table->state, "sender",
                  table->sender, "null_key", table->null_key, "replaced",
                  (json_int_t)table->replaced, "follows", (json_int_t)table->follows));
}

static int find_word(const char *const *words, size_t count, const char *word) {
    return (int)names_find((Names){.items = (const char **)words, .count = count}, word);
}

static bool read_columns(Arena *arena, const json_t *array, Columns *columns) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        const int kind = find_word(TYPES, COUNT_OF(TYPES), json_get_text(arena, item, "type"));
        const Column column = {.name = json_get_text(arena, item, "name"),
                               .type = {(TypeKind)kind, (int)json_get_number(item, "size"),
                                        (int)json_get_number(item, "scale")},
                               .spelling = json_get_text(arena, item, "spelling")};
        if (kind < 0 || !column.name) {
            return false;
        }
        LIST_ADD(arena, columns, column);
    }
    return true;
}

bool catalog_read(Arena *arena, const char *entry, Table *table) {
    json_t *json = json_loads(entry, 0, NULL);
    const int kind = find_word(KINDS, COUNT_OF(KINDS), json_get_text(arena, json, "kind"));
    *table = (Table){.kind = (TableKind)kind,
                     .name = json_get_text(arena, json, "name"),
                     .owner = json_get_text(arena, json, "owner"),
                     .definition = json_get_text(arena, json, "definition"),
                     .storage = json_get_bool(json, "view") ? STORAGE_VIEW : STORAGE_TABLE,
                     .schema = json_get_text(arena, json, "schema"),
                     .object = json_get_text(arena, json, "object"),
                     .key = json_get_names(arena, json, "key"),
                     .sender = json_get_text(arena, json, "sender"),
                     .flag = json_get_text(arena, json, "flag"),
                     .journal_implied = json_get_bool(json, "journal_implied"),
                     .state = json_get_text(arena, json, "state"),
                     .null_key = json_get_bool(json, "null_key"),
                     .replaced = json_get_number(json, "replaced"),
                     .follows = json_get_number(json, "follows"),
                     .saved = entry};
    const bool whole = read_columns(arena, json_object_get(json, "columns"), &table->columns);
    json_decref(json);
    return whole && kind >= 0 && table->name && table->owner;
}
