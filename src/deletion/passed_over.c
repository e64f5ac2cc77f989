#include "deletion/passed_over.h"

#include "deletion/candidates.h"
#include "deletion/link.h"
#include "deletion/passed_over.sql.h"
#include "engine/dialect.h"

static Columns pick(const Load *load, Names names) {
    return columns_pick(load->sql.arena, load->table->columns, names);
}

/* A version is known by what decides whether it loses: its system, its LUD and its window's date.
 */
static void bind_version(Load *load) {
    Sql *sql = &load->sql;
    Arena *arena = sql->arena;
    const Names deciding = names_union(arena, names_of(arena, load->import->lud.text),
                                       names_of(arena, load->import->stability_column.text));
    const char *text = arena_format(arena, "coalesce(t._ebb_system, '') || ' ' || coalesce(%s, '')",
                                    dialect_key_text(arena, "t", pick(load, deciding)));
    sql_bind(sql, "version_hash", dialect_hash(arena, text));
    sql_bind_template(sql, "passed", "ebb.passed_over_{table_id}");
}

static void bind_link(Sql *sql, NameList ours) {
    sql_bind_text(sql, "our_link", names_join(sql->arena, name_list_texts(sql->arena, ours), ","));
}

EbbStatus passed_over_recall(Load *load) {
    Sql *sql = &load->sql;
    if (!load->memory.passed_over) {
        return EBB_OK;
    }
    bind_version(load);
    if (load->import->snapshot && load_speaks(load)) {
        TRY(sql_run(sql, SQL_RELEASE));
    }
    sql_bind_template(sql, "passed_over", SQL_IS_PASSED_OVER);
    return load->changes.rows ? sql_number(sql, SQL_COUNT, &load->passed_over) : EBB_OK;
}

EbbStatus passed_over_find(Load *load, const char *reason, NameList ours, const char *named,
                           int64_t *added) {
    bind_link(&load->sql, ours);
    sql_bind_query(&load->sql, "named", named);
    return candidates_add(load, (Evidence){.reason = reason, .query = SQL_EVIDENCE}, added);
}

/* The source's lists and parents. */
static Matches links_up(const Load *load) {
    Matches links = {0};
    EACH(list, load->plan->lists) {
        LIST_ADD(load->sql.arena, &links, *list);
    }
    EACH(parent, load->import->parents) {
        LIST_ADD(load->sql.arena, &links, *parent);
    }
    return links;
}

/* The columns by which its children name a row. */
static Names named_by(const Load *load) {
    Arena *arena = load->sql.arena;
    Names names = {0};
    EACH(child, load->all) {
        EACH(parent, child->import->parents) {
            if (parent->table == load->plan) {
                names = names_union(arena, names, name_list_texts(arena, parent->theirs));
            }
        }
    }
    return names;
}

/* Binds {losers}, with a column hash_N for each of the links. */
static EbbStatus find_losers(Load *load, Matches links, int64_t *count) {
    Sql *sql = &load->sql;
    Arena *arena = sql->arena;
    Names linking = named_by(load), hashes = {0};
    EACH(link, links) {
        const Names ours = name_list_texts(arena, link->ours);
        linking = names_union(arena, linking, ours);
        LIST_ADD(arena, &hashes,
                 arena_format(arena, "%s AS hash_%td", link_hash(arena, "stood", pick(load, ours)),
                              link - links.items));
    }
    linking = names_without(arena, linking, load->table->key);
    TRY(linking.count ? sql_keep(sql, "removed", SQL_REMOVED, count) : EBB_OK);
    if (*count == 0) {
        return EBB_OK;
    }
    bind_version(load);
    sql_bind_names(sql, "linking", linking);
    sql_bind(sql, "link_hashes", names_join(arena, hashes, ", "));
    sql_bind(sql, "everyone", candidates_everyone(load));
    TRY(sql_keep(sql, "sent_versions", SQL_SENT, NULL));
    sql_bind_template(sql, "taken",
                      load->refused ? "{holder!sent_versions,refused}" : "{sent_versions}");
    return sql_keep(sql, "losers", SQL_LOSERS, count);
}

EbbStatus passed_over_remember(Load *load) {
    Sql *sql = &load->sql;
    TRY(load->passed_over ? sql_run(sql, SQL_FORGET_STORED) : EBB_OK);
    if (load->table->flag || !load->summary->counts[EBB_DELETED] ||
        !(load->refused || load->merged)) {
        return EBB_OK;
    }
    const Matches links = links_up(load);
    int64_t losers = 0;
    TRY(links.count ? find_losers(load, links, &losers) : EBB_OK);
    if (losers == 0) {
        return EBB_OK;
    }
    TRY(load->memory.passed_over ? EBB_OK : sql_run(sql, SQL_CREATE));
    load->memory.passed_over = true;
    EACH(link, links) {
        bind_link(sql, link->ours);
        sql_bind(sql, "link_hash", arena_format(sql->arena, "hash_%td", link - links.items));
        TRY(sql_run(sql, SQL_REMEMBER));
    }
    return EBB_OK;
}
