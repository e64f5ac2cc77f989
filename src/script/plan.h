/* A script after parsing and checking: its tables in order, with every table name resolved and
 * every function and parameter expanded. Column names are checked later, by whoever knows the
 * columns. A plan lives in an arena, is never changed, and knows no engine. */
#pragma once

#include "base/column.h"
#include "base/options.h"

typedef struct ScriptFile {
    const char *name; /* as the script includes it, relative to the main file's folder */
    const char *path; /* as messages show it */
    const char *text;
} ScriptFile;

typedef LIST(const ScriptFile *) ScriptFiles;

/* A stretch of script, for a caret to point at. */
typedef struct Place {
    const ScriptFile *file;
    size_t offset, length;
} Place;

/* A column's name as the script writes it. `text` is NULL where an optional one is left out. */
typedef struct Name {
    const char *text;
    Place place;
} Name;

typedef LIST(Name) NameList;

typedef struct PlanTable PlanTable;

/* Expressions --------------------------------------------------------------------------------- */

typedef enum ExprKind {
    EXPR_CONSTANT,  /* `text` of `type`; TYPE_UNKNOWN is NULL, and TYPE_NUMBER any number */
    EXPR_COLUMN,    /* column `text` of `qualifier`, which is NULL for a bare name */
    EXPR_THIS,      /* column `text`, mapped earlier in the dataset */
    EXPR_OPERATOR,  /* `text` is + - * / = <> < <= > >= AND OR NOT NEGATE BETWEEN LIKE IN ISNULL;
                       NOT IN and the like are a NOT round the plain form */
    EXPR_CALL,      /* built-in function `text`, in upper case; COUNT(*) has no arguments */
    EXPR_CAST,      /* its argument as `type` */
    EXPR_CASE,      /* arguments are condition, value, condition, value, ... and perhaps an else */
    EXPR_DELIVERED, /* whether its argument is among this delivery's values of `table`.`text` */
    EXPR_EXISTS,    /* whether a row of `table`, here called `qualifier`, meets its argument; `text`
                       is the table's name as written */
} ExprKind;

typedef struct Expr Expr;
typedef LIST(const Expr *) Exprs;

typedef struct Sort {
    const Expr *value;
    bool descending, nulls_first;
} Sort;

typedef struct Window {
    Exprs partition;
    LIST(Sort) order;
    const char *frame; /* standard SQL, rebuilt from keywords and integers; or NULL */
} Window;

struct Expr {
    ExprKind kind;
    Place place;
    const char *text;
    const char *qualifier;  /* an Input's name; in an import, an ancestor's name */
    const PlanTable *table; /* what `qualifier` names, or the table of a DELIVERED list */
    Type type;
    Exprs arguments;
    bool distinct, ignore_nulls;
    bool delivered; /* EXISTS looks among the delivered rows, not the stored ones */
    bool aliased;   /* the column's qualifier is the alias of an EXISTS round it */
    const Window *over;
};

/* Sources ------------------------------------------------------------------------------------- */

/* TABLE[theirs] MATCHING [ours]: a delete list, or a parent. */
typedef struct Match {
    const PlanTable *table;
    NameList theirs, ours;
    Place place;
} Match;

typedef LIST(Match) Matches;

/* A header's name `old` stands for the declared column `name`. */
typedef struct Rename {
    const char *old, *name;
} Rename;

/* A column that FIELDS takes from a path, which starts at the row. */
typedef struct NestedField {
    const char *name, *path;
} NestedField;

/* Where a source lies in a JSON or XML document. */
typedef struct Nesting {
    const char *rows;
    LIST(NestedField) fields;
    Names omitted; /* OMIT, and the ROWS of the other sources with the same FILE */
} Nesting;

/* How a source's files are found and read. Unset strings are NULL. */
typedef struct Source {
    const char *name;    /* as the delivery knows it */
    const char *pattern; /* FILE['...'] */
    const char *connection,
        *relation;     /* POSTGRES[...]; the first may be "" and is never a secret */
    const char *table; /* TABLE['...'], in Trino */
    const char *encoding, *delimiter, *decimal, *date_order;
    const char *column_prefix; /* COLPREFIX: put before each name in the header */
    Columns declared;          /* prefixed, like every column name in the plan */
    Names key;                 /* not prefixed: it tells a file's header from titles */
    Names systems;
    Nesting nesting;
    const char *stylesheet; /* XSLT: a path from the working directory */
    const char *sheet;

    bool fixed;   /* FIXED: it has the declared columns and no others, and a file may lack some */
    bool lenient; /* LENIENT: a faulty record is offered with its fault, and fails no run */
    LIST(Rename) renamed; /* FORMERLY */
    Names incidental;     /* INCIDENTAL: a change of these alone is no change */
    Names not_null;       /* NOT NULL: a lenient source counts their blanks */
} Source;

typedef struct Import {
    Source source;
    Name lud, ied;
    const Expr *filter;
    bool required, history;

    bool snapshot;       /* TRACKDELETES in any form, or VERSIONED: absence means something */
    bool deletes_absent; /* false if absent keys only enter the track set */
    const PlanTable *track_set; /* TRACKDELETES IN [S] */
    bool all_systems;           /* DETECTION[ALLSYSTEMS] */
    const Expr *scope;          /* DELETEWHERE or DELETEEXPRESSION */
    bool replaces;              /* the scope is REPLACEWHERE's, and acts only with --replace */
    Name deleted_at;
    bool stamp_only; /* STAMP: `deleted_at` is set by deletions, and orders none */
    const Expr *deleted_if;
    Matches parents;     /* these and the scope alone may name later imports, or this one */
    Matches erased_with; /* ERASEWITH: like parents, but for erasure alone */

    Name stability_column;
    int stability_days;

    Name sender;       /* the column filled from --source: declared, and last in the key */
    const Expr *as_of; /* the time at which the delivery was made */
    bool limits_future;
    int future_days; /* MAXFUTURE */

    /* Gates */
    const Expr *outdated_if, *protected_if;
    bool supersedable;
    const char *own_right, *other_right; /* RIGHTS: at the user's agency, and at another */
    Name agency;
    bool has_agency; /* its own, or an ancestor's */
} Import;

