/* One writer at a time, with nothing but views in the work schema.
 *
 * A writer makes a view with a name of its own, and then lists the schema. If it sees no other
 * writer's, it has the lock: of two at once, at least one sees the other. The name holds the time,
 * and is renewed every minute. A writer is dead if its lease has run out, or at once if it was a
 * process of this machine that is gone. Trino goes on with a dead client's statements, so those are
 * ended before its lock is dropped. */
#include "engine/trino/engine.h"

#include "base/clock.h"
#include "engine/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum { RENEW_SECONDS = 60, LEASE_SECONDS = 300, SILENCE_SECONDS = 120 };

/* A lock's name is lock_TIME_TOKEN, and a token is MACHINE_PROCESS_RANDOM. */
static const char PREFIX[] = "lock_";

typedef struct Holder {
    const char *token; /* NULL if the object is no lock */
    long long time;
    long process;
    bool here;
} Holder;

/* Stands for the processes whose ids mean the same as this one's. 0 if that is unknown. */
static uint32_t this_machine(void) {
    char boot[64] = "";
    struct stat processes;
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    const bool known =
        file && fgets(boot, sizeof boot, file) && stat("/proc/self/ns/pid", &processes) == 0;
    if (file) {
        fclose(file);
    }
    return known ? (uint32_t)XXH3_64bits_withSeed(boot, strlen(boot), processes.st_ino) : 0;
}

const char *trino_new_token(Arena *arena) {
    return arena_format(arena, "%08" PRIx32 "_%ld_%08" PRIx32, this_machine(), (long)getpid(),
                        arc4random());
}

static Holder holder_of(const TrinoObject *object) {
    Holder holder = {0};
    char *at;
    if (strcmp(object->schema, TRINO_WORK) != 0 || !trino_is_plain_name(object->name) ||
        !trino_has_prefix(object->name, PREFIX)) {
        return holder;
    }
    holder.time = strtoll(object->name + strlen(PREFIX), &at, 10);
    holder.token = at + (*at == '_');
    const unsigned long machine = strtoul(holder.token, &at, 16);
    holder.process = strtol(at + (*at == '_'), NULL, 10);
    holder.here = machine && machine == this_machine() && holder.process > 0;
    return holder;
}

static bool is_alive(Holder holder) {
    if (holder.here && kill((pid_t)holder.process, 0) != 0 && errno == ESRCH) {
        return false;
    }
    return holder.time > time(NULL) - LEASE_SECONDS;
}

static Holder find_rival(const Trino *trino, TrinoObjects objects) {
    EACH(object, objects) {
        const Holder holder = holder_of(*object);
        if (holder.token && strcmp(holder.token, trino->token) != 0 && is_alive(holder)) {
            return holder;
        }
    }
    return (Holder){0};
}

bool trino_is_locked(const Trino *trino, TrinoObjects objects) {
    return find_rival(trino, objects).token != NULL;
}

/* By its token, since the view may have been renewed while the objects were listed. */
EbbStatus trino_confirm_lock(Trino *trino, TrinoObjects objects, EbbError *error) {
    bool held = false;
    EACH(object, objects) {
        held = held || name_equal(holder_of(*object).token, trino->token);
    }
    trino->lock_lost = trino->lock_lost || !held;
    return trino_renew(trino, error);
}

EbbStatus trino_wait(Trino *trino, TrinoObjects objects, double since, EbbError *error) {
    const EbbOptions *options = trino->engine->options;
    const Holder rival = find_rival(trino, objects);
    if (clock_seconds() - since >= options->wait) {
        return FAIL(error,
                    "the warehouse %s is locked by process %ld of %s machine; gave up after %d "
                    "seconds. Try again when that has finished, or wait longer with --wait "
                    "SECONDS. The lock of a run that died lapses within %d minutes",
                    options->db, rival.process, rival.here ? "this" : "another", options->wait,
                    LEASE_SECONDS / 60);
    }
    TRY(options_progress(options, "Waiting for the warehouse's lock", -1, error));
    /* At random, so that two writers who saw each other do not meet again. */
    clock_sleep(0.2 + arc4random_uniform(1000) / 1000.0);
    return EBB_OK;
}

