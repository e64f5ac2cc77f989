#include "intake/in_place.h"

#include "base/text.h"
#include "engine/dialect.h"
#include "engine/foreign.h"
#include "expr/expr.h"
#include "intake/in_place.sql.h"
#include "intake/records.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct InPlace {
    Sql sql; /* with {records} bound to all of them, and {pending} */
    const Source *source;
    Columns columns; /* with their prefix, and their types in Trino */
    int64_t pending;
};

static const char *numbered(Arena *arena, const InPlace *table, const Column *column) {
    return arena_format(arena, "_ebb_%td", column - table->columns.items);
}

static EbbStatus find_table(InPlace *table, bool glance, Foreign *foreign) {
    const Sql *sql = &table->sql;
    const Source *source = table->source;
    TRY(foreign_open(sql->engine, sql->arena, source->table, glance, foreign, sql->error));
    table->columns = columns_copy(sql->arena, foreign->columns);
    EACH(column, table->columns) {
        column->name = arena_format(
            sql->arena, "%s%s", source->column_prefix ? source->column_prefix : "", column->name);
        if (strncasecmp(column->name, "_ebb_", strlen("_ebb_")) == 0) {
            return FAIL(sql->error,
                        "%s has the column %s, but names that start with _ebb_ are ebb's own. Name "
                        "a view that leaves it out",
                        source->table, column->name);
        }
    }
    return arena_check(sql->arena, sql->error);
}

static void bind_records(InPlace *table, const Foreign *foreign, const char *salt) {
    Sql *sql = &table->sql;
    Names values = {0};
    EACH(column, table->columns) {
        LIST_ADD(sql->arena, &values,
                 arena_format(sql->arena, "t.%s AS %s",
                              sql_name(sql->arena, foreign->columns.items[values.count].name),
                              numbered(sql->arena, table, column)));
    }
    sql_bind(sql, "source", foreign->rows);
    sql_bind(sql, "numbered", names_join(sql->arena, values, ", "));
    sql_bind(sql, "print", foreign_print(sql->arena, foreign->columns, salt));
    sql_bind_query(sql, "records", SQL_RECORDS);
    sql_bind_template(sql, "pending", "{records}");
}

EbbStatus in_place_open(const Sql *sql, const Source *source, const char *salt,
                        Snapshot **snapshot) {
    Arena *arena = sql->arena;
    InPlace *table = ARENA_NEW(arena, InPlace);
    Snapshot *made = *snapshot = table ? malloc(sizeof *made) : NULL;
    if (!made) {
        return FAIL_MEMORY(sql->error);
    }
    *made = (Snapshot){.arena = arena, .source = *source, .in_place = table, .pool = POOL_INIT};
    *table = (InPlace){.sql = *sql, .source = &made->source};
    made->tallies = arena_alloc(arena, source->declared.count + 1, sizeof *made->tallies);
    Foreign foreign;
    TRY(find_table(table, false, &foreign));
    bind_records(table, &foreign, salt);
    table->pending = foreign.count;
    LIST_ADD(arena, &made->feeds,
             (Feed){.state = table->pending ? FEED_ROWS : FEED_NO_ROWS,
                    .files = 1,
                    .records = table->pending,
                    .header = columns_names(arena, table->columns),
                    .expected = source->table});
    LIST_ADD(arena, &made->files,
             (SnapshotFile){.name = source->table,
                            .path = source->table,
                            .records = table->pending,
                            .checksum = foreign.version
                                            ? arena_format(arena, "snapshot %s", foreign.version)
                                            : ""});
    return arena_check(arena, sql->error);
}

InPlace *in_place_of(const Snapshot *snapshot) {
    return snapshot->in_place;
}

int64_t in_place_pending(const InPlace *table) {
    return table->pending;
}

/* Those of SQL_UNMATCHED's columns that are neither a record's nor added by it. */
static Names claimants_fields(Arena *arena, const InPlace *table, Columns unmatched) {
    static const char *added[] = {"_ebb_record", "_ebb_held", "_ebb_sought"};
    Names others = {0};
    EACH(column, table->columns) {
        LIST_ADD(arena, &others, numbered(arena, table, column));
    }
    others = names_union(arena, others, (Names){.items = added, .count = COUNT_OF(added)});
    return names_without(arena, columns_names(arena, unmatched), others);
}

EbbStatus in_place_claim(InPlace *table, Sql *sql, const char *name, Claimants claimants,
                         int64_t *count) {
    Sql own = *sql;
    Columns columns;
    Rows counts;
    sql_bind(&own, "records", sql_fill(&table->sql, "{records}"));
    sql_bind_query(&own, "claimants", claimants.query);
    sql_bind_bool(&own, "claimed", true);
    sql_bind_template(&own, "if_claimed", claimants.unclaimed);
    sql_bind_bool(&own, "claimed", false);
    sql_bind_template(&own, "if_not_claimed", claimants.unclaimed);
    TRY(sql_keep(&own, "unmatched", SQL_UNMATCHED, NULL));
    TRY(sql_describe(&own, "SELECT * FROM {unmatched}", &columns));
    TRY(sql_rows(&own, SQL_COUNT_UNMATCHED, &counts));
    table->pending = rows_number(counts, 0, 0);
    *count = rows_number(counts, 0, 1);
    sql_bind_names(&own, "fields", claimants_fields(own.arena, table, columns));
    sql_bind(sql, name, sql_fill(&own, "(SELECT {fields} FROM {unmatched} u WHERE _ebb_held)"));
    sql_bind(&table->sql, "pending",
             sql_fill(&own, "(SELECT * FROM {unmatched} u WHERE _ebb_held IS NULL)"));
    return EBB_OK;
}