/* Datasets ------------------------------------------------------------------------------------ */

typedef enum JoinKind {
    JOIN_NONE,
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_CROSS
} JoinKind;

typedef struct Input {
    const char *name; /* as the dataset calls it: the table's name or an alias */
    const PlanTable *table;
    Place place;
    JoinKind join; /* JOIN_NONE for the first input, and for the members of a union */
    const Expr *on;
} Input;

typedef struct Mapping {
    Place place;
    NameList targets; /* THIS[...]; empty where columns keep their names */

    /* Either columns of one input: all of them, those listed, or those not listed... */
    const char *input;
    NameList columns;
    bool exclude;
    /* ...each perhaps passed through `value`, where it is the bare column named `variable`... */
    const char *variable;
    /* ...or, with no input, one value for every target. */
    const Expr *value;

    Type type;              /* -DATATYPE; TYPE_UNKNOWN if there is none */
    bool internal, scratch; /* -INTERNAL and -VARIABLE */
} Mapping;

typedef struct Query {
    enum { QUERY_JOIN, QUERY_UNION, QUERY_UNION_ALL, QUERY_INLINE } kind;
    LIST(Input) inputs;
    const Expr *where;
    LIST(Mapping) mappings; /* never empty, except inline: "no mapping" is spelled out */
    Columns inline_columns;
    LIST(Exprs) inline_rows;
} Query;

typedef struct Refresh {
    const char *input;
    bool upserts, deletes;
} Refresh;

typedef struct DefaultValue {
    Name column;
    const Expr *value;
} DefaultValue;

typedef struct Dataset {
    enum { DATASET_PUBLIC, DATASET_PROTECTED, DATASET_PRIVATE } visibility;
    enum {
        DATASET_UPDATEABLE,
        DATASET_VERSIONED,
        DATASET_INLINE,
        DATASET_VIEW,
        DATASET_AGGREGATIONONLY
    } kind;
    const Query *query;       /* the only one, or ON FULL LOAD */
    bool phased;              /* with no `incremental`, frozen after its full load */
    const Query *incremental; /* INCREMENTAL LOAD */
    Columns schema;           /* types from a schema; its key is already in the PlanTable */
    NameList not_null;        /* the schema's columns with that mark, mapped or not */
    NameList group_by;
    LIST(DefaultValue) default_row;
    LIST(Refresh) refresh; /* empty: everything drives */
    bool no_propagation;   /* DISABLE DELETEPROPAGATION */
} Dataset;

/* The plan ------------------------------------------------------------------------------------ */

typedef enum TableKind { TABLE_SOURCE, TABLE_TRACK_SET, TABLE_DATASET } TableKind;

struct PlanTable {
    TableKind kind;
    size_t index;     /* in Plan.tables */
    const char *name; /* a dataset may share its name with a source */
    Place place;

    /* Canonical text that changes exactly when the table's meaning may: comments, layout and case
     * do not show in it; metadata, parameters' values, functions and DISABLE do. REQUIRED,
     * MAXDELETES and the definitions of its inputs are no part of it. */
    const char *definition;

    NameList key;     /* as declared; a dataset without one may still inherit one */
    const char *flag; /* DELETETYPE[SOFT[flag]]; NULL for hard deletes */
    Matches lists;    /* THEN DELETE or DELETESOURCE */
    DeleteLimit max_deletes;

    const Import *import;     /* TABLE_SOURCE */
    const PlanTable *tracked; /* TABLE_TRACK_SET: the source, which comes just before it */
    const Dataset *dataset;   /* TABLE_DATASET */
};

typedef struct Plan {
    LIST(const PlanTable *) tables; /* each after those that it reads */
    ScriptFiles files;              /* every file that was read, the main one first */
    Names params;                   /* NAME=VALUE, as given */
} Plan;

Names name_list_texts(Arena *arena, NameList names);

/* Whether `test` holds for `expr` or any expression inside it, windows included. Accepts NULL. */
bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, void *context), void *context);
/* Whether its value depends on the run's clock. Accepts NULL. */
bool expr_reads_clock(const Expr *expr);
/* As a script would write it, for people to read. Control characters are left as they are. */
const char *expr_spell(Arena *arena, const Expr *expr);

/* Whether some table has `table` as a delete list. */
bool plan_uses_as_list(const Plan *plan, const PlanTable *table);

bool plan_has_sender(const Plan *plan);

/* The link by which a table comes by its agency: the first that leads up to a table with an AGENCY.
 * NULL if there is none. */
const Match *plan_agency_link(const PlanTable *table);

/* Whether the guard weighs what one of a table's lists deletes. */
bool plan_weighs_list(const PlanTable *table, const Match *list);

/* The shortest chain of PARENT links from `table` up to `ancestor`. Empty if there is none. */
Matches plan_path_to_ancestor(Arena *arena, const PlanTable *table, const PlanTable *ancestor);
