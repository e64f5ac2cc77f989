/* HMIS XML, turned into the files that the same export would have as CSV. */
#pragma once

#include "run/run.h"

/* Whether `path` is a file that starts like an XML document. */
bool xml_is_document(const char *path);

/* Sets run->delivery to a delivery with Export.csv, Client.csv and so on, in whole rows.
 *
 * The warehouse is open and its transaction begun, but no table has been touched, and those of a
 * first import do not exist yet. run->plan is the rules with their parameters' defaults, which
 * gives each file's key and columns, and run->batch.sender names the source. */
EBB_CHECKED EbbStatus xml_deliver(Run *run, const char *path);