EbbStatus in_place_recall(InPlace *table, const Sql *sql, const char *query) {
    sql_bind(&table->sql, "prints", arena_format(sql->arena, "(%s)", sql_fill(sql, query)));
    return sql_keep(&table->sql, "pending", SQL_RECALLED, &table->pending);
}

/* The type that the stored column is to have. `stored` is NULL for a new one. */
static Type wanted_type(const InPlace *table, const Column *own, const Column *stored) {
    const Column *declared = columns_find(table->source->declared, own->name);
    if (declared && declared->type.kind != TYPE_NUMBER) {
        return declared->type;
    }
    if (declared && !type_is_number(own->type)) {
        return stored && type_is_number(stored->type) ? stored->type : (Type){.kind = TYPE_INTEGER};
    }
    if (!stored || stored->type.kind == TYPE_UNKNOWN) {
        return own->type;
    }
    return type_is_number(stored->type) && type_is_number(own->type)
               ? expr_common_type(stored->type, own->type)
               : stored->type;
}

static const char *value_as(const InPlace *table, const Column *own, Type type) {
    Arena *arena = table->sql.arena;
    const Value value = {.sql = numbered(arena, table, own), .type = own->type};
    return expr_widen(arena, value, type).sql;
}

/* NULL if every value fits. */
static const char *misfit_condition(const InPlace *table, Sql *sql, const Column *own, Type type) {
    Arena *arena = sql->arena;
    sql_bind(sql, "value", numbered(arena, table, own));
    if (type.kind == TYPE_TEXT) {
        return type.size
                   ? arena_format(arena, "length(%s) > %d", value_as(table, own, type), type.size)
                   : NULL;
    }
    if (own->type.kind == TYPE_UNKNOWN || type_equal(own->type, type)) {
        return NULL;
    }
    if ((type_is_number(own->type) && type_is_number(type)) ||
        (type_is_time(own->type) && type_is_time(type))) {
        sql_bind(sql, "type", dialect_type(arena, type));
        sql_bind(sql, "own_type", dialect_type(arena, own->type));
        return sql_fill(sql, SQL_CHANGED_BY_CAST);
    }
    return sql_fill(sql, "{value} IS NOT NULL");
}

static EbbStatus check_fit(const InPlace *table, const Column *own, Type type) {
    Sql sql = table->sql;
    Rows rows = {0};
    const char *misfit = misfit_condition(table, &sql, own, type);
    if (misfit && table->pending) {
        sql_bind(&sql, "misfit", misfit);
        TRY(sql_rows(&sql, SQL_MISFIT, &rows));
    }
    if (rows.count == 0) {
        return EBB_OK;
    }
    const char *value = rows_text(rows, 0, 0);
    return FAIL(
        sql.error,
        "%s, column %s: the value '%s' (%s) does not fit %s. Declare a type that holds it in "
        "DEFINE SOURCE %s COLUMNS[...], or name a view that converts it",
        table->source->table, own->name, text_excerpt(sql.arena, value, strlen(value)),
        type_name(sql.arena, own->type), type_name(sql.arena, type), table->source->name);
}

EbbStatus in_place_profile(const InPlace *table, Columns *columns) {
    Arena *arena = table->sql.arena;
    EACH(own, table->columns) {
        Column *stored = columns_find(*columns, own->name);
        const Column *declared = columns_find(table->source->declared, own->name);
        const Type type = wanted_type(table, own, stored);
        TRY(check_fit(table, own, type));
        if (stored) {
            stored->type = type;
        } else {
            LIST_ADD(arena, columns,
                     (Column){.name = declared ? declared->name : own->name, .type = type});
        }
    }
    return arena_check(arena, table->sql.error);
}

EbbStatus in_place_peek(const Sql *sql, const Source *source, Columns *columns) {
    InPlace table = {.sql = *sql, .source = source};
    Foreign foreign;
    *columns = (Columns){0};
    TRY(find_table(&table, true, &foreign));
    return in_place_profile(&table, columns);
}

void in_place_rows(const InPlace *table, Sql *sql, const char *name, Columns columns) {
    Sql own = table->sql;
    Arena *arena = own.arena;
    Names values = {0};
    EACH(column, columns) {
        const Column *theirs = columns_find(table->columns, column->name);
        const char *value =
            theirs ? value_as(table, theirs, column->type)
                   : arena_format(arena, "CAST(NULL AS %s)", dialect_type(arena, column->type));
        LIST_ADD(arena, &values,
                 arena_format(arena, "%s AS %s", value, sql_name(arena, column->name)));
    }
    sql_bind(&own, "values", names_join(arena, values, ", "));
    sql_bind_columns(&own, "wanted", columns);
    sql_bind(&own, "digest", foreign_digest(arena, columns));
    sql_bind(&own, "line", foreign_position(arena, "_ebb_record"));
    sql_bind_query(&own, "rows", SQL_ROWS);
    sql_bind(sql, name, sql_fill(&own, "{rows}"));
}
