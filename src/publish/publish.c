/* `ebb publish`: one transaction in PostgreSQL brings a copy of each public dataset up to date.
 *
 * The target keeps a table that says which copies ebb made, and from which run of which warehouse.
 * It changes in the same transaction as the copies, and the warehouse is only read, so there is no
 * moment at which stopping does harm. A warehouse is known by the id of its first run, and its
 * history by the id of the run that was published. */
#include "publish/copy.h"

#include "base/secret.h"
#include "base/text.h"
#include "dataset/dataset.h"
#include "publish/publish.sql.h"
#include "report/display.h"
#include "report/output.h"
#include "warehouse/json.h"

#include <inttypes.h>
#include <string.h>

static const char STATE[] = "_ebb_published";
static const char LOCK_NOT_AVAILABLE[] = "55P03", DEPENDENT_OBJECTS[] = "2BP01";

typedef struct Publication {
    const EbbOptions *options;
    Warehouse warehouse;
    const char *warehouse_id;
    Postgres *server;
    const char *schema;
    Sql there;
    LIST(Copy) copies;
    Names notes;
} Publication;

/* What the target knows under one name. */
typedef struct Standing {
    bool exists, ours;
    const char *warehouse_id, *run_id; /* NULL if it was never published */
    int64_t table_id, run;
} Standing;

static EbbStatus find_run_id(const Warehouse *warehouse, int64_t run, const char **id) {
    Sql sql = warehouse->sql;
    Rows rows;
    sql_bind_number(&sql, "run", run);
    TRY(sql_rows(&sql, SQL_RUN_ID, &rows));
    *id = rows.count ? rows_text(rows, 0, 0) : NULL;
    return EBB_OK;
}

/* Binds {`as`} to a table of the schema, and {`as`_text} to the same as text. */
static void bind_relation(const Publication *it, Sql *sql, const char *as, const char *name) {
    Arena *arena = sql->arena;
    const char *relation =
        arena_format(arena, "%s.%s", sql_name(arena, it->schema), sql_name(arena, name));
    sql_bind(sql, as, relation);
    sql_bind_text(sql, arena_format(arena, "%s_text", as), relation);
}

static EbbStatus lock_target(Publication *it) {
    Sql *there = &it->there;
    Rows rows;
    TRY(postgres_open(it->options, it->options->to, &it->server, there->error));
    TRY(postgres_rows(it->server, there, SQL_BEGIN, &rows));
    it->schema = rows_text(rows, 0, 0);
    if (it->options->schema) {
        TRY(copy_fold_name(there, it->options->schema, &it->schema));
    } else if (!it->schema) {
        return FAIL(there->error, "%s has no default schema; name one with --schema",
                    postgres_label(it->server));
    }
    sql_bind(there, "schema", sql_name(there->arena, it->schema));
    sql_bind_text(there, "schema_text", it->schema);
    bind_relation(it, there, "state", STATE);
    const EbbStatus status = postgres_run(it->server, there, SQL_LOCK);
    if (postgres_failed_with(it->server, LOCK_NOT_AVAILABLE)) {
        return FAIL(there->error,
                    "another ebb is publishing to the schema %s of %s. Try again when it has "
                    "finished, or wait longer with --wait SECONDS",
                    it->schema, postgres_label(it->server));
    }
    return status;
}

/* IF NOT EXISTS would ask for the right to create even where there is nothing to create. */
static EbbStatus lay_out_target(const Publication *it) {
    Rows rows;
    TRY(postgres_rows(it->server, &it->there, SQL_EXISTING, &rows));
    if (name_equal(rows_text(rows, 0, 0), "f")) {
        TRY(postgres_run(it->server, &it->there, "CREATE SCHEMA {schema}"));
    }
    if (name_equal(rows_text(rows, 0, 1), "f")) {
        TRY(postgres_run(it->server, &it->there, SQL_CREATE_STATE));
    }
    return EBB_OK;
}

static EbbStatus open_warehouse(Publication *it) {
    Sql *there = &it->there;
    const char *run_id;
    TRY(warehouse_open(&it->warehouse, it->options, ENGINE_READ, there->arena, there->error));
    TRY(find_run_id(&it->warehouse, 1, &it->warehouse_id));
    TRY(find_run_id(&it->warehouse, it->warehouse.last_run, &run_id));
    sql_bind_text(there, "warehouse", it->warehouse_id);
    sql_bind_text(there, "run_id", run_id);
    sql_bind_number(there, "run", it->warehouse.last_run);
    EACH(name, it->options->rebuild) {
        const Table *table = warehouse_find(&it->warehouse, *name, true);
        if (!table || !dataset_is_public(table)) {
            return FAIL_USAGE(there->error, "--rebuild %s names no public dataset", *name);
        }
    }
    return EBB_OK;
}

