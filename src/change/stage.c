#include "change/stage.h"

#include "change/faults.h"
#include "change/fetch.h"
#include "change/records.h"
#include "change/shape.h"
#include "change/sieve.h"
#include "change/stage.sql.h"
#include "change/voices.h"
#include "engine/among.h"
#include "engine/frugal.h"

/* Recognising records costs a pass over the stored fingerprints. A delivery this many times smaller
 * than its table is parsed sooner than that. */
enum { SMALL_DELIVERY = 16 };

/* From here on, the stored fingerprints take enough memory to be worth sparing. */
enum { MANY_RECORDS = 2000000 };

/* The columns of {fields}, besides the carried ones. */
enum { BOOKKEEPING_FIELDS = 9 };

#define SELECT_HELD "SELECT {fields} FROM {held} t"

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

static bool carries_text(const Load *load) {
    const Columns carried = columns_pick(load->sql.arena, load->table->columns, load->carried);
    EACH(column, carried) {
        if (column->type.kind == TYPE_TEXT) {
            return true;
        }
    }
    return false;
}

static EbbStatus claim_stored(Load *load) {
    Sql *sql = &load->sql;
    Frugal frugal = {0};
    if (snapshot_repeats(load->snapshot)) {
        sql_bind_bool(sql, "claimed", true);
        sql_bind_template(sql, "is_unseen", SQL_IS_UNSEEN);
        return sql_keep(sql, "unseen", SELECT_HELD " WHERE {is_unseen}", &load->unseen);
    }
    if (load->records >= MANY_RECORDS && !carries_text(load) &&
        !engine_is_remote(load->batch->options)) {
        TRY(frugal_scan(sql->engine, sql->arena, load->carried.count + BOOKKEEPING_FIELDS, &frugal,
                        sql->error));
    }
    const Claimants held = {.query = SELECT_HELD, .unclaimed = SQL_IS_UNSEEN, .most = load->stored};
    TRY(records_claim(load, "unseen", held, &load->unseen));
    return frugal_end(sql->engine, sql->arena, frugal, sql->error);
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

EbbStatus stage_recognise(Load *load) {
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
        sql_bind_query(&load->sql, "unseen", SELECT_HELD " WHERE {is_unseen}");
    }
    return EBB_OK;
}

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

static EbbStatus stage_pending(Load *load) {
    if (records_pending(load) == 0) {
        return EBB_OK;
    }
    TRY(stage_offer(load));
    return load_add(load, &load->staged, "SELECT * FROM {parsed} p", NULL);
}

/* Writes every row, and binds {troubled} to the keys that need the general path after all. */
static EbbStatus write_first(Load *load, Sieve **sieve, int64_t *troubled) {
    Sql *sql = &load->sql;
    const int64_t rows = records_pending(load);
    const bool keyed = load->table->key.count > 0;
    const Columns key = columns_pick(sql->arena, load->table->columns, table_bare_key(load->table));
    const bool hasty =
        keyed && !load->batch->options->no_fast_path && !engine_is_remote(load->batch->options);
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

static EbbStatus recall_claimed(Load *load) {
    TRY(records_recall(load, SQL_CLAIMED_AMONG_MET));
    load->summary->parsed += records_pending(load);
    return stage_pending(load);
}

/* Binds {touching} to the held rows with a key of {touched}, which has about `count` rows. */
static EbbStatus find_touched(Load *load, int64_t count) {
    const Columns key =
        columns_pick(load->sql.arena, load->table->columns, table_bare_key(load->table));
    return among_bind_rows(&load->sql, "touching", "held", key, "touched", count);
}

static EbbStatus keep_met(Load *load, int64_t count, int64_t *met) {
    TRY(find_touched(load, count));
    return sql_keep(&load->sql, "met", SQL_MET, met);
}

/* Which system wins a key depends on all that hold it, so every touched key is staged in full. */
static EbbStatus meet_systems(Load *load) {
    Sql *sql = &load->sql;
    int64_t met;
    sql_bind_query(sql, "touched",
                   load->import->snapshot ? SQL_STAGED_OR_UNSEEN : "SELECT {key} FROM {staged}");
    TRY(keep_met(load, load->staged.rows + load->unseen, &met));
    return load->claiming && met ? recall_claimed(load) : EBB_OK;
}

/* The stored hashes are most of what there is to read, and are needed only where the LUD does not
 * show a change. In a feed those rows are few, and lie together since they were written lately. */
static EbbStatus meet_by_version(Load *load) {
    Sql *sql = &load->sql;
    int64_t tied;
    sql_bind_template(sql, "touched", "{staged}");
    TRY(find_touched(load, load->staged.rows));
    TRY(sql_keep(sql, "met", SQL_MET_UNHASHED, NULL));
    TRY(sql_keep(sql, "tied", SQL_TIED, &tied));
    return tied ? sql_keep(sql, "met", SQL_MET_WITH_TIES, NULL) : EBB_OK;
}

/* There seldom are any, and on Trino even an empty work table is slow to make. */
static EbbStatus meet_recognised(Load *load, int64_t *met) {
    *met = 1;
    TRY(find_touched(load, load->staged.rows));
    if (engine_is_remote(load->batch->options)) {
        TRY(sql_number(&load->sql, SQL_ANY_MET, met));
    }
    return *met ? sql_keep(&load->sql, "met", SQL_MET, met) : EBB_OK;
}

static EbbStatus meet(Load *load) {
    Sql *sql = &load->sql;
    int64_t met;
    if (!load->claiming && load->versions_differ && !load->batch->options->no_fast_path &&
        !engine_is_remote(load->batch->options)) {
        return meet_by_version(load);
    }
    if (!load->claiming) {
        sql_bind_template(sql, "touched", "{staged}");
        return keep_met(load, load->staged.rows, NULL);
    }
    /* Most staged keys are among the unseen rows. Only the others are looked for in the table. */
    sql_bind_template(sql, "touched", "{key!staged,unseen}");
    TRY(meet_recognised(load, &met));
    if (met) {
        TRY(recall_claimed(load));
    }
    sql_bind_template(sql, "met",
                      met ? "(SELECT * FROM {met} UNION ALL SELECT * FROM {unseen})" : "{unseen}");
    return EBB_OK;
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
    if (load_has_systems(load) && load_speaks(load) && !load->fresh) {
        TRY(meet_systems(load));
    } else if (load->staged.rows && !load->fresh) {
        TRY(meet(load));
    }
    TRY(fetch_vouch(load));
    sql_bind_bool(sql, "claiming", load->claiming || load->fresh || load->odd);
    sql_bind_template(sql, "undelivered", "{key!unseen,staged}");
    sql_bind_query(sql, "recognised", SQL_RECOGNISED);
    sql_bind_query(sql, "delivered", SQL_DELIVERED);
    return EBB_OK;
}
