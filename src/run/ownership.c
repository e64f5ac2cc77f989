#include "run/ownership.h"

#include "base/path.h"
#include "change/shape.h"
#include "dataset/dataset.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char SYNC[] = "ebb sync ";

static const char *warehouse_folder(const Batch *batch) {
    const char *location = engine_location(batch->sql.arena, batch->options);
    return location ? path_folder(batch->sql.arena, location) : NULL;
}

EbbStatus ownership_of_script(const Batch *batch, const char *path, const char **owner) {
    Arena *arena = batch->sql.arena;
    const char *folder = warehouse_folder(batch);
    if (!folder) {
        return FAIL(batch->sql.error, "cannot use %s as the warehouse: %s", batch->options->db,
                    strerror(errno));
    }
    const char *script = path_resolve(arena, path);
    *owner = script ? path_relative(arena, folder, script) : arena_string(arena, path);
    return EBB_OK;
}

const char *ownership_of_sync(Arena *arena, const char *table) {
    const char *owner = arena_format(arena, "%s%s", SYNC, table);
    for (char *at = (char *)owner; *at; at++) {
        *at = (char)((unsigned char)*at < 0x80 ? tolower(*at) : *at);
    }
    return owner;
}

/* Whether the owner is a command, such as sync, that brings its own script. */
static bool is_command(const char *owner) {
    return strncmp(owner, SYNC, strlen(SYNC)) == 0 || strcmp(owner, OWNER_HMIS) == 0;
}

static bool script_has_moved(const Batch *batch, const Table *table, const PlanTable *plan) {
    const char *old =
        arena_format(batch->sql.arena, "%s/%s", warehouse_folder(batch), table->owner);
    return !is_command(table->owner) && table->definition &&
           strcmp(table->definition, plan->definition) == 0 && access(old, F_OK) != 0 &&
           errno == ENOENT;
}

static bool option_names(Arena *arena, const char *item, const char *name, bool dataset) {
    return name_equal(item, name) ||
           name_equal(item, arena_format(arena, "%s.%s", dataset ? "main" : "source", name));
}

static bool rebuilding(const Batch *batch, const Table *table) {
    EACH(item, batch->options->rebuild) {
        if (option_names(batch->sql.arena, *item, table->name, table->kind == TABLE_DATASET)) {
            return true;
        }
    }
    return false;
}

static EbbStatus claim(Batch *batch, BatchTable *entry, const char *owner) {
    Table *table = entry->table;
    if (strcmp(table->owner, owner) != 0) {
        if (!batch->options->adopt && !script_has_moved(batch, table, entry->plan)) {
            return FAIL(batch->sql.error,
                        "the table %s belongs to %s`%s`. Give this one another name, or take it "
                        "over with --adopt",
                        table->name, is_command(table->owner) ? "" : "the script ", table->owner);
        }
        summary_note(batch->sql.arena, entry->summary, "It was taken over from `%s`.",
                     table->owner);
    }
    if (table->kind != entry->plan->kind && !entry->rebuild) {
        return FAIL(batch->sql.error,
                    "%s was a %s, and its rows cannot be rebuilt. Choose another name, or discard "
                    "them with --rebuild %s",
                    table->name, table->kind == TABLE_SOURCE ? "source" : "track set", table->name);
    }
    table->kind = entry->plan->kind;
    entry->edited = !table->definition || strcmp(table->definition, entry->plan->definition) != 0;
    return EBB_OK;
}

static EbbStatus take(Batch *batch, const PlanTable *plan, const char *owner) {
    Arena *arena = batch->sql.arena;
    const bool dataset = plan->kind == TABLE_DATASET;
    BatchTable entry = {.plan = plan,
                        .table = warehouse_find(batch->warehouse, plan->name, dataset),
                        .summary = ARENA_NEW(arena, TableSummary)};
    if (!entry.summary) {
        return FAIL_MEMORY(batch->sql.error);
    }
    *entry.summary = (TableSummary){.name = plan->name, .dataset = dataset};
    if (entry.table) {
        entry.rebuild = rebuilding(batch, entry.table);
        TRY(claim(batch, &entry, owner));
    } else {
        TRY(warehouse_add(batch->warehouse, plan->kind, plan->name, &entry.table));
    }
    entry.table->owner = owner;
    LIST_ADD(arena, &batch->tables, entry);
    LIST_ADD(arena, &batch->summary->tables, entry.summary);
    return arena_check(arena, batch->sql.error);
}

/* An option that names no table would do nothing, and hide a typing error. */
static EbbStatus check_named_tables(const Batch *batch, const char *owner) {
    Arena *arena = batch->sql.arena;
    Names rebuilds = batch->options->rebuild, drops = batch->options->drop_columns;
    EACH(item, batch->warehouse->tables) {
        const Table *table = *item;
        Names unmatched = {0};
        const bool ours = strcmp(table->owner, owner) == 0;
        EACH(name, rebuilds) {
            if (!ours || !option_names(arena, *name, table->name, table->kind == TABLE_DATASET)) {
                LIST_ADD(arena, &unmatched, *name);
            }
        }
        rebuilds = unmatched;
        unmatched = (Names){0};
        const size_t length = strlen(table->name);
        EACH(name, drops) {
            if (!ours || table->kind != TABLE_SOURCE ||
                strncasecmp(*name, table->name, length) != 0 || (*name)[length] != '.') {
                LIST_ADD(arena, &unmatched, *name);
            }
        }
        drops = unmatched;
    }
    if (rebuilds.count) {
        return FAIL_USAGE(batch->sql.error, "--rebuild %s names no table of this script",
                          rebuilds.items[0]);
    }
    if (drops.count) {
        return FAIL_USAGE(batch->sql.error,
                          "--drop-column takes SOURCE.COLUMN, and %s starts with no source's name",
                          drops.items[0]);
    }
    return EBB_OK;
}

EbbStatus ownership_take(Batch *batch, const char *owner) {
    EACH(plan, batch->plan->tables) {
        TRY(take(batch, *plan, owner));
    }
    return check_named_tables(batch, owner);
}

static EbbStatus retire(Batch *batch, Table *table) {
    Arena *arena = batch->sql.arena;
    bool dropped = rebuilding(batch, table);
    if (table->kind == TABLE_DATASET) {
        TRY(dataset_retire(batch, table, dropped, &dropped));
    } else if (dropped) {
        TRY(shape_drop(batch, table));
    }
    if (dropped) {
        table->storage = STORAGE_NONE;
        TRY(warehouse_save(batch->warehouse, table));
    }
    LIST_ADD(arena, &batch->summary->notes,
             dropped ? arena_format(arena, "%s is no longer in the script, and was dropped.",
                                    table->name)
                     : arena_format(arena,
                                    "%s is no longer in the script. Its rows cannot be rebuilt, so "
                                    "they stay; --rebuild %s drops them.",
                                    table->name, table->name));
    return EBB_OK;
}

EbbStatus ownership_retire(Batch *batch, const char *owner) {
    for (size_t i = batch->warehouse->tables.count; i-- > 0;) {
        Table *table = batch->warehouse->tables.items[i];
        if (strcmp(table->owner, owner) == 0 && !batch_has(batch, table)) {
            TRY(retire(batch, table));
        }
    }
    return EBB_OK;
}
