/* Keeps a user from getting round RIGHTS in two steps: first putting a row where it may be deleted,
 * or will be, and then deleting it there. Such a record is `denied` whole. */
#pragma once

#include "deletion/link.h"

/* Takes the denied rows out of {changes}. Call it once the evidence against the table's parents is
 * in, and before any against its own rows. */
EBB_CHECKED EbbStatus moves_judge(Load *load, Links links);
