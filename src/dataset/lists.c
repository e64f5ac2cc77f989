/* DELETESOURCE as SQL: which rows a dataset's lists hold, and which they have let go. */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/lists.sql.h"

static const Face *list_face(const Upkeep *upkeep, const Match *list) {
    return &upkeep->shape->faces[list->table->index];
}

static Sql bind_list(const Upkeep *upkeep, const Match *list) {
    const Face *face = list_face(upkeep, list);
    const ExprTable theirs = {list->table->name, "l", face->columns};
    const ExprTable ours = {upkeep->table->name, "d", upkeep->shape->face.columns};
    Sql sql = upkeep->sql;
    sql_bind_text(&sql, "name", list->table->name);
    sql_bind(&sql, "list", table_sql(sql.arena, face->entry->table));
    sql_bind(&sql, "live", query_live(&sql, face->flags, "l"));
    sql_bind(&sql, "match", expr_match(upkeep->batch->problems, list, &theirs, &ours));
    return sql;
}

const char *lists_naming(const Upkeep *upkeep) {
    const Matches lists = upkeep->shape->plan->lists;
    if (!lists.count) {
        return "CAST(NULL AS VARCHAR)";
    }
    Text text = {.arena = upkeep->sql.arena};
    text_addf(&text, "CASE WHEN %s THEN NULL ", query_is_default(upkeep->shape, "d"));
    EACH(list, lists) {
        const Sql sql = bind_list(upkeep, list);
        text_add(&text, sql_fill(&sql, SQL_LISTED));
    }
    text_add(&text, "END");
    return text_string(&text);
}

const char *lists_weighed(const Upkeep *upkeep) {
    Arena *arena = upkeep->sql.arena;
    const PlanTable *plan = upkeep->shape->plan;
    Names names = names_of(arena, "NULL");
    EACH(list, plan->lists) {
        if (plan_weighs_list(plan, list)) {
            LIST_ADD(arena, &names, sql_literal(arena, list->table->name));
        }
    }
    return names_join(arena, names, ", ");
}

bool lists_changed(const Upkeep *upkeep) {
    EACH(list, upkeep->shape->plan->lists) {
        const Delta *delta = &list_face(upkeep, list)->entry->delta;
        if (delta->whole || delta->rows || upkeep->entry->edited) {
            return true;
        }
    }
    return false;
}

void lists_add_released(const Upkeep *upkeep, Names *queries) {
    Arena *arena = upkeep->sql.arena;
    EACH(list, upkeep->shape->plan->lists) {
        const Face *face = list_face(upkeep, list);
        const Delta *delta = &face->entry->delta;
        if (!delta->whole && !delta->rows) {
            continue;
        }
        Sql sql = bind_list(upkeep, list);
        const char *rows = query_rows(&sql, upkeep->shape, (Reading){0});
        sql_bind(&sql, "rows", arena_format(arena, "(%s)", rows));
        if (delta->whole) {
            LIST_ADD(arena, queries, sql_fill(&sql, "SELECT {key} FROM {rows} d"));
            continue;
        }
        sql_bind(&sql, "before", delta->before);
        sql_bind(&sql, "still_live", query_live(&sql, face->flags, "n"));
        sql_bind_names(&sql, "theirs", name_list_texts(arena, list->theirs));
        sql_bind_template(&sql, "left", SQL_LEFT);
        LIST_ADD(arena, queries, sql_fill(&sql, SQL_RELEASED));
        if (upkeep->shape->plan->flag) {
            sql_bind_template(&sql, "rows", "{table}");
            LIST_ADD(arena, queries, sql_fill(&sql, SQL_RELEASED));
        }
    }
}
