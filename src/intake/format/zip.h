/* The files of a zip archive. Their names are only ever compared, never given to the file system.
 */
#pragma once

#include "intake/input.h"

typedef LIST(InputFile) InputFiles;

/* Unpacks and checks all of `archive`, a file on disk, into `spool`. Adds each file to `members`,
 * with the archive's path, a slash and its own as its path. */
EBB_CHECKED EbbStatus zip_unpack(const EbbOptions *options, Arena *arena, const InputFile *archive,
                                 Spool *spool, InputFiles *members, EbbError *error);
