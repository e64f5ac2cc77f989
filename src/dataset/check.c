/* Holds a dataset's new rows to what its script declares: the key, and the schema's NOT NULL. */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/check.sql.h"

#include <string.h>

/* The key in the first row of `bad`, whose parts start at its second column. */
static const char *key_in(Arena *arena, Names key, Rows bad) {
    Names parts = {0};
    for (size_t i = 0; i < key.count; i++) {
        const char *value = rows_text(bad, 0, i + 1);
        LIST_ADD(arena, &parts,
                 arena_format(arena, "%s = %s", key.items[i],
                              value ? text_excerpt(arena, value, strlen(value)) : "NULL"));
    }
    return names_join(arena, parts, ", ");
}

static EbbStatus check_key(const Upkeep *upkeep, Sql sql) {
    const Face *face = &upkeep->shape->face;
    sql_bind_template(&sql, "missing", face->null_key ? "FALSE" : "{key|t.@ IS NULL| OR }");
    Rows bad;
    TRY(sql_rows(&sql, SQL_BAD_KEY, &bad));
    if (!bad.count) {
        return EBB_OK;
    }
    bool missing = false;
    for (size_t i = 0; i < face->key.count; i++) {
        missing |= !rows_text(bad, 0, i + 1) && !face->null_key;
    }
    problems_add(upkeep->batch->problems, face->plan->place,
                 missing
                     ? "Dataset %s has %s with the key %s, and no part of a key may be NULL. "
                       "Filter such rows out, give them a value with NVL, or choose another key."
                     : "Dataset %s has %s with the key %s, but a key must be unique. Look for "
                       "a join or union that repeats rows, or add columns to PRIMARYKEY.",
                 face->plan->name, text_count(sql.arena, rows_number(bad, 0, 0), "row"),
                 key_in(sql.arena, face->key, bad));
    return problems_check(upkeep->batch->problems, sql.error);
}

static EbbStatus check_not_null(const Upkeep *upkeep, Sql sql) {
    const Shape *shape = upkeep->shape;
    Text which = {.arena = sql.arena};
    text_add(&which, "CASE");
    EACH(name, shape->not_null) {
        text_addf(&which, " WHEN t.%s IS NULL THEN %s", sql_name(sql.arena, *name),
                  sql_literal(sql.arena, *name));
    }
    text_add(&which, " END");
    sql_bind(&sql, "column", text_string(&which));
    sql_bind_names(&sql, "not_null", shape->not_null);
    sql_bind(&sql, "is_default", query_is_default(shape, "t"));
    Rows bad;
    TRY(sql_rows(&sql, SQL_NULL_VALUE, &bad));
    if (!bad.count) {
        return EBB_OK;
    }
    const Output *output = shape_output(shape, rows_text(bad, 0, 0));
    problems_add(upkeep->batch->problems, output->place,
                 "%s is NULL in a row of %s%s%s, but its schema says NOT NULL. Filter such rows "
                 "out, or give them a value with NVL.",
                 output->name, shape->plan->name, shape->face.key.count ? " with the key " : "",
                 key_in(sql.arena, shape->face.key, bad));
    return problems_check(upkeep->batch->problems, sql.error);
}

EbbStatus check_rows(const Upkeep *upkeep, const char *rows) {
    const Shape *shape = upkeep->shape;
    Sql sql = upkeep->sql;
    sql_bind(&sql, "rows", rows);
    if (shape->face.key.count && !shape->key_proven) {
        TRY(check_key(upkeep, sql));
    }
    return shape->not_null.count ? check_not_null(upkeep, sql) : EBB_OK;
}
