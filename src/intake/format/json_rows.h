/* JSON Lines as rows. A line need not have every column, so the header is all the keys in the file.
 * To know them all would take parsing every line; they are learnt only as far as they are needed.
 */
#pragma once

#include "intake/scan/reader.h"

/* Learns the keys of each file's first lines. */
EBB_CHECKED EbbStatus json_rows_sample(Snapshot *snapshot, EbbError *error);
/* Learns the keys of all pending lines. */
EBB_CHECKED EbbStatus json_rows_learn(Snapshot *snapshot, EbbError *error);

/* Splits a row of the reader's batch. A key not yet learnt is passed over, and noted in the reader.
 */
EBB_CHECKED EbbStatus json_rows_split(Reader *reader, size_t row, EbbError *error);
