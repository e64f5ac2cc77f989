#include "web/jobs_users.h"

#include "base/clock.h"
#include "warehouse/json.h"

#include <fcntl.h>
#include <string.h>

enum { LISTED_JOBS = 50 };

static bool is_seen(const Job *job, const User *user) {
    return job->state != JOB_RECEIVING && user_sees(user, job->task.source);
}

static Job *find_job(const Jobs *jobs, const User *user, const char *id) {
    Job *job = jobs->newest;
    while (job && (strcmp(job->id, id) != 0 || !is_seen(job, user))) {
        job = job->older;
    }
    return job;
}

static bool is_entitled(const Job *job, const User *user, Decision decision) {
    const bool owner = strcmp(job->task.user, user->name) == 0;
    const bool approver = user_may(user, "approve") && (owner || job->run);
    return decision == DECIDE_APPLY     ? owner
           : decision == DECIDE_APPROVE ? approver
                                        : owner || (approver && job->state == JOB_HELD);
}

static bool is_ripe(const Job *job, Decision decision) {
    return decision == DECIDE_APPLY     ? job->state == JOB_PREVIEWED
           : decision == DECIDE_APPROVE ? job_is_undecided(job) && *job->token
                                        : job->state < JOB_APPLIED;
}

static Verdict decide(Jobs *jobs, Job *job, const User *user, Decision decision,
                      const char *preview) {
    if (!is_entitled(job, user, decision)) {
        return VERDICT_FORBIDDEN;
    }
    if (!is_ripe(job, decision) ||
        (decision != DECIDE_DISCARD && !credential_equal(preview, job->digest))) {
        return VERDICT_LATE;
    }
    if (decision != DECIDE_DISCARD) {
        job->approver = decision == DECIDE_APPROVE ? arena_string(&job->arena, user->name) : NULL;
        job->changed = false;
        jobs_enqueue(jobs, job, false);
    } else if (job->state == JOB_WORKING) {
        job->cancelled = true;
    } else {
        jobs_settle(jobs, job, JOB_DISCARDED, NULL);
    }
    return VERDICT_DONE;
}

Verdict jobs_decide(Jobs *jobs, const User *user, const char *id, Decision decision,
                    const char *preview) {
    pthread_mutex_lock(&jobs->mutex);
    Job *job = find_job(jobs, user, id);
    const Verdict verdict = job ? decide(jobs, job, user, decision, preview) : VERDICT_UNKNOWN;
    pthread_mutex_unlock(&jobs->mutex);
    return verdict;
}

static void put_heading(Arena *arena, const Job *job, json_t *view) {
    static const char *const states[] = {
        [JOB_QUEUED] = "queued",      [JOB_WORKING] = "working", [JOB_PREVIEWED] = "previewed",
        [JOB_HELD] = "held",          [JOB_APPLIED] = "applied", [JOB_FAILED] = "failed",
        [JOB_DISCARDED] = "discarded"};
    json_put_text(arena, view, "id", job->id);
    json_put_text(arena, view, "kind", job->task.kind == TASK_UPLOAD ? "upload" : "restore");
    json_put_text(arena, view, "title", job->task.title);
    json_put_text(arena, view, "user", job->task.user);
    json_put_text(arena, view, "source", job->task.source);
    json_put_text(arena, view, "created_at", job->created_at);
    json_put_text(arena, view, "state", states[job->state]);
    json_put(arena, view, "run", job->run ? json_integer(job->run) : json_null());
}

static json_t *progress_json(Arena *arena, const Jobs *jobs, const Job *job, const User *user) {
    int ahead = 0;
    for (const Job *other = jobs->newest; other; other = other->older) {
        ahead += is_seen(other, user) && job_is_busy(other) && other->ticket < job->ticket;
    }
    const bool working = job->state == JOB_WORKING;
    return json_pack("{sb si so so}", "dry_run", job->dry_run, "ahead", ahead, "activity",
                     json_text(arena, working ? job->activity : "Waiting for its turn"), "percent",
                     working && job->fraction >= 0 ? json_integer((int)(job->fraction * 100))
                                                   : json_null());
}

static const char *message_for(const Job *job, const User *user) {
    return job->message_is_shared && !user_sees(user, NULL)
               ? "It failed in a step that reads every source's records, and the cause may quote "
                 "them. Someone with the right `see-all` can open this job and read it."
               : job->message;
}

static void put_details(Arena *arena, const Jobs *jobs, const Job *job, const User *user,
                        json_t *view) {
    static const char *const decisions[] = {
        [DECIDE_APPLY] = "apply", [DECIDE_APPROVE] = "approve", [DECIDE_DISCARD] = "discard"};
    json_t *may = json_object();
    for (Decision decision = DECIDE_APPLY; decision <= DECIDE_DISCARD; decision++) {
        json_put(arena, may, decisions[decision],
                 json_boolean(is_entitled(job, user, decision) && is_ripe(job, decision)));
    }
    const bool undecided = job_is_undecided(job);
    json_put(arena, view, "may", may);
    json_put(arena, view, "replace", json_boolean(job->task.replace));
    json_put(arena, view, "changed", json_boolean(undecided && job->changed));
    json_put(arena, view, "needs_approval", json_boolean(undecided && *job->token));
    json_put_text(arena, view, "preview", undecided ? job->digest : NULL);
    json_put_text(arena, view, "error", message_for(job, user));
    json_put(arena, view, "progress",
             job_is_busy(job) ? progress_json(arena, jobs, job, user) : json_null());
    json_put(arena, view, "outcome",
             job->outcome && !job_is_busy(job) ? json_deep_copy(job->outcome) : json_null());
}

bool jobs_view(Jobs *jobs, const User *user, const char *id, double seconds, Arena *arena,
               json_t *view) {
    const double deadline = clock_seconds() + seconds;
    pthread_mutex_lock(&jobs->mutex);
    const Job *job = NULL;
    while ((job = find_job(jobs, user, id)) && job_is_busy(job) && !jobs->stopping &&
           clock_seconds() < deadline) {
        wait_until(&jobs->moved, &jobs->mutex, deadline);
    }
    if (job) {
        put_heading(arena, job, view);
        put_details(arena, jobs, job, user, view);
    }
    pthread_mutex_unlock(&jobs->mutex);
    return job != NULL;
}

/* Every open job is listed, and the latest of the others. */
json_t *jobs_list(Jobs *jobs, const User *user, Arena *arena) {
    json_t *list = json_array();
    pthread_mutex_lock(&jobs->mutex);
    for (const Job *job = jobs->newest; job; job = job->older) {
        if (is_seen(job, user) &&
            (job->state < JOB_APPLIED || json_array_size(list) < LISTED_JOBS)) {
            json_t *view = json_object();
            put_heading(arena, job, view);
            json_add(arena, list, view);
        }
    }
    pthread_mutex_unlock(&jobs->mutex);
    return list;
}

int jobs_open_preview(Jobs *jobs, const User *user, const char *id, Arena *arena) {
    pthread_mutex_lock(&jobs->mutex);
    const Job *job = find_job(jobs, user, id);
    const int descriptor =
        job && job_is_undecided(job)
            ? open(arena_format(arena, "%s/" PREVIEW_FILE, job->task.folder), O_RDONLY | O_CLOEXEC)
            : -1;
    pthread_mutex_unlock(&jobs->mutex);
    return descriptor;
}
