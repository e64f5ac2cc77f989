/* A shape as SQL, over its inputs as they are, as they were, or just their changed rows. */
#pragma once

#include "dataset/shape.h"

/* Which rows of a feed. Only driving changes count; an input that changed as a whole has none. */
typedef enum Version {
    VERSION_NOW,
    VERSION_OLD,    /* now, with the changes undone */
    VERSION_BEFORE, /* the old versions of the changed rows */
    VERSION_AFTER,  /* their new versions */
    VERSION_EITHER, /* both of those */
    VERSION_GONE,   /* the old versions of the deleted rows */
    VERSION_LIVE    /* now, less the flagged rows, even if the dataset sees them */
} Version;

/* What a query reads. Starts as {0}: everything, as it is now. */
typedef struct Reading {
    Version version;
    const Feed *feed; /* if set, this feed alone is read as `feed_version` */
    Version feed_version;
    const char *keys; /* if set, a relation of distinct keys to which the result is limited */
} Reading;

/* The dataset's rows, under its columns' names. */
const char *query_rows(const Sql *sql, const Shape *shape, Reading reading);

/* A feed's rows, in parentheses, with its used columns and _ebb_here, which is true. */
const char *query_feed(const Sql *sql, const Shape *shape, const Feed *feed, Version version);
/* The first `count` feeds, joined. Rows that lack `reading.feed` are left out. */
const char *query_from(const Sql *sql, const Shape *shape, size_t count, Reading reading);
/* One item of a select list, as query_rows writes it. */
const char *query_item(Arena *arena, const char *value, const char *name);
/* The expression for a part of the key, and a select list of them all. They check no length, since
 * they also meet rows that the query leaves out. */
const char *query_key_part(const Shape *shape, const char *part);
const char *query_key_list(const Shape *shape);
/* Whether the row `alias` has the key of the default row. */
const char *query_is_default(const Shape *shape, const char *alias);
/* That none of `flags` is set in the row `alias`. */
const char *query_live(const Sql *sql, Names flags, const char *alias);

/* The columns that a table's delta is sure to have. */
Names query_carried(Arena *arena, const Face *face);
/* Whether the run changed rows of the feed in a way that may drive the dataset. */
bool feed_drives(const Feed *feed);
/* The only feed for which that holds, or NULL. */
const Feed *query_sole_driver(const Shape *shape);
