/* The one table of evidence that rows should go. Each kind of evidence adds to it, and the gates
 * mark the rows that they spare. The first unspared evidence against a key is its reason. */
#pragma once

#include "change/load.h"

typedef struct Evidence {
    const char *reason;
    /* A template for the rows. It gives {subject}, then {plainly} or the same columns. */
    const char *query;
    /* A template for why the row `t` is spared, or NULL: see gates.h. */
    const char *gate;
} Evidence;

/* Which rows evidence is looked for among. */
typedef enum Subjects {
    SUBJECTS_ALL,      /* those that will be live, and those that a parent's return could revive */
    SUBJECTS_STANDING, /* only the former */
    SUBJECTS_ARRIVING  /* only those of the former that this run brings or changes */
} Subjects;

/* Binds, besides an empty {candidates}:
 *
 *   {subject}   what evidence tells of the row `t`
 *   {doomed}    the candidates that no gate spared
 *   {standing}  whether the change `t` leaves a live row, unless it is doomed */
void candidates_bind(Load *load);

/* Binds {returning} to the changes that bring a dead row back, unless it is doomed. */
void candidates_bind_returning(Load *load);

/* Binds {plainly}: the rest of what evidence tells, if it takes effect now. `cause` is a template.
 */
void candidates_cause(Load *load, const char *cause);

EBB_CHECKED EbbStatus candidates_add(Load *load, Evidence evidence, int64_t *added);
/* The same for a query over {subjects}, which stands for the stored rows and then for the changes.
 */
EBB_CHECKED EbbStatus candidates_add_among(Load *load, Subjects subjects, Evidence evidence,
                                           int64_t *added);

/* A relation of the rows that will be live, as far as the evidence so far tells. */
const char *candidates_survivors(const Load *load);
/* A relation of all rows, live or not, with their new values. */
const char *candidates_everyone(const Load *load);
