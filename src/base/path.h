/* File names. */
#pragma once

#include "base/arena.h"

/* The absolute path, without links, of a file that need not exist yet, though its folder must.
 * NULL, with errno set, otherwise. */
const char *path_resolve(Arena *arena, const char *path);

/* All before the last slash: "." if there is none. */
const char *path_folder(Arena *arena, const char *path);
/* All after the last slash. */
const char *path_base(const char *path);

/* How to reach `path` from `folder`. Both are resolved already. */
const char *path_relative(Arena *arena, const char *folder, const char *path);

/* Gives a finished file its name, unless that is taken. False, with errno set, on failure. The
 * draft's name may remain. */
bool path_publish(const char *draft, const char *path);

/* Whether there is a name before `ending`, which matches in any case. */
bool path_has_ending(const char *path, const char *ending);
