/* ebb diff. Records that both files have byte for byte are set aside by their fingerprints, and
 * only the rest are compared by value. That is sound while every key is unique, which one pass over
 * the old file's keys shows; if it does not, all records are compared, and the fault is found
 * there. */
#include "base/text.h"
#include "intake/snapshot.h"
#include "report/diff.sql.h"
#include "report/output.h"
#include "script/script.h"

#include <string.h>

enum { OLD, NEW, SIDES };

static const char *const SIDE_NAMES[] = {"old", "new"};

typedef struct Diff {
    const EbbOptions *options;
    Sql sql;
    const char *paths[SIDES];
    Delivery *deliveries[SIDES];
    Snapshot *snapshots[SIDES];
    Columns columns;
} Diff;

/* Declarations mean what they do to `ebb sync`. */
static EbbStatus read_source(const Diff *diff, const Source **source) {
    Problems problems = {.arena = diff->sql.arena};
    Plan plan;
    TRY(script_for_sync("the files", diff->options, &problems, &plan, diff->sql.error));
    *source = &plan.tables.items[0]->import->source;
    return EBB_OK;
}

static EbbStatus open_side(Diff *diff, const Source *source, size_t side) {
    Arena *arena = diff->sql.arena;
    EbbError *error = diff->sql.error;
    const char *path = diff->paths[side];
    TRY(delivery_open_file(diff->options, path, &diff->deliveries[side], error));
    TRY(snapshot_open(diff->deliveries[side], arena, source, "", &diff->snapshots[side], error));
    TRY(snapshot_look_for(diff->snapshots[side], diff->options->key, error));
    const Feed feed = snapshot_feeds(diff->snapshots[side]).items[0];
    if (feed.state == FEED_MISSING) {
        return FAIL(error, "%s is empty. A file with no rows still needs its header.", path);
    }
    EACH(name, diff->options->key) {
        if (!names_have(feed.header, *name)) {
            const char *header = names_join(arena, feed.header, ", ");
            return FAIL(error, "%s has no key column %s.%s Its columns are %s.", path, *name,
                        names_suggest(arena, feed.header, *name),
                        text_excerpt(arena, header, strlen(header)));
        }
    }
    return EBB_OK;
}

/* Leaves only those of the new records pending that the old file lacks, and binds {gone} to the
 * fingerprints of the old ones that the new file lacks. */
static EbbStatus match_records(Diff *diff) {
    TRY(snapshot_claimer(diff->snapshots[NEW], &diff->sql, "claim"));
    TRY(snapshot_rows(diff->snapshots[OLD], &diff->sql, "rows", (Columns){0}));
    return sql_keep(&diff->sql, "gone", SQL_UNMATCHED_PRINTS, NULL);
}

/* Binds {old} and {new} to the pending records. */
static EbbStatus keep_sides(Diff *diff) {
    for (size_t side = 0; side < SIDES; side++) {
        TRY(snapshot_rows(diff->snapshots[side], &diff->sql, "rows", diff->columns));
        TRY(sql_keep(&diff->sql, SIDE_NAMES[side], SQL_KEEP_ROWS, NULL));
    }
    return EBB_OK;
}

static EbbStatus keep_differing(Diff *diff) {
    int64_t doubtful = 0;
    TRY(snapshot_recall(diff->snapshots[OLD], &diff->sql, "SELECT * FROM {gone}"));
    TRY(keep_sides(diff));
    snapshot_recall_all(diff->snapshots[OLD]);
    TRY(snapshot_rows(diff->snapshots[OLD], &diff->sql, "old_rows", diff->columns));
    TRY(sql_number(&diff->sql, SQL_DOUBTFUL_KEYS, &doubtful));
    if (doubtful == 0) {
        return EBB_OK;
    }
    snapshot_recall_all(diff->snapshots[NEW]);
    return keep_sides(diff);
}

