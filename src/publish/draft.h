/* A folder of private files, or one such file, that appears whole or not at all. */
#pragma once

#include "base/names.h"

typedef struct Draft {
    Arena *arena;
    const char *target; /* as the user named it */
    const char *path;   /* the same, resolved */
    const char *folder; /* where the files are written meanwhile; NULL once they are published */
    const char *file;   /* the one file in it that is the target; NULL if the folder is */
} Draft;

/* Fails unless `target` is new or an empty folder. Discard the draft even if this fails. */
EBB_CHECKED EbbStatus draft_begin(Draft *draft, Arena *arena, const char *target, EbbError *error);

/* For one file, named as the target's last part, which replaces any that is there. */
EBB_CHECKED EbbStatus draft_begin_file(Draft *draft, Arena *arena, const char *target,
                                       EbbError *error);

/* Creates the file `name`, a relative path that stays inside the draft, with any folders it needs.
 * The stream takes UTF-8, in whole characters, and writes `encoding` (NULL for UTF-8). Closing it
 * puts the file on disk. */
EBB_CHECKED EbbStatus draft_create(const Draft *draft, const char *name, const char *encoding,
                                   FILE **file, EbbError *error);

/* As draft_create, for a file that someone else writes at `path`, and then has synced. */
EBB_CHECKED EbbStatus draft_reserve(const Draft *draft, const char *name, const char **path,
                                    EbbError *error);
EBB_CHECKED EbbStatus draft_sync(const char *path, EbbError *error);

EBB_CHECKED EbbStatus draft_publish(Draft *draft, EbbError *error);
/* Removes whatever has not been published. */
void draft_discard(Draft *draft);
