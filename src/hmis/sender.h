/* A source belongs to one sending system, since another's IDs would collide with its own. */
#pragma once

#include "hmis/cover.h"

/* Remembers who sends the run's source. Without --rebind, fails if that was someone else, or if
 * names were hashed in another way. */
EBB_CHECKED EbbStatus sender_bind(const Batch *batch, const Cover *cover);
