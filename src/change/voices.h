/* What a delivery says for a source, before any row is looked at: which systems spoke, and whether
 * their files have the columns that they must. */
#pragma once

#include "change/load.h"
#include "intake/postgres/table.h"

/* Opens the source's files, and fails if what is there, or is not, forbids the run. */
EBB_CHECKED EbbStatus voices_hear(Load *load, Delivery *delivery, Remotes remotes);

/* Whether an item of --empty names this source, or one of its systems. */
bool voices_named(const Load *load, const char *item);

/* Binds {speaks}, a condition that the system holding row `t` is not silent; {declared_empty}, that
 * it is empty; {feed_system}, the system of the record `t`; {files}, the delivery's files by
 * _ebb_file; and {delivery}, a text that names them. */
void voices_bind(Load *load);

/* Remembers this delivery's headers and numbers of files, for the next to be compared with. */
void voices_remember(Load *load);