/* The file and line in the columns of `found` from `column` on. */
static const char *place_of(const Diff *diff, size_t side, Rows found, size_t column) {
    const SnapshotFile file =
        snapshot_files(diff->snapshots[side]).items[rows_number(found, 0, column)];
    return arena_format(diff->sql.arena, "%s, line %s", file.path, rows_text(found, 0, column + 1));
}

/* Identical duplicates count once, as in a run. */
static EbbStatus check_keys(Diff *diff, size_t side) {
    Sql *sql = &diff->sql;
    Rows found;
    sql_bind_template(sql, "side", arena_format(sql->arena, "{%s}", SIDE_NAMES[side]));
    TRY(sql_rows(sql, SQL_FIRST_NULL_KEY, &found));
    for (size_t i = 2; found.count && i < found.width; i++) {
        if (name_equal(rows_text(found, 0, i), "true")) {
            return FAIL(sql->error, "%s: the key column %s is empty. Every row needs a key.",
                        place_of(diff, side, found, 0), diff->options->key.items[i - 2]);
        }
    }
    int64_t repeated = 0;
    TRY(sql_number(sql, SQL_REPEATED_KEYS, &repeated));
    if (repeated == 0) {
        return EBB_OK;
    }
    TRY(sql_keep(sql, "side", SQL_FIRST_OF_EACH_VALUE, NULL));
    sql_bind_template(sql, SIDE_NAMES[side], "{side}");
    TRY(sql_rows(sql, SQL_FIRST_CLASH, &found));
    if (found.count == 0) {
        return EBB_OK;
    }
    const char *key = rows_text(found, 0, 4);
    return FAIL(sql->error,
                "%s: the key %s is a duplicate of that at %s, with other values. Remove one, or "
                "give --key more columns.",
                place_of(diff, side, found, 0), text_excerpt(sql->arena, key, strlen(key)),
                place_of(diff, side, found, 2));
}

static EbbStatus write_changes(Diff *diff, FILE *out) {
    const char *name = "change";
    while (columns_find(diff->columns, name)) {
        name = arena_format(diff->sql.arena, "_%s", name);
    }
    sql_bind(&diff->sql, "change", sql_name(diff->sql.arena, name));
    Output output = output_for(diff->options, out);
    if (diff->options->format == FORMAT_DEFAULT) {
        output.format = FORMAT_CSV;
    }
    return output_query(&diff->sql, SQL_CHANGES, output, NULL);
}

static EbbStatus compare(Diff *diff, FILE *out) {
    Sql *sql = &diff->sql;
    const bool fast = !diff->options->no_fast_path;
    const Source *source = NULL;
    TRY(read_source(diff, &source));
    TRY(open_side(diff, source, OLD));
    TRY(open_side(diff, source, NEW));
    TRY(engine_open(diff->options, ENGINE_SCRATCH, &sql->engine, sql->error));
    engine_set_activity(sql->engine, "Comparing");
    if (fast) {
        TRY(match_records(diff));
    }
    TRY(snapshot_profile_together(diff->snapshots, SIDES, sql->arena, &diff->columns, sql->error));
    sql_bind_columns(sql, "columns", diff->columns);
    sql_bind_columns(sql, "key", columns_pick(sql->arena, diff->columns, diff->options->key));
    TRY(fast ? keep_differing(diff) : keep_sides(diff));
    TRY(check_keys(diff, OLD));
    TRY(check_keys(diff, NEW));
    return write_changes(diff, out);
}

EbbStatus ebb_diff(const EbbOptions *options, const char *old_file, const char *new_file, FILE *out,
                   EbbError *error) {
    if (options->key.count == 0) {
        return FAIL_USAGE(error, "name the columns that identify a row with --key.");
    }
    Arena arena = {0};
    Diff diff = {.options = options,
                 .sql = {.arena = &arena, .error = error},
                 .paths = {old_file, new_file}};
    const EbbStatus status = compare(&diff, out);
    engine_close(diff.sql.engine);
    for (size_t side = 0; side < SIDES; side++) {
        snapshot_close(diff.snapshots[side]);
        delivery_close(diff.deliveries[side]);
    }
    arena_free(&arena);
    return status;
}
