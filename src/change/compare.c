#include "change/compare.h"

#include "change/compare.sql.h"
#include "engine/tally.h"

EbbStatus compare_offers(Load *load) {
    if (load->staged.rows == 0 && !load->merged) {
        return EBB_OK;
    }
    TRY(load_add(load, &load->changes, SQL_CHANGES, NULL));
    if (load->lacking.count == 0 || load->changes.rows == 0) {
        return EBB_OK;
    }
    Sql sql = load->sql;
    const Names lacking =
        columns_names(sql.arena, columns_pick(sql.arena, load->table->columns, load->lacking));
    sql_bind_names(&sql, "lacked", lacking);
    return sql_run(&sql, SQL_KEEP_LACKED);
}

EbbStatus compare_doubtful(const Load *load) {
    Rows verdicts = {0};
    if (load->changes.rows && !load->fresh) {
        TRY(tally_rows(&load->sql, "{changes}", names_of(load->sql.arena, "_ebb_verdict"),
                       &verdicts));
    }
    for (size_t i = 0; i < verdicts.count; i++) {
        if (name_equal(rows_text(verdicts, i, 0), "doubtful")) {
            return sql_run(&load->sql, SQL_SETTLE);
        }
    }
    return EBB_OK;
}
