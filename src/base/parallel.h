/* Numbered tasks on all cores. The calling thread works too, and alone reports progress. */
#pragma once

#include "base/options.h"

/* `worker` is below parallel_workers, and no two tasks with the same one run at once. */
typedef EbbStatus (*ParallelTask)(void *context, size_t worker, size_t task, EbbError *error);

/* At least 1. */
size_t parallel_workers(const EbbOptions *options, size_t tasks);

/* Starts tasks in order until one fails. The error is that of the lowest task that fails, however
 * the threads are scheduled. */
EBB_CHECKED EbbStatus parallel_run(const EbbOptions *options, const char *activity, size_t tasks,
                                   ParallelTask run, void *context, EbbError *error);
