/* Work tables. Filling one of DuckDB's own tables costs several times what the query does, and one
 * thread alone can scan a small one. So a result is held as it is, and its name resolves to a table
 * function that lends out its chunks. It becomes a temporary table only when a statement is about
 * to change it. Results cannot spill to disk, so large ones are temporary tables from the start. */
#include "engine/duckdb/engine.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "_ebb_work_"

enum {
    CELL_BYTES = 16,
    MOST_EXTENSIONS = 3, /* each copies the rows so far */
    HELD_SHARE = 5,  /* of DuckDB's limit, which is itself four fifths of the machine's memory */
    LEAST_WIDTH = 32 /* assumed of a result, whose width is known only afterwards */
};

struct Work {
    const char *name;
    duckdb_result result;
    size_t cells; /* of the room, that it takes */
    size_t extensions;
    bool held; /* `result` has the rows */
};

typedef struct Scan {
    const Work *work;
    idx_t chunks;
    atomic_size_t next;
} Scan;

/* One thread's share of a scan. */
typedef struct Lane {
    duckdb_data_chunk lent;
    idx_t width;
    idx_t columns[];
} Lane;

/* The held result whose name `text` starts with, or NULL. */
static Work *find_held(const Engine *engine, const char *text) {
    if (strncmp(text, PREFIX, strlen(PREFIX)) != 0) {
        return NULL;
    }
    const size_t number = strtoul(text + strlen(PREFIX), NULL, 10);
    return number < engine->works.count && engine->works.items[number]->held
               ? engine->works.items[number]
               : NULL;
}

duckdb_result *engine_duckdb_held(const Engine *engine, const char *name) {
    Work *work = find_held(engine, name);
    return work && strcmp(work->name, name) == 0 ? &work->result : NULL;
}

static void resolve_name(duckdb_replacement_scan_info info, const char *name, void *engine) {
    if (find_held(engine, name)) {
        duckdb_value value = duckdb_create_varchar(name);
        duckdb_replacement_scan_set_function_name(info, "_ebb_held");
        duckdb_replacement_scan_add_parameter(info, value);
        duckdb_destroy_value(&value);
    }
}

