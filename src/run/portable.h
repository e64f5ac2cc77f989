/* What a script may not ask of the engine that holds its warehouse. The functions that an engine
 * lacks are refused where expressions are compiled. */
#pragma once

#include "script/problems.h"

/* Adds a problem for each such thing, if `options->db` is in Trino. */
void portable_check(const Plan *plan, const EbbOptions *options, Problems *problems);

/* The same, and for each TABLE if it is not; then fails if there is any problem. */
EBB_CHECKED EbbStatus portable_require(const Plan *plan, const EbbOptions *options,
                                       Problems *problems, EbbError *error);
