/* Tables are found, then locked, and only then is the transaction's snapshot taken: to an older
 * snapshot, a table that was truncated and filled again would look empty. Rows come by COPY as CSV
 * into a sheet, and are from there on read like any file's. */
#include "intake/postgres/table.h"

#include "base/text.h"
#include "intake/format/convert.h"
#include "intake/postgres/table.sql.h"

#include <string.h>

/* A row keeps 32 bits of its transaction's number, which compare rightly only while this near. */
static const int64_t COMPARABLE_TRANSACTIONS = 1 << 30;

/* Any other type is read as its text. */
static const struct {
    const char *name;
    TypeKind kind;
    const char *cast;
} TYPES[] = {{"bool", TYPE_BOOLEAN, "text"}, {"int2", TYPE_INTEGER, NULL},
             {"int4", TYPE_INTEGER, NULL},   {"int8", TYPE_INTEGER, NULL},
             {"numeric", TYPE_NUMBER, NULL}, {"money", TYPE_NUMBER, "numeric"},
             {"float4", TYPE_DOUBLE, NULL},  {"float8", TYPE_DOUBLE, NULL},
             {"date", TYPE_DATE, NULL},      {"timestamp", TYPE_TIMESTAMP, NULL},
             {"bpchar", TYPE_TEXT, "text"},  {"timestamptz", TYPE_TIMESTAMP, NULL}};

static EbbStatus fail_source(const Remote *remote) {
    EbbError *error = remote->sql.error;
    return FAIL(error, "cannot read the source %s: %s", remote->source->name, error->message);
}

static EbbStatus connect_once(const EbbOptions *options, Remotes remotes, Remote *remote) {
    EACH(other, remotes) {
        if (other->server && strcmp(other->source->connection, remote->source->connection) == 0) {
            remote->server = other->server;
            return EBB_OK;
        }
    }
    remote->owns_server = true;
    return postgres_open(options, remote->source->connection, &remote->server, remote->sql.error);
}

static EbbStatus find(Remote *remote) {
    Sql *sql = &remote->sql;
    const Source *source = remote->source;
    const char *name = source->relation ? source->relation : source->name;
    Rows rows;
    sql_bind_text(sql, "name", name);
    sql_bind_template(sql, "found", source->relation ? "to_regclass({name})" : SQL_BY_SOURCE_NAME);
    TRY(postgres_rows(remote->server, sql, SQL_FIND, &rows));
    if (rows.count == 0) {
        return FAIL(sql->error,
                    "%s has no table or view %s. Name it in POSTGRES[...] as 'schema.table', with "
                    "double quotes round a part that has capitals",
                    postgres_label(remote->server), name);
    }
    sql_bind(sql, "relation", rows_text(rows, 0, 0));
    sql_bind_text(sql, "relation_text", rows_text(rows, 0, 0));
    remote->label = arena_format(sql->arena, "%s in PostgreSQL", rows_text(rows, 0, 0));
    remote->lockable = name_equal(rows_text(rows, 0, 1), "t");
    return EBB_OK;
}

static EbbStatus lock(Remote *remote) {
    TRY(remote->owns_server ? postgres_run(remote->server, &remote->sql, SQL_BEGIN) : EBB_OK);
    /* Unlike a SELECT, this takes no snapshot. */
    return remote->lockable
               ? postgres_run(remote->server, &remote->sql, "LOCK {relation} IN ACCESS SHARE MODE")
               : EBB_OK;
}

static void add_column(Remote *remote, const char *name, const char *type_name) {
    Arena *arena = remote->sql.arena;
    const char *prefix = remote->source->column_prefix;
    const char *field = arena_format(arena, "t.%s", sql_name(arena, name));
    Column column = {.name = arena_format(arena, "%s%s", prefix ? prefix : "", name),
                     .type = {.kind = TYPE_TEXT}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (strcmp(TYPES[i].name, type_name) == 0) {
            column.type.kind = TYPES[i].kind;
            field =
                TYPES[i].cast ? arena_format(arena, "CAST(%s AS %s)", field, TYPES[i].cast) : field;
        }
    }
    LIST_ADD(arena, &remote->columns, column);
    LIST_ADD(arena, &remote->fields, field);
}

