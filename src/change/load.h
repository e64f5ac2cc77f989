/* One source's passage through a run. load.sql describes the relations that the stages bind. */
#pragma once

#include "change/memory.h"
#include "expr/expr.h"
#include "intake/snapshot.h"
#include "warehouse/batch.h"

/* A work table that stages add to. Until one does, its name is bound to an empty relation. */
typedef struct Pile {
    const char *name;
    bool made;
    int64_t rows;
} Pile;

/* What this delivery says for one system. A source without SYSTEMS has one, with no name. */
typedef struct Voice {
    const char *system;
    enum {
        VOICE_MISSING,
        VOICE_NO_ROWS,
        VOICE_ROWS,
        VOICE_EMPTY,  /* declared so */
        VOICE_RETIRED /* declared empty in an earlier run, and so not silent now */
    } state;
    bool fewer_files;
} Voice;

typedef struct Load Load;

/* A run's sources, in the script's order. */
typedef LIST(Load) Loads;

struct Load {
    Loads all;
    Batch *batch;
    BatchTable *entry;
    const PlanTable *plan;
    const Import *import;
    Table *table;
    TableSummary *summary;
    Sql sql;
    SourceMemory memory;

    Snapshot *snapshot; /* NULL in a run that has no delivery */
    SnapshotFiles files;
    Likeness likeness;
    LIST(Voice) voices;
    int64_t records;
    bool partial;    /* unchanged rows were left on their server: see fetch.h */
    const char *odd; /* if its keys were listed, a relation of those that may have changed */

    Names carried; /* the columns that narrow relations have: those that decisions depend on */
    const char *looked_up; /* once kept: the delivered rows, with the columns that EXISTS reads */
    Names lacking;         /* columns that may have stored values, and that this delivery lacks */
    bool fresh;            /* this is the first load */
    bool claiming;        /* stored rows that the delivery repeats are recognised, and not staged */
    bool versions_differ; /* rows with different LUDs count as changed; {version} is then the LUD */
    bool merged;          /* several systems' rows have been ranked: see systems.h */
    bool barred;          /* protection or rights may have spared rows from its scope */
    bool bars;            /* some records are kept out, since they were erased: see keep_out.h */
    bool malformed; /* a lenient source had a record that could not be split into its fields */
    bool orderless, distinct; /* it is known that no directive, or no key twice, is staged */
    int64_t stored;           /* before the run, if that was counted */
    int64_t added;            /* rows that have been inserted in bulk since */
    int64_t unseen;           /* while claiming, how many stored rows were not recognised */
    int64_t loaded;           /* rows that a first load put straight into the table */
    int64_t outdated;         /* delivered rows that are older than what is stored */
    int64_t refused;          /* those, and the ones that the stability window froze */
    int64_t passed_over;      /* remembered versions that {changes} may hold: see passed_over.h */
    int64_t directives;       /* staged rows that order a deletion */
    int64_t followers;        /* rows that may return with their parents */

    Pile staged, changes, candidates, ignored, verdicts;
    int64_t rounds; /* how many times evidence has been looked for */
    int64_t last_fruitful_round;
};

/* For a track set, the load of its source. */
Load *loads_find(Loads loads, const PlanTable *table);

void load_init(Load *load, Batch *batch, BatchTable *entry);

/* Binds the names that depend on the table's columns. Call it whenever those change. */
void load_bind(Load *load);

bool load_has_systems(const Load *load);
bool load_has_directives(const Load *load);
/* Whether the run's user lacks one of the rights that the table names. */
bool load_is_restricted(const Load *load);
/* How many systems are in this state. */
size_t load_voices(const Load *load, int state);
/* Whether some system delivered rows or is declared empty, so that absence can be seen. */
bool load_speaks(const Load *load);
bool load_has_silent_system(const Load *load);

/* The table's column `name`, unless there is none or it has had no value yet. */
const Column *load_typed_column(const Load *load, const char *name);

/* The table's columns under `alias`, for expressions and matches. */
ExprTable load_expr_table(const Load *load, const char *alias);
/* A condition on the row `t`, which may be NULL. */
const char *load_condition(const Load *load, const Expr *condition);

/* Adds a query's rows to a pile. `added` may be NULL. */
EBB_CHECKED EbbStatus load_add(Load *load, Pile *pile, const char *query, int64_t *added);

/* Adds stored rows to {changes}, unless they are there, so that they can return.
 * `rows` is a template that gives key, _ebb_back, _ebb_parent_table and _ebb_parent_key. */
EBB_CHECKED EbbStatus load_bring(Load *load, const char *rows, int64_t *added);
/* The same for rows that do not return: `keys` is a relation of keys, none of them twice. */
EBB_CHECKED EbbStatus load_fetch(Load *load, const char *keys);
