/* Finds the keys of the output rows that a run's driving changes touch.
 *
 * Undo those changes, and compare the joined rows then and now. A joined row differs if it holds a
 * changed row, or if an outer join left it without a partner at one time and not at the other. Each
 * such case is a query that starts from the changed rows, and the touched keys are their union.
 *
 * For a dataset that equals its query, touching too many rows is harmless, so it takes short cuts.
 * For a narrowed one, the touched rows are part of its meaning. */
#include "dataset/upkeep.h"

#include "dataset/touched.sql.h"
#include "engine/dialect.h"

typedef struct Search {
    const Upkeep *upkeep;
    const Shape *shape;
    Sql sql;
    Names queries;
} Search;

static void add(Search *search, const char *template) {
    LIST_ADD(search->sql.arena, &search->queries, sql_fill(&search->sql, template));
}

static size_t place_of(const Shape *shape, const Feed *feed) {
    return (size_t)(feed - shape->feeds.items);
}

static void add_joined(Search *search, Reading reading) {
    const Shape *shape = search->shape;
    sql_bind(&search->sql, "from", query_from(&search->sql, shape, shape->feeds.count, reading));
    sql_bind(&search->sql, "where", shape->where);
    add(search, SQL_KEYS);
}

static const char *aliased(const Search *search, const Feed *feed, Version version) {
    return arena_format(search->sql.arena, "%s %s",
                        query_feed(&search->sql, search->shape, feed, version), feed->alias);
}

static bool drives_before(const Shape *shape, const Feed *feed) {
    for (const Feed *earlier = shape->feeds.items; earlier < feed; earlier++) {
        if (feed_drives(earlier)) {
            return true;
        }
    }
    return false;
}

/* Rows that the outer join of `feed` left alone at one time, but matched at the other. */
static void add_unmatched(Search *search, const Feed *feed, Version version) {
    const Shape *shape = search->shape;
    Sql *sql = &search->sql;
    const size_t place = place_of(shape, feed);
    const bool old = version == VERSION_OLD;
    Names earlier = {0};
    for (size_t i = 0; i < place; i++) {
        LIST_ADD(sql->arena, &earlier, shape->feeds.items[i].alias);
    }
    sql_bind_names(sql, "earlier", earlier);
    sql_bind(sql, "alias", feed->alias);
    sql_bind(sql, "on", feed->on);
    sql_bind(sql, "where", shape->where);
    sql_bind(sql, "from",
             query_from(sql, shape, shape->feeds.count, (Reading){.version = version}));
    const Version changed_then = old ? VERSION_AFTER : VERSION_BEFORE;
    if ((feed->join == JOIN_LEFT || feed->join == JOIN_FULL) && feed_drives(feed)) {
        sql_bind_template(sql, "alone",
                          "{alias}._ebb_here IS NULL AND ({earlier|@._ebb_here| OR })");
        sql_bind(sql, "partners", aliased(search, feed, changed_then));
        add(search, SQL_UNMATCHED);
    }
    if ((feed->join == JOIN_RIGHT || feed->join == JOIN_FULL) && drives_before(shape, feed)) {
        const Version then = old ? VERSION_NOW : VERSION_OLD;
        const Reading partners = {.version = place == 1 ? changed_then : then};
        sql_bind_template(sql, "alone",
                          "{alias}._ebb_here AND {earlier|@._ebb_here IS NULL| AND }");
        sql_bind(sql, "partners", query_from(sql, shape, place, partners));
        add(search, SQL_UNMATCHED);
    }
}

static void add_differing_rows(Search *search) {
    EACH(feed, search->shape->feeds) {
        if (feed_drives(feed)) {
            add_joined(search, (Reading){VERSION_OLD, feed, VERSION_BEFORE, NULL});
            add_joined(search, (Reading){VERSION_NOW, feed, VERSION_AFTER, NULL});
        }
        if (feed->join != JOIN_NONE && feed->join != JOIN_INNER && feed->join != JOIN_CROSS) {
            add_unmatched(search, feed, VERSION_OLD);
            add_unmatched(search, feed, VERSION_NOW);
        }
    }
}

/* With the key in the first feed, a row can change only if that feed's row did, or if the row, as
 * far as it is joined, meets either version of a changed row of the next feed. */
static void add_anchored_rows(Search *search) {
    const Shape *shape = search->shape;
    sql_bind(&search->sql, "where", "TRUE");
    EACH(feed, shape->feeds) {
        if (feed_drives(feed)) {
            const Reading reading = {VERSION_NOW, feed, VERSION_EITHER, NULL};
            sql_bind(&search->sql, "from",
                     query_from(&search->sql, shape, place_of(shape, feed) + 1, reading));
            add(search, SQL_KEYS);
        }
    }
}

