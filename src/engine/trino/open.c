/* engine.h for a warehouse in Trino: see trino/engine.h. */
#include "engine/trino/engine.h"

#include "base/clock.h"
#include "engine/sql.h"

#include <inttypes.h>
#include <string.h>

static EbbStatus pulse(void *context, double fraction, EbbError *error) {
    Trino *trino = context;
    TRY(trino_renew(trino, error));
    const Engine *engine = trino->engine;
    EbbError unheeded;
    const EbbStatus status = options_progress(engine->options, engine->activity, fraction,
                                              trino->unstoppable ? &unheeded : error);
    return trino->unstoppable ? EBB_OK : status;
}

static EbbStatus check_catalog(Trino *trino, EbbError *error) {
    Arena *arena = trino->arena;
    const char *catalog = trino->address.catalog;
    Rows rows;
    TRY(trino_fetch(trino, arena,
                    "SELECT catalog_name, connector_name FROM system.metadata.catalogs", &rows,
                    NULL, error));
    Names icebergs = {0};
    for (size_t i = 0; i < rows.count && rows.width == 2; i++) {
        if (name_equal(rows_text(rows, i, 1), "iceberg") && rows_text(rows, i, 0)) {
            LIST_ADD(arena, &icebergs, rows_text(rows, i, 0));
        }
    }
    if (names_have(icebergs, catalog)) {
        return EBB_OK;
    }
    return FAIL(error,
                "Trino has no Iceberg catalog named %s, and ebb needs one to undo a run that is "
                "cut short. It has: %s",
                catalog, icebergs.count ? names_join(arena, icebergs, ", ") : "none");
}

/* Takes the lock, and clears up after any run that died. */
static EbbStatus take_over(Trino *trino, EbbError *error) {
    TRY(trino_lock(trino, &trino->objects, error));
    TRY(trino_recover(trino, &trino->objects, error));
    EACH(item, trino->objects) {
        const TrinoObject *object = *item;
        if (strcmp(object->schema, TRINO_WORK) == 0 &&
            (trino_has_prefix(object->name, "work_") || trino_has_prefix(object->name, "old_"))) {
            trino_drop_later(trino, object->stored, object->location);
        }
    }
    return EBB_OK;
}

/* What cannot be dropped now is dropped by the next run. */
static EbbStatus let_go(Trino *trino, EbbError *error) {
    EbbError ignored;
    EbbStatus status = EBB_OK;
    trino->unstoppable = true;
    /* A lock that was lost is not renewed, and does not keep this engine from tidying up. */
    trino->renewing = trino->lock_lost;
    trino->lock_lost = false;
    for (size_t i = 0; i < trino->cleanup.count && status == EBB_OK; i++) {
        status = trino_run(trino, trino->cleanup.items[i], NULL, &ignored);
    }
    trino->cleanup.count = 0;
    status = trino_unlock(trino, error);
    trino->unstoppable = false;
    return status;
}

/* A reader takes no lock, so it waits only while tables are being written. */
static EbbStatus open_for_reading(Trino *trino, EbbError *error) {
    const double start = clock_seconds();
    TRY(trino_list(trino, &trino->objects, error));
    while (trino_is_committing(trino->objects) && trino_is_locked(trino, trino->objects)) {
        TRY(trino_wait(trino, trino->objects, start, error));
        TRY(trino_list(trino, &trino->objects, error));
    }
    if (trino_is_committing(trino->objects)) {
        TRY(take_over(trino, error));
        return let_go(trino, error);
    }
    return EBB_OK;
}

static EbbStatus open_trino(Engine *engine, EngineMode mode, EbbError *error) {
    Arena *arena = &engine->arena;
    Trino *trino = engine->trino = ARENA_NEW(arena, Trino);
    if (!trino) {
        return FAIL_MEMORY(error);
    }
    *trino = (Trino){.engine = engine, .arena = arena, .token = trino_new_token(arena)};
    TRY(libcurl_load(&trino->libcurl, error));
    TRY(trino_address_read(&trino->libcurl, arena, engine->options->db, &trino->address, error));
    TRY(trino_client_open(&trino->libcurl, &trino->address,
                          arena_format(arena, "ebb %s", trino->token), pulse, trino, &trino->client,
                          error));
    if (mode == ENGINE_READ) {
        return open_for_reading(trino, error);
    }
    TRY(check_catalog(trino, error));
    return take_over(trino, error);
}

