#include "deletion/losses.h"

#include "deletion/losses.sql.h"

static bool fewer_files(const Load *load, const char *system) {
    EACH(voice, load->voices) {
        if (name_equal(voice->system, system)) {
            return voice->fewer_files && load->import->snapshot;
        }
    }
    return false;
}

static EbbStatus weigh_replay(Load *load) {
    Sql *sql = &load->sql;
    int64_t replays = 0;
    if (load->outdated && load->import->snapshot) {
        TRY(sql_number(sql, SQL_REPLAYS, &replays));
    }
    if (replays) {
        Loss loss = {.replay = true};
        TRY(sql_keep(sql, "replayed", SQL_DELETED_OR_REVIVED, &loss.rows));
        loss.keys = sql_fill(sql, "{replayed}");
        LIST_ADD(sql->arena, &load->entry->losses, loss);
    }
    return EBB_OK;
}

static EbbStatus weigh_shares(Load *load, const char *keys) {
    const Import *import = load->import;
    /* Absence and directives concern only keys that the delivery touches. */
    const bool all_met = load->merged && !import->scope && import->parents.count == 0 &&
                         load->plan->lists.count == 0;
    Rows rows;
    sql_bind_template(&load->sql, "at_stake", all_met ? "{met}" : "{held}");
    TRY(sql_rows(&load->sql, SQL_SHARES, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *system = rows_text(rows, i, 0);
        LIST_ADD(load->sql.arena, &load->entry->losses,
                 (Loss){.system = system,
                        .rows = rows_number(rows, i, 1),
                        .live = rows_number(rows, i, 2),
                        .keys = keys,
                        .fewer_files = fewer_files(load, system)});
    }
    return EBB_OK;
}

EbbStatus losses_weigh(Load *load) {
    Sql *sql = &load->sql;
    TRY(weigh_replay(load));
    if (load->summary->counts[EBB_DELETED] == 0) {
        return EBB_OK;
    }
    Rows totals;
    sql_bind_query(sql, "deleted", SQL_DELETED);
    sql_bind_query(sql, "weighed", SQL_WEIGHED);
    if (load->table->flag || load_voices(load, VOICE_EMPTY)) {
        sql_bind_query(sql, "lost", "SELECT count(*) FROM {weighed} w");
    } else { /* every deletion is weighed */
        sql_bind_number(sql, "lost", load->summary->counts[EBB_DELETED]);
    }
    TRY(sql_rows(sql, SQL_TOTALS, &totals));
    const Loss loss = {.rows = rows_number(totals, 0, 0),
                       .live = rows_number(totals, 0, 1) - load->added,
                       .keys = sql_fill(sql, "(SELECT {key#d} AS key FROM {deleted} d)"),
                       .least = columns_are_one_integer(table_bare_columns(sql->arena, load->table))
                                    ? sql_fill(sql, SQL_LEAST_KEYS)
                                    : NULL,
                       .fewer_files = fewer_files(load, NULL)};
    LIST_ADD(sql->arena, &load->entry->losses, loss);
    return load_has_systems(load) && loss.rows ? weigh_shares(load, loss.keys) : EBB_OK;
}