/* A window carries a change to rows that do not hold the changed one. */
static void add_differing_results(Search *search) {
    Sql *sql = &search->sql;
    sql_bind(sql, "new", query_rows(sql, search->shape, (Reading){0}));
    sql_bind(sql, "old", query_rows(sql, search->shape, (Reading){.version = VERSION_OLD}));
    add(search, SQL_DIFFERING);
}

/* That the key of the stored row `t` holds the key of the feed's row. NULL if it cannot. */
static const char *holds_key_of(const Shape *shape, const Feed *feed) {
    Arena *arena = shape->problems->arena;
    Names tests = {0};
    EACH(theirs, feed->face->key) {
        EACH(ours, shape->face.key) {
            const Output *output = shape_output(shape, *ours);
            if (output->exact && output->feed == feed && name_equal(output->origin, *theirs)) {
                LIST_ADD(arena, &tests,
                         dialect_same(arena, query_key_part(shape, *ours),
                                      arena_format(arena, "t.%s", sql_name(arena, *ours))));
                break;
            }
        }
    }
    const bool complete = tests.count && tests.count == feed->face->key.count;
    return complete ? names_join(arena, tests, " AND ") : NULL;
}

/* A retained row may no longer come out of the join at all, but its key still shows whose it is. */
static void add_deleted_owners(Search *search, const Feed *feed) {
    const char *holds = feed->members.count == 1 ? holds_key_of(search->shape, feed) : NULL;
    const Member *member = feed->members.items;
    if (!holds || !member->deletes) {
        return;
    }
    const bool whole = member->face->entry->delta.whole;
    if (whole || feed_drives(feed)) {
        Sql *sql = &search->sql;
        sql_bind(sql, "found", whole ? "NULL" : "NOT NULL");
        sql_bind(sql, "rows",
                 query_feed(sql, search->shape, feed, whole ? VERSION_NOW : VERSION_GONE));
        sql_bind(sql, "alias", feed->alias);
        sql_bind(sql, "holds", holds);
        sql_bind(sql, "is_default", query_is_default(search->shape, "t"));
        add(search, SQL_HOLDING);
    }
}

const char *touched_unfiltered(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    if (!shape->anchor || shape->aggregates || !shape->query->where) {
        return NULL;
    }
    Sql sql = upkeep->sql;
    sql_bind(&sql, "key_list", query_key_list(shape));
    sql_bind(&sql, "from",
             query_from(&sql, shape, shape->feeds.count, (Reading){.version = VERSION_LIVE}));
    sql_bind(&sql, "where", "TRUE");
    return sql_fill(&sql, SQL_KEYS);
}

static void add_everything(Search *search) {
    sql_bind(&search->sql, "new", query_rows(&search->sql, search->shape, (Reading){0}));
    add(search, "SELECT {key} FROM ({new}) q");
    /* The rows of a full load owe nothing to the filter of the incremental one. */
    const char *unfiltered =
        search->shape == &search->upkeep->full ? touched_unfiltered(search->upkeep) : NULL;
    if (unfiltered) {
        LIST_ADD(search->sql.arena, &search->queries, unfiltered);
    }
}

static void add_driven(Search *search) {
    const Shape *shape = search->shape;
    const bool narrowed = search->upkeep->narrowed;
    if (!narrowed && shape->anchor == shape->feeds.items && shape->feeds.count > 1) {
        add_anchored_rows(search);
    } else if (!shape->key_late) {
        add_differing_rows(search);
    }
    if ((shape->windows || shape->key_late) &&
        drives_before(shape, shape->feeds.items + shape->feeds.count)) {
        add_differing_results(search);
    }
    EACH(feed, shape->feeds) {
        if (narrowed) {
            add_deleted_owners(search, feed);
        }
    }
}

const char *touched_keys(const Upkeep *upkeep) {
    Search search = {.upkeep = upkeep, .shape = upkeep->shape, .sql = upkeep->sql};
    sql_bind(&search.sql, "key_list", query_key_list(upkeep->shape));
    if (upkeep->refill) {
        add_everything(&search);
    }
    if (!upkeep->frozen) {
        add_driven(&search);
    }
    lists_add_released(upkeep, &search.queries);
    sql_bind(&search.sql, "queries", names_join(search.sql.arena, search.queries, "\nUNION ALL "));
    return search.queries.count ? sql_fill(&search.sql, SQL_DISTINCT) : NULL;
}
