/* Time. A moment is UTC text of the form "2026-01-31 23:59:00.000000". */
#pragma once

#include "base/arena.h"

/* For checking expressions that will not be run. */
#define CLOCK_ANY_MOMENT "1970-01-01 00:00:00.000000"

const char *clock_now(Arena *arena);

/* Reads an ISO 8601 date, or date and time; one with no zone is UTC. NULL if it is neither. */
const char *clock_parse(Arena *arena, const char *text);

/* Seconds since some fixed point, for measuring. */
double clock_seconds(void);
void clock_sleep(double seconds);
