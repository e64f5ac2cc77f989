/* Values that ascend are distinct, which is far cheaper to see. Each thread follows its own part of
 * a file, and the parts are joined afterwards. */
#pragma once

#include "intake/value/cell.h"

/* Starts as {0}. */
typedef struct Range {
    Int128 first, last;
    bool any;
} Range;

/* False unless `value` is above all that is in the range. */
static inline bool range_extend(Range *range, Int128 value) {
    const bool ascends = !range->any || range->last < value;
    range->first = range->any ? range->first : value;
    range->last = value;
    range->any = true;
    return ascends;
}

/* Whether each range lies above those before it. */
static inline bool ranges_ascend(const Range *ranges, size_t count) {
    const Range *before = NULL;
    for (const Range *range = ranges; range < ranges + count; range++) {
        if (range->any && before && before->last >= range->first) {
            return false;
        }
        before = range->any ? range : before;
    }
    return true;
}
