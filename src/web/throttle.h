/* A limit on failed attempts to sign in, for each name and each address. A name counts whether or
 * not a user has it. Times are seconds on one steady clock. The caller does the locking. */
#pragma once

#include "web/credentials.h"

enum {
    THROTTLE_SECONDS = 10 * 60,
    FAILURES_PER_NAME = 5,
    FAILURES_PER_ADDRESS = 30,
    THROTTLE_TALLIES = 4096,
};

typedef struct Tally {
    char subject[SECRET_SIZE]; /* a hash of the name or the address */
    int failures;
    double until; /* when they are forgotten */
} Tally;

/* Starts as {0}. */
typedef struct Throttle {
    Tally tallies[THROTTLE_TALLIES];
} Throttle;

/* The seconds until such an attempt is allowed; 0 if it is now. */
int throttle_wait(Throttle *throttle, const char *name, const char *address, double now);
void throttle_record(Throttle *throttle, const char *name, const char *address, bool success,
                     double now);
