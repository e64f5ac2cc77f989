/* Compares what a dataset should hold with what it did. The differences go into one work table,
 * from which the delta for the datasets below, the counts, the writes and the journal all follow.
 */
#include "dataset/upkeep.h"

#include "base/text.h"
#include "dataset/changes.sql.h"
#include "engine/among.h"
#include "warehouse/journal.h"

#include <string.h>

typedef struct Tally {
    int64_t changed, removed, added;
    int64_t implied; /* rows that go for good, and whose insertion the journal only implies */
    int64_t lost;    /* live rows that a list deletes */
    bool null_keys;  /* a group's key may be NULL, or may have been before an edit */
} Tally;

static EbbStatus apply_keyless(Upkeep *upkeep, Sql sql) {
    Delta *delta = &upkeep->entry->delta;
    int64_t gone, came;
    TRY(sql_keep(&sql, "fresh", "SELECT * FROM {fresh} q", NULL));
    sql_bind_template(&sql, "more", "{stored}");
    sql_bind_template(&sql, "fewer", "{fresh}");
    sql_bind_bool(&sql, "gone", true);
    TRY(sql_keep(&sql, "before", SQL_SURPLUS, &gone));
    sql_bind_template(&sql, "more", "{fresh}");
    sql_bind_template(&sql, "fewer", "{stored}");
    sql_bind_bool(&sql, "gone", false);
    TRY(sql_keep(&sql, "after", SQL_SURPLUS, &came));
    delta->rows = gone + came;
    delta->before = sql_fill(&sql, "{before}");
    delta->after = sql_fill(&sql, "{after}");
    if (upkeep->view || !delta->rows) {
        return EBB_OK;
    }
    TableSummary *summary = upkeep->entry->summary;
    const int64_t updated = upkeep->shape->aggregates && gone && came;
    summary->counts[EBB_UPDATED] += updated;
    summary->counts[EBB_INSERTED] += came - updated;
    if (gone > updated) {
        summary_count(sql.arena, summary, "deleted", "propagated", gone - updated);
    }
    TRY(sql_run(&sql, "DELETE FROM {table}"));
    return sql_run(&sql, SQL_REFILL);
}