static void bind_held(duckdb_bind_info info) {
    duckdb_value value = duckdb_bind_get_parameter(info, 0);
    char *name = duckdb_is_null_value(value) ? NULL : duckdb_get_varchar(value);
    Work *work = name ? find_held(duckdb_bind_get_extra_info(info), name) : NULL;
    duckdb_free(name);
    duckdb_destroy_value(&value);
    if (!work) {
        duckdb_bind_set_error(info, "there is no such work table");
        return;
    }
    for (idx_t i = 0; i < duckdb_column_count(&work->result); i++) {
        duckdb_logical_type type = duckdb_column_logical_type(&work->result, i);
        duckdb_bind_add_result_column(info, duckdb_column_name(&work->result, i), type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_bind_set_bind_data(info, work, NULL);
    duckdb_bind_set_cardinality(info, duckdb_row_count(&work->result), true);
}

static void start_scan(duckdb_init_info info) {
    Scan *scan = calloc(1, sizeof *scan);
    if (!scan) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    scan->work = duckdb_init_get_bind_data(info);
    scan->chunks = duckdb_result_chunk_count(scan->work->result);
    duckdb_init_set_max_threads(info, scan->chunks / 4 + 1);
    duckdb_init_set_init_data(info, scan, free);
}

static void close_lane(void *data) {
    duckdb_destroy_data_chunk(&((Lane *)data)->lent);
    free(data);
}

static void open_lane(duckdb_init_info info) {
    const idx_t width = duckdb_init_get_column_count(info);
    Lane *lane = calloc(1, sizeof *lane + width * sizeof *lane->columns);
    if (!lane) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    for (; lane->width < width; lane->width++) {
        lane->columns[lane->width] = duckdb_init_get_column_index(info, lane->width);
    }
    duckdb_init_set_init_data(info, lane, close_lane);
}

static void lend_chunk(duckdb_function_info info, duckdb_data_chunk output) {
    Scan *scan = duckdb_function_get_init_data(info);
    Lane *lane = duckdb_function_get_local_init_data(info);
    idx_t rows = 0;
    for (size_t next; rows == 0 && (next = atomic_fetch_add(&scan->next, 1)) < scan->chunks;) {
        duckdb_destroy_data_chunk(&lane->lent);
        lane->lent = duckdb_result_get_chunk(scan->work->result, next);
        rows = duckdb_data_chunk_get_size(lane->lent);
    }
    for (idx_t i = 0; rows && i < lane->width; i++) {
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                       duckdb_data_chunk_get_vector(lane->lent, lane->columns[i]));
    }
    duckdb_data_chunk_set_size(output, rows);
}

/* Held results do not count towards the limit, so under one that the user has set none is held. */
static EbbStatus measure_room(Engine *engine, EbbError *error) {
    Rows limit;
    if (engine->options->memory_limit) {
        return EBB_OK;
    }
    TRY(engine_fetch(engine, &engine->arena,
                     "SELECT parse_formatted_bytes(current_setting('memory_limit'))", &limit,
                     error));
    engine->room = (size_t)rows_number(limit, 0, 0) / HELD_SHARE / CELL_BYTES;
    return EBB_OK;
}

EbbStatus engine_duckdb_offer_work(Engine *engine, EbbError *error) {
    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "_ebb_held");
    duckdb_table_function_add_parameter(function, text);
    duckdb_table_function_set_extra_info(function, engine, NULL);
    duckdb_table_function_set_bind(function, bind_held);
    duckdb_table_function_set_init(function, start_scan);
    duckdb_table_function_set_local_init(function, open_lane);
    duckdb_table_function_set_function(function, lend_chunk);
    duckdb_table_function_supports_projection_pushdown(function, true);
    const duckdb_state state = duckdb_register_table_function(engine->connection, function);
    duckdb_destroy_table_function(&function);
    duckdb_destroy_logical_type(&text);
    duckdb_add_replacement_scan(engine->database, resolve_name, engine, NULL);
    if (state != DuckDBSuccess) {
        return FAIL(error, "DuckDB refused the function _ebb_held");
    }
    return measure_room(engine, error);
}

static void release(Work *work) {
    duckdb_destroy_result(&work->result);
    work->held = false;
}

bool engine_duckdb_release(Engine *engine, const char *name) {
    Work *work = find_held(engine, name);
    if (work) {
        engine->room += work->cells;
        release(work);
    }
    return work != NULL;
}

void engine_duckdb_drop_work(Engine *engine) {
    EACH(work, engine->works) {
        release(*work);
    }
}

static EbbStatus make_table(Engine *engine, const Work *work, const char *query, int64_t *count,
                            EbbError *error) {
    const char *sql =
        arena_format(&engine->arena, "CREATE TEMP TABLE %s AS\n%s", work->name, query);
    TRY(arena_check(&engine->arena, error));
    return engine_execute(engine, sql, count, error);
}

EbbStatus engine_duckdb_ready_work(Engine *engine, const char *sql, EbbError *error) {
    static const char *const verbs[] = {"INSERT INTO ", "MERGE INTO ", "DELETE FROM ", "UPDATE "};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        for (const char *at = sql; (at = strstr(at, verbs[i]));) {
            at += strlen(verbs[i]);
            Work *work = find_held(engine, at);
            if (work) {
                TRY(make_table(engine, work, arena_format(&engine->arena, "FROM %s", work->name),
                               NULL, error));
                release(work);
            }
        }
    }
    return EBB_OK;
}

void engine_duckdb_expect_rows(Engine *engine, const FeedRelation *relation) {
    const size_t overhang = relation->row_bytes / CELL_BYTES / relation->width;
    engine->widest = relation->width > engine->widest ? relation->width : engine->widest;
    engine->overhang = overhang > engine->overhang ? overhang : engine->overhang;
}

/* How many rows of this width there is room for. */
static size_t rows_that_fit(const Engine *engine, size_t width) {
    return engine->room / (1 + engine->overhang) / width;
}

