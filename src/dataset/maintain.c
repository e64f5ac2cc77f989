/* Chooses how to find what a dataset should now hold and what it did hold, for changes.c to
 * compare.
 *
 *   replayed  Each row comes from one row of the only input that changed. The query over that
 *             input's new and old rows gives both sides, and the stored values are not read.
 *   adjusted  Groups' stored totals are moved by those of the changed rows: see totals.c.
 *   touched   The query is limited to the touched keys, and so are the stored rows.
 *   whole     Everything is computed, where windows, the clock or a replaced input need it.
 *
 * A view has no stored rows. Its query over the inputs as they were stands in for them. */
#include "dataset/upkeep.h"

#include "dataset/maintain.sql.h"

static bool feed_changed(const Feed *feed, bool whole_only) {
    EACH(member, feed->members) {
        const Delta *delta = &member->face->entry->delta;
        if (delta->whole || (delta->rows && !whole_only)) {
            return true;
        }
    }
    return false;
}

static bool any_changed(const Shape *shape, bool whole_only) {
    EACH(feed, shape->feeds) {
        if (feed_changed(feed, whole_only)) {
            return true;
        }
    }
    return false;
}

bool inputs_changed(const Shape *shape) {
    return any_changed(shape, false);
}

bool inputs_replaced(const Shape *shape) {
    return any_changed(shape, true);
}

static const char *rows_of(const Upkeep *upkeep, Reading reading) {
    return arena_format(upkeep->sql.arena, "(%s)",
                        query_rows(&upkeep->sql, upkeep->shape, reading));
}

static const char *unstored(const Upkeep *upkeep, const char *rows) {
    Sql sql = upkeep->sql;
    sql_bind(&sql, "rows", rows);
    return sql_fill(&sql, SQL_UNSTORED);
}

static Sql with_same_key(const Upkeep *upkeep) {
    Sql sql = upkeep->sql;
    sql_bind_template(&sql, "same_key", upkeep->shape->face.null_key ? "{key^q,t}" : "{key=q,t}");
    return sql;
}

static EbbStatus compare(Upkeep *upkeep, Comparison comparison) {
    if (shape_needs_check(upkeep->shape)) {
        Sql sql = upkeep->sql;
        sql_bind(&sql, "rows", comparison.fresh);
        TRY(sql_keep(&sql, "fresh", "SELECT * FROM {rows} r", NULL));
        comparison.fresh = sql_fill(&sql, "{fresh}");
        TRY(check_rows(upkeep, comparison.fresh));
    }
    return upkeep->view && !upkeep->entry->delta.needed ? EBB_OK
                                                        : changes_apply(upkeep, comparison);
}

EbbStatus maintain_whole(Upkeep *upkeep) {
    Comparison comparison = {.fresh = rows_of(upkeep, (Reading){0}),
                             .stored = sql_fill(&upkeep->sql, "{table}"),
                             .purge = upkeep->entry->rebuild};
    if (upkeep->view) {
        comparison.stored =
            unstored(upkeep, upkeep->snapshot ? upkeep->snapshot
                                              : rows_of(upkeep, (Reading){.version = VERSION_OLD}));
    }
    return compare(upkeep, comparison);
}

/* The only feed that changed, if taking some of its rows away takes just those rows' results away,
 * and if the results of the new ones cannot have the key of a row that stays. Otherwise NULL. */
static const Feed *replayable(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    const Feed *cause = query_sole_driver(shape);
    if (!cause || cause->optional || cause->distinct || shape->aggregates || shape->windows ||
        shape->default_row.count || shape->plan->dataset->phased || upkeep->retains ||
        inputs_replaced(shape)) {
        return NULL;
    }
    const bool own_rows = cause == shape->anchor && shape_follows_anchor(shape);
    return own_rows || shape->key_proven || (upkeep->view && !shape->face.key.count) ? cause : NULL;
}

static EbbStatus maintain_replayed(Upkeep *upkeep, const Feed *cause) {
    Sql sql = with_same_key(upkeep);
    sql_bind(&sql, "rows", rows_of(upkeep, (Reading){VERSION_NOW, cause, VERSION_BEFORE, NULL}));
    const Comparison comparison = {
        .fresh = rows_of(upkeep, (Reading){VERSION_NOW, cause, VERSION_AFTER, NULL}),
        .stored = sql_fill(&sql, upkeep->view ? SQL_UNSTORED : SQL_REPLAYED)};
    return compare(upkeep, comparison);
}

/* The anchor, if its changed rows are all that it can give to the touched keys. Otherwise NULL. */
static const Feed *changed_anchor(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    const bool other_causes = upkeep->refill || inputs_replaced(shape) || lists_changed(upkeep) ||
                              query_sole_driver(shape) != shape->anchor;
    return !other_causes && shape_follows_anchor(shape) ? shape->anchor : NULL;
}

static EbbStatus maintain_touched(Upkeep *upkeep) {
    Sql sql = with_same_key(upkeep);
    const char *touched = touched_keys(upkeep);
    const bool listing = lists_changed(upkeep);
    if (!touched && !listing) {
        return EBB_OK;
    }
    int64_t count;
    sql_bind(&sql, "query",
             touched ? touched : sql_fill(&sql, "SELECT {key} FROM {table} WHERE FALSE"));
    TRY(sql_keep(&sql, "touched", "{query}", &count));
    if (!count && !listing) {
        return EBB_OK;
    }
    const char *keys = sql_fill(&sql, "{touched}");
    Comparison comparison = {.fresh = rows_of(upkeep, (Reading){VERSION_NOW, changed_anchor(upkeep),
                                                                VERSION_AFTER, keys})};
    if (upkeep->view) {
        const Reading old = {.version = VERSION_OLD, .keys = keys};
        comparison.stored = unstored(upkeep, rows_of(upkeep, old));
        return compare(upkeep, comparison);
    }
    /* A row that is listed but not touched has no fresh version, and so goes as it is. */
    sql_bind(&sql, "list", lists_naming(upkeep));
    sql_bind_template(&sql, "others", "UNION SELECT * FROM {touched}");
    sql_bind_template(&sql, "keys", listing ? SQL_LISTED_KEYS : "{touched}");
    comparison.stored = sql_fill(&sql, SQL_STORED);
    return compare(upkeep, comparison);
}

static bool needs_whole(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    bool whole = !shape->face.key.count || shape->windows || shape->key_late ||
                 shape->plan->dataset->phased || inputs_replaced(shape);
    EACH(feed, shape->feeds) {
        /* Every row meets each row of a cross-joined input. */
        whole |= feed->join == JOIN_CROSS && feed != shape->anchor && feed_drives(feed);
    }
    return whole;
}

EbbStatus maintain_changes(Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    if (!upkeep->refill && !lists_changed(upkeep) && (upkeep->frozen || !inputs_changed(shape))) {
        return EBB_OK;
    }
    if (upkeep->narrowed) {
        return maintain_touched(upkeep);
    }
    const Feed *replayed = replayable(upkeep);
    if (replayed) {
        return maintain_replayed(upkeep, replayed);
    }
    if (needs_whole(upkeep)) {
        return maintain_whole(upkeep);
    }
    const Feed *counted = totals_cause(upkeep);
    if (!counted) {
        return maintain_touched(upkeep);
    }
    Comparison comparison;
    TRY(totals_adjust(upkeep, counted, &comparison));
    return compare(upkeep, comparison);
}
