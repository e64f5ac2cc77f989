/* A plan's lineage as a Mermaid flowchart. */
#pragma once

#include "base/text.h"
#include "script/plan.h"

void graph_draw(Text *text, const Plan *plan);