static EbbStatus read_standing(const Publication *it, const Sql *there, Standing *standing) {
    Rows rows;
    TRY(postgres_rows(it->server, there, SQL_STANDING, &rows));
    *standing = (Standing){.exists = name_equal(rows_text(rows, 0, 0), "t"),
                           .ours = name_equal(rows_text(rows, 0, 1), "t"),
                           .warehouse_id = rows_text(rows, 0, 2),
                           .table_id = rows_number(rows, 0, 3),
                           .run = rows_number(rows, 0, 4),
                           .run_id = rows_text(rows, 0, 5)};
    return EBB_OK;
}

/* Binds {copy} and {name}. A table that is ours is locked, so that it stays the same one. */
static EbbStatus find_copy(const Publication *it, Sql *there, const char *name,
                           Standing *standing) {
    bind_relation(it, there, "copy", name);
    sql_bind_text(there, "name", name);
    TRY(read_standing(it, there, standing));
    if (!standing->ours) {
        return EBB_OK;
    }
    TRY(postgres_run(it->server, there, "LOCK TABLE {copy} IN ROW EXCLUSIVE MODE"));
    return read_standing(it, there, standing);
}

static EbbStatus choose_method(const Publication *it, Copy *copy, Standing standing) {
    const char *run_id;
    TRY(find_run_id(&it->warehouse, standing.run, &run_id));
    if (!name_equal(standing.warehouse_id, it->warehouse_id)) {
        if (!it->options->adopt) {
            return FAIL(it->there.error,
                        "it was published from another warehouse. Choose another --schema, or take "
                        "it over with --adopt");
        }
        copy->why = "it was taken over from another warehouse";
    } else if (!name_equal(standing.run_id, run_id)) {
        copy->why = "the warehouse lacks the run that was last published, as a restored one would";
    } else if (standing.table_id != copy->table->id) {
        copy->why = "the dataset is a new one of the same name";
    } else if (names_have(it->options->rebuild, copy->table->name)) {
        copy->why = "--rebuild names it";
    }
    copy->method = copy->why ? COPY_COMPARE : COPY_FOLLOW;
    copy->since = standing.run;
    return EBB_OK;
}

static EbbStatus update_copy(const Publication *it, Copy *copy) {
    Standing standing;
    TRY(copy_fold_name(&copy->there, copy->table->name, &copy->name));
    TRY(find_copy(it, &copy->there, copy->name, &standing));
    TRY(copy_describe(copy));
    if (standing.ours) {
        TRY(choose_method(it, copy, standing));
        TRY(copy_reshape(copy));
    } else if (standing.exists) {
        return FAIL(it->there.error,
                    "a table of that name is there already, which ebb did not make and will not "
                    "touch. Rename one of them, or choose another --schema");
    } else {
        copy->why = standing.run_id ? "its table was gone" : NULL;
        TRY(copy_create(copy));
    }
    TRY(copy_send(copy));
    sql_bind_number(&copy->there, "table_id", copy->table->id);
    return postgres_run(it->server, &copy->there, SQL_REMEMBER);
}

static EbbStatus publish_dataset(Publication *it, const Table *table) {
    Sql *sql = &it->warehouse.sql;
    Copy copy = {.server = it->server,
                 .warehouse = &it->warehouse,
                 .table = table,
                 .here = *sql,
                 .there = it->there};
    engine_set_activity(sql->engine, arena_format(sql->arena, "Publishing %s", table->name));
    if (update_copy(it, &copy) != EBB_OK) {
        return FAIL(sql->error, "cannot publish %s as %s.%s: %s", table->name, it->schema,
                    copy.name, sql->error->message);
    }
    LIST_ADD(sql->arena, &it->copies, copy);
    return EBB_OK;
}

