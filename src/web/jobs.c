#include "web/jobs.h"

#include "base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    PREVIEW_SECONDS = 2 * 60 * 60,
    HELD_SECONDS = 72 * 60 * 60,
    REMEMBERED_SECONDS = 24 * 60 * 60,
    SWEEP_SECONDS = 60,
};

/* Between two jobs, long enough for a command that is waiting for the warehouse to get it. */
static const double PAUSE_SECONDS = 0.12;

static void free_job(Job *job) {
    json_decref(job->outcome);
    arena_free(&job->arena);
    free(job);
}

static void unlink_job(Jobs *jobs, const Job *job) {
    Job **link = &jobs->newest;
    while (*link != job) {
        link = &(*link)->older;
    }
    *link = job->older;
}

static EbbStatus admit(Jobs *jobs, Job *job, EbbError *error) {
    int open = 0;
    for (const Job *other = jobs->newest; other; other = other->older) {
        open += other->state < JOB_APPLIED && strcmp(other->task.user, job->task.user) == 0;
    }
    if (open >= OPEN_JOBS_PER_USER) {
        return FAIL_USAGE(
            error, "You have %d uploads or restores open. Apply or discard one first.", open);
    }
    if (mkdir(job->task.folder, 0700) != 0) {
        return FAIL(error, "cannot make a folder for the upload: %s", strerror(errno));
    }
    job->older = jobs->newest;
    jobs->newest = job;
    return EBB_OK;
}

EbbStatus jobs_open(Jobs *jobs, const User *user, Job **opened, EbbError *error) {
    Job *job = calloc(1, sizeof *job);
    if (!job) {
        return FAIL_MEMORY(error);
    }
    char secret[SECRET_SIZE];
    credential_random(secret);
    memcpy(job->id, secret, JOB_ID_SIZE - 1);
    credential_random(job->task.secret);
    job->created_at = arena_format(&job->arena, "%.19s", clock_now(&job->arena));
    job->task.user = arena_string(&job->arena, user->name);
    job->task.folder = arena_format(&job->arena, "%s/%s", jobs->depot->path, job->id);
    EbbStatus status = arena_check(&job->arena, error);
    if (status == EBB_OK) {
        pthread_mutex_lock(&jobs->mutex);
        status = admit(jobs, job, error);
        pthread_mutex_unlock(&jobs->mutex);
    }
    if (status != EBB_OK) {
        free_job(job);
        return status;
    }
    *opened = job;
    return EBB_OK;
}

void jobs_enqueue(Jobs *jobs, Job *job, bool dry_run) {
    job->state = JOB_QUEUED;
    job->dry_run = dry_run;
    job->ticket = ++jobs->tickets;
    pthread_cond_broadcast(&jobs->moved);
}

void jobs_submit(Jobs *jobs, Job *job, bool preview) {
    pthread_mutex_lock(&jobs->mutex);
    if (job->arena.failed) {
        jobs_settle(jobs, job, JOB_FAILED, "out of memory");
    } else {
        jobs_enqueue(jobs, job, preview);
    }
    pthread_mutex_unlock(&jobs->mutex);
}

void jobs_abandon(Jobs *jobs, Job *job) {
    depot_remove(job->task.folder);
    pthread_mutex_lock(&jobs->mutex);
    unlink_job(jobs, job);
    pthread_mutex_unlock(&jobs->mutex);
    free_job(job);
}

void jobs_settle(Jobs *jobs, Job *job, JobState state, const char *message) {
    job->state = state;
    job->settled_at = clock_seconds();
    job->message = message ? arena_string(&job->arena, message) : NULL;
    if (state >= JOB_APPLIED) {
        depot_remove(job->task.folder);
    }
    if (state > JOB_APPLIED) {
        json_decref(job->outcome);
        job->outcome = NULL;
    }
    pthread_cond_broadcast(&jobs->moved);
}

/* The erased record may be in the job's files, its preview, its title or its error. */
static void follow_erasure(Jobs *jobs, Job *job) {
    const int64_t erasure = accounts_latest_erasure(jobs->accounts, job->task.source);
    if (job->state < JOB_PREVIEWED || erasure <= job->erasure) {
        return;
    }
    job->erasure = erasure;
    job->message_is_shared = false;
    job->task.title = job->task.kind == TASK_RESTORE_ROW ? "Restore a record" : job->task.title;
    json_decref(job->outcome);
    job->outcome = NULL;
    if (job_is_undecided(job)) {
        jobs_settle(jobs, job, JOB_DISCARDED,
                    "A record was erased while it waited, and may have been in it. Send it again.");
    } else if (job->state == JOB_FAILED) {
        job->message = "The cause is no longer kept, since it may have quoted an erased record.";
    }
}

/* Discards the jobs that nobody has decided on in time, and forgets old ones. */
static void sweep(Jobs *jobs) {
    for (Job *job = jobs->newest, *older; job; job = older) {
        follow_erasure(jobs, job);
        const double age = clock_seconds() - job->settled_at;
        older = job->older;
        if (job_is_undecided(job) &&
            age > (job->state == JOB_HELD ? HELD_SECONDS : PREVIEW_SECONDS)) {
            jobs_settle(jobs, job, JOB_DISCARDED, "Nobody decided on it in time.");
        } else if (job->state >= JOB_APPLIED && age > REMEMBERED_SECONDS) {
            unlink_job(jobs, job);
            free_job(job);
        }
    }
}

