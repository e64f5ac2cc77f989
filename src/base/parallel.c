/* Workers draw task numbers from one counter. A task that has been drawn always runs to its end,
 * so every task below a failed one has its say, and the lowest failure is the same on every run. */
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct Job {
    const EbbOptions *options;
    const char *activity;
    size_t tasks;
    ParallelTask run;
    void *context;
    atomic_size_t next;
} Job;

typedef struct Worker {
    Job *job;
    size_t number;
    pthread_t thread;
    size_t task; /* the last one that it drew */
    EbbStatus status;
    EbbError error;
} Worker;

size_t parallel_workers(const EbbOptions *options, size_t tasks) {
    const size_t threads = (size_t)options->threads;
    const size_t workers = threads < tasks ? threads : tasks;
    return workers ? workers : 1;
}

static void *work(void *argument) {
    Worker *worker = argument;
    Job *job = worker->job;
    while ((worker->task = atomic_fetch_add(&job->next, 1)) < job->tasks) {
        worker->status = job->run(job->context, worker->number, worker->task, &worker->error);
        if (worker->status == EBB_OK && worker->number == 0) {
            const double done = (double)worker->task / (double)job->tasks;
            worker->status = options_progress(job->options, job->activity, done, &worker->error);
        }
        if (worker->status != EBB_OK) {
            atomic_store(&job->next, job->tasks);
            break;
        }
    }
    return NULL;
}

static EbbStatus lowest_failure(const Worker *workers, size_t count, EbbError *error) {
    const Worker *lowest = NULL;
    for (const Worker *worker = workers; worker < workers + count; worker++) {
        if (worker->status != EBB_OK && (!lowest || worker->task < lowest->task)) {
            lowest = worker;
        }
    }
    if (!lowest) {
        return EBB_OK;
    }
    *error = lowest->error;
    return lowest->status;
}

EbbStatus parallel_run(const EbbOptions *options, const char *activity, size_t tasks,
                       ParallelTask run, void *context, EbbError *error) {
    Job job = {
        .options = options, .activity = activity, .tasks = tasks, .run = run, .context = context};
    const size_t wanted = parallel_workers(options, tasks);
    Worker *workers = calloc(wanted, sizeof *workers);
    if (!workers) {
        return FAIL_MEMORY(error);
    }
    size_t started = 1;
    for (; started < wanted; started++) {
        Worker *worker = &workers[started];
        worker->job = &job;
        worker->number = started;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
            break; /* fewer threads do the same work */
        }
    }
    workers[0].job = &job;
    work(&workers[0]);
    for (size_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    const EbbStatus status = lowest_failure(workers, started, error);
    free(workers);
    return status;
}
