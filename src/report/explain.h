/* A plan's deletion rules in plain words. */
#pragma once

#include "base/text.h"
#include "script/plan.h"

/* A heading, then what can delete the table's rows, what spares them, and the effect. */
void explain_table(Text *text, const Plan *plan, const PlanTable *table);

/* Only the sentences on what can delete or spare rows. Control characters are left as they are. */
Names explain_deletes(Arena *arena, const PlanTable *table);

/* What a table is, such as "source" or "private versioned dataset". */
const char *explain_kind(Arena *arena, const PlanTable *table);

/* Whether deletions in one of a dataset's inputs reach the dataset. */
bool explain_propagates(const PlanTable *table, const Input *input);
