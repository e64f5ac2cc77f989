/* Running small statements on the calling thread. Handing their few rows to another thread takes
 * longer than the work. */
#pragma once

#include "engine/engine.h"

/* Has an effect only if the `rows` to be delivered are few, and the warehouse is a small file. */
EBB_CHECKED EbbStatus alone_begin(Engine *engine, int64_t rows, EbbError *error);
EBB_CHECKED EbbStatus alone_end(Engine *engine, EbbError *error);
