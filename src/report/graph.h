/* A plan's lineage: its arrows, and a Mermaid flowchart of them. */
#pragma once

#include "base/text.h"
#include "script/plan.h"

typedef struct GraphArrow {
    const PlanTable *from;
    bool evidence;      /* it carries evidence for deletions, and not rows */
    const char *label;  /* or NULL */
    const char *reason; /* the journal's, for a deletion that comes along it; NULL if none can */
} GraphArrow;

typedef LIST(GraphArrow) GraphArrows;

/* Those that point at `table`, each once. */
GraphArrows graph_arrows(Arena *arena, const PlanTable *table);

void graph_draw(Text *text, const Plan *plan);