/* Holds the result, unless it has more than `most` rows. SIZE_MAX is no limit. */
static EbbStatus try_holding(Engine *engine, Work *work, const char *query, size_t most,
                             EbbError *error) {
    Arena *arena = &engine->arena;
    const char *limit = most < SIZE_MAX ? arena_format(arena, " LIMIT %zu", most + 1) : "";
    const char *sql = arena_format(arena, "FROM ( -- %s\n%s\n)%s", work->name, query, limit);
    TRY(arena_check(arena, error));
    TRY(engine_duckdb_query(engine, sql, &work->result, error));
    const size_t rows = duckdb_row_count(&work->result);
    work->held = true;
    work->cells = rows * duckdb_column_count(&work->result) * (1 + engine->overhang);
    work->cells = rows <= most && work->cells < engine->room ? work->cells : engine->room;
    engine->room -= work->cells;
    if (rows > most) {
        release(work);
    }
    return EBB_OK;
}

/* A query with side effects cannot be tried and then run again, so it is held only if its bound
 * fits. Finding a query's width costs as much as planning it. */
static EbbStatus hold_if_it_fits(Engine *engine, Work *work, const char *query, size_t bound,
                                 EbbError *error) {
    size_t most =
        rows_that_fit(engine, engine->widest > LEAST_WIDTH ? engine->widest : LEAST_WIDTH);
    if (bound == 0) {
        return most && !strstr(query, FEED_TEST_PREFIX)
                   ? try_holding(engine, work, query, most, error)
                   : EBB_OK;
    }
    if (bound > most && engine->room) {
        Columns columns;
        TRY(engine_describe(engine, &engine->arena, query, &columns, error));
        most = rows_that_fit(engine, columns.count);
    }
    return bound <= most ? try_holding(engine, work, query, SIZE_MAX, error) : EBB_OK;
}

/* The query of "INSERT INTO work query", if that is all of `sql` and has no side effects. */
static const char *extension_of(const Work *work, const char *rest) {
    const char *query = rest + strlen(work->name);
    query += strspn(query, " \n");
    return strncmp(query, "SELECT ", strlen("SELECT ")) == 0 && !strchr(query, ';') &&
                   !strstr(query, FEED_TEST_PREFIX)
               ? query
               : NULL;
}

EbbStatus engine_duckdb_extend_work(Engine *engine, const char *sql, int64_t *added,
                                    EbbError *error) {
    static const char verb[] = "INSERT INTO ";
    Work *work =
        strncmp(sql, verb, strlen(verb)) == 0 ? find_held(engine, sql + strlen(verb)) : NULL;
    const char *query = work ? extension_of(work, sql + strlen(verb)) : NULL;
    *added = -1;
    if (!query || work->extensions == MOST_EXTENSIONS) {
        return EBB_OK;
    }
    Work longer = {.name = work->name, .extensions = work->extensions + 1};
    query = arena_format(&engine->arena, "FROM %s UNION ALL (%s\n)", work->name, query);
    TRY(arena_check(&engine->arena, error));
    TRY(hold_if_it_fits(engine, &longer, query, 0, error));
    if (longer.held) {
        *added = (int64_t)(duckdb_row_count(&longer.result) - duckdb_row_count(&work->result));
        engine->room += work->cells;
        release(work);
        *work = longer;
    }
    return EBB_OK;
}

EbbStatus engine_duckdb_keep(Engine *engine, Arena *arena, const char *label, const char *query,
                             const char **name, int64_t *count, EbbError *error) {
    Work *work = ARENA_NEW(&engine->arena, Work);
    const char *own = arena_format(&engine->arena, PREFIX "%zu_%s", engine->works.count, label);
    *name = arena_string(arena, own);
    TRY(arena_check(arena, error));
    TRY(arena_check(&engine->arena, error));
    work->name = own;
    LIST_ADD(&engine->arena, &engine->works, work);
    const size_t bound = engine->bound;
    engine->bound = 0;
    TRY(hold_if_it_fits(engine, work, query, bound, error));
    if (!work->held) {
        return make_table(engine, work, query, count, error);
    }
    if (count) {
        *count = (int64_t)duckdb_row_count(&work->result);
    }
    return EBB_OK;
}
