/* A delivery whose files are sheets that the program itself has written. */
#pragma once

#include "intake/delivery.h"
#include "intake/format/convert.h"

/* Starts with no files. It counts as a folder called `path`, the file that it is made from. */
EBB_CHECKED EbbStatus made_open(const EbbOptions *options, const char *path, Delivery **delivery,
                                EbbError *error);

/* Starts NAME.csv with its header. Without a `spool`, it goes to the delivery's own, which takes
 * one sheet at a time. A failure is remembered by the sheet. */
Sheet made_start(Delivery *delivery, const char *name, Names header, Spool *spool, EbbError *error);

/* Frees the sheet and, if `status` is EBB_OK, adds it to the delivery. */
EBB_CHECKED EbbStatus made_finish(Delivery *delivery, Sheet *sheet, EbbStatus status);
