#include "deletion/directive.h"

#include "deletion/candidates.h"
#include "deletion/directive.sql.h"

/* A change feed's LUD may be a mere number, which no clock can be compared with. */
static bool is_timed(const Load *load) {
    const Column *lud = load_typed_column(load, load->import->lud.text);
    return !lud || type_is_time(lud->type);
}

static EbbStatus patch(Load *load) {
    Sql *sql = &load->sql;
    int64_t patches, brought;
    TRY(sql_keep(sql, "patches", SQL_PATCHES, &patches));
    if (patches == 0) {
        return EBB_OK;
    }
    TRY(load_bring(load, SQL_UNCHANGED_SO_FAR, &brought));
    return sql_run(sql, SQL_PATCH);
}

EbbStatus directive_rule(Load *load) {
    Sql *sql = &load->sql;
    if (!load_has_directives(load) || load->staged.rows == 0) {
        return EBB_OK;
    }
    sql_bind(sql, "before_restore", is_timed(load) ? "t._ebb_time < d._ebb_restored_at" : "FALSE");
    sql_bind_query(sql, "directives", SQL_DIRECTIVES);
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

EbbStatus directive_remember(const Load *load) {
    const bool by_hand = load->voices.count == 0;
    if (by_hand && load_has_directives(load) && load->summary->counts[EBB_RESTORED]) {
        return sql_run(&load->sql, SQL_REMEMBER_RESTORED);
    }
    return load->directives ? sql_run(&load->sql, SQL_REMEMBER) : EBB_OK;
}