void jobs_sweep(Jobs *jobs) {
    pthread_mutex_lock(&jobs->mutex);
    sweep(jobs);
    pthread_mutex_unlock(&jobs->mutex);
}

static Job *next_in_queue(const Jobs *jobs) {
    Job *next = NULL;
    for (Job *job = jobs->newest; job; job = job->older) {
        if (job->state == JOB_QUEUED && (!next || job->ticket < next->ticket)) {
            next = job;
        }
    }
    return next;
}

typedef struct Watch {
    Jobs *jobs;
    Job *job;
} Watch;

static bool on_progress(void *context, const char *activity, double fraction) {
    const Watch *watch = context;
    Job *job = watch->job;
    pthread_mutex_lock(&watch->jobs->mutex);
    if (*activity) {
        snprintf(job->activity, sizeof job->activity, "%s", activity);
        job->fraction = fraction;
    }
    const bool wanted = !watch->jobs->stopping && !job->cancelled;
    pthread_mutex_unlock(&watch->jobs->mutex);
    return wanted;
}

static void conclude(Jobs *jobs, Job *job, const Work *work) {
    json_decref(job->outcome);
    job->outcome = work->outcome;
    job->approver = work->status == EBB_OK ? job->approver : NULL;
    if (work->status == EBB_OK && !work->dry_run) {
        job->run = work->run;
        jobs_settle(jobs, job, JOB_APPLIED, NULL);
    } else if (job->cancelled) {
        jobs_settle(jobs, job, JOB_DISCARDED, NULL);
    } else if (work->differs) {
        job->changed = true;
        jobs_enqueue(jobs, job, true);
    } else if (work->status == EBB_OK || work->status == EBB_HELD) {
        memcpy(job->digest, work->digest, sizeof job->digest);
        memcpy(job->token, work->held_token, sizeof job->token);
        job->run = work->dry_run ? job->run : work->run;
        jobs_settle(jobs, job, *job->token && job->run ? JOB_HELD : JOB_PREVIEWED, NULL);
    } else {
        job->message_is_shared = work->error_is_shared;
        jobs_settle(jobs, job, JOB_FAILED, work->error.message);
    }
}

/* Lets go of the mutex meanwhile. A job waits for the warehouse for as long as it takes. */
static void perform(Jobs *jobs, Job *job) {
    Work work = {.task = &job->task,
                 .dry_run = job->dry_run,
                 .expected = !job->dry_run && *job->digest ? job->digest : NULL,
                 .token = job->approver ? job->token : NULL,
                 .approver = job->approver};
    EbbOptions options = *jobs->options;
    options.wait = INT32_MAX;
    ebb_options_on_progress(&options, on_progress, &(Watch){jobs, job});
    job->state = JOB_WORKING;
    job->fraction = -1;
    snprintf(job->activity, sizeof job->activity, "Starting");
    pthread_mutex_unlock(&jobs->mutex);

    Turn turn = {.lengthy = true};
    turns_take(jobs->turns, &turn, 0);
    work_perform(&work, &options, jobs->accounts);
    const int64_t erasure = accounts_latest_erasure(jobs->accounts, job->task.source);
    turns_leave(jobs->turns, &turn);

    pthread_mutex_lock(&jobs->mutex);
    job->erasure = erasure;
    conclude(jobs, job, &work);
}

static void *work_through_queue(void *context) {
    Jobs *jobs = context;
    double free_at = 0;
    pthread_mutex_lock(&jobs->mutex);
    while (!jobs->stopping) {
        sweep(jobs);
        Job *job = next_in_queue(jobs);
        if (job && clock_seconds() >= free_at) {
            perform(jobs, job);
            free_at = clock_seconds() + PAUSE_SECONDS;
        } else {
            wait_until(&jobs->moved, &jobs->mutex, job ? free_at : clock_seconds() + SWEEP_SECONDS);
        }
    }
    pthread_mutex_unlock(&jobs->mutex);
    return NULL;
}

EbbStatus jobs_start(Jobs *jobs, EbbError *error) {
    pthread_mutex_init(&jobs->mutex, NULL);
    pthread_cond_init(&jobs->moved, NULL);
    const int failure = pthread_create(&jobs->worker, NULL, work_through_queue, jobs);
    jobs->started = failure == 0;
    return failure ? FAIL(error, "cannot start a thread: %s", strerror(failure)) : EBB_OK;
}

void jobs_stop(Jobs *jobs) {
    if (jobs->started) {
        pthread_mutex_lock(&jobs->mutex);
        jobs->stopping = true;
        pthread_cond_broadcast(&jobs->moved);
        pthread_mutex_unlock(&jobs->mutex);
        pthread_join(jobs->worker, NULL);
    }
}

void jobs_free(Jobs *jobs) {
    for (Job *job; (job = jobs->newest);) {
        jobs->newest = job->older;
        free_job(job);
    }
}
