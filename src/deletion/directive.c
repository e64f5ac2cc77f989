#include "deletion/directive.h"

#include "change/admit.h"
#include "deletion/candidates.h"
#include "deletion/directive.sql.h"
#include "deletion/rights.h"
#include "engine/dialect.h"

/* A change feed's LUD may be a mere number, which no clock can be compared with. */
static bool is_timed(const Load *load) {
    const Column *lud = load_typed_column(load, load->import->lud.text);
    return !lud || type_is_time(lud->type);
}

static void bind_gates(Load *load) {
    Sql *sql = &load->sql;
    const char *bar = rights_bar(load);
    const bool confining =
        load_is_restricted(load) && !user_may(load->batch->user, load->import->other_right);
    sql_bind(sql, "bar", bar ? bar : "NULL");
    sql_bind_template(sql, "join_bars", bar ? SQL_JOIN_BARS : "");
    sql_bind(sql, "bar", bar ? "b._ebb_bar" : "CAST(NULL AS VARCHAR)");
    sql_bind_text(sql, "confined_to", confining ? load->batch->user->agency : NULL);
    sql_bind(sql, "needed_right", rights_note(load));
    sql_bind_template(sql, "superseded", load->import->supersedable ? SQL_SUPERSEDED : "FALSE");
}

static EbbStatus patch(Load *load) {
    Sql *sql = &load->sql;
    int64_t patches;
    sql_bind_query(sql, "patching", SQL_PATCHING);
    TRY(sql_keep(sql, "patches", load->distinct ? "SELECT * FROM {patching} t" : SQL_PATCHES,
                 &patches));
    if (patches == 0) {
        return EBB_OK;
    }
    TRY(load_fetch(load, "{patches}"));
    return sql_run(sql, SQL_PATCH);
}

EbbStatus directive_rule(Load *load) {
    Sql *sql = &load->sql;
    if (!load_has_directives(load) || load->staged.rows == 0 || load->orderless) {
        return EBB_OK;
    }
    sql_bind(sql, "before_restore", is_timed(load) ? "t._ebb_time < d._ebb_restored_at" : "FALSE");
    admit_bind_directives(load);
    bind_gates(load);
    TRY(problems_check(load->batch->problems, sql->error));
    sql_bind_query(sql, "facts", SQL_FACTS);
    TRY(sql_keep(sql, "rulings", SQL_RULINGS, &load->directives));
    if (load->directives == 0) {
        return EBB_OK;
    }
    TRY(load_add(load, &load->ignored, SQL_IGNORED, NULL));
    if (load->import->stability_column.text) {
        int64_t frozen;
        TRY(load_add(load, &load->verdicts, SQL_FROZEN, &frozen));
        load->summary->spared += frozen;
    }
    return patch(load);
}

EbbStatus directive_find(Load *load) {
    if (load->directives == 0) {
        return EBB_OK;
    }
    sql_bind_template(&load->sql, "effective",
                      is_timed(load) ? "coalesce(t._ebb_time, {now})" : "{now}");
    return candidates_add(load, (Evidence){.reason = "directive", .query = SQL_EVIDENCE}, NULL);
}

static EbbStatus remember_outdated(const Load *load) {
    Sql sql = load->sql;
    Names ties = {0};
    EACH(list, load->plan->lists) {
        ties = names_union(sql.arena, ties, name_list_texts(sql.arena, list->ours));
    }
    sql_bind_names(&sql, "listed_by", ties);
    return sql_run(&sql, SQL_REMEMBER_OUTDATED);
}

EbbStatus directive_remember(Load *load) {
    const Type time = {.kind = is_timed(load) ? TYPE_TIMESTAMP : TYPE_INTEGER};
    sql_bind(&load->sql, "latest_text", dialect_text(load->sql.arena, "n.latest", time));
    if (load->outdated && load->summary->counts[EBB_DELETED] && admit_can_lose_lud(load)) {
        TRY(remember_outdated(load));
    }
    const bool by_hand = load->voices.count == 0;
    if (by_hand && load_has_directives(load) && load->summary->counts[EBB_RESTORED]) {
        return sql_run(&load->sql, SQL_REMEMBER_RESTORED);
    }
    if (load->directives == 0) {
        return EBB_OK;
    }
    load->memory.confined = load->memory.confined || load_is_restricted(load);
    TRY(sql_run(&load->sql, SQL_REMEMBER));
    return load->import->supersedable ? sql_run(&load->sql, SQL_REMEMBER_SUPERSEDED) : EBB_OK;
}
