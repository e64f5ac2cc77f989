#include "change/recognise.h"

#include "change/pick.h"
#include "change/recognise.sql.h"
#include "change/records.h"
#include "change/shape.h"
#include "change/voices.h"

/* Recognising records costs a pass over the stored fingerprints. A delivery this many times smaller
 * than its table is parsed sooner than that. */
enum { SMALL_DELIVERY = 16 };

enum { MANY_ROWS = 20000, LARGE_SHARE = 10 };

#define SELECT_UNSEEN "SELECT {fields} FROM {held} t WHERE {is_unseen}"

static EbbStatus choose_path(Load *load) {
    if (load->batch->options->no_fast_path || load->partial || load->records == 0 ||
        !load->memory.loaded || !records_can_be_claimed(load)) {
        return EBB_OK;
    }
    /* On Trino the count is a scan, and a snapshot's absent rows need a pass anyway. */
    if (load->import->snapshot && engine_is_remote(load->batch->options)) {
        load->claiming = true;
        return EBB_OK;
    }
    TRY(sql_number(&load->sql, "SELECT count(*) FROM {table} t {sender|WHERE {sent}}",
                   &load->stored));
    load->claiming =
        snapshot_repeats(load->snapshot) || load->records >= load->stored / SMALL_DELIVERY;
    return EBB_OK;
}

/* Reads the carried columns of the unseen rows alone. If those are many, they stay in the table. */
static EbbStatus add_carried(Load *load) {
    Sql sql = load->sql;
    const Picking unseen = {
        .value = "t._ebb_row", .among = "SELECT _ebb_row FROM {unseen}", .count = load->unseen};
    if (load->unseen >= load->stored / LARGE_SHARE) {
        TRY(among_bind(&sql, "picked", unseen, NULL));
        sql_bind_query(&sql, "rows", "SELECT {fields} FROM {rows} t WHERE {picked}");
        sql_bind(&load->sql, "unseen", sql_fill(&sql, "{rows}"));
        return EBB_OK;
    }
    TRY(pick_rows(load, &load->sql, "picked_rows",
                  "SELECT {carried|t.@,| } t._ebb_row FROM {rows} t", load->carried, unseen));
    TRY(sql_keep(&load->sql, "unseen", SQL_WITH_CARRIED, NULL));
    sql_bind_query(&load->sql, "unseen", SQL_BARE_FIELDS);
    return EBB_OK;
}

static EbbStatus claim_frugally(Load *load, Claimants claimants, Names columns) {
    Frugal frugal = {0};
    TRY(pick_begin_scan(load, columns, &frugal));
    claimants.most = load->stored;
    TRY(records_claim(load, "unseen", claimants, &load->unseen));
    return frugal_end(load->sql.engine, load->sql.arena, frugal, load->sql.error);
}

/* Decoding the text of every row would take longer than claiming. */
static EbbStatus claim_bare(Load *load) {
    const bool late = engine_finds_many(load->sql.engine, load->stored, MANY_ROWS) &&
                      pick_has_text(load, load->carried);
    const Names early = late ? (Names){0} : load->carried;
    sql_bind_columns(&load->sql, "early",
                     columns_pick(load->sql.arena, load->table->columns, early));
    TRY(claim_frugally(load, (Claimants){.query = SQL_BARE_ROWS, .unclaimed = "NOT {claimed}"},
                       early));
    if (late) {
        return add_carried(load);
    }
    sql_bind_query(&load->sql, "unseen", SQL_BARE_FIELDS);
    return EBB_OK;
}

static EbbStatus claim_stored(Load *load) {
    Sql *sql = &load->sql;
    if (snapshot_repeats(load->snapshot)) {
        sql_bind_bool(sql, "claimed", true);
        sql_bind_template(sql, "is_unseen", SQL_IS_UNSEEN);
        return sql_keep(sql, "unseen", SELECT_UNSEEN, &load->unseen);
    }
    if (load->batch->short_cuts && table_has_handle(load->table) && !load->table->flag &&
        !load_has_systems(load)) {
        return claim_bare(load);
    }
    if (!load_has_systems(load)) {
        return claim_frugally(load, (Claimants){.query = SQL_HELD, .unclaimed = SQL_IS_UNSEEN},
                              load->carried);
    }
    const char *speaks = sql_fill(sql, "{speaks}");
    sql_bind(sql, "speaks", "(t._ebb_system IS NOT NULL)");
    TRY(claim_frugally(load, (Claimants){.query = SQL_HELD_BY_SPEAKERS, .unclaimed = SQL_IS_UNSEEN},
                       load->carried));
    sql_bind(sql, "speaks", speaks);
    return EBB_OK;
}

static EbbStatus claim(Load *load) {
    TRY(load->claiming ? claim_stored(load) : EBB_OK);
    if (!load->memory.filtered || load->records == 0 || snapshot_repeats(load->snapshot)) {
        return EBB_OK;
    }
    Sql sql = load->sql;
    sql_bind_template(&sql, "claimed", load->claiming ? "{claim}(t.print)" : "FALSE");
    return sql_run(&sql, SQL_CLAIM_FILTERED);
}

EbbStatus recognise_records(Load *load) {
    voices_bind(load);
    if (load->table->storage != STORAGE_NONE) {
        load_bind(load);
        TRY(choose_path(load));
        TRY(claim(load));
    }
    load->summary->parsed = records_pending(load);
    bool reshaped = false;
    load->entry->delta.whole = load->entry->delta.whole || load->fresh;
    TRY(shape_follow_delivery(load, &reshaped));
    if (load->claiming && reshaped) {
        return sql_keep(&load->sql, "unseen", SQL_UNSEEN_AGAIN, NULL);
    }
    if (!load->claiming) {
        sql_bind(&load->sql, "claimed", load->fresh ? "TRUE" : "FALSE");
        sql_bind_template(&load->sql, "is_unseen", SQL_IS_UNSEEN);
        sql_bind_query(&load->sql, "unseen", SELECT_UNSEEN);
    }
    return EBB_OK;
}
