/* A dataset's query, checked against its inputs' columns and with every expression turned into SQL.
 * A shape runs nothing, so `ebb check` builds the same ones as a run does. */
#pragma once

#include "expr/expr.h"
#include "warehouse/batch.h"

/* A source, track set or dataset, as the datasets that read it see it. */
typedef struct Face {
    const PlanTable *plan;
    BatchTable *entry; /* NULL outside a run */
    bool open;         /* it may have columns besides these, and its key is unknown */
    Columns columns;   /* in order, flags included */
    Names internal;    /* those that users do not see */
    Names key;
    bool null_key;    /* it is keyed by its groups, and one of them may be NULL */
    const char *flag; /* true in its deleted rows */
    Names flags;      /* that one, and another that marks rows deleted further up */
} Face;

/* A table behind a feed. */
typedef struct Member {
    const Face *face;
    Columns columns;       /* one for each of the feed's; with no name where it has none */
    Names hidden_by;       /* the flags that the dataset does not mention */
    bool upserts, deletes; /* the kinds of change that drive the dataset */
} Member;

/* One operand of the row source: a joined table, a whole union, or inline rows. */
typedef struct Feed {
    const Input *input; /* a union's first member; NULL for inline rows */
    const char *alias;
    const Face *face; /* of `input` */
    Columns columns;
    LIST(Member) members;
    bool distinct;
    const char *inline_rows;

    JoinKind join;
    const char *on;
    bool optional; /* an outer join may give rows without it */
    Names used;    /* the columns that the query reads */
    Names tested;  /* those of them that WHERE reads */
} Feed;

/* A column of the dataset. */
typedef struct Output {
    const char *name;
    Place place;
    Value value;
    const Expr *expr; /* NULL for a column that is simply taken over */
    const Feed *feed; /* with `origin`, the column that it was mapped from, if it is just one */
    const char *origin;
    const char *unchecked; /* if its declared type only checks a length, its SQL without that */
    bool exact;            /* it has that column's type, and so its values */
    bool typed;            /* the script declares its type */
    bool converted;        /* that, or another phase, has changed its type */
    bool internal, scratch, grouped;
} Output;

typedef struct Shape {
    Problems *problems;
    const char *now;
    const PlanTable *plan;
    const Query *query;
    const Face *faces; /* one for each table of the plan */

    size_t earlier_errors; /* how many the problems held before it was built */
    LIST(Feed) feeds;
    const char *where;
    LIST(Output) outputs;
    Names groups;       /* SQL */
    Names default_row;  /* SQL for each output; empty if there is no such row */
    Face face;          /* the result */
    const Feed *anchor; /* a feed in every row, whose columns are the key, unchanged */
    bool key_proven;    /* the key cannot be NULL or repeat, whatever the data */
    bool key_late;      /* it is known only after grouping or windows */
    Names not_null;     /* marked so by the schema, where the key does not see to it */
    bool aggregates, windows, reads_clock;
} Shape;

/* Mistakes become problems. `shape` must not move afterwards. */
void shape_build(Shape *shape);
/* Gives the two phases of a load the same columns and types. */
void shape_align(Shape *full, Shape *incremental);

Output *shape_output(const Shape *shape, const char *name);
/* Whether only the data can tell that its rows obey the key and NOT NULL. */
bool shape_needs_check(const Shape *shape);
/* Each row comes from one row of the anchor, and its key holds that row's key. */
bool shape_follows_anchor(const Shape *shape);
/* The feed whose rows these are: the anchor, or else the first that is in every row and is not
 * merely looked up by its key. NULL if there is none. */
const Feed *shape_subject(const Shape *shape);
/* It only picks, renames or filters the columns of one table, and keeps that table's key. No
 * value can make reading it fail. */
bool shape_is_selection(const Shape *shape);

/* The steps of shape_build, in order. */
void feeds_open(Shape *shape);
void mappings_resolve(Shape *shape);
void feeds_close(Shape *shape);
void keys_resolve(Shape *shape);

/* The feed that the script calls `name`, or NULL. */
Feed *feeds_find(const Shape *shape, const char *name);
/* The column, noted as used. NULL, with a problem unless the feed is open, if there is none. */
const Column *feed_use(const Shape *shape, Feed *feed, Name name);
/* The output that a clause names. NULL, with a problem unless the shape is open, if there is none.
 */
Output *shape_find_output(const Shape *shape, Name name);
