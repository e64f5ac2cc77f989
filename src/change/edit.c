#include "change/edit.h"

#include "base/text.h"
#include "change/alter.h"
#include "change/check.h"
#include "change/edit.sql.h"
#include "change/shape.h"
#include "engine/dialect.h"
#include "warehouse/journal.h"

#include <string.h>

static EbbStatus needs_rebuild(const Load *load, const char *why) {
    return FAIL(load->sql.error,
                "the script's new definition of %s %s. Undo the edit, or start the table afresh "
                "from this delivery with --rebuild %s",
                load->plan->name, why, load->plan->name);
}

static EbbStatus follow_key(Load *load) {
    Sql sql = load->sql;
    Table *table = load->table;
    const Names key = name_list_texts(sql.arena, load->plan->key);
    if (!name_equal(table->sender, load->import->sender.text)) {
        return needs_rebuild(load, "changes its SENDER");
    }
    if (names_equal(key, table->key)) {
        return EBB_OK;
    }
    int64_t obstacles = (int64_t)(key.count - columns_pick(sql.arena, table->columns, key).count);
    sql_bind_names(&sql, "new_key", key);
    if (key.count && !obstacles) {
        TRY(sql_number(&sql, SQL_OBSTACLES_TO_KEY, &obstacles));
    }
    if (obstacles) {
        return needs_rebuild(load, "has a key that is missing or not unique in the stored rows");
    }
    sql_bind_query(&sql, "passed_over",
                   load->memory.passed_over ? "SELECT count(*) FROM ebb.passed_over_{table_id}"
                                            : "SELECT 0");
    TRY(sql_number(&sql, SQL_REMEMBERED_BY_KEY, &obstacles));
    if (obstacles || load->memory.systems || (key.count == 0 && load->memory.loaded)) {
        return needs_rebuild(load, "changes the key, by which deletions are remembered");
    }
    TRY(journal_write_implied(&sql, table));
    TRY(sql_run(&sql, SQL_FORGET_FIRST_LOAD));
    summary_note(sql.arena, load->summary, "The key is now %s.", names_join(sql.arena, key, ", "));
    table->journal_implied = false;
    table->key = key;
    load->entry->delta.whole = true;
    return EBB_OK;
}

static EbbStatus follow_flag(Load *load) {
    Sql sql = load->sql;
    const char *old = load->table->flag, *flag = load->plan->flag;
    if (name_equal(old, flag)) {
        return EBB_OK;
    }
    sql_bind_names(&sql, "new_flag", names_of(sql.arena, flag));
    if (!flag) {
        int64_t flagged;
        TRY(sql_number(&sql, "SELECT count(*) FROM {table} WHERE {flag}", &flagged));
        if (flagged && load->batch->options->key.count) {
            return FAIL(sql.error,
                        "%s has %s, which a sync without --soft would drop. Add --soft, or start "
                        "the table afresh from this file with --rebuild %s",
                        load->plan->name, text_count(sql.arena, flagged, "soft-deleted row"),
                        load->plan->name);
        }
        if (flagged) {
            return needs_rebuild(load,
                                 arena_format(sql.arena, "would drop %s",
                                              text_count(sql.arena, flagged, "soft-deleted row")));
        }
        summary_note(sql.arena, load->summary, "Deletions are now hard.");
    } else {
        const Column column = {.name = flag, .type = {.kind = TYPE_BOOLEAN}};
        sql_bind(&sql, "set_all_false",
                 dialect_retype(sql.arena, sql_fill(&sql, "{table}"), &column, "FALSE"));
        summary_note(sql.arena, load->summary, "Deleted rows are now flagged in %s.", flag);
    }
    load->table->flag = flag;
    load->entry->delta.whole = true;
    return sql_run(&sql, !flag  ? SQL_DROP_FLAG
                         : !old ? SQL_ADD_FLAG
                                : "ALTER TABLE {table} RENAME COLUMN {flag} TO {new_flag}");
}

/* Names match in any case, but the stored rows have their system's as text. */
static EbbStatus follow_spellings(Load *load) {
    EACH(feed, load->memory.feeds) {
        EACH(system, load->import->source.systems) {
            if (name_equal(feed->system, *system) && strcmp(feed->system, *system) != 0) {
                TRY(alter_rename_system(load, feed->system, *system));
                feed->system = *system;
            }
        }
    }
    return EBB_OK;
}

static EbbStatus follow_systems(Load *load) {
    EACH(feed, load->memory.feeds) {
        if (feed->system && feed->files && !feed->retired && load_has_systems(load) &&
            !names_have(load->import->source.systems, feed->system)) {
            return needs_rebuild(
                load, arena_format(load->sql.arena,
                                   "leaves out the system %s, whose rows could then never be "
                                   "deleted; retire it first with --empty %s:%s",
                                   feed->system, load->plan->name, feed->system));
        }
    }
    if (load_has_systems(load) == load->memory.systems) {
        return EBB_OK;
    }
    load->memory.feeds.count = 0;
    if (load->memory.systems) {
        load->memory.systems = false;
        return sql_run(&load->sql, SQL_DROP_SYSTEMS);
    }
    TRY(sql_run(&load->sql, "ALTER TABLE {table} ADD COLUMN _ebb_system VARCHAR"));
    return shape_create_shadow(load);
}

static EbbStatus follow_declarations(Load *load) {
    EACH(declared, load->import->source.declared) {
        Column *column = columns_find(load->table->columns, declared->name);
        Type type = declared->type;
        if (column && type.kind == TYPE_NUMBER) {
            type = type_is_number(column->type) || column->type.kind == TYPE_UNKNOWN
                       ? column->type
                       : (Type){.kind = TYPE_INTEGER};
        }
        if (column && !type_equal(column->type, type)) {
            TRY(alter_retype(load, column, type));
            summary_note(load->sql.arena, load->summary, "The column %s is now %s.", column->name,
                         type_name(load->sql.arena, type));
            load->entry->delta.whole = true;
            column->spelling = NULL;
        }
        if (column) {
            column->type = type;
        }
    }
    return EBB_OK;
}

static EbbStatus drop_columns(Load *load) {
    Arena *arena = load->sql.arena;
    Columns kept = {0};
    EACH(column, load->table->columns) {
        if (!names_have(load->batch->options->drop_columns,
                        arena_format(arena, "%s.%s", load->plan->name, column->name))) {
            LIST_ADD(arena, &kept, *column);
            continue;
        }
        if (load->records == 0) {
            return FAIL(load->sql.error, "--drop-column needs a delivery of %s that has rows",
                        load->plan->name);
        }
        TRY(alter_drop(load, column->name));
        summary_note(arena, load->summary, "The column %s was dropped.", column->name);
        load->entry->delta.whole = true;
    }
    load->table->columns = kept;
    return EBB_OK;
}

EbbStatus edit_follow(Load *load) {
    if (load->table->storage == STORAGE_NONE) {
        return EBB_OK;
    }
    if (load->entry->edited) {
        summary_note(load->sql.arena, load->summary, "Its definition in the script has changed.");
        check_clashes(load->plan, load->table->columns, load->batch->problems);
        TRY(problems_check(load->batch->problems, load->sql.error));
        TRY(follow_key(load));
        TRY(follow_flag(load));
        TRY(follow_systems(load));
        TRY(follow_declarations(load));
        if (load->memory.in_place != (load->import->source.table != NULL)) {
            TRY(alter_forget_digests(load));
        }
    }
    TRY(follow_spellings(load));
    return drop_columns(load);
}
