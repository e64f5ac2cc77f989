/* Settles the columns. One pass over the pending records, on all cores, checks their form and
 * gathers evidence for each column. Only if that shows a misfit does a second pass look for the
 * first value to blame.
 *
 * A column's spelling can rest on any record, and on other columns. So where it is not simply what
 * it was, the claimed records are heard too, as they would be on the general path. */
#include "intake/value/profile.h"

#include "base/parallel.h"
#include "base/text.h"
#include "intake/format/json_rows.h"
#include "intake/value/cell_read.h"
#include "intake/value/evidence.h"
#include "intake/value/range.h"

#include <inttypes.h>
#include <string.h>

/* A worker's memory, kept apart from its neighbours' in the cache. */
typedef struct Worker {
    _Alignas(64) Reader reader;
    Evidence *evidence; /* for each column */
    size_t task;
} Worker;

typedef struct Profile Profile;
typedef EbbStatus (*Visit)(Profile *profile, Worker *worker, EbbError *error);

struct Profile {
    Snapshot *const *snapshots;
    size_t snapshot_count;
    Pool pool;
    Columns columns;
    Verdict *verdicts; /* for each column */
    Worker *workers;
    size_t worker_count;
    bool claimed_too;
    const Column *key; /* if its order is followed */
    Range *ranges;     /* of its values, for each stretch */
    atomic_bool unsorted;

    /* The present pass */
    const Snapshot *snapshot;
    ptrdiff_t *name_of; /* for each column, its place among the snapshot's names, or -1 */
    Visit visit;
};

Style profile_style(const Snapshot *snapshot, const Part *part, const Column *column) {
    const bool csv = part->layout.kind == LAYOUT_CSV;
    const char stated = (char)(csv ? snapshot->decimal : 0);
    const bool either = csv && !stated && part->layout.splitter.delimiter == ';';
    return (Style){.decimal = (char)(stated || either ? stated : '.'),
                   .grouped = stated || (either && evidence_has_commas(column)),
                   .latest_year = snapshot->latest_year,
                   .declared = columns_find(snapshot->source.declared, column->name) != NULL,
                   .order = snapshot->order ? snapshot->order : evidence_order(column),
                   .order_stated = snapshot->order != ORDER_UNSETTLED};
}

/* Only integers count that no other value could give another meaning. */
static bool keys_ascend(const Reader *reader, ptrdiff_t position, Style style, Range *kept) {
    Range range = *kept;
    for (size_t row = 0; row < reader->count; row++) {
        const Field *field = reader_field(reader, row, position);
        CellValue cell;
        if (field->length == 0 ||
            !cell_read(field->bytes, field->length, (Type){.kind = TYPE_INTEGER}, style, &cell) ||
            cell.shows || !range_extend(&range, cell.value)) {
            return false;
        }
    }
    *kept = range;
    return true;
}

