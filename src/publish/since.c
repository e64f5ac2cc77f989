#include "publish/since.h"

#include "engine/dialect.h"
#include "publish/since.sql.h"

#include <inttypes.h>

/* An entry keeps a sender, which is the last part of its table's key, apart from the rest. */
static const char *key_parts(Arena *arena, const Warehouse *warehouse, const Table *table) {
    const Columns key = columns_pick(arena, table->columns, table->key);
    Columns bare = key;
    EACH(followed, warehouse->tables) {
        bare.count -= (*followed)->id == table->follows && (*followed)->sender;
    }
    Names parts = {0};
    EACH(column, key) {
        const char *value = parts.count < bare.count
                                ? dialect_key_part(arena, "e.key", bare, parts.count)
                                : "e.system";
        LIST_ADD(arena, &parts,
                 arena_format(arena, "%s AS %s", value, sql_name(arena, column->name)));
    }
    return names_join(arena, parts, ", ");
}

EbbStatus since_find(Sql *sql, const Warehouse *warehouse, const Table *table, int64_t run,
                     Since *since) {
    *since = (Since){0};
    sql_bind_number(sql, "since", run);
    /* An erasure takes its keys out of the journal, so any table may have lost rows to it. */
    int64_t erasure = 0;
    TRY(sql_number(sql, SQL_ERASURE, &erasure));
    if (erasure) {
        since->untold = arena_format(sql->arena, "run %" PRId64 " was an erasure", erasure);
    } else if (table->replaced > run) {
        since->untold =
            arena_format(sql->arena, "the journal does not name what run %" PRId64 " changed in it",
                         table->replaced);
    }
    if (since->untold || !table->follows) {
        return EBB_OK;
    }
    sql_bind_number(sql, "followed", table->follows);
    sql_bind_query(sql, "entries", SQL_ENTRIES);
    sql_bind(sql, "key_parts", key_parts(sql->arena, warehouse, table));
    sql_bind_query(sql, "entry_keys", "SELECT {key_parts} FROM {entries} e");
    int64_t null_keys = 0;
    TRY(sql_number(sql, SQL_NULL_KEYS, &null_keys));
    since->null_key = null_keys > 0;
    return sql_keep(sql, "touched", SQL_TOUCHED, &since->keys);
}

EbbStatus since_divide(Sql *sql) {
    TRY(sql_keep(sql, "present", SQL_PRESENT, NULL));
    sql_bind_query(sql, "gone", SQL_GONE);
    return EBB_OK;
}