/* A copy that is no longer kept up would keep rows that are later deleted or erased. */
static EbbStatus withdraw(Publication *it, const char *name) {
    Sql there = it->there;
    Standing standing;
    TRY(find_copy(it, &there, name, &standing));
    if (standing.ours) {
        const EbbStatus status = postgres_run(it->server, &there, SQL_DROP);
        const bool needed = postgres_failed_with(it->server, DEPENDENT_OBJECTS);
        LIST_ADD(there.arena, &it->notes,
                 arena_format(there.arena, "%s.%s is no longer a public dataset, and was %s.",
                              it->schema, name,
                              needed ? "emptied, since other objects depend on it" : "dropped"));
        if (needed) {
            return postgres_run(it->server, &there, SQL_EMPTY_INSTEAD);
        }
        TRY(status);
    }
    return postgres_run(it->server, &there, SQL_FORGET);
}

static EbbStatus withdraw_others(Publication *it) {
    Rows rows;
    TRY(postgres_rows(it->server, &it->there, SQL_OUR_NAMES, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const Table *table = warehouse_find(&it->warehouse, rows_text(rows, i, 0), true);
        if (!table || !dataset_is_public(table)) {
            TRY(withdraw(it, rows_text(rows, i, 0)));
        }
    }
    return EBB_OK;
}

static const char *report_json(const Publication *it) {
    Arena *arena = it->there.arena;
    json_t *tables = json_object();
    EACH(copy, it->copies) {
        json_t *counts =
            json_pack("{sI sI sI sI ss?}", "inserted", (json_int_t)copy->inserted, "updated",
                      (json_int_t)copy->updated, "deleted", (json_int_t)copy->deleted, "sent",
                      (json_int_t)copy->sent, "whole_because", copy->why);
        arena->failed |= json_object_set_new(tables, copy->table->name, counts) != 0;
    }
    json_t *report = json_pack("{sI ss so so}", "run", (json_int_t)it->warehouse.last_run, "status",
                               it->options->dry_run ? "dry-run" : "published", "tables", tables,
                               "notes", json_names(arena, it->notes));
    return arena_format(arena, "%s\n", json_finish(arena, report));
}

static const char *report_text(const Publication *it) {
    Arena *arena = it->there.arena;
    Text text = {.arena = arena};
    text_addf(&text, "%s run %" PRId64 " to %s.\n",
              it->options->dry_run ? "Dry run: would publish" : "Published", it->warehouse.last_run,
              display_string(arena, postgres_label(it->server)));
    EACH(copy, it->copies) {
        text_addf(&text, "  %s.%s: %s inserted, %s updated, %s deleted\n",
                  display_string(arena, it->schema), display_string(arena, copy->name),
                  text_number(arena, copy->inserted), text_number(arena, copy->updated),
                  text_number(arena, copy->deleted));
        if (copy->why) {
            text_addf(&text, "    Sent whole, because %s.\n", copy->why);
        }
    }
    EACH(note, it->notes) {
        text_addf(&text, "%s\n", display_string(arena, *note));
    }
    if (it->copies.count == 0) {
        text_add(&text, "The warehouse has no public dataset.\n");
    }
    return text_string(&text);
}

/* The target's lock comes first: whoever gets it later then also reads a later warehouse. */
static EbbStatus publish(Publication *it, FILE *out) {
    EbbError *error = it->there.error;
    TRY(lock_target(it));
    TRY(open_warehouse(it));
    TRY(lay_out_target(it));
    TRY(withdraw_others(it));
    EACH(table, it->warehouse.tables) {
        TRY(dataset_is_public(*table) ? publish_dataset(it, *table) : EBB_OK);
    }
    const char *report = it->options->json ? report_json(it) : report_text(it);
    TRY(arena_check(it->there.arena, error));
    TRY(options_progress(it->options, "", -1, error));
    TRY(it->options->dry_run ? EBB_OK : postgres_commit(it->server));
    if (output_text(output_for(it->options, out), report, error) != EBB_OK) {
        return FAIL(error, "the work is done, but ebb %s", error->message);
    }
    return EBB_OK;
}

EbbStatus ebb_publish(const EbbOptions *options, FILE *out, EbbError *error) {
    TRY(engine_require_file(options, "ebb publish", error));
    if (!options->to || !secret_is_connection(options->to)) {
        return FAIL_USAGE(error, "publish needs --to postgresql://USER@HOST:PORT/DATABASE");
    }
    Arena arena = {0};
    Publication it = {.options = options, .there = {.arena = &arena, .error = error}};
    const EbbStatus status = publish(&it, out);
    postgres_close(it.server);
    warehouse_close(&it.warehouse);
    arena_free(&arena);
    return status;
}
