/* A record's fingerprint, which the scan takes and the reader checks. */
#pragma once

#include "intake/hash.h"
#include "intake/records.h"

/* Where the delimiter before the last field is, if that field is plain ASCII, perhaps in quotes. */
static inline bool record_drop_field(const char *bytes, size_t *length, char delimiter) {
    const size_t end = *length;
    size_t at = end;
    size_t quotes = 0;
    for (; at > 0 && bytes[at - 1] != delimiter; at--) {
        if ((signed char)bytes[at - 1] < ' ') {
            return false;
        }
        quotes += bytes[at - 1] == '"';
    }
    *length = at - 1;
    return at > 0 && (quotes == 0 || (quotes == 2 && bytes[at] == '"' && bytes[end - 1] == '"'));
}

/* Incidental fields at the end are left out. What remains ends where they began, so a record with a
 * field too many or too few gets another fingerprint. */
static inline Fingerprint record_print(const Part *part, const char *bytes, size_t length) {
    size_t covered = length;
    uint64_t seed = part->seed;
    for (size_t i = 0; i < part->incidental; i++) {
        if (!record_drop_field(bytes, &covered, part->layout.splitter.delimiter)) {
            covered = length;
            seed = ~seed;
            break;
        }
    }
    return hash_print(bytes, covered, seed);
}
