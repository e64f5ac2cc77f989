/* The queue of uploads and restores. One thread works through it, in order.
 *
 *   receiving -> queued -> working -> applied, or failed
 *                                  -> previewed -> queued again by `apply` or `approve`
 *                                  -> held      -> queued again by `approve`
 *
 * A job's files are removed as soon as it is applied, failed or discarded, which a job is if nobody
 * decides on it in time, or if a record of its source is erased. Jobs live in memory: the lasting
 * record is ebb.runs. */
#pragma once

#include "web/depot.h"
#include "web/turns.h"
#include "web/work.h"

enum { JOB_ID_SIZE = 17, OPEN_JOBS_PER_USER = 8 };

typedef enum JobState {
    JOB_RECEIVING,
    JOB_QUEUED,
    JOB_WORKING,
    JOB_PREVIEWED,
    JOB_HELD,
    JOB_APPLIED,
    JOB_FAILED,
    JOB_DISCARDED
} JobState;

typedef struct Job {
    /* While it is receiving, these belong to whoever opened it. Afterwards only an erasure
     * changes them, under the mutex. */
    Arena arena;
    Task task;
    char id[JOB_ID_SIZE];
    const char *created_at;

    /* The rest is guarded by the queue's mutex. */
    struct Job *older;
    JobState state;
    int64_t ticket; /* its place in the queue */
    bool dry_run;   /* what it is queued for */
    bool cancelled;
    bool changed; /* it was previewed again, because it would no longer do what had been seen */
    const char *approver;
    char digest[SECRET_SIZE], token[SECRET_SIZE]; /* empty if there is none */
    int64_t run;                                  /* that recorded it, as held or applied */
    char activity[128];
    double fraction;
    double settled_at;
    const char *message;    /* why it failed or was discarded */
    bool message_is_shared; /* it may quote any source's rows */
    json_t *outcome;
    int64_t erasure; /* the latest that could concern it, when it was last worked on */
} Job;

typedef struct Jobs {
    const EbbOptions *options;
    const Depot *depot;
    Turns *turns;
    Accounts *accounts;

    pthread_mutex_t mutex;
    pthread_cond_t moved;
    pthread_t worker;
    bool started, stopping;
    Job *newest;
    int64_t tickets;
} Jobs;

/* The first four members are set already. */
EBB_CHECKED EbbStatus jobs_start(Jobs *jobs, EbbError *error);
/* Abandons the run under way, if any, and wakes whoever waits for a job. */
void jobs_stop(Jobs *jobs);
void jobs_free(Jobs *jobs);

/* Call it when the accounts have been read again: they may tell of an erasure. */
void jobs_sweep(Jobs *jobs);

/* A job with a folder of its own, for the caller to describe and then submit or abandon. Gives
 * EBB_USAGE if the user has too many open jobs. */
EBB_CHECKED EbbStatus jobs_open(Jobs *jobs, const User *user, Job **job, EbbError *error);
void jobs_submit(Jobs *jobs, Job *job, bool preview);
void jobs_abandon(Jobs *jobs, Job *job);

/* For jobs_users.c, with the mutex held. */
void jobs_enqueue(Jobs *jobs, Job *job, bool dry_run);
void jobs_settle(Jobs *jobs, Job *job, JobState state, const char *message);
static inline bool job_is_busy(const Job *job) {
    return job->state == JOB_QUEUED || job->state == JOB_WORKING;
}
static inline bool job_is_undecided(const Job *job) {
    return job->state == JOB_PREVIEWED || job->state == JOB_HELD;
}