static void close_trino(Engine *engine) {
    Trino *trino = engine->trino;
    if (trino) {
        EbbError ignored;
        if (!trino->abandoned) {
            (void)let_go(trino, &ignored);
        }
        trino_client_close(trino->client);
    }
}

static EbbStatus begin(Engine *engine, EbbError *error) {
    return engine->trino->lock ? EBB_OK : FAIL(error, "the warehouse is open for reading only");
}

static EbbStatus commit(Engine *engine, EbbError *error) {
    return trino_commit(engine->trino, error);
}

static EbbStatus rollback(Engine *engine, EbbError *error) {
    Trino *trino = engine->trino;
    EACH(item, trino->objects) {
        TrinoObject *object = *item;
        object->columns = (TrinoColumns){0};
        object->kind = object->stored;
        object->remade = false;
        object->removals.count = object->additions.count = 0;
        object->view = NULL;
    }
    trino->changed.count = 0;
    trino->columns_read = trino->views_read = false;
    return arena_check(trino->arena, error);
}

static EbbStatus execute(Engine *engine, const char *sql, int64_t *affected, EbbError *error) {
    for (Phrase rest = phrase_of(sql); !phrase_is_empty(rest);) {
        TRY(trino_write(engine->trino, phrase_take_until(&rest, ";"), affected, error));
    }
    return arena_check(&engine->arena, error);
}

static EbbStatus fetch(Engine *engine, Arena *arena, const char *sql, Rows *rows, EbbError *error) {
    Trino *trino = engine->trino;
    TRY(trino_expand(trino, phrase_of(sql), &sql, error));
    return trino_fetch(trino, arena, trino_render(trino, sql), rows, NULL, error);
}

/* The work table that the query reads whole, if that is all it does. */
static const TrinoObject *whole_work_table(const Trino *trino, Phrase query) {
    const char *name = phrase_accept(&query, "SELECT * FROM temp .")
                           ? phrase_name(trino->arena, phrase_take(&query))
                           : NULL;
    return name && phrase_is_empty(query) ? trino_find(trino->objects, "temp", name) : NULL;
}

static EbbStatus describe(Engine *engine, Arena *arena, const char *query, Columns *columns,
                          EbbError *error) {
    Trino *trino = engine->trino;
    const TrinoObject *work = whole_work_table(trino, phrase_of(query));
    TrinoColumns found = work ? work->columns : (TrinoColumns){0};
    if (!found.count) {
        TRY(trino_expand(trino, phrase_of(query), &query, error));
        TRY(trino_describe(trino, arena, arena_format(arena, "(%s)", query), &found, error));
    }
    *columns = (Columns){0};
    EACH(column, found) {
        LIST_ADD(
            arena, columns,
            (Column){.name = arena_string(arena, column->name), .type = trino_type(column->type)});
    }
    return arena_check(arena, error);
}

static EbbStatus keep(Engine *engine, Arena *arena, const char *label, const char *query,
                      const char **name, int64_t *count, EbbError *error) {
    int64_t unwanted;
    TrinoObject *work = trino_work_object(engine->trino, label, name);
    if (!work) {
        return FAIL_MEMORY(error);
    }
    *name = arena_string(arena, *name);
    TRY(trino_expand(engine->trino, phrase_of(query), &query, error));
    return trino_keep(engine->trino, work, query, count ? count : &unwanted, error);
}

static EbbStatus list_objects(Engine *engine, Arena *arena, Rows *rows, EbbError *error) {
    Names cells = {0};
    EACH(object, engine->trino->objects) {
        if ((*object)->kind != OBJECT_NONE) {
            LIST_ADD(arena, &cells, arena_string(arena, (*object)->schema));
            LIST_ADD(arena, &cells, arena_string(arena, (*object)->name));
        }
    }
    *rows = (Rows){cells.count / 2, 2, cells.items};
    return arena_check(arena, error);
}

static EbbStatus confine(Engine *engine, EbbError *error) {
    engine->trino->confined = true;
    return arena_check(&engine->arena, error);
}

const Driver TRINO_DRIVER = {.open = open_trino,
                             .close = close_trino,
                             .begin = begin,
                             .commit = commit,
                             .rollback = rollback,
                             .execute = execute,
                             .fetch = fetch,
                             .describe = describe,
                             .keep = keep,
                             .objects = list_objects,
                             .confine = confine,
                             .stream = trino_stream_open,
                             .feed = trino_feed_relation,
                             .visit = trino_feed_visit};
