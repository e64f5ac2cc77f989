/* Script text in, checked plan out. Each function fails if `problems` then holds an error. The plan
 * lives in the problems' arena; after an error it holds the tables that could be understood. */
#pragma once

#include "script/problems.h"

/* Reads sources.hrf beside `path` if it is there, then `path` and whatever it includes. */
EBB_CHECKED EbbStatus script_load(const char *path, Names params, Problems *problems, Plan *plan,
                                  EbbError *error);

/* The same from texts, such as an earlier plan's `files`, without touching the file system. */
EBB_CHECKED EbbStatus script_parse(ScriptFiles files, Names params, Problems *problems, Plan *plan,
                                   EbbError *error);

/* A script at `path` that builds on `base`, which is read first, in place of sources.hrf. To parse
 * it again from its `files`, the base must have that name. */
EBB_CHECKED EbbStatus script_load_over(const ScriptFile *base, const char *path, Names params,
                                       Problems *problems, Plan *plan, EbbError *error);

/* The script that `ebb sync` stands for: a REQUIRED, tracked import of `table` with the options
 * key, soft and column, and a public dataset of the same name. Any names work in it. */
EBB_CHECKED EbbStatus script_for_sync(const char *table, const EbbOptions *options,
                                      Problems *problems, Plan *plan, EbbError *error);

/* A condition on bare column names, such as the option "where". */
EBB_CHECKED EbbStatus script_parse_condition(const char *text, Problems *problems,
                                             const Expr **condition, EbbError *error);
