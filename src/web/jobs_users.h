/* The queue as one user sees it, and what that user may decide. A job is seen by whoever may see
 * its source. Only its owner applies it. A held one is approved by anyone who sees it and has the
 * right `approve`, and then runs with its owner's rights. */
#pragma once

#include "web/jobs.h"

typedef enum Decision { DECIDE_APPLY, DECIDE_APPROVE, DECIDE_DISCARD } Decision;

typedef enum Verdict {
    VERDICT_DONE,
    VERDICT_UNKNOWN,   /* there is no such job, as far as this user can see */
    VERDICT_FORBIDDEN, /* it is not this user's decision */
    VERDICT_LATE       /* the job is no longer as the user saw it */
} Verdict;

/* `preview` is the member of that name in the view that the user decided on. */
Verdict jobs_decide(Jobs *jobs, const User *user, const char *id, Decision decision,
                    const char *preview);

/* Waits up to `seconds` for the job to leave the queue, and adds its members to `view`. False if
 * the user can see no such job. */
bool jobs_view(Jobs *jobs, const User *user, const char *id, double seconds, Arena *arena,
               json_t *view);
/* Newest first, without their outcomes. */
json_t *jobs_list(Jobs *jobs, const User *user, Arena *arena);

/* A descriptor on the CSV of an undecided job's preview, or -1. */
int jobs_open_preview(Jobs *jobs, const User *user, const char *id, Arena *arena);
