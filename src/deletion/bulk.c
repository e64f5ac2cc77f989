#include "deletion/bulk.h"

#include "change/lookup.h"
#include "change/records.h"
#include "change/sieve.h"
#include "change/stage.h"
#include "deletion/bulk.sql.h"
#include "deletion/effect.h"
#include "engine/among.h"
#include "engine/frugal.h"
#include "engine/key_hash.h"

/* It reads the whole table, which pays once this share of it is pending. */
enum { LEAST_RECORDS = 5000, LEAST_SHARE = 10 };

/* Whether the stored row and the record are all that decides what becomes of a key. */
static bool is_simple(const Load *load) {
    const Import *import = load->import;
    const Source *source = &import->source;
    const bool gated = import->stability_column.text || import->as_of || import->outdated_if ||
                       import->protected_if || load_is_restricted(load) || load->bars;
    const bool keeps_values = load->lacking.count || source->incidental.count;
    return !gated && !keeps_values && !source->lenient && !load_has_systems(load) &&
           !load->table->sender && import->history == load->memory.history_open;
}

static bool is_worthwhile(const Load *load) {
    const int64_t share = load->stored / LEAST_SHARE;
    return load->claiming && load->batch->short_cuts && load->table->key.count &&
           table_has_handle(load->table) &&
           engine_finds_many(load->sql.engine, records_pending(load),
                             share > LEAST_RECORDS ? share : LEAST_RECORDS);
}

/* Flagged children return with a parent that is among the changes. */
static bool has_flagged_children(const Load *load) {
    EACH(child, load->all) {
        EACH(parent, child->import->parents) {
            if (parent->table == load->plan && child->table->flag && child->memory.flagged) {
                return true;
            }
        }
    }
    return false;
}

/* Whether other decisions of the run need to tell the table's earlier rows from its changes. A
 * user's rights go by the agencies as they were. */
static bool is_watched(const Load *load) {
    return lookup_reads_stored(load) || has_flagged_children(load) ||
           (load->batch->user && load->import->has_agency);
}

/* A changed row may yet go with its parent or for being listed, and is then journalled only as
 * deleted. A new key may also have a past: a grave, a directive, or a deletion that a replay would
 * undo. */
static void bind_limits(const Load *load, Sql *sql) {
    const Import *import = load->import;
    const bool exposed = import->parents.count || load->plan->lists.count || is_watched(load);
    const bool may_have_past = load->memory.graves || load_has_directives(load) ||
                               import->track_set || (import->snapshot && import->lud.text);
    sql_bind_bool(sql, "takes_changed", !exposed);
    sql_bind_bool(sql, "takes_new", !may_have_past);
}

/* Binds {paired}, with a row for each pending record, and {plain}. */
static EbbStatus pair_records(const Load *load, Sql *sql, Sieve **sieve) {
    bind_limits(load, sql);
    sql_bind(sql, "hash_of_values", key_hash_of_values(sql));
    TRY(among_bind(sql, "picked",
                   (Picking){"t._ebb_row", "SELECT _ebb_row FROM {unseen} u", load->unseen}, NULL));
    sql_bind_query(sql, "stored", SQL_STORED);
    TRY(sieve_open(sql, records_pending(load), sieve));
    engine_bound_rows(sql->engine, records_pending(load));
    TRY(sql_keep(sql, "paired", SQL_PAIRED, NULL));
    if (!sieve_has_suspects(*sieve)) {
        sql_bind_bool(sql, "suspect", false);
    }
    sql_bind_template(sql, "is_plain", SQL_IS_PLAIN);
    sql_bind_query(sql, "plain", "SELECT * FROM {paired} t WHERE {is_plain}");
    return EBB_OK;
}

/* The plain records get their outcome and effect as any others do, in a load of their own. */
static EbbStatus write_plain(Load part, int64_t count) {
    static const char *unused[] = {"_ebb_system", "_ebb_reason", "_ebb_back", "_ebb_parent_table",
                                   "_ebb_parent_key"};
    Sql *sql = &part.sql;
    Writes writes;
    sql_bind_names(sql, "unused", (Names){.items = unused, .count = COUNT_OF(unused)});
    sql_bind_query(sql, "changes", SQL_AS_CHANGES);
    part.changes.rows = count;
    TRY(outcome_derive(&part, &writes));
    sql_bind_template(sql, "changes", "{parsed}");
    return effect_apply(&part, writes);
}

static EbbStatus leave_the_rest(Load *load, Sql sql, int64_t replaced) {
    TRY(records_recall(load, sql_fill(&sql, SQL_OTHER_RECORDS)));
    if (replaced == 0) {
        return EBB_OK;
    }
    TRY(among_bind(&sql, "picked",
                   (Picking){"t._ebb_row",
                             "SELECT _ebb_row FROM {plain} p WHERE _ebb_row IS NOT NULL", replaced},
                   NULL));
    TRY(sql_keep(&sql, "unseen", SQL_STILL_UNSEEN, &load->unseen));
    sql_bind(&load->sql, "unseen", sql_fill(&sql, "{unseen}"));
    return EBB_OK;
}

static EbbStatus apply(Load *load, Sieve **sieve) {
    TRY(stage_offer(load));
    Load part = *load;
    Rows counts;
    TRY(pair_records(load, &part.sql, sieve));
    TRY(sql_rows(&part.sql, SQL_COUNTS, &counts));
    const int64_t plain = rows_number(counts, 0, 0), replaced = rows_number(counts, 0, 1);
    TRY(plain ? write_plain(part, plain) : EBB_OK);
    load->added = plain - replaced;
    TRY(leave_the_rest(load, part.sql, replaced));
    return frugal_drop(part.sql.engine, sql_fill(&part.sql, "{paired}"), part.sql.error);
}

EbbStatus bulk_apply(Load *load) {
    if (!is_worthwhile(load) || !is_simple(load)) {
        return EBB_OK;
    }
    Sieve *sieve = NULL;
    const EbbStatus status = apply(load, &sieve);
    sieve_close(sieve);
    return status;
}
