#include "deletion/link.h"

#include "engine/dialect.h"

Links links_of(Arena *arena, Loads loads) {
    Links links = {0};
    EACH(load, loads) {
        EACH(match, load->import->parents) {
            Load *parent = loads_find(loads, match->table);
            if (parent->table->key.count && load->table->key.count) {
                LIST_ADD(arena, &links, (Link){.child = load, .parent = parent, .match = match});
            }
        }
    }
    return links;
}

static Columns pick(const Load *load, NameList names) {
    Arena *arena = load->sql.arena;
    return columns_pick(arena, load->table->columns, name_list_texts(arena, names));
}

const char *link_hash(Arena *arena, const char *alias, Columns columns) {
    Names missing = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &missing,
                 arena_format(arena, "%s.%s IS NULL", alias, sql_name(arena, column->name)));
    }
    return arena_format(arena, "CASE WHEN NOT (%s) THEN %s END", names_join(arena, missing, " OR "),
                        dialect_hash(arena, dialect_key_text(arena, alias, columns)));
}

const char *link_condition(const Link *link, const char *parent_alias, const char *child_alias) {
    const ExprTable parent = load_expr_table(link->parent, parent_alias);
    const ExprTable child = load_expr_table(link->child, child_alias);
    return expr_match(link->child->batch->problems, link->match, &parent, &child);
}

void link_bind(const Link *link) {
    Sql *sql = &link->child->sql;
    Arena *arena = sql->arena;
    const Table *parent = link->parent->table;

    const Columns ours = pick(link->child, link->match->ours);
    const Columns theirs = pick(link->parent, link->match->theirs);
    sql_bind(sql, "linked", link_condition(link, "p", "t"));
    sql_bind_columns(sql, "ours", ours);
    sql_bind_columns(sql, "theirs", theirs);
    sql_bind_columns(sql, "parent_key", table_bare_columns(arena, parent));
    sql_bind_text(sql, "parent_name", parent->name);
    sql_bind_number(sql, "parent_id", parent->id);
    sql_bind_text(sql, "link", names_join(arena, columns_names(arena, theirs), ","));
    sql_bind(sql, "our_hash", link_hash(arena, "t", ours));
    sql_bind(sql, "their_hash", link_hash(arena, "p", theirs));
}

void link_bind_parent(const Link *link, const char *name, const char *query) {
    Sql parent = link->parent->sql;
    sql_bind_query(&parent, "query", query);
    sql_bind(&link->child->sql, name, sql_fill(&parent, "{query}"));
}

bool link_is_within_key(const Link *link) {
    Arena *arena = link->child->sql.arena;
    const Names theirs = name_list_texts(arena, link->match->theirs);
    return names_without(arena, theirs, link->parent->table->key).count == 0;
}

bool link_is_to_key(const Link *link) {
    Arena *arena = link->child->sql.arena;
    const Names theirs = name_list_texts(arena, link->match->theirs);
    return names_without(arena, table_bare_key(link->parent->table), theirs).count == 0;
}
