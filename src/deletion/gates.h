/* What spares a row in spite of evidence. Each gives a template, about the row `t`, for the reason
 * why it is spared, or NULL. The guard, which spares a whole run, is in guard.h. */
#pragma once

#include "change/load.h"

/* The stability window. */
const char *gates_window(const Load *load);
/* The same for evidence against delivered rows too, where sparing must not let a row in or back. */
const char *gates_window_if_live(const Load *load);

/* The window, and a silent system that may still have the row. */
const char *gates_absence(const Load *load);

/* Counts the spared rows, and notes them in {verdicts}. */
EBB_CHECKED EbbStatus gates_report(Load *load);