static EbbStatus gather_batch(Profile *profile, Worker *worker, EbbError *error) {
    (void)error;
    const Reader *reader = &worker->reader;
    for (size_t i = 0; i < profile->columns.count; i++) {
        const Column *column = &profile->columns.items[i];
        const ptrdiff_t position = reader_position(reader, profile->name_of[i]);
        const Style style = profile_style(profile->snapshot, reader->part, column);
        if (position >= 0) {
            evidence_gather(&worker->evidence[i], reader_field(reader, 0, position), reader->count,
                            reader->part->layout.names.count, column->type, style);
        }
        if (column == profile->key && !profile->unsorted &&
            (position < 0 ||
             !keys_ascend(reader, position, style, &profile->ranges[worker->task]))) {
            profile->unsorted = true;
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
    CellValue cell = {0};
    const bool fits =
        (column->type.kind != TYPE_TEXT && cell_is_blank(field->bytes, field->length)) ||
        cell_read(field->bytes, field->length, column->type,
                  profile_style(profile->snapshot, reader->part, column), &cell);
    const unsigned ambiguous = cell.shows & verdict.ambiguous;
    return fits && !ambiguous ? EBB_OK : profile_fail(reader, row, field, column, ambiguous, error);
}

static EbbStatus blame_batch(Profile *profile, Worker *worker, EbbError *error) {
    for (size_t row = 0; row < worker->reader.count; row++) {
        for (size_t at = 0; at < profile->columns.count; at++) {
            TRY(blame_field(profile, &worker->reader, row, at, error));
        }
    }
    return EBB_OK;
}

static EbbStatus visit_stretch(void *context, size_t number, size_t task, EbbError *error) {
    Profile *profile = context;
    Worker *worker = &profile->workers[number];
    worker->task = task;
    worker->reader.snapshot = profile->snapshot;
    worker->reader.claimed_too = profile->claimed_too;
    worker->reader.surveying = profile->visit == gather_batch;
    const Segment *segment = &profile->snapshot->segments[task];
    reader_seek(&worker->reader, profile->claimed_too ? (Stretch){segment, segment + 1}
                                                      : profile->snapshot->stretches[task]);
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
        const size_t tasks =
            profile->claimed_too ? snapshot->segment_count : snapshot_plan(snapshot, &pending);
        TRY(parallel_run(snapshot->delivery->options,
                         arena_format(snapshot->arena, "Checking %s", snapshot->source.name), tasks,
                         visit_stretch, profile, error));
    }
    return EBB_OK;
}

/* False if some column has a value to blame. */
static bool settle_columns(const Profile *profile) {
    const Snapshot *snapshot = profile->snapshots[0];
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

static EbbStatus prepare(Profile *profile, EbbError *error) {
    const size_t width = profile->columns.count;
    profile->name_of = pool_alloc(&profile->pool, width * sizeof *profile->name_of);
    profile->verdicts = pool_alloc(&profile->pool, width * sizeof *profile->verdicts);
    profile->ranges =
        pool_alloc(&profile->pool, profile->snapshots[0]->segment_count * sizeof(Range));
    bool enough = profile->name_of && profile->verdicts && profile->ranges;
    for (size_t i = 0; i < profile->worker_count; i++) {
        profile->workers[i].evidence = pool_alloc(&profile->pool, width * sizeof(Evidence));
        enough &= profile->workers[i].evidence != NULL;
    }
    if (!enough) {
        return FAIL_MEMORY(error);
    }
    return EBB_OK;
}

static bool take_new_keys(const Profile *profile) {
    bool met = false;
    for (size_t i = 0; i < profile->worker_count; i++) {
        met |= profile->workers[i].reader.met_new_key;
        profile->workers[i].reader.met_new_key = false;
    }
    return met;
}

/* A lenient source needs evidence only for columns whose type is open. */
static bool needs_evidence(const Profile *profile) {
    const Source *source = &profile->snapshots[0]->source;
    bool needed = !source->lenient || !source->fixed || profile->snapshots[0]->keys.count;
    EACH(declared, source->declared) {
        needed |= declared->type.kind == TYPE_NUMBER;
    }
    return needed;
}

static void add_all_columns(const Profile *profile, Arena *arena, Columns *columns) {
    for (size_t i = 0; i < profile->snapshot_count; i++) {
        add_columns(profile->snapshots[i], arena, columns);
    }
}

/* The order of a key of one column is followed where all of one snapshot is seen. */
static const Column *key_to_follow(const Profile *profile) {
    const Snapshot *snapshot = profile->snapshots[0];
    const Names key = snapshot->source.key;
    const bool whole = profile->snapshot_count == 1 &&
                       snapshot_pending(snapshot) == (int64_t)snapshot->record_count;
    return whole && key.count == 1 ? columns_find(profile->columns, key.items[0]) : NULL;
}

static EbbStatus gather(Profile *profile, Arena *arena, Columns *columns, EbbError *error) {
    add_all_columns(profile, arena, columns);
    for (size_t i = 0; i < profile->snapshot_count; i++) {
        TRY(snapshot_look_for(profile->snapshots[i], columns_names(arena, *columns), error));
    }
    add_all_columns(profile, arena, columns); /* looking may have turned up others */
    TRY(arena_check(arena, error));
    profile->columns = *columns;
    TRY(prepare(profile, error));
    if (!needs_evidence(profile)) {
        return EBB_OK;
    }
    Snapshot *first = profile->snapshots[0];
    profile->key = key_to_follow(profile);
    profile->unsorted = !profile->key;
    TRY(run_pass(profile, gather_batch, error));
    first->key_ascends = !profile->unsorted && ranges_ascend(profile->ranges, first->segment_count);
    return EBB_OK;
}

static bool needs_claimed(const Profile *profile, Columns before) {
    const Snapshot *snapshot = profile->snapshots[0];
    bool unsettled = false;
    for (size_t i = 0; i < profile->columns.count; i++) {
        const char *known = i < before.count ? before.items[i].spelling : NULL;
        unsettled |= profile->verdicts[i].ambiguous ||
                     !name_equal(profile->columns.items[i].spelling, known);
    }
    return unsettled && profile->snapshot_count == 1 &&
           snapshot_pending(snapshot) < (int64_t)snapshot->record_count;
}

static EbbStatus settle(Profile *profile, Arena *arena, Columns *columns, bool *sound,
                        EbbError *error) {
    TRY(gather(profile, arena, columns, error));
    while (take_new_keys(profile)) {
        for (size_t i = 0; i < profile->snapshot_count; i++) {
            TRY(json_rows_learn(profile->snapshots[i], error));
        }
        TRY(gather(profile, arena, columns, error));
    }
    *sound = settle_columns(profile);
    return EBB_OK;
}

static EbbStatus run_passes(Profile *profile, Arena *arena, Columns *columns, EbbError *error) {
    const Snapshot *first = profile->snapshots[0];
    const Columns before = columns_copy(arena, *columns);
    bool sound = false;
    TRY(settle(profile, arena, columns, &sound, error));
    if (needs_claimed(profile, before)) {
        profile->claimed_too = true;
        *columns = before;
        TRY(settle(profile, arena, columns, &sound, error));
    }
    /* A glance cannot tell what later records would settle, so it leaves values to the run. */
    if (sound || first->glance || first->source.lenient) {
        return EBB_OK;
    }
    return run_pass(profile, blame_batch, error);
}

EbbStatus snapshot_profile_together(Snapshot *const *snapshots, size_t count, Arena *arena,
                                    Columns *columns, EbbError *error) {
    Profile profile = {.snapshots = snapshots,
                       .snapshot_count = count,
                       .pool = POOL_INIT,
                       .worker_count = parallel_workers(snapshots[0]->delivery->options, SIZE_MAX)};
    profile.workers = pool_alloc(&profile.pool, profile.worker_count * sizeof *profile.workers);
    if (!profile.workers) {
        return FAIL_MEMORY(error);
    }
    const EbbStatus status = run_passes(&profile, arena, columns, error);
    for (size_t i = 0; i < profile.worker_count; i++) {
        reader_close(&profile.workers[i].reader);
    }
    pool_free(&profile.pool);
    return status;
}

EbbStatus snapshot_profile(Snapshot *snapshot, Arena *arena, Columns *columns, EbbError *error) {
    return snapshot_profile_together(&snapshot, 1, arena, columns, error);
}

bool snapshot_key_ascends(const Snapshot *snapshot, Columns key) {
    return snapshot->key_ascends && columns_are_one_integer(key) &&
           names_have(snapshot->source.key, key.items[0].name);
}
