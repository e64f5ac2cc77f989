#include "change/admit.h"

#include "change/admit.sql.h"
#include "change/agency.h"
#include "change/lookup.h"
#include "engine/dialect.h"

static const Column *window_column(const Load *load) {
    return load->fresh ? NULL : load_typed_column(load, load->import->stability_column.text);
}

static const char *as_of(const Load *load) {
    const Expr *time = load->import->as_of;
    const ExprScope scope = {.problems = load->batch->problems, .now = load->batch->now};
    const Type type = {.kind = TYPE_TIMESTAMP};
    return time ? expr_cast(&scope, time->place, expr_value(&scope, time), type).sql : "NULL";
}

void admit_bind(Load *load) {
    Sql *sql = &load->sql;
    const Column *window = window_column(load);
    const Column *lud = load_typed_column(load, load->import->lud.text);
    const bool numbered = lud && type_is_number(lud->type);
    sql_bind_names(sql, "window", names_of(sql->arena, window ? window->name : NULL));
    sql_bind_number(sql, "days", load->import->stability_days);
    sql_bind_template(sql, "opening", SQL_OPENING);
    sql_bind_bool(sql, "has_lud", load->import->lud.text);
    sql_bind_template(sql, "frozen", SQL_FROZEN);
    sql_bind(sql, "time",
             dialect_type(sql->arena, numbered ? lud->type : (Type){.kind = TYPE_TIMESTAMP}));
    sql_bind_query(sql, "remembered", SQL_REMEMBERED);
    sql_bind(sql, "as_of", as_of(load));
    Names links = names_of(sql->arena, load->import->agency.text);
    EACH(link, load->import->parents) {
        links = names_union(sql->arena, links, name_list_texts(sql->arena, link->ours));
    }
    sql_bind_names(sql, "links", links);
}

void admit_bind_directives(Load *load) {
    sql_bind_query(&load->sql, "directives", SQL_DIRECTIVES);
}

bool admit_can_lose_lud(const Load *load) {
    return load->import->lud.text && !load->table->flag && !load_has_systems(load) &&
           load->import->parents.count + load->plan->lists.count > 0;
}

/* One statement answers for all the run's tables. */
static EbbStatus find_remembered(const Load *load, bool *any) {
    Batch *batch = load->batch;
    *any = false;
    if (!load_has_directives(load) && !admit_can_lose_lud(load)) {
        return EBB_OK;
    }
    if (batch->remembering.width == 0) {
        TRY(sql_rows(&load->sql, SQL_REMEMBERING, &batch->remembering));
    }
    for (size_t i = 0; i < batch->remembering.count; i++) {
        *any = *any || rows_number(batch->remembering, i, 0) == load->table->id;
    }
    return EBB_OK;
}

/* Binds {against_deletion}: the delivered row `t` is no newer than the deletion of its key. */
static void bind_deletions(Load *load, bool remembers) {
    Sql *sql = &load->sql;
    const Column *lud = load_typed_column(load, load->import->lud.text);
    const bool has_dead = load->memory.flagged || load_has_systems(load);
    const bool dated = load->import->as_of && (!lud || type_is_time(lud->type));
    sql_bind_template(sql, "sent_at",
                      dated ? "coalesce(greatest({lud|t.@,} {as_of}, {as_of}), {lud|t.@,} {as_of})"
                            : "{lud|t.@||NULL}");
    sql_bind(sql, "in_agency",
             load->memory.confined
                 ? arena_format(sql->arena, "(d._ebb_agency IS NULL OR d._ebb_agency = %s)",
                                agency_after(load, "t"))
                 : "TRUE");
    sql_bind_template(sql, "against_directive", remembers ? SQL_AGAINST_DIRECTIVE : "FALSE");
    sql_bind_template(sql, "against_deletion",
                      dated && has_dead ? SQL_AGAINST_ANY_DELETION : "{against_directive}");
    sql_bind_template(sql, "join_remembered",
                      remembers ? "LEFT JOIN {remembered} d ON d._ebb_key = {key#t}" : "");
}

EbbStatus admit_offers(Load *load) {
    Sql *sql = &load->sql;
    if (load->staged.rows == 0 || load->fresh ||
        (!load_typed_column(load, load->import->lud.text) && !window_column(load) &&
         !load->import->as_of && !load->import->outdated_if)) {
        return EBB_OK;
    }
    bool remembers;
    TRY(find_remembered(load, &remembers));
    bind_deletions(load, remembers);
    sql_bind(sql, "outdated_if", lookup_condition(load, load->import->outdated_if));
    TRY(problems_check(load->batch->problems, sql->error));
    int64_t frozen = 0;
    TRY(sql_keep(sql, "refused", SQL_REFUSED, &load->refused));
    if (load->refused == 0) {
        return EBB_OK;
    }
    TRY(load_add(load, &load->ignored, SQL_OUTDATED, &load->outdated));
    if (load->refused > load->outdated) {
        TRY(load_add(load, &load->verdicts, SQL_FROZEN_VERDICTS, &frozen));
    }
    load->summary->spared += frozen;
    sql_bind_template(sql, "turned_away", "{holder&offers,refused}");
    sql_bind_template(sql, "offers", "{holder!offers,refused}");
    return EBB_OK;
}
