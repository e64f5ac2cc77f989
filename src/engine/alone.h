/* An engine that writes to a small file starts with the calling thread alone, since handing a few
 * rows to another takes longer than the work. Whoever may have more work ends that. */
#pragma once

#include "engine/engine.h"

EBB_CHECKED EbbStatus alone_end(Engine *engine, EbbError *error);
/* The same, unless the `rows` that are delivered are few. */
EBB_CHECKED EbbStatus alone_end_for(Engine *engine, int64_t rows, EbbError *error);
