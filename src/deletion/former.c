#include "deletion/former.h"

#include "deletion/former.sql.h"
#include "engine/among.h"
#include "engine/dialect.h"

static Sql scope_of(const Load *load) {
    Sql sql = load->sql;
    sql_bind_template(&sql, "former", "ebb.former_{table_id}");
    return sql;
}

static void bind_link(Sql *sql, const Tie *tie) {
    const char *names = sql_literal(sql->arena, names_join(sql->arena, tie->ours, ","));
    sql_bind(sql, "our_link", arena_format(sql->arena, "lower(%s)", names));
}

/* Those of the load's ties that its key alone does not tell. */
static Ties ties_beyond_key(const Load *load) {
    Arena *arena = load->sql.arena;
    const Ties all = ties_of(arena, load->all);
    Ties ties = {0};
    EACH(tie, all) {
        if (tie->child == load && names_without(arena, tie->ours, load->table->key).count) {
            LIST_ADD(arena, &ties, *tie);
        }
    }
    return ties;
}

static bool is_only_parent(const Load *load, Ties ties) {
    const Matches parents = load->import->parents;
    return ties.count == 1 && parents.count == 1 &&
           names_equal(ties.items[0].ours, name_list_texts(load->sql.arena, parents.items[0].ours));
}

static EbbStatus keep_last_versions(Sql *sql, const Load *load, Ties ties, int64_t leaving) {
    Names tied = table_bare_key(load->table);
    EACH(tie, ties) {
        tied = names_union(sql->arena, tied, tie->ours);
    }
    sql_bind_names(sql, "tied", tied);
    TRY(among_bind(sql, "picked", (Picking){"{row}", SQL_STORED_LEAVING, leaving}, NULL));
    return sql_keep(sql, "last_versions", SQL_LAST_VERSIONS, NULL);
}

EbbStatus former_remember(Load *load, Writes writes) {
    /* A flagged row and a history have the values themselves, and Trino has no erasure. */
    if (load->table->flag || load->import->history || engine_is_remote(load->batch->options) ||
        load->summary->counts[EBB_DELETED] + writes.kept_out == 0) {
        return EBB_OK;
    }
    const Ties ties = ties_beyond_key(load);
    Sql sql = scope_of(load);
    int64_t leaving = 0;
    const bool one_tie = is_only_parent(load, ties);
    const int64_t named = one_tie ? summary_deleted(load->summary, "cascade") : 0;
    const bool any = load->summary->counts[EBB_DELETED] + writes.kept_out > named;
    sql_bind_bool(&sql, "one_tie", one_tie);
    TRY(ties.count && any ? sql_keep(&sql, "leaving", SQL_LEAVING, &leaving) : EBB_OK);
    if (leaving == 0) {
        return EBB_OK;
    }
    TRY(keep_last_versions(&sql, load, ties, leaving));
    if (!load->memory.former) {
        TRY(sql_run(&sql, SQL_CREATE));
    } else if (writes.kept_out) {
        TRY(sql_run(&sql, SQL_FORGET_LEAVING));
    }
    load->memory.former = true;
    EACH(tie, ties) {
        bind_link(&sql, tie);
        sql_bind(&sql, "our_hash", dialect_hash(sql.arena, tie_our_text(tie)));
        TRY(sql_run(&sql, SQL_REMEMBER));
    }
    return EBB_OK;
}

static Sql marked_scope(const Tie *tie, const char *marks) {
    Sql sql = scope_of(tie->child);
    bind_link(&sql, tie);
    sql_bind(&sql, "marks", marks);
    sql_bind(&sql, "mark_hash", dialect_hash(sql.arena, "m.key"));
    sql_bind_template(&sql, "names_marked", SQL_NAMES_MARKED);
    return sql;
}

const char *former_children(const Tie *tie, const char *marks) {
    const Sql sql = marked_scope(tie, marks);
    return sql_fill(&sql, tie->child->memory.former ? SQL_CHILDREN : SQL_NO_CHILDREN);
}

EbbStatus former_forget(const Tie *tie, const char *marks) {
    const Sql sql = marked_scope(tie, marks);
    return tie->child->memory.former ? sql_run(&sql, SQL_FORGET) : EBB_OK;
}
