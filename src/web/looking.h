/* Visiting the run that a request's address names. */
#pragma once

#include "report/run_log.h"
#include "web/request.h"

/* `options` are the reading's own, and it may add filters to them. */
typedef EbbStatus (*RunVisitor)(Request *request, const Reading *reading, const LoggedRun *run,
                                EbbOptions *options);

/* As `visit`. A run that the user may not see gets the same reply as one that does not exist. */
bool looking_at_run(Request *request, RunVisitor visitor);
