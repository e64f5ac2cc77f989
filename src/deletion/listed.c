#include "deletion/listed.h"

#include "deletion/candidates.h"
#include "deletion/gates.h"
#include "deletion/track_set.h"

const char *listed_condition(Loads loads, const Load *load, const Match *list) {
    const Load *owner = loads_find(loads, list->table);
    const char *rows = list->table->kind == TABLE_TRACK_SET ? track_set_members(owner)
                                                            : candidates_survivors(owner);
    const ExprTable ours = load_expr_table(load, "t");
    const ExprTable theirs = {.name = list->table->name,
                              .alias = "l",
                              .columns = batch_table(load->batch, list->table)->table->columns};
    return arena_format(load->sql.arena, "EXISTS (SELECT 1 FROM %s l WHERE %s)", rows,
                        expr_match(load->batch->problems, list, &theirs, &ours));
}

EbbStatus listed_find(Loads loads, Load *load) {
    EACH(list, load->plan->lists) {
        sql_bind(&load->sql, "listed", listed_condition(loads, load, list));
        sql_bind_text(&load->sql, "list", list->table->name);
        candidates_cause(load, "{list}");
        const Evidence evidence = {
            .reason = "listed",
            .query = "SELECT {subject}, {plainly} FROM {subjects} t WHERE {listed}",
            .gate = gates_window_if_live(load)};
        TRY(candidates_add_among(load, SUBJECTS_ALL, evidence, NULL));
    }
    return EBB_OK;
}
