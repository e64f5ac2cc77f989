/* A mistyped agency makes every record another agency's, which only denials would show. */
#pragma once

#include "run/run.h"

/* Notes it in the summary if the user was denied something, and no project has the user's agency.
 */
EBB_CHECKED EbbStatus agency_note(const Run *run);
