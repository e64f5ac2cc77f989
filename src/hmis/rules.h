/* The bundled rules, and the plan that they make together with the owner's own script. */
#pragma once

#include "run/run.h"

/* The rules alone, with their parameters' defaults. */
EBB_CHECKED EbbStatus rules_parse(Problems *problems, Plan *plan, EbbError *error);

/* Sets run->plan to the rules with `params`, followed by the script that --script names or, without
 * it, the one among `kept`, the last import's files. */
EBB_CHECKED EbbStatus rules_plan(Run *run, ScriptFiles kept, Names params);

/* How the rules read one of an export's files, such as "Client". */
const Source *rules_source(const Plan *plan, const char *name);
