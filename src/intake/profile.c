/* Settles the columns. One pass over the pending records, on all cores, checks their form and
 * gathers evidence for each column. Only if that shows a misfit does a second pass look for the
 * first value to blame. */
#include "intake/profile.h"

#include "base/parallel.h"
#include "base/text.h"
#include "intake/evidence.h"

#include <inttypes.h>
#include <string.h>

/* A worker's memory, kept apart from its neighbours' in the cache. */
typedef struct Worker {
    _Alignas(64) Reader reader;
    Evidence *evidence; /* for each column */
} Worker;

typedef struct Profile Profile;
typedef EbbStatus (*Visit)(const Profile *profile, Worker *worker, EbbError *error);

struct Profile {
    Snapshot *const *snapshots;
    size_t snapshot_count;
    Columns columns;
    Verdict *verdicts; /* for each column */
    Worker *workers;
    size_t worker_count;

    /* The present pass */
    const Snapshot *snapshot;
    ptrdiff_t *name_of; /* for each column, its place among the snapshot's names, or -1 */
    Visit visit;
};

Style profile_style(const Snapshot *snapshot, const Part *part, const Column *column) {
    const bool either = !snapshot->decimal && part->layout.splitter.delimiter == ';';
    return (Style){.decimal = (char)(snapshot->decimal ? snapshot->decimal
                                     : either          ? 0
                                                       : '.'),
                   .grouped = snapshot->decimal || (either && evidence_has_commas(column)),
                   .declared = columns_find(snapshot->source.declared, column->name) != NULL,
                   .order = snapshot->order ? snapshot->order : evidence_order(column),
                   .order_stated = snapshot->order != ORDER_UNSETTLED};
}

static EbbStatus gather_batch(const Profile *profile, Worker *worker, EbbError *error) {
    (void)error;
    const Reader *reader = &worker->reader;
    for (size_t i = 0; i < profile->columns.count; i++) {
        const Column *column = &profile->columns.items[i];
        const ptrdiff_t position = reader_position(reader, profile->name_of[i]);
        if (position >= 0) {
            evidence_gather(&worker->evidence[i], reader_field(reader, 0, position), reader->count,
                            reader->part->layout.names.count, column->type,
                            profile_style(profile->snapshot, reader->part, column));
        }
    }
    return EBB_OK;
}

static const char *explain_ambiguity(unsigned ambiguous) {
    return ambiguous == SHOWS_EITHER_ORDER
               ? "could have the day or the month first, and no other date settles it. Say "
                 "--date-order dmy or --date-order mdy, or DATEORDER in DEFINE SOURCE"
               : "is ambiguous: its point could mark decimals or thousands. Say --decimal point "
                 "or --decimal comma, or DECIMAL in DEFINE SOURCE";
}

EbbStatus profile_fail(const Reader *reader, size_t row, const Field *field, const Column *column,
                       unsigned ambiguous, EbbError *error) {
    Arena arena = {0};
    const Style style = profile_style(reader->snapshot, reader->part, column);
    error_set(error, "%s, line %" PRId64 ", column %s: '%s' %s.", reader->part->input.path,
              reader->records[row].line, text_excerpt(&arena, column->name, strlen(column->name)),
              text_excerpt(&arena, field->bytes, field->length),
              ambiguous ? explain_ambiguity(ambiguous)
                        : cell_misfit(&arena, field->bytes, field->length, column, style));
    arena_free(&arena);
    return EBB_FAILED;
}

static EbbStatus blame_field(const Profile *profile, const Reader *reader, size_t row, size_t at,
                             EbbError *error) {
    const Verdict verdict = profile->verdicts[at];
    const ptrdiff_t position = reader_position(reader, profile->name_of[at]);
    if ((!verdict.misfit && !verdict.ambiguous) || position < 0) {
        return EBB_OK;
    }
    const Column *column = &profile->columns.items[at];
    const Field *field = reader_field(reader, row, position);
    Cell cell = {0};
    const bool fits =
        !field->length || cell_read(field->bytes, field->length, column->type,
                                    profile_style(profile->snapshot, reader->part, column), &cell);
    const unsigned ambiguous = cell.shows & verdict.ambiguous;
    return fits && !ambiguous ? EBB_OK : profile_fail(reader, row, field, column, ambiguous, error);
}

static EbbStatus blame_batch(const Profile *profile, Worker *worker, EbbError *error) {
    for (size_t row = 0; row < worker->reader.count; row++) {
        for (size_t at = 0; at < profile->columns.count; at++) {
            TRY(blame_field(profile, &worker->reader, row, at, error));
        }
    }
    return EBB_OK;
}

