/* Each table keeps the handles of its chosen rows in a work table. Whenever one grows, the live
 * rows that its rows are parents of join their own table's. A row joins once, so cycles end. */
#include "report/family.h"

#include "base/clock.h"
#include "expr/expr.h"
#include "report/family.sql.h"
#include "script/script.h"

static ExprTable in_scope(Arena *arena, const Member *member, const char *alias) {
    return (ExprTable){member->table->name, alias, table_visible_columns(arena, member->table)};
}

EbbStatus family_condition(const Reading *reading, const Member *member, const Expr *condition,
                           const char **sql) {
    Arena *arena = member->sql.arena;
    Problems problems = {.arena = arena};
    ExprTable table = in_scope(arena, member, "t");
    const ExprScope scope = {.problems = &problems,
                             .now =
                                 reading->options->now ? reading->options->now : clock_now(arena),
                             .resolve = expr_resolve_in_table,
                             .context = &table};
    *sql = expr_condition(&scope, condition);
    return problems_check(&problems, member->sql.error);
}

static EbbStatus bind_where(const Reading *reading, Member *root) {
    const char *sql = "TRUE";
    if (reading->options->where) {
        Problems problems = {.arena = root->sql.arena};
        const Expr *condition = NULL;
        TRY(script_parse_condition(reading->options->where, &problems, &condition,
                                   root->sql.error));
        TRY(family_condition(reading, root, condition, &sql));
    }
    sql_bind(&root->sql, "condition", sql);
    return EBB_OK;
}

static void add_member(const Reading *reading, Family *family, const Table *table,
                       const PlanTable *definition) {
    Member member = {.table = table, .definition = definition, .sql = reading->warehouse.sql};
    reading_bind(&member.sql, table);
    sql_bind(&member.sql, "condition", "FALSE");
    LIST_ADD(member.sql.arena, family, member);
}

static Member *find_member(Family family, const PlanTable *definition) {
    EACH(member, family) {
        if (member->definition == definition) {
            return member;
        }
    }
    return NULL;
}

static bool is_child(const PlanTable *child, const PlanTable *parent) {
    for (size_t i = 0; child->import && i < child->import->parents.count; i++) {
        if (child->import->parents.items[i].table == parent) {
            return true;
        }
    }
    return false;
}

static void add_descendants(const Reading *reading, const Plan *plan, Family *family) {
    for (size_t i = 0; i < family->count; i++) {
        EACH(child, plan->tables) {
            const Table *table = warehouse_find(&reading->warehouse, (*child)->name, false);
            if (table && is_child(*child, family->items[i].definition) &&
                !find_member(*family, *child)) {
                add_member(reading, family, table, *child);
            }
        }
    }
}

static EbbStatus follow(const Member *parent, Member *child, const Match *link) {
    Sql sql = child->sql;
    Problems problems = {.arena = sql.arena};
    const ExprTable theirs = in_scope(sql.arena, parent, "p"),
                    ours = in_scope(sql.arena, child, "t");
    int64_t added = 0;
    sql_bind(&sql, "matched", expr_match(&problems, link, &theirs, &ours));
    const Names their_sender = names_of(sql.arena, parent->table->sender);
    sql_bind_names(&sql, "their_sender", their_sender);
    sql_bind_template(&sql, "link", "{matched} {their_sender|AND p.@ = t.{sender}}");
    sql_bind(&sql, "parents", sql_fill(&parent->sql, "{rows}"));
    sql_bind_names(&sql, "theirs",
                   names_union(sql.arena, name_list_texts(sql.arena, link->theirs), their_sender));
    TRY(problems_check(&problems, sql.error));
    TRY(sql_write(&sql, parent == child ? SQL_FOLLOW_OWN : SQL_FOLLOW, &added));
    child->grew |= added > 0;
    return EBB_OK;
}

static EbbStatus follow_children(Family family, Member *parent) {
    parent->grew = false;
    EACH(child, family) {
        EACH(link, child->definition->import->parents) {
            if (link->table == parent->definition) {
                TRY(follow(parent, child, link));
            }
        }
    }
    return EBB_OK;
}

static EbbStatus choose_descendants(Family family) {
    EACH(member, family) {
        TRY(sql_keep(&member->sql, "chosen", SQL_CHOOSE, NULL));
        sql_bind_query(&member->sql, "rows", SQL_CHOSEN_ROWS);
        member->grew = member == family.items;
    }
    for (bool again = true; again;) {
        again = false;
        EACH(member, family) {
            if (member->grew) {
                TRY(follow_children(family, member));
                again = true;
            }
        }
    }
    return EBB_OK;
}

static EbbStatus found(const Reading *reading, const Table *table, Plan *plan, Family *family) {
    const PlanTable *definition = NULL;
    TRY(reading_definition(reading, table, plan, &definition));
    *family = (Family){0};
    add_member(reading, family, table, definition);
    return family->count ? EBB_OK : FAIL_MEMORY(reading->warehouse.sql.error);
}

EbbStatus family_below(const Reading *reading, const Table *table, const char *condition,
                       Family *family) {
    Plan plan;
    TRY(found(reading, table, &plan, family));
    sql_bind(&family->items[0].sql, "condition", condition);
    add_descendants(reading, &plan, family);
    EACH(member, *family) {
        sql_bind(&member->sql, "live", "TRUE");
    }
    return choose_descendants(*family);
}

EbbStatus family_choose(const Reading *reading, const Table *table, Family *family) {
    const Sql *sql = &reading->warehouse.sql;
    Plan plan;
    TRY(found(reading, table, &plan, family));
    const PlanTable *definition = family->items[0].definition;
    TRY(bind_where(reading, &family->items[0]));
    if (!reading->options->with_children) {
        sql_bind_query(&family->items[0].sql, "rows", SQL_ROOT_ROWS);
        return EBB_OK;
    }
    if (!definition || !definition->import) {
        return FAIL(sql->error,
                    "--with-children follows PARENT links, and %s is not one of a script's sources",
                    table->name);
    }
    add_descendants(reading, &plan, family);
    return choose_descendants(*family);
}
