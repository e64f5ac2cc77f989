#include "change/compare.h"

#include "change/compare.sql.h"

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
    int64_t doubt = 0;
    if (load->changes.rows && !load->fresh) {
        TRY(sql_number(&load->sql, SQL_ANY_DOUBT, &doubt));
    }
    return doubt ? sql_run(&load->sql, SQL_SETTLE) : EBB_OK;
}
