/* Rows stream out of the warehouse as COPY's text. An empty copy takes them directly. Otherwise
 * they go into a temporary table, from which only the differences are written, so that readers,
 * triggers and replication see no row change that did not. */
#include "publish/copy.h"

#include "base/text.h"
#include "engine/stream.h"
#include "publish/copy_rows.sql.h"
#include "publish/since.h"

/* The letter that stands for a byte after a backslash. */
static const char ESCAPES[256] = {
    ['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', [0] = '0'};

/* False if the value holds a NUL, which PostgreSQL's text cannot. */
static bool add_cell(Text *text, Cell cell) {
    size_t plain = 0;
    for (size_t i = 0; i < cell.length; i++) {
        const char escape[] = {'\\', ESCAPES[(unsigned char)cell.bytes[i]]};
        if (escape[1] == '0') {
            return false;
        }
        if (escape[1]) {
            text_add_bytes(text, cell.bytes + plain, i - plain);
            text_add_bytes(text, escape, sizeof escape);
            plain = i + 1;
        }
    }
    text_add_bytes(text, cell.bytes + plain, cell.length - plain);
    return true;
}

static EbbStatus pump(Copy *copy, Stream *stream) {
    Arena *arena = copy->here.arena;
    EbbError *error = copy->here.error;
    const Columns columns = stream_columns(stream);
    Text text = {.arena = arena};
    for (size_t count = 1; count > 0; text.length = 0) {
        const Cell *cell = NULL;
        TRY(stream_next(stream, &cell, &count, error));
        for (size_t i = 0, column = 0; i < count * columns.count; i++, cell++) {
            if (!cell->bytes) {
                text_add_bytes(&text, "\\N", 2);
            } else if (!add_cell(&text, *cell)) {
                return FAIL(error,
                            "the column %s holds '%s', and PostgreSQL's text cannot hold a NUL "
                            "character; remove it in the source or the dataset",
                            columns.items[column].name,
                            text_excerpt(arena, cell->bytes, cell->length));
            }
            column = column + 1 == columns.count ? 0 : column + 1;
            text_add_bytes(&text, column ? "\t" : "\n", 1);
        }
        TRY(arena_check(arena, error));
        TRY(postgres_copy_put(copy->server, text.bytes, text.length));
    }
    return postgres_copy_end(copy->server, &copy->sent);
}

/* `statement` ends in a COPY FROM STDIN, which gets the rows of `query`. */
static EbbStatus transfer(Copy *copy, const char *query, const char *statement) {
    const Sql *here = &copy->here;
    Stream *stream = NULL;
    TRY(postgres_run(copy->server, &copy->there, statement));
    EbbStatus status =
        stream_open(here->engine, here->arena, sql_fill(here, query), &stream, here->error);
    if (status == EBB_OK) {
        status = pump(copy, stream);
    }
    stream_close(stream);
    return status;
}

static EbbStatus write_rows(Copy *copy, const char *template, int64_t *affected) {
    return postgres_write(copy->server, &copy->there, template, affected);
}

static EbbStatus fill(Copy *copy) {
    TRY(transfer(copy, SQL_ALL, "COPY {copy} ({columns}) FROM STDIN"));
    copy->inserted = copy->sent;
    TRY(copy_add_key(copy));
    return postgres_run(copy->server, &copy->there, "ANALYZE {copy}");
}

static EbbStatus upsert(Copy *copy) {
    if (copy->columns.count > copy->key.count) {
        TRY(write_rows(copy, SQL_UPDATE, &copy->updated));
    }
    TRY(write_rows(copy, SQL_INSERT, &copy->inserted));
    return postgres_run(copy->server, &copy->there, "DROP TABLE pg_temp._ebb_rows");
}

static EbbStatus compare(Copy *copy) {
    TRY(transfer(copy, SQL_ALL, SQL_TAKE_ROWS));
    TRY(postgres_run(copy->server, &copy->there, SQL_ANALYZE_ROWS));
    if (copy->key.count > 0) {
        sql_bind_template(&copy->there, "same_key",
                          copy->table->null_key ? SQL_SAME_KEY_OR_NULL : "{key=s,t}");
        TRY(write_rows(copy, SQL_DELETE_ABSENT, &copy->deleted));
        return upsert(copy);
    }
    Rows counts;
    sql_bind_template(&copy->there, "value", SQL_VALUE);
    TRY(postgres_rows(copy->server, &copy->there, SQL_MATCH_BY_VALUE, &counts));
    copy->deleted += rows_number(counts, 0, 0);
    copy->inserted += rows_number(counts, 0, 1);
    return postgres_run(copy->server, &copy->there, "DROP TABLE pg_temp._ebb_rows");
}

/* A key that has a NULL in it cannot be looked up, so all such rows are sent again. */
static EbbStatus send_touched(Copy *copy, bool null_key) {
    TRY(since_divide(&copy->here));
    TRY(postgres_run(copy->server, &copy->there, SQL_PREFER_LOOKUPS));
    TRY(transfer(copy, "SELECT {key} FROM {gone} g ORDER BY {key}", SQL_TAKE_KEYS));
    TRY(write_rows(copy, SQL_DELETE_GONE, &copy->deleted));
    TRY(postgres_run(copy->server, &copy->there, "DROP TABLE pg_temp._ebb_keys"));
    if (null_key) {
        TRY(write_rows(copy, SQL_DELETE_NULL_KEYS, &copy->deleted));
    }
    sql_bind_template(&copy->there, "same_key", "{key=s,t}");
    sql_bind_bool(&copy->here, "null_key", null_key);
    TRY(transfer(copy, SQL_CHANGED, SQL_TAKE_ROWS));
    TRY(postgres_run(copy->server, &copy->there, SQL_ANALYZE_ROWS));
    TRY(upsert(copy));
    return postgres_run(copy->server, &copy->there, SQL_PREFER_NOTHING);
}

/* Sets `why` if following the journal is not enough. */
static EbbStatus follow(Copy *copy) {
    Since since;
    TRY(since_find(&copy->here, copy->warehouse, copy->table, copy->since, &since));
    const bool changed = since.keys > 0 || since.null_key;
    if (since.untold) {
        copy->why = since.untold;
        return EBB_OK;
    }
    if (changed && copy->key.count == 0) {
        copy->why = "its key is not among its columns";
        return EBB_OK;
    }
    TRY(changed ? send_touched(copy, since.null_key) : EBB_OK);
    Rows theirs;
    int64_t ours;
    TRY(postgres_rows(copy->server, &copy->there, "SELECT count(*) FROM {copy}", &theirs));
    TRY(sql_number(&copy->here, "SELECT count(*) FROM {rows}", &ours));
    if (rows_number(theirs, 0, 0) != ours) {
        copy->why = "someone else has added or removed rows";
    }
    return EBB_OK;
}

EbbStatus copy_send(Copy *copy) {
    if (copy->method == COPY_FILL) {
        return fill(copy);
    }
    if (copy->method == COPY_FOLLOW) {
        TRY(follow(copy));
    }
    return copy->method == COPY_COMPARE || copy->why ? compare(copy) : EBB_OK;
}