static EbbStatus describe(Remote *remote) {
    Rows rows;
    Text shape = {.arena = remote->sql.arena};
    TRY(postgres_rows(remote->server, &remote->sql, SQL_COLUMNS, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        add_column(remote, rows_text(rows, i, 0), rows_text(rows, i, 1));
        text_addf(&shape, "%s %s\n", rows_text(rows, i, 0), rows_text(rows, i, 2));
    }
    remote->shape = text_string(&shape);
    TRY(postgres_rows(remote->server, &remote->sql, SQL_STANDING, &rows));
    remote->has_rows = rows_number(rows, 0, 0);
    remote->horizon = rows_number(rows, 0, 1);
    remote->era = rows_text(rows, 0, 2);
    remote->sealed = rows_number(rows, 0, 3);
    return EBB_OK;
}

static EbbStatus for_each(Remotes remotes, EbbStatus (*step)(Remote *remote)) {
    EACH(remote, remotes) {
        if (step(remote) != EBB_OK) {
            return fail_source(remote);
        }
    }
    return EBB_OK;
}

EbbStatus remotes_open(const EbbOptions *options, const Plan *plan, Arena *arena, Remotes *remotes,
                       EbbError *error) {
    *remotes = (Remotes){0};
    EACH(table, plan->tables) {
        const Import *import = (*table)->import;
        if (import && import->source.connection) {
            LIST_ADD(arena, remotes,
                     (Remote){.source = &import->source, .sql = {.arena = arena, .error = error}});
        }
    }
    TRY(arena_check(arena, error));
    EACH(remote, *remotes) {
        if (connect_once(options, *remotes, remote) != EBB_OK) {
            return fail_source(remote);
        }
    }
    TRY(for_each(*remotes, find));
    TRY(for_each(*remotes, lock));
    return for_each(*remotes, describe);
}

void remotes_close(Remotes remotes) {
    EACH(remote, remotes) {
        postgres_close(remote->owns_server ? remote->server : NULL);
    }
}

const Remote *remotes_find(Remotes remotes, const Source *source) {
    EACH(remote, remotes) {
        if (remote->source == source) {
            return remote;
        }
    }
    return NULL;
}

const char *remote_written_since(const Remote *remote, const char *era, int64_t horizon) {
    if (!remote->era || !name_equal(remote->era, era) || horizon > remote->horizon ||
        remote->horizon - horizon > COMPARABLE_TRANSACTIONS) {
        return NULL;
    }
    Sql sql = remote->sql;
    sql_bind_number(&sql, "transaction", horizon & UINT32_MAX);
    return sql_fill(&sql, SQL_WRITTEN_SINCE);
}

typedef struct Request {
    const Remote *remote;
    Selection selection;
} Request;

static EbbStatus take_row(void *sheet, const char *bytes, size_t length) {
    return sheet_add_csv(sheet, bytes, length);
}

static EbbStatus fill_sheet(const void *context, Sheet *sheet) {
    const Request *request = context;
    Sql sql = request->remote->sql;
    sheet->names = request->selection.names;
    sql_bind(&sql, "fields", names_join(sql.arena, request->selection.fields, ", "));
    sql_bind(&sql, "condition", request->selection.condition);
    sql_bind(&sql, "quoting", request->selection.quoted ? ", FORCE_QUOTE *" : "");
    if (postgres_copy_out(request->remote->server, &sql, SQL_FETCH, take_row, sheet) != EBB_OK) {
        return fail_source(request->remote);
    }
    return EBB_OK;
}

EbbStatus remote_fetch(const Remote *remote, Selection selection, Delivery *delivery,
                       const Source *source, const char *salt, Snapshot **snapshot) {
    const Request request = {remote, selection};
    const Supply supply = {remote->label, fill_sheet, &request, selection.partial};
    return snapshot_open_supplied(delivery, remote->sql.arena, source, supply, salt, snapshot,
                                  remote->sql.error);
}
