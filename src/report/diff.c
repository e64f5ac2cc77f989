/* ebb diff. Records that both files have byte for byte are set aside by their fingerprints, and
 * only the rest are compared by value. That is sound while every key is unique; if there is any
 * doubt of it, all records are compared, and the fault is found there.
 *
 * Types are first guessed from the differing records alone. The others could only turn a column
 * into text, which changes nothing if each differing value is written just as it would be shown. */
#include "base/text.h"
#include "engine/dialect.h"
#include "intake/snapshot.h"
#include "report/diff.sql.h"
#include "report/output.h"
#include "script/script.h"

#include <string.h>

enum { OLD, NEW, SIDES };

/* A mass change is one of more than FEW_ROWS, and of more than one row in MASS_SHARE. */
enum { FEW_ROWS = 10, MASS_SHARE = 4 };

static const char *const SIDE_NAMES[] = {"old", "new"};

typedef struct Diff {
    const EbbOptions *options;
    Sql sql;
    const char *paths[SIDES];
    Delivery *deliveries[SIDES];
    Snapshot *snapshots[SIDES];
    Columns declared, columns;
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

static bool is_mass(const Diff *diff, int64_t rows) {
    return rows > FEW_ROWS &&
           rows > snapshot_feeds(diff->snapshots[OLD]).items[0].records / MASS_SHARE;
}

static void recall_all(const Diff *diff) {
    snapshot_recall_all(diff->snapshots[OLD]);
    snapshot_recall_all(diff->snapshots[NEW]);
}

static EbbStatus cancel_common(const Diff *diff) {
    return snapshot_cancel(diff->snapshots[OLD], diff->snapshots[NEW], diff->sql.error);
}

static Columns key_of(const Diff *diff) {
    return columns_pick(diff->sql.arena, diff->columns, diff->options->key);
}

static EbbStatus profile_pending(Diff *diff) {
    Sql *sql = &diff->sql;
    diff->columns = (Columns){0};
    TRY(snapshot_profile_together(diff->snapshots, SIDES, sql->arena, &diff->columns, sql->error));
    sql_bind_columns(sql, "columns", diff->columns);
    sql_bind_columns(sql, "key", key_of(diff));
    return EBB_OK;
}

static EbbStatus are_keys_distinct(const Diff *diff, bool *distinct) {
    return snapshot_keys_are_distinct(diff->snapshots[OLD], diff->snapshots[NEW], key_of(diff),
                                      distinct, diff->sql.error);
}

/* Binds {old} and {new} to the pending records. */
static EbbStatus keep_sides(Diff *diff) {
    for (size_t side = 0; side < SIDES; side++) {
        TRY(snapshot_rows(diff->snapshots[side], &diff->sql, "rows", diff->columns));
        TRY(sql_keep(&diff->sql, SIDE_NAMES[side], SQL_KEEP_ROWS, NULL));
    }
    return EBB_OK;
}

/* Whether the kept values of one side are shown just as the file has them. */
static EbbStatus is_as_written(Diff *diff, size_t side, bool *as_written) {
    Sql *sql = &diff->sql;
    Columns texts = {0};
    EACH(column, diff->columns) {
        if (column->type.kind != TYPE_TEXT && !columns_find(diff->declared, column->name)) {
            LIST_ADD(sql->arena, &texts, (Column){.name = column->name, .type.kind = TYPE_TEXT});
        }
    }
    int64_t respelt = 0;
    sql_bind_columns(sql, "guessed", texts);
    sql_bind_template(sql, "side", arena_format(sql->arena, "{%s}", SIDE_NAMES[side]));
    TRY(snapshot_rows(diff->snapshots[side], sql, "rows", texts));
    TRY(sql_number(sql, SQL_RESPELT, &respelt));
    *as_written = respelt == 0;
    return EBB_OK;
}

/* A failure to profile is left to the full profile, which may settle or better explain it. */
static EbbStatus keep_by_guess(Diff *diff, bool *kept) {
    TRY(cancel_common(diff));
    *kept =
        !is_mass(diff, snapshot_pending(diff->snapshots[OLD])) && profile_pending(diff) == EBB_OK;
    if (*kept) {
        TRY(keep_sides(diff));
    }
    for (size_t side = 0; *kept && side < SIDES; side++) {
        TRY(is_as_written(diff, side, kept));
    }
    return *kept ? are_keys_distinct(diff, kept) : EBB_OK;
}

/* `distinct` tells whether the keys are known to be sound. */
static EbbStatus keep_differing(Diff *diff, bool *distinct) {
    *distinct = false;
    recall_all(diff);
    TRY(profile_pending(diff));
    if (!diff->options->no_fast_path) {
        TRY(cancel_common(diff));
        TRY(are_keys_distinct(diff, distinct));
    }
    if (!*distinct) {
        recall_all(diff);
    }
    return keep_sides(diff);
}

/* A file that is saved again with 1,234.50 for 1234.50 turns its column into text, and so changes
 * every row. Where many rows change, each file must therefore fit the other's types. */
static EbbStatus refuse_respelling(const Diff *diff) {
    Arena *arena = diff->sql.arena;
    int64_t lost = 0;
    TRY(sql_number(&diff->sql, SQL_OLD_ROWS_LOST, &lost));
    recall_all(diff);
    for (size_t side = 0; side < SIDES && is_mass(diff, lost); side++) {
        Columns own = columns_copy(arena, diff->columns);
        EACH(column, own) {
            column->type = column->type.kind == TYPE_TEXT ? (Type){0} : column->type;
        }
        TRY(snapshot_profile(diff->snapshots[side], arena, &own, diff->sql.error));
        TRY(snapshot_profile(diff->snapshots[side == OLD ? NEW : OLD], arena, &own,
                             diff->sql.error));
    }
    return EBB_OK;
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

/* Decimals are shown with the places that the differing records need, as they are after a guess. */
static EbbStatus narrow_decimals(Diff *diff) {
    Columns narrow = columns_copy(diff->sql.arena, diff->columns);
    bool any = false;
    EACH(column, narrow) {
        if (column->type.kind == TYPE_DECIMAL) {
            column->type = (Type){.kind = TYPE_NUMBER};
            any = true;
        }
    }
    if (!any) {
        return EBB_OK;
    }
    recall_all(diff);
    TRY(cancel_common(diff));
    TRY(snapshot_profile_together(diff->snapshots, SIDES, diff->sql.arena, &narrow,
                                  diff->sql.error));
    diff->columns = narrow;
    return EBB_OK;
}

static EbbStatus write_changes(Diff *diff, Output output) {
    Arena *arena = diff->sql.arena;
    const char *name = "change";
    while (columns_find(diff->columns, name)) {
        name = arena_format(arena, "_%s", name);
    }
    sql_bind(&diff->sql, "change", sql_name(arena, name));
    Names shown = {0};
    EACH(column, diff->columns) {
        const char *value = sql_name(arena, column->name);
        LIST_ADD(arena, &shown,
                 type_is_number(column->type)
                     ? arena_format(arena, "CAST(%s AS %s) AS %s", value,
                                    dialect_type(arena, column->type), value)
                     : value);
    }
    sql_bind(&diff->sql, "shown", names_join(arena, shown, ", "));
    return output_query(&diff->sql, SQL_CHANGES, output, NULL);
}

static EbbStatus compare(Diff *diff, FILE *out) {
    Sql *sql = &diff->sql;
    const Source *source = NULL;
    Output output = output_for(diff->options, out);
    output.format = diff->options->format == FORMAT_DEFAULT ? FORMAT_CSV : output.format;
    TRY(read_source(diff, &source));
    diff->declared = source->declared;
    TRY(open_side(diff, source, OLD));
    TRY(open_side(diff, source, NEW));
    TRY(engine_open(diff->options, ENGINE_SCRATCH, &sql->engine, sql->error));
    engine_set_activity(sql->engine, "Comparing");
    bool settled = false;
    /* Other formats show a column's type. */
    if (!diff->options->no_fast_path && output.format == FORMAT_CSV) {
        TRY(keep_by_guess(diff, &settled));
    }
    if (!settled) {
        bool distinct = false;
        TRY(keep_differing(diff, &distinct));
        for (size_t side = 0; side < SIDES && !distinct; side++) {
            TRY(check_keys(diff, side));
        }
        TRY(refuse_respelling(diff));
        TRY(output.format == FORMAT_CSV ? narrow_decimals(diff) : EBB_OK);
    }
    return write_changes(diff, output);
}

EbbStatus ebb_diff(const EbbOptions *options, const char *old_file, const char *new_file, FILE *out,
                   EbbError *error) {
    if (strcmp(old_file, "-") == 0 && strcmp(new_file, "-") == 0) {
        return FAIL_USAGE(error, "only one of the two files can be standard input.");
    }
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
