#include "web/throttle.h"

#include <math.h>
#include <string.h>

enum { COMPARED_BYTES = 256 };

/* The subject's tally. If it has none, it takes a free one or else the one with the fewest
 * failures, so that a flood of other names cannot push a blocked one out. Without `adding`, the
 * result may be NULL. Names match in any case. */
static Tally *find(Throttle *throttle, char kind, const char *text, bool adding, double now) {
    char folded[COMPARED_BYTES] = {kind}, subject[SECRET_SIZE];
    for (size_t i = 0; text[i] && i + 2 < sizeof folded; i++) {
        folded[i + 1] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] | 0x20 : text[i]);
    }
    credential_hash(folded, NULL, subject);
    Tally *least = throttle->tallies;
    for (Tally *tally = least; tally < throttle->tallies + THROTTLE_TALLIES; tally++) {
        tally->failures = now < tally->until ? tally->failures : 0;
        if (strcmp(tally->subject, subject) == 0) {
            return tally;
        }
        least = tally->failures < least->failures ? tally : least;
    }
    if (!adding) {
        return NULL;
    }
    *least = (Tally){0};
    memcpy(least->subject, subject, sizeof subject);
    return least;
}

static double blocked_until(const Tally *tally, int limit) {
    return tally && tally->failures >= limit ? tally->until : 0;
}

int throttle_wait(Throttle *throttle, const char *name, const char *address, double now) {
    const double until =
        fmax(blocked_until(find(throttle, 'n', name, false, now), FAILURES_PER_NAME),
             blocked_until(find(throttle, 'a', address, false, now), FAILURES_PER_ADDRESS));
    return until > now ? (int)ceil(until - now) : 0;
}

static void add_failure(Tally *tally, double now) {
    tally->until = tally->failures++ == 0 ? now + THROTTLE_SECONDS : tally->until;
}

void throttle_record(Throttle *throttle, const char *name, const char *address, bool success,
                     double now) {
    Tally *by_name = find(throttle, 'n', name, !success, now);
    if (!success) {
        add_failure(by_name, now);
        add_failure(find(throttle, 'a', address, true, now), now);
    } else if (by_name) {
        by_name->failures = 0;
    }
}
