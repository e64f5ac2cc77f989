#include "warehouse/summary.h"

#include "warehouse/json.h"

const char *summary_action_name(EbbAction action) {
    static const char *const names[ACTION_COUNT] = {"inserted", "updated", "deleted", "restored",
                                                    "ignored"};
    return names[action];
}

static void count_reason(Arena *arena, TableSummary *table, ReasonCount more) {
    EACH(known, table->reasons) {
        if (known->action == more.action && name_equal(known->reason, more.reason)) {
            known->count += more.count;
            return;
        }
    }
    LIST_ADD(arena, &table->reasons, more);
}

void summary_count(Arena *arena, TableSummary *table, const char *action, const char *reason,
                   int64_t count) {
    for (int i = 0; i < ACTION_COUNT && count; i++) {
        if (name_equal(action, summary_action_name((EbbAction)i))) {
            table->counts[i] += count;
            if (reason) {
                count_reason(arena, table, (ReasonCount){(EbbAction)i, reason, count});
            }
        }
    }
}

int64_t summary_deleted(const TableSummary *table, const char *reason) {
    EACH(known, table->reasons) {
        if (known->action == EBB_DELETED && name_equal(known->reason, reason)) {
            return known->count;
        }
    }
    return 0;
}

void summary_note(Arena *arena, TableSummary *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vformat(arena, format, arguments);
    va_end(arguments);
    LIST_ADD(arena, &table->notes, note);
}

static json_t *table_json(Arena *arena, const TableSummary *table) {
    json_t *object = json_object(), *reasons = json_object();
    for (int i = 0; i < ACTION_COUNT; i++) {
        json_put(arena, object, summary_action_name((EbbAction)i), json_integer(table->counts[i]));
    }
    const struct {
        const char *name;
        int64_t count;
    } extras[] = {{"spared", table->spared},   {"kept_out", table->kept_out},
                  {"orphans", table->orphans}, {"missing", table->missing},
                  {"records", table->records}, {"parsed", table->parsed}};
    for (size_t i = 0; i < COUNT_OF(extras) && !table->dataset; i++) {
        json_put(arena, object, extras[i].name, json_integer(extras[i].count));
    }
    EACH(reason, table->reasons) {
        const char *name =
            arena_format(arena, "%s %s", summary_action_name(reason->action), reason->reason);
        json_put(arena, reasons, name, json_integer(reason->count));
    }
    json_put(arena, object, "reasons", reasons);
    json_put(arena, object, "view", json_boolean(table->view));
    json_put(arena, object, "notes", json_names(arena, table->notes));
    return object;
}

const char *summary_json(Arena *arena, const EbbSummary *summary) {
    json_t *tables = json_object(), *holds = json_array();
    EACH(item, summary->tables) {
        const TableSummary *table = *item;
        const bool taken = json_object_get(tables, table->name) != NULL;
        if (!taken || !table->view) {
            json_put(arena, tables,
                     taken ? arena_format(arena, "main.%s", table->name) : table->name,
                     table_json(arena, table));
        }
    }
    EACH(hold, summary->holds) {
        json_add(arena, holds,
                 json_pack("{ss so so}", "table", hold->table, "why", json_text(arena, hold->why),
                           "sample", json_names(arena, hold->sample)));
    }
    const char *status = summary->token ? "held" : summary->dry_run ? "dry-run" : "applied";
    return json_finish(arena, json_pack("{sI ss ss* so sb so so}", "run", (json_int_t)summary->run,
                                        "status", status, "token", summary->token, "tables", tables,
                                        "dry_run", summary->dry_run, "holds", holds, "notes",
                                        json_names(arena, summary->notes)));
}
