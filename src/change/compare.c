#include "change/compare.h"

#include "change/compare.sql.h"

EbbStatus compare_offers(Load *load) {
    return load->staged.rows || load->merged ? load_add(load, &load->changes, SQL_CHANGES, NULL)
                                             : EBB_OK;
}

EbbStatus compare_doubtful(const Load *load) {
    int64_t doubt = 0;
    if (load->changes.rows && !load->fresh) {
        TRY(sql_number(&load->sql, SQL_ANY_DOUBT, &doubt));
    }
    return doubt ? sql_run(&load->sql, SQL_SETTLE) : EBB_OK;
}
