#include "deletion/listed.h"

#include "deletion/candidates.h"
#include "deletion/gates.h"
#include "deletion/link.h"
#include "deletion/passed_over.h"
#include "deletion/track_set.h"
#include "engine/dialect.h"

/* The list as it stands after this run. */
static const char *members(Loads loads, const Match *list) {
    const Load *owner = loads_find(loads, list->table);
    return list->table->kind == TABLE_TRACK_SET ? track_set_members(owner)
                                                : candidates_survivors(owner);
}

static const char *matches(const Load *load, const Match *list, const char *alias) {
    const ExprTable ours = load_expr_table(load, alias);
    const ExprTable theirs = {.name = list->table->name,
                              .alias = "_r",
                              .columns = batch_table(load->batch, list->table)->table->columns};
    return expr_match(load->batch->problems, list, &theirs, &ours);
}

const char *listed_condition(Loads loads, const Load *load, const Match *list) {
    return arena_format(load->sql.arena, "EXISTS (SELECT 1 FROM %s _r WHERE %s)",
                        members(loads, list), matches(load, list, "t"));
}

static EbbStatus find_passed_over(Load *load, const Match *list) {
    Arena *arena = load->sql.arena;
    const Columns theirs =
        columns_pick(arena, batch_table(load->batch, list->table)->table->columns,
                     name_list_texts(arena, list->theirs));
    sql_bind(&load->sql, "their_hash", link_hash(arena, "m", theirs));
    return passed_over_find(load, "listed", list->ours,
                            "SELECT {their_hash} AS hash, {plainly} FROM {members} m", NULL);
}

EbbStatus listed_find(Loads loads, Load *load) {
    Sql *sql = &load->sql;
    const char *listed = dialect_select(sql->arena, "{subjects}", true, "{members}", "{matches}");
    const Evidence evidence = {
        .reason = "listed",
        .query = arena_format(sql->arena, "SELECT {subject}, {plainly} FROM %s t", listed),
        .gate = gates_window_if_live(load)};
    EACH(list, load->plan->lists) {
        sql_bind(sql, "members", members(loads, list));
        sql_bind(sql, "matches", matches(load, list, "_l"));
        sql_bind_text(sql, "list", list->table->name);
        candidates_cause(load, "{list}");
        TRY(candidates_add_among(load, SUBJECTS_ALL, evidence, NULL));
        TRY(load->passed_over ? find_passed_over(load, list) : EBB_OK);
    }
    return EBB_OK;
}
