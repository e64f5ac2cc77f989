#include "change/stage.h"

#include "change/faults.h"
#include "change/fetch.h"
#include "change/meet.h"
#include "change/records.h"
#include "change/sieve.h"
#include "change/stage.sql.h"

static void bind_conditions(Load *load) {
    Sql *sql = &load->sql;
    const Import *import = load->import;
    const Column *ied = load->memory.since ? load_typed_column(load, import->ied.text) : NULL;
    sql_bind(sql, "deleted_if",
             import->deleted_if ? load_condition(load, import->deleted_if) : "FALSE");
    sql_bind_template(sql, "is_directive",
                      "({stamp|t.@ IS NOT NULL OR }coalesce({deleted_if}, FALSE))");
    sql_bind(sql, "filter", import->filter ? load_condition(load, import->filter) : "TRUE");
    sql_bind_names(sql, "ied", names_of(sql->arena, ied ? ied->name : NULL));
    sql_bind_text(sql, "since", load->memory.since);
    sql_bind_template(sql, "admitted", SQL_IS_ADMITTED);
}

EbbStatus stage_read_pending(Load *load) {
    TRY(records_rows(load));
    faults_vet(load);
    return EBB_OK;
}

EbbStatus stage_offer(Load *load) {
    TRY(stage_read_pending(load));
    if (load->bars) {
        sql_bind_query(&load->sql, "records", SQL_UNBARRED);
    }
    sql_bind_query(&load->sql, "parsed", SQL_ADMITTED);
    return EBB_OK;
}

EbbStatus stage_pending(Load *load) {
    if (records_pending(load) == 0) {
        return EBB_OK;
    }
    TRY(stage_offer(load));
    return load_add(load, &load->staged, SQL_ADMITTED, NULL);
}

/* Writes every row, and binds {troubled} to the keys that need the general path after all. */
static EbbStatus write_first(Load *load, Sieve **sieve, int64_t *troubled) {
    Sql *sql = &load->sql;
    const int64_t rows = records_pending(load);
    const bool keyed = load->table->key.count > 0;
    const Columns key = table_bare_columns(sql->arena, load->table);
    const bool hasty = keyed && load->batch->short_cuts;
    const bool sorted = hasty && snapshot_key_ascends(load->snapshot, key);
    sql_bind_bool(sql, "sift", true);
    sql_bind_bool(sql, "suspect", !sorted);
    if (hasty && !sorted) {
        TRY(sieve_open(sql, rows, sieve));
    }
    TRY(stage_offer(load));
    TRY(sql_write(sql, SQL_FIRST_LOAD, &load->loaded));
    if (*sieve && !sieve_has_suspects(*sieve)) {
        sql_bind_bool(sql, "suspect", false);
    }
    load->table->journal_implied = keyed;
    return keyed ? sql_keep(sql, "troubled", SQL_TROUBLED, troubled) : EBB_OK;
}

static EbbStatus load_first(Load *load) {
    Sql *sql = &load->sql;
    Sieve *sieve = NULL;
    int64_t troubled = 0, unloaded;
    const EbbStatus status = write_first(load, &sieve, &troubled);
    sieve_close(sieve);
    TRY(status);
    if (troubled == 0) {
        return EBB_OK;
    }
    TRY(sql_keep(sql, "troubled", SQL_TROUBLED_ROWS, NULL));
    TRY(records_recall(load, "SELECT _ebb_print FROM {troubled}"));
    TRY(sql_write(sql, SQL_UNLOAD_TROUBLED, &unloaded));
    load->loaded -= unloaded;
    return stage_pending(load);
}

static EbbStatus note_barred(Load *load) {
    if (load->table->key.count) {
        return load_add(load, &load->ignored, SQL_BARRED, NULL);
    }
    int64_t count;
    sql_bind_query(&load->sql, "noted", SQL_BARRED);
    TRY(sql_number(&load->sql, "SELECT count(*) FROM {noted} n", &count));
    summary_count(load->sql.arena, load->summary, "ignored", "erased", count);
    return EBB_OK;
}

EbbStatus stage_prepare(Load *load) {
    Sql *sql = &load->sql;
    bind_conditions(load);
    TRY(problems_check(load->batch->problems, sql->error));
    TRY(load->bars ? note_barred(load) : EBB_OK);
    if ((load->import->filter || load->memory.since) && records_pending(load) &&
        !engine_is_remote(load->batch->options)) {
        TRY(stage_offer(load));
        TRY(sql_run(sql, SQL_REMEMBER_FILTERED));
        load->memory.filtered = true;
    }
    return EBB_OK;
}

EbbStatus stage_records(Load *load) {
    Sql *sql = &load->sql;
    TRY(load->fresh ? load_first(load) : stage_pending(load));
    if (load->table->key.count == 0) {
        return EBB_OK;
    }
    TRY(meet_staged(load));
    TRY(fetch_vouch(load));
    sql_bind_bool(sql, "claiming", load->claiming || load->fresh || load->odd);
    sql_bind_template(sql, "undelivered", "{key!unseen,staged}");
    sql_bind_query(sql, "recognised", SQL_RECOGNISED);
    sql_bind_query(sql, "delivered", SQL_DELIVERED);
    return EBB_OK;
}
