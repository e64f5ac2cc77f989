#include "change/keys.h"

#include "base/text.h"
#include "change/keys.sql.h"

#include <string.h>

/* The first of `names` whose cell is true, in the row's cells from `from` on. */
static const char *first_marked(Rows rows, size_t from, Names names) {
    EACH(name, names) {
        if (rows_truth(rows, 0, from + (size_t)(name - names.items))) {
            return *name;
        }
    }
    return "";
}

/* The file in the cell `column` and the line in the next. A table's rows have no lines. */
static const char *place(const Load *load, Rows rows, size_t column) {
    const char *file = rows_text(rows, 0, column);
    return rows_number(rows, 0, column + 1) > 0
               ? arena_format(load->sql.arena, "%s, line %s", file, rows_text(rows, 0, column + 1))
               : file;
}

static EbbStatus refuse_null_keys(const Load *load) {
    Rows rows;
    TRY(sql_rows(&load->sql, SQL_NULL_KEY, &rows));
    if (rows.count) {
        return FAIL(load->sql.error, "%s: the key column %s is empty. Every row needs a whole key",
                    place(load, rows, 0), first_marked(rows, 2, load->table->key));
    }
    return EBB_OK;
}

static EbbStatus refuse_differing(const Load *load) {
    Sql sql = load->sql;
    Rows rows;
    TRY(sql_keep(&sql, "repeated", SQL_REPEATED, NULL));
    TRY(sql_rows(&sql, SQL_DIFFERING, &rows));
    if (rows.count == 0) {
        return EBB_OK;
    }
    const Table *table = load->table;
    const char *key = rows_text(rows, 0, 0);
    const Names values =
        names_without(sql.arena, columns_names(sql.arena, table->columns), table->key);
    return FAIL(sql.error,
                "%s: duplicate key %s = %s. It is also in %s, with another value "
                "for %s. Remove one of the rows, add a column to the key, or name a LUD so that "
                "the newest wins",
                place(load, rows, 3), names_join(sql.arena, table->key, ", "),
                text_excerpt(sql.arena, key, strlen(key)), place(load, rows, 1),
                first_marked(rows, 5, values));
}

/* Only the rows of repeated keys are ranked, since that takes a sort. */
static EbbStatus settle_repeats(Load *load) {
    Sql *sql = &load->sql;
    const Import *import = load->import;
    int64_t repeated;
    TRY(sql_keep(sql, "repeated_keys", SQL_REPEATED_KEYS, &repeated));
    if (repeated == 0) {
        return EBB_OK;
    }
    sql_bind_query(sql, "ranked", SQL_RANKED);
    if (import->source.lenient) {
        TRY(load_add(load, &load->ignored, SQL_SURPLUS, NULL));
    } else if (!import->lud.text && !import->deleted_if) {
        TRY(refuse_differing(load));
    }
    return sql_keep(sql, "offers", SQL_WINNERS, NULL);
}

EbbStatus keys_settle(Load *load) {
    sql_bind_query(&load->sql, "offers",
                   "SELECT * FROM {staged} s WHERE NOT _ebb_directive {fault|AND @ IS NULL}");
    if (load->staged.rows == 0) {
        return EBB_OK;
    }
    if (load->import->source.lenient) {
        return load->distinct ? EBB_OK : settle_repeats(load);
    }
    int64_t trouble;
    TRY(sql_number(&load->sql, SQL_ANY_TROUBLE, &trouble));
    if (!trouble) {
        return EBB_OK;
    }
    TRY(refuse_null_keys(load));
    return settle_repeats(load);
}
