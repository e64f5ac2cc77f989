#include "change/load.h"

#include "change/load.sql.h"

#include <inttypes.h>

void load_init(Load *load, Batch *batch, BatchTable *entry) {
    *load = (Load){.batch = batch,
                   .entry = entry,
                   .plan = entry->plan,
                   .import = entry->plan->import,
                   .table = entry->table,
                   .summary = entry->summary,
                   .sql = batch->sql,
                   .memory = memory_read(batch->sql.arena, entry->table->state),
                   .staged = {.name = "staged"},
                   .changes = {.name = "changes"},
                   .candidates = {.name = "candidates"},
                   .ignored = {.name = "ignored"},
                   .verdicts = {.name = "verdicts"}};
}

Load *loads_find(Loads loads, const PlanTable *table) {
    EACH(load, loads) {
        if (load->plan == table || load->plan == table->tracked) {
            return load;
        }
    }
    return NULL;
}

bool load_has_systems(const Load *load) {
    return load->import->source.systems.count > 0;
}

bool load_has_directives(const Load *load) {
    return (load->import->deleted_at.text && !load->import->stamp_only) || load->import->deleted_if;
}

bool load_is_restricted(const Load *load) {
    return !user_may(load->batch->user, load->import->own_right) ||
           !user_may(load->batch->user, load->import->other_right);
}

size_t load_voices(const Load *load, int state) {
    size_t count = 0;
    EACH(voice, load->voices) {
        count += (int)voice->state == state;
    }
    return count;
}

bool load_speaks(const Load *load) {
    return load_voices(load, VOICE_ROWS) + load_voices(load, VOICE_EMPTY) > 0;
}

bool load_has_silent_system(const Load *load) {
    return load_voices(load, VOICE_MISSING) + load_voices(load, VOICE_NO_ROWS) > 0;
}

const Column *load_typed_column(const Load *load, const char *name) {
    const Column *column = columns_find(load->table->columns, name);
    return column && column->type.kind != TYPE_UNKNOWN ? column : NULL;
}

ExprTable load_expr_table(const Load *load, const char *alias) {
    return (ExprTable){.name = load->plan->name, .alias = alias, .columns = load->table->columns};
}

const char *load_condition(const Load *load, const Expr *condition) {
    ExprTable table = load_expr_table(load, "t");
    const ExprScope scope = {.problems = load->batch->problems,
                             .now = load->batch->now,
                             .resolve = expr_resolve_in_table,
                             .context = &table};
    return expr_condition(&scope, condition);
}

/* Binds a list of one column, or of none. */
static void bind_optional(Load *load, const char *name, const Column *column) {
    sql_bind_names(&load->sql, name, names_of(load->sql.arena, column ? column->name : NULL));
}

static void bind_lists(Load *load) {
    Sql *sql = &load->sql;
    Arena *arena = sql->arena;
    const Table *table = load->table;
    const Names system = names_of(arena, load_has_systems(load) ? "_ebb_system" : NULL);
    const Column *stamp = load_typed_column(load, load->import->deleted_at.text);
    const Names unstamped = names_without(arena, columns_names(arena, table->columns),
                                          names_of(arena, stamp ? stamp->name : NULL));
    sql_bind_names(sql, "system", system);
    sql_bind_names(sql, "holder", names_union(arena, table_bare_key(table), system));
    sql_bind_columns(sql, "carried", columns_pick(arena, table->columns, load->carried));
    bind_optional(load, "lud", load_typed_column(load, load->import->lud.text));
    bind_optional(load, "stamp", stamp);
    sql_bind_names(sql, "unstamped", unstamped);
    const Names values = names_without(arena, unstamped, table->key);
    const Names compared = names_without(arena, values, load->import->source.incidental);
    sql_bind_names(sql, "compared", compared);
    const Column *lud = load_typed_column(load, load->import->lud.text);
    load->versions_differ = lud && names_have(compared, lud->name);
    bind_optional(load, "version", load->versions_differ ? lud : NULL);
    sql_bind_names(sql, "incidental", names_without(arena, values, compared));
    sql_bind_names(sql, "fault",
                   names_of(arena, load->import->source.lenient ? "_ebb_fault" : NULL));
}

void load_bind(Load *load) {
    Sql *sql = &load->sql;
    table_bind(sql, load->table);
    table_bind_sender(sql, load->table, load->batch->sender);
    bind_lists(load);
    sql_bind_bool(sql, "soft", load->table->flag);
    sql_bind_text(sql, "was_if_live", load->fresh ? "none" : "live");
    sql_bind(sql, "shadow", arena_format(sql->arena, "ebb.shadow_%" PRId64, load->table->id));
    sql_bind(sql, "history",
             arena_format(sql->arena, "history.%s", sql_name(sql->arena, load->table->object)));
    sql_bind_template(sql, "selected", SQL_SLIM_COLUMNS);
    sql_bind_query(sql, "slim", SQL_ROWS);
    sql_bind(sql, "selected", "t.*");
    sql_bind_query(sql, "rows", SQL_ROWS);
    if (load_has_systems(load)) {
        sql_bind_query(sql, "held", SQL_HELD);
    } else {
        sql_bind_template(sql, "held", "{rows}");
    }
    sql_bind(sql, "hashes", SQL_NO_HASHES);
    sql_bind_template(sql, "fields_unhashed", SQL_FIELDS);
    sql_bind(sql, "hashes", "t._ebb_print, t._ebb_digest");
    sql_bind_template(sql, "fields", SQL_FIELDS);
    sql_bind_query(sql, "staged", SQL_NOTHING_STAGED);
    sql_bind_query(sql, "met", SQL_NOTHING_HELD);
    sql_bind_query(sql, "undelivered", SQL_NOTHING_HELD);
    sql_bind_query(sql, "brought", SQL_NOTHING_BROUGHT);
    sql_bind_query(sql, "changes", SQL_STORED_AS_CHANGES);
}

EbbStatus load_add(Load *load, Pile *pile, const char *query, int64_t *added) {
    int64_t count;
    if (pile->made) {
        TRY(sql_write(&load->sql,
                      arena_format(load->sql.arena, "INSERT INTO {%s}\n%s", pile->name, query),
                      &count));
    } else {
        TRY(sql_keep(&load->sql, pile->name, query, &count));
    }
    pile->made = true;
    pile->rows += count;
    if (added) {
        *added = count;
    }
    return EBB_OK;
}

EbbStatus load_bring(Load *load, const char *rows, int64_t *added) {
    TRY(sql_keep(&load->sql, "brought", rows, added));
    if (*added == 0) {
        return EBB_OK;
    }
    if (load->changes.rows) {
        TRY(sql_run(&load->sql, SQL_MARK_RETURNING));
        sql_bind_template(&load->sql, "brought", "{key!brought,changes}");
    }
    return load_add(load, &load->changes, SQL_STORED_AS_CHANGES, NULL);
}

EbbStatus load_fetch(Load *load, const char *keys) {
    sql_bind_template(&load->sql, "fetched", keys);
    sql_bind_query(&load->sql, "brought", SQL_FETCHED);
    return load_add(load, &load->changes, SQL_STORED_AS_CHANGES, NULL);
}