/* A statement that is FINISHING has committed, and only waits for its client to hear so. */
EbbStatus trino_silence(Trino *trino, const char *token, EbbError *error) {
    Arena *arena = trino->arena;
    const char *running = arena_format(
        arena,
        "SELECT query_id FROM system.runtime.queries WHERE source = 'ebb %s' AND state NOT IN "
        "('FINISHING', 'FINISHED', 'FAILED') AND NOT starts_with(query, 'SELECT')",
        token);
    for (const double start = clock_seconds(); clock_seconds() - start < SILENCE_SECONDS;) {
        Rows rows;
        TRY(trino_fetch(trino, arena, running, &rows, NULL, error));
        if (rows.count == 0) {
            return EBB_OK;
        }
        /* One that is let finish is surely over. One that is killed may still be committing. */
        clock_sleep(1);
        if (clock_seconds() - start > SILENCE_SECONDS / 4.0) {
            const char *kill = arena_format(arena,
                                            "CALL system.runtime.kill_query(%s, 'its run of ebb "
                                            "has died, and is being rolled back')",
                                            sql_literal(arena, rows_text(rows, 0, 0)));
            clock_sleep(trino_run(trino, kill, NULL, error) == EBB_OK ? SILENCE_SECONDS / 12.0 : 0);
        }
    }
    return FAIL(error,
                "Trino is still running a statement of an interrupted run, with the source 'ebb "
                "%s'. End it, and try again",
                token);
}

static EbbStatus drop_view(Trino *trino, const char *location, EbbError *error) {
    return trino_run(trino, arena_format(trino->arena, "DROP VIEW IF EXISTS %s", location), NULL,
                     error);
}

/* `trino->lock` is set first, so that the view is dropped again even if no answer comes. */
static EbbStatus announce(Trino *trino, EbbError *error) {
    Arena *arena = trino->arena;
    trino->renewed = time(NULL);
    trino->lock = trino_location(
        trino, TRINO_WORK,
        arena_format(arena, "%s%lld_%s", PREFIX, (long long)trino->renewed, trino->token));
    return trino_run(trino, arena_format(arena, "CREATE VIEW %s AS SELECT 1 AS held", trino->lock),
                     NULL, error);
}

EbbStatus trino_unlock(Trino *trino, EbbError *error) {
    const char *lock = trino->lock;
    trino->lock = NULL;
    return lock ? drop_view(trino, lock, error) : EBB_OK;
}

EbbStatus trino_renew(Trino *trino, EbbError *error) {
    if (trino->lock_lost) {
        return FAIL(error, "this run has lost its lock on the warehouse, so another may have taken "
                           "over. Run it again");
    }
    if (!trino->lock || trino->renewing || time(NULL) - trino->renewed < RENEW_SECONDS) {
        return EBB_OK;
    }
    const char *old = trino->lock;
    const bool unstoppable = trino->unstoppable;
    trino->renewing = trino->unstoppable = true;
    /* Whoever took over has dropped the old view, and then dropping it fails. */
    trino->lock_lost =
        announce(trino, error) != EBB_OK ||
        trino_run(trino, arena_format(trino->arena, "DROP VIEW %s", old), NULL, error) != EBB_OK;
    trino->renewing = false;
    trino->unstoppable = unstoppable;
    return trino->lock_lost ? trino_renew(trino, error) : EBB_OK;
}

static EbbStatus clear_dead(Trino *trino, TrinoObjects *objects, EbbError *error) {
    bool any = false;
    EACH(object, *objects) {
        const Holder holder = holder_of(*object);
        if (holder.token && strcmp(holder.token, trino->token) != 0) {
            TRY(trino_silence(trino, holder.token, error));
            TRY(drop_view(trino, (*object)->location, error));
            any = true;
        }
    }
    return any ? trino_list(trino, objects, error) : EBB_OK;
}

static EbbStatus create_work_schema(Trino *trino, EbbError *error) {
    const char *sql = arena_format(trino->arena, "CREATE SCHEMA IF NOT EXISTS %s",
                                   sql_name(trino->arena, trino_schema(trino, TRINO_WORK)));
    /* Of two first runs at once, one may find that it does exist after all. */
    return trino_run(trino, sql, NULL, error) == EBB_OK ? EBB_OK
                                                        : trino_run(trino, sql, NULL, error);
}

EbbStatus trino_lock(Trino *trino, TrinoObjects *objects, EbbError *error) {
    const double start = clock_seconds();
    TRY(create_work_schema(trino, error));
    for (;;) {
        TRY(announce(trino, error));
        TRY(trino_list(trino, objects, error));
        if (!trino_is_locked(trino, *objects)) {
            TRY(clear_dead(trino, objects, error));
        }
        /* One that was taken for dead may have renewed its lock just in time. */
        if (!trino_is_locked(trino, *objects)) {
            return EBB_OK;
        }
        TRY(trino_unlock(trino, error));
        do {
            TRY(trino_wait(trino, *objects, start, error));
            TRY(trino_list(trino, objects, error));
        } while (trino_is_locked(trino, *objects));
    }
}