static EbbStatus visit_stretch(void *context, size_t number, size_t task, EbbError *error) {
    const Profile *profile = context;
    Worker *worker = &profile->workers[number];
    worker->reader.snapshot = profile->snapshot;
    reader_seek(&worker->reader, profile->snapshot->stretches[task]);
    for (;;) {
        TRY(reader_next(&worker->reader, READER_BATCH, error));
        if (worker->reader.count == 0) {
            return EBB_OK;
        }
        TRY(reader_load(&worker->reader, error));
        TRY(profile->visit(profile, worker, error));
    }
}

static EbbStatus run_pass(Profile *profile, Visit visit, EbbError *error) {
    profile->visit = visit;
    for (size_t s = 0; s < profile->snapshot_count; s++) {
        Snapshot *snapshot = profile->snapshots[s];
        profile->snapshot = snapshot;
        for (size_t i = 0; i < profile->columns.count; i++) {
            profile->name_of[i] = names_find(snapshot->names, profile->columns.items[i].name);
        }
        int64_t pending = 0;
        TRY(parallel_run(snapshot->delivery->options,
                         arena_format(snapshot->arena, "Checking %s", snapshot->source.name),
                         snapshot_plan(snapshot, &pending), visit_stretch, profile, error));
    }
    return EBB_OK;
}

/* False if some column has a value to blame. */
static bool settle_columns(const Profile *profile) {
    const Snapshot *snapshot = profile->snapshot;
    Evidence *evidence = profile->workers[0].evidence;
    Setting setting = {.order = snapshot->order};
    for (size_t i = 0; i < profile->columns.count; i++) {
        for (size_t w = 1; w < profile->worker_count; w++) {
            evidence_merge(&evidence[i], &profile->workers[w].evidence[i]);
        }
        setting.others |= evidence_shows(&evidence[i]);
    }
    bool sound = true;
    for (size_t i = 0; i < profile->columns.count; i++) {
        Column *column = &profile->columns.items[i];
        const Column *declared = columns_find(snapshot->source.declared, column->name);
        setting.fixed = declared && declared->type.kind != TYPE_NUMBER;
        profile->verdicts[i] = evidence_settle(&evidence[i], setting, column);
        sound &= !profile->verdicts[i].misfit && !profile->verdicts[i].ambiguous;
    }
    return sound;
}

static EbbStatus run_passes(Profile *profile, EbbError *error) {
    TRY(run_pass(profile, gather_batch, error));
    /* A glance cannot tell what later records would settle, so it leaves values to the run. */
    if (settle_columns(profile) || profile->snapshots[0]->glance) {
        return EBB_OK;
    }
    return run_pass(profile, blame_batch, error);
}

static void add_columns(const Snapshot *snapshot, Arena *arena, Columns *columns) {
    EACH(name, snapshot->names) {
        if (!columns_find(*columns, *name)) {
            LIST_ADD(arena, columns, (Column){.name = arena_string(arena, *name)});
        }
    }
    EACH(declared, snapshot->source.declared) {
        Column *column = columns_find(*columns, declared->name);
        const bool has_width =
            column && (column->type.kind == TYPE_INTEGER || column->type.kind == TYPE_DECIMAL);
        if (column && !(declared->type.kind == TYPE_NUMBER && has_width)) {
            column->type = declared->type;
        }
    }
}

static EbbStatus prepare(Profile *profile, Pool *pool, EbbError *error) {
    const size_t width = profile->columns.count;
    const size_t workers = parallel_workers(profile->snapshots[0]->delivery->options, SIZE_MAX);
    profile->name_of = pool_alloc(pool, width * sizeof *profile->name_of);
    profile->verdicts = pool_alloc(pool, width * sizeof *profile->verdicts);
    profile->workers = pool_alloc(pool, workers * sizeof *profile->workers);
    if (!profile->name_of || !profile->verdicts || !profile->workers) {
        return FAIL_MEMORY(error);
    }
    while (profile->worker_count < workers) {
        Worker *worker = &profile->workers[profile->worker_count++];
        worker->evidence = pool_alloc(pool, width * sizeof *worker->evidence);
        if (!worker->evidence) {
            return FAIL_MEMORY(error);
        }
    }
    return EBB_OK;
}

EbbStatus snapshot_profile_together(Snapshot *const *snapshots, size_t count, Arena *arena,
                                    Columns *columns, EbbError *error) {
    for (size_t i = 0; i < count; i++) {
        add_columns(snapshots[i], arena, columns);
    }
    TRY(arena_check(arena, error));
    Profile profile = {.snapshots = snapshots, .snapshot_count = count, .columns = *columns};
    Pool pool = POOL_INIT;
    EbbStatus status = prepare(&profile, &pool, error);
    if (status == EBB_OK) {
        status = run_passes(&profile, error);
    }
    for (size_t i = 0; i < profile.worker_count; i++) {
        reader_close(&profile.workers[i].reader);
    }
    pool_free(&pool);
    return status;
}

EbbStatus snapshot_profile(Snapshot *snapshot, Arena *arena, Columns *columns, EbbError *error) {
    return snapshot_profile_together(&snapshot, 1, arena, columns, error);
}
