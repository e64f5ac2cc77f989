#include "change/meet.h"

#include "change/meet.sql.h"
#include "change/pick.h"
#include "change/records.h"
#include "change/stage.h"

/* From here on, the stored hashes take longer to read than another statement or two. */
enum { MANY_HASHES = 100000 };

static EbbStatus recall_claimed(Load *load) {
    TRY(records_recall(load, SQL_CLAIMED_AMONG_MET));
    load->summary->parsed += records_pending(load);
    return stage_pending(load);
}

static bool has_bitmap(const Load *load, int64_t count) {
    return columns_are_one_integer(table_bare_columns(load->sql.arena, load->table)) &&
           among_pays(load->sql.engine, count);
}

/* Keeps, as {met}, the held rows with a key of {touched}, which has about `count` rows. */
static EbbStatus keep_met(Load *load, const char *fields, int64_t count, int64_t *met) {
    Sql *sql = &load->sql;
    sql_bind_template(sql, "selected", fields);
    if (!has_bitmap(load, count)) {
        return sql_keep(sql, "met", "SELECT {selected} FROM {key&held,touched} t", met);
    }
    const Picking touched = {
        .value = "t.{key}", .among = "SELECT {key} FROM {touched} k", .count = count};
    return pick_keep(load, sql, "met", "SELECT {selected} FROM {held} t", load->carried, touched,
                     met);
}

/* Which system wins a key depends on all that hold it, so every touched key is staged in full. */
static EbbStatus meet_systems(Load *load) {
    Sql *sql = &load->sql;
    int64_t met;
    sql_bind_query(sql, "touched",
                   load->import->snapshot ? SQL_STAGED_OR_UNSEEN : "SELECT {key} FROM {staged}");
    TRY(keep_met(load, "{fields}", load->staged.rows + load->unseen, &met));
    return load->claiming && met ? recall_claimed(load) : EBB_OK;
}

/* The stored hashes are most of what there is to read, and are needed only where the LUD does not
 * show a change. In a feed those rows are few, and lie together since they were written lately. */
static EbbStatus meet_by_version(Load *load) {
    Sql *sql = &load->sql;
    int64_t tied;
    sql_bind_template(sql, "touched", "{staged}");
    TRY(keep_met(load, "{fields_unhashed}", load->staged.rows, NULL));
    TRY(sql_keep(sql, "tied", SQL_TIED, &tied));
    return tied ? sql_keep(sql, "met", SQL_MET_WITH_TIES, NULL) : EBB_OK;
}

/* There seldom are any. Without a bitmap, keeping them would read every stored fingerprint. */
static EbbStatus meet_recognised(Load *load, int64_t *met) {
    *met = 1;
    if (!has_bitmap(load, load->staged.rows)) {
        sql_bind_template(&load->sql, "restaged", "{key&held,staged}");
        TRY(sql_number(&load->sql, SQL_ANY_MET, met));
    }
    return *met ? keep_met(load, "{fields}", load->staged.rows, met) : EBB_OK;
}

static EbbStatus meet(Load *load) {
    Sql *sql = &load->sql;
    int64_t met;
    if (!load->claiming && load->versions_differ && load->batch->short_cuts &&
        (load->partial || engine_finds_many(sql->engine, load->stored, MANY_HASHES))) {
        return meet_by_version(load);
    }
    if (!load->claiming) {
        sql_bind_template(sql, "touched", "{staged}");
        return keep_met(load, "{fields}", load->staged.rows, NULL);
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

EbbStatus meet_staged(Load *load) {
    if (load->fresh) {
        return EBB_OK;
    }
    if (load_has_systems(load) && load_speaks(load)) {
        return meet_systems(load);
    }
    return load->staged.rows ? meet(load) : EBB_OK;
}
