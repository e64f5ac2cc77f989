/* What a run did, as it is told to the caller and kept in ebb.runs. */
#pragma once

#include "base/names.h"

enum { ACTION_COUNT = EBB_IGNORED + 1 };

/* So many rows were deleted, restored or ignored for one of the journal's reasons. */
typedef struct ReasonCount {
    EbbAction action;
    const char *reason;
    int64_t count;
} ReasonCount;

typedef struct TableSummary {
    const char *name;
    bool dataset;
    bool view; /* a dataset that is a view has no counts of its own */
    int64_t counts[ACTION_COUNT];
    LIST(ReasonCount) reasons;
    int64_t spared;   /* by a silent system or the stability window */
    int64_t kept_out; /* delivered, but listed or under a deleted parent */
    int64_t orphans;  /* loaded, though their parent was never seen */
    int64_t missing;  /* not delivered, and in the scope that --replace would delete */
    int64_t records;  /* delivered */
    int64_t parsed;   /* of those, how many were not recognised by their fingerprints */
    Names sample;     /* a few of the deleted keys, fit to print */
    Names notes;      /* whole sentences */
} TableSummary;

/* One of the guard's objections. */
typedef struct Hold {
    const char *table;
    const char *why; /* a whole sentence */
    Names sample;    /* a few of the keys that would go, fit to print */
} Hold;

struct EbbSummary {
    Arena arena; /* the run's */
    int64_t run;
    bool dry_run;
    const char *token; /* set if, and only if, the run is held */
    LIST(TableSummary *) tables;
    LIST(Hold) holds;
    Names notes; /* about the run as a whole, such as the script's warnings */
};

/* As the journal spells it. */
const char *summary_action_name(EbbAction action);
/* Counts rows under `action`, which is spelled as in the journal. `reason` may be NULL. */
void summary_count(Arena *arena, TableSummary *table, const char *action, const char *reason,
                   int64_t count);
/* How many rows were deleted for this reason. */
int64_t summary_deleted(const TableSummary *table, const char *reason);
void summary_note(Arena *arena, TableSummary *table, const char *format, ...) PRINTF(3, 4);

/* One line of JSON. */
const char *summary_json(Arena *arena, const EbbSummary *summary);