static EbbStatus count_changes(const Upkeep *upkeep, const Sql *sql, Tally *tally) {
    TableSummary *summary = upkeep->entry->summary;
    Rows rows;
    TRY(sql_rows(sql, SQL_TALLY, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *action = rows_text(rows, i, 0), *reason = rows_text(rows, i, 1);
        const int64_t count = rows_number(rows, i, 2);
        if (name_equal(action, "kept out")) {
            summary->kept_out += count;
            continue;
        }
        summary_count(sql->arena, summary, action, reason, count);
        tally->changed += count;
        tally->removed += rows_number(rows, i, 3);
        tally->added += rows_number(rows, i, 4);
        tally->lost += rows_number(rows, i, 5);
        tally->implied += rows_number(rows, i, 6);
        tally->null_keys |= rows_number(rows, i, 7) > 0;
    }
    if (!summary->counts[EBB_DELETED]) {
        return EBB_OK;
    }
    TRY(sql_rows(sql, SQL_SAMPLE, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *key = rows_text(rows, i, 0);
        LIST_ADD(sql->arena, &summary->sample,
                 key ? text_excerpt(sql->arena, key, strlen(key)) : "NULL");
    }
    return EBB_OK;
}

static EbbStatus report_loss(const Upkeep *upkeep, const Sql *sql, int64_t rows) {
    Loss loss = {.rows = rows, .keys = sql_fill(sql, SQL_LOST)};
    TRY(sql_number(sql, SQL_LIVE, &loss.live));
    LIST_ADD(sql->arena, &upkeep->entry->losses, loss);
    return EBB_OK;
}

/* What the journal gives as the cause: the inputs that changed. */
static const char *cause(const Upkeep *upkeep) {
    Arena *arena = upkeep->sql.arena;
    if (upkeep->entry->rebuild || upkeep->entry->edited) {
        return upkeep->entry->rebuild ? "rebuild" : "script edit";
    }
    Names changed = {0};
    EACH(feed, upkeep->shape->feeds) {
        EACH(member, feed->members) {
            const Delta *delta = &member->face->entry->delta;
            if ((delta->whole || delta->rows) && (member->upserts || member->deletes)) {
                changed = names_union(arena, changed, names_of(arena, member->face->plan->name));
            }
        }
    }
    return changed.count ? names_join(arena, changed, ", ") : NULL;
}

static EbbStatus remove_rows(const Upkeep *upkeep, Sql sql, Tally tally) {
    if (tally.null_keys) {
        return sql_run(&sql, SQL_REMOVE_WITH_NULLS);
    }
    const bool single = upkeep->shape->face.key.count == 1;
    const Picking removed = {
        .value = "({key})", .among = SQL_REMOVED_KEYS, .count = single ? tally.removed : 0};
    TRY(among_bind(&sql, "picked", removed, NULL));
    return sql_run(&sql, "DELETE FROM {table} WHERE {picked}");
}

static EbbStatus write_changes(const Upkeep *upkeep, Sql sql, Tally tally) {
    if (tally.lost) {
        TRY(report_loss(upkeep, &sql, tally.lost));
    }
    TRY(tally.removed ? remove_rows(upkeep, sql, tally) : EBB_OK);
    if (tally.added) {
        TRY(sql_run(&sql, SQL_ADD));
    }
    sql_bind_text(&sql, "cause", cause(upkeep));
    const JournalChanges changes = {.query = SQL_ENTRIES,
                                    .count = tally.changed,
                                    .implied = tally.implied && upkeep->table->journal_implied};
    return journal_write_changes(upkeep->batch, &sql, upkeep->table, changes);
}

static bool hands_down(const Upkeep *upkeep) {
    return upkeep->entry->delta.needed && !upkeep->entry->delta.whole;
}

/* Three select lists that take old values into the changes, through them, and out again. */
static void bind_old_values(const Upkeep *upkeep, Sql *sql) {
    Arena *arena = sql->arena;
    const Face *face = &upkeep->full.face;
    const Names wanted = names_without(arena, query_carried(arena, face), face->key);
    Text values = {.arena = arena}, names = {.arena = arena}, columns = {.arena = arena};
    for (size_t i = 0; hands_down(upkeep) && i < wanted.count; i++) {
        const char *column = sql_name(arena, wanted.items[i]);
        text_addf(&values, ", s.%s AS _ebb_old%zu", column, i);
        text_addf(&names, ", _ebb_old%zu", i);
        text_addf(&columns, ", _ebb_old%zu AS %s", i, column);
    }
    sql_bind(sql, "old_values", text_string(&values));
    sql_bind(sql, "old_names", text_string(&names));
    sql_bind(sql, "old_columns", text_string(&columns));
}

static void hand_down(const Upkeep *upkeep, const Sql *sql, int64_t rows) {
    Delta *delta = &upkeep->entry->delta;
    delta->rows = rows;
    if (rows && hands_down(upkeep)) {
        delta->before = sql_fill(sql, SQL_BEFORE);
        delta->after = sql_fill(sql, SQL_AFTER);
    }
}

EbbStatus changes_apply(Upkeep *upkeep, Comparison comparison) {
    const Face *face = &upkeep->shape->face;
    Sql sql = upkeep->sql;
    sql_bind(&sql, "fresh", comparison.fresh);
    sql_bind(&sql, "stored", comparison.stored);
    if (!face->key.count) {
        return apply_keyless(upkeep, sql);
    }
    const Names fixed = names_union(sql.arena, face->key, names_of(sql.arena, face->flag));
    sql_bind_names(&sql, "values",
                   names_without(sql.arena, columns_names(sql.arena, face->columns), fixed));
    sql_bind_names(&sql, "flag", names_of(sql.arena, face->flag));
    sql_bind(&sql, "list", lists_naming(upkeep));
    sql_bind(&sql, "weighed", lists_weighed(upkeep));
    sql_bind_template(&sql, "lost", SQL_IS_LOST);
    sql_bind_bool(&sql, "soft", face->plan->flag != NULL);
    sql_bind_bool(&sql, "purge", comparison.purge);
    bind_old_values(upkeep, &sql);
    int64_t count;
    TRY(sql_keep(&sql, "changes", SQL_CHANGES, &count));
    if (!count || upkeep->view) {
        hand_down(upkeep, &sql, count);
        return EBB_OK;
    }
    Tally tally = {0};
    TRY(count_changes(upkeep, &sql, &tally));
    hand_down(upkeep, &sql, tally.changed);
    return tally.changed ? write_changes(upkeep, sql, tally) : EBB_OK;
}
