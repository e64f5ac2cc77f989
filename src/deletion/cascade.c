#include "deletion/cascade.h"

#include "deletion/candidates.h"
#include "deletion/cascade.sql.h"
#include "deletion/passed_over.h"
#include "engine/dialect.h"

/* How the children find a deleted parent: by its values, or by their hash in its grave. */
typedef struct Finder {
    const char *join, *hashes;
} Finder;

static const Finder BY_VALUE = {SQL_BY_VALUE, SQL_VALUE_HASHES},
                    BY_HASH = {SQL_BY_HASH, SQL_GRAVE_HASHES};

/* `gone` is a query in the parent's scope. `more` is set if any row is added, and may be NULL. */
static EbbStatus add_children(const Link *link, Subjects subjects, const char *gone, Finder finder,
                              bool *more) {
    Load *child = link->child;
    Sql *sql = &child->sql;
    int64_t added, passed_over = 0;
    link_bind(link);
    link_bind_parent(link, "gone", gone);
    sql_bind_template(sql, "parents", finder.join);
    sql_bind(sql, "living", candidates_survivors(link->parent));
    const Evidence evidence = {.reason = "cascade", .query = SQL_CHILDREN};
    sql_bind_template(sql, "unless_shared", link_is_to_key(link) ? "" : SQL_UNLESS_SHARED);
    TRY(candidates_add_among(child, subjects, evidence, &added));
    if (child->passed_over) {
        sql_bind_query(sql, "gone_hashes", finder.hashes);
        sql_bind_template(sql, "unless_shared", link_is_to_key(link) ? "" : SQL_UNLESS_HASH_SHARED);
        TRY(passed_over_find(child, "cascade", link->match->ours, SQL_NAMED_BY_HASH, &passed_over));
    }
    if (more && added + passed_over > 0) {
        *more = true;
    }
    return EBB_OK;
}

/* Graves are dug only for the links that the script has at the time. For a later one, the journal
 * and the remembered directives tell which parents are gone, though only by their keys. */
static EbbStatus dig_missed_graves(const Link *link) {
    Load *parent = link->parent;
    Arena *arena = parent->sql.arena;
    int64_t dug;
    if (!parent->memory.loaded || (parent->table->flag && !load_has_directives(parent)) ||
        !names_equal(table_bare_key(parent->table), name_list_texts(arena, link->match->theirs))) {
        return EBB_OK;
    }
    link_bind(link);
    link_bind_parent(link, "gone", SQL_GONE_BY_KEY);
    sql_bind(&link->child->sql, "key_hash", dialect_hash(arena, "p.key"));
    TRY(sql_write(&link->child->sql, SQL_DIG_MISSED_GRAVES, &dug));
    parent->memory.graves = parent->memory.graves || dug > 0;
    return EBB_OK;
}

EbbStatus cascade_from_earlier(const Link *link) {
    const Load *child = link->child, *parent = link->parent;
    const bool unchecked = child->fresh || child->entry->edited;
    const Subjects subjects = unchecked ? SUBJECTS_STANDING : SUBJECTS_ARRIVING;
    if (parent->fresh) {
        return EBB_OK;
    }
    if (child->entry->edited || !child->table->saved) {
        TRY(dig_missed_graves(link));
    }
    if (!unchecked && child->changes.rows == 0) {
        return EBB_OK;
    }
    if (parent->table->flag && parent->memory.flagged) {
        candidates_bind_returning(link->parent);
        TRY(add_children(link, subjects, SQL_DEAD_PARENTS, BY_VALUE, NULL));
    }
    return parent->memory.graves ? add_children(link, subjects, SQL_GRAVES, BY_HASH, NULL) : EBB_OK;
}

EbbStatus cascade_follow(Link *link, bool *more) {
    Load *parent = link->parent;
    if (parent->last_fruitful_round <= link->followed) {
        return EBB_OK;
    }
    sql_bind_number(&parent->sql, "followed", link->followed);
    link->followed = parent->rounds;
    if (!parent->passed_over || link_is_within_key(link)) {
        return add_children(link, SUBJECTS_STANDING, SQL_DOOMED_PARENTS, BY_VALUE, more);
    }
    sql_bind_query(&parent->sql, "newly_doomed", SQL_DOOMED_PARENTS);
    TRY(add_children(link, SUBJECTS_STANDING, SQL_NOT_PASSED_OVER, BY_VALUE, more));
    return add_children(link, SUBJECTS_STANDING, SQL_GRAVES_OF_PASSED_OVER, BY_HASH, more);
}

const char *cascade_has_deleted_parent(const Link *link) {
    link_bind(link);
    candidates_bind_returning(link->parent);
    link_bind_parent(link, "doomed_parents", "SELECT * FROM {doomed} d");
    link_bind_parent(link, "dead_parents", SQL_DEAD_PARENTS);
    link_bind_parent(link, "graves", SQL_GRAVES);
    return sql_fill(&link->child->sql, SQL_HAS_DELETED_PARENT);
}

EbbStatus cascade_count_orphans(const Link *link) {
    Load *child = link->child;
    int64_t orphans;
    if (child->summary->counts[EBB_INSERTED] == 0) {
        return EBB_OK;
    }
    link_bind(link);
    Arena *arena = child->sql.arena;
    sql_bind_names(
        &child->sql, "key_and_ours",
        names_union(arena, child->table->key, name_list_texts(arena, link->match->ours)));
    sql_bind_query(&child->sql, "newcomers", SQL_NEW_ROWS);
    if (child->fresh) {
        sql_bind_query(&child->sql, "newcomers", SQL_FIRST_ROWS);
    }
    link_bind_parent(link, "all_parents", SQL_ALL_PARENTS);
    sql_bind(&child->sql, "parentless",
             dialect_select(arena, sql_fill(&child->sql, "{newcomers}"), false,
                            sql_fill(&child->sql, "{all_parents}"),
                            link_condition(link, "_r", "_l")));
    TRY(sql_number(&child->sql, SQL_COUNT_ORPHANS, &orphans));
    child->summary->orphans += orphans;
    return EBB_OK;
}

EbbStatus cascade_dig_graves(const Link *link) {
    Load *parent = link->parent;
    int64_t dug = 0;
    if (parent->memory.graves && parent->changes.rows) {
        TRY(sql_run(&parent->sql, SQL_CLOSE_GRAVES));
    }
    if (parent->candidates.rows && (!parent->table->flag || parent->directives)) {
        link_bind(link);
        link_bind_parent(link, "gone", SQL_ROWLESS);
        sql_bind_template(&link->child->sql, "unless_dug",
                          parent->memory.graves ? SQL_UNLESS_DUG : "");
        TRY(sql_write(&link->child->sql, SQL_DIG_GRAVES, &dug));
    }
    parent->memory.graves = parent->memory.graves || dug > 0;
    return EBB_OK;
}
