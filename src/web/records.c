/* The routes about one record, which ?table=, ?key= and perhaps ?source= name. */
#include "web/routes.h"

#include "report/story.h"
#include "report/view.h"
#include "web/changing.h"
#include "web/visit.h"

typedef struct Record {
    const Table *table;
    const char *name; /* the table's, as the library is to be asked for it */
    Names key;
    const char *source; /* NULL in a table that all sources share */
} Record;

/* Replies, and returns false, unless the request names a record that the user may see. */
static bool find_record(Request *request, const Reading *reading, Record *record) {
    Arena *arena = &request->arena;
    const char *name = request_value(request, "table"), *source = request_value(request, "source");
    const Names key = request_values(request, "key");
    Table *table = NULL;
    if (!name || key.count == 0) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "Name the record, as in ?table=Client&key=17.");
        return false;
    }
    if (warehouse_lookup(&reading->warehouse, name, &table) != EBB_OK || table->key.count == 0 ||
        !view_shows(reading, table) || (source && !user_sees(request->user, source))) {
        reply_error(request, MHD_HTTP_NOT_FOUND,
                    "There is no such table or source among those that you may see.");
        return false;
    }
    *record = (Record){.table = table,
                       .name = view_table_name(reading, table->name, table->kind),
                       .key = table_key_values(arena, table, key),
                       .source = !table->sender ? NULL
                                 : source       ? source
                                                : request->user->source};
    return true;
}

static json_t *tables_json(Request *request, const Reading *reading) {
    Arena *arena = &request->arena;
    const char *asked = request_value(request, "table");
    json_t *tables = json_array();
    EACH(item, reading->warehouse.tables) {
        const Table *table = *item;
        const char *name = view_table_name(reading, table->name, table->kind);
        if (table->key.count > 0 && table->storage == STORAGE_TABLE && view_shows(reading, table)) {
            json_add(arena, tables,
                     json_pack("{so sb}", "word", json_text(arena, name), "chosen",
                               name_equal(name, asked ? asked : "Client")));
        }
    }
    return tables;
}

static bool has_senders(const Warehouse *warehouse) {
    EACH(table, warehouse->tables) {
        if ((*table)->sender) {
            return true;
        }
    }
    return false;
}

static void put_form(Request *request, const Reading *reading) {
    Arena *arena = &request->arena;
    const char *source = request_value(request, "source");
    const bool any_source = user_sees(request->user, NULL) && has_senders(&reading->warehouse);
    json_put_text(arena, request->view, "title", "Audit log");
    json_put(arena, request->view, "form",
             json_pack("{so so sb so}", "tables", tables_json(request, reading), "key",
                       json_text(arena, request_value(request, "key")), "any_source", any_source,
                       "source", json_text(arena, source ? source : request->user->source)));
}

static EbbStatus read_record(Request *request, const Reading *reading, EbbOptions *options,
                             void *context) {
    Arena *arena = &request->arena;
    Record record;
    (void)context;
    if (!request->api) {
        put_form(request, reading);
    }
    if ((!request->api && !request_value(request, "key")) ||
        !find_record(request, reading, &record)) {
        return EBB_OK;
    }
    options->source = record.source;
    TRY(view_story(reading, record.name, record.key, request->view));
    json_put_text(arena, request->view, "source", record.source);
    if (!request->api) {
        json_put(arena, request->view, "may_restore",
                 json_boolean(changing_may_restore(request, record.source)));
    }
    return EBB_OK;
}

void show_record(Request *request) {
    if (visit(request, read_record, NULL)) {
        reply_view(request, MHD_HTTP_OK, "record.html");
    }
}

static EbbStatus open_restore(Request *request, const Reading *reading, EbbOptions *options,
                              void *context) {
    Record record;
    (void)options, (void)context;
    if (!find_record(request, reading, &record)) {
        return EBB_OK;
    }
    if (!changing_may_restore(request, record.source)) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "You may restore only your own source's records.");
    } else if (changing_open_job(request, record.source)) {
        Arena *arena = &request->job->arena;
        Task *task = &request->job->task;
        task->kind = TASK_RESTORE_ROW;
        task->table = arena_string(arena, record.name);
        EACH(value, record.key) {
            LIST_ADD(arena, &task->key, arena_string(arena, *value));
        }
        task->title = arena_format(arena, "Restore %s %.200s", record.name,
                                   names_join(arena, task->key, ", "));
    }
    return EBB_OK;
}

void restore_record(Request *request) {
    if (visit(request, open_restore, NULL)) {
        changing_submit_job(request);
    }
}
