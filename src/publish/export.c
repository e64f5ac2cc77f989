/* Where an export goes decides what it is. A folder gets a delivery, for ebb to load. A file or the
 * standard output gets one table, for people, or its changes, for a program to apply. */
#include "publish/export.h"

#include "base/path.h"
#include "dataset/dataset.h"
#include "engine/dialect.h"
#include "intake/format/format.h"
#include "report/display.h"

#include <errno.h>
#include <string.h>

/* The first ending of each format is the usual one. */
static const struct {
    const char *ending;
    Format format;
} ENDINGS[] = {{".csv", FORMAT_CSV},        {".tsv", FORMAT_CSV},      {".txt", FORMAT_CSV},
               {".jsonl", FORMAT_JSONL},    {".ndjson", FORMAT_JSONL}, {".json", FORMAT_JSON},
               {".parquet", FORMAT_PARQUET}};

Format export_format_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (path_has_ending(name, ENDINGS[i].ending)) {
            return ENDINGS[i].format;
        }
    }
    return FORMAT_DEFAULT;
}

const char *export_ending_of(Format format) {
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (ENDINGS[i].format == format) {
            return ENDINGS[i].ending;
        }
    }
    return ENDINGS[0].ending;
}

EbbStatus export_columns(const Sql *sql, const Table *table, Columns *columns) {
    Sql scope = *sql;
    Columns shown = table->columns;
    if (dataset_is_public(table)) {
        sql_bind(&scope, "name", sql_name(sql->arena, table->name));
        TRY(sql_describe(&scope, "SELECT * FROM main.{name}", &shown));
    }
    *columns = columns_pick(sql->arena, table->columns,
                            names_without(sql->arena, columns_names(sql->arena, shown),
                                          names_of(sql->arena, table->flag)));
    return EBB_OK;
}

static EbbStatus write_parquet(const Export *export, const Sql *sql, const char *template,
                               const char *name, int64_t *rows) {
    const char *path;
    TRY(draft_reserve(&export->draft, name, &path, sql->error));
    Sql scope = *sql;
    sql_bind(&scope, "copy", dialect_write_parquet(sql->arena, sql_fill(sql, template), path));
    TRY(sql_write(&scope, "{copy}", rows));
    return draft_sync(path, sql->error);
}

static EbbStatus write_text(const Export *export, const Sql *sql, const char *template,
                            ExportFile file, int64_t *rows) {
    Output output = file.output;
    output.options = export->reading->options;
    if (!output.delimiter) {
        output.delimiter = path_has_ending(file.name, ".tsv") ? '\t' : ',';
    }
    TRY(draft_create(&export->draft, file.name, file.encoding, &output.file, sql->error));
    const EbbStatus status = output_query(sql, template, output, rows);
    if (fclose(output.file) != 0 && status == EBB_OK) {
        return FAIL(sql->error, "%s", strerror(errno));
    }
    return status;
}

EbbStatus export_write(Export *export, const Sql *sql, const char *template, ExportFile file) {
    int64_t rows = 0;
    const EbbStatus status = file.output.format == FORMAT_PARQUET
                                 ? write_parquet(export, sql, template, file.name, &rows)
                                 : write_text(export, sql, template, file, &rows);
    if (status != EBB_OK) {
        return FAIL(sql->error, "%s: %s", file.shown, sql->error->message);
    }
    text_addf(&export->listing, "%s: %s\n", display_string(sql->arena, file.shown),
              text_count(sql->arena, rows, "row"));
    return EBB_OK;
}

static bool is_for_people(const EbbOptions *options) {
    return !options->exact && options->since_run < 0;
}

static EbbStatus to_file(Export *export) {
    const EbbOptions *options = export->reading->options;
    Sql sql = export->family.items[0].sql;
    int64_t defused = 0;
    const ExportFile file = {.name = path_base(options->to),
                             .shown = options->to,
                             .output = {.format = export_format_of(options->to),
                                        .report = is_for_people(options),
                                        .defused = &defused}};
    TRY(export_table(export, &sql));
    TRY(draft_begin_file(&export->draft, sql.arena, options->to, sql.error));
    if (name_equal(export->draft.path, engine_location(sql.arena, options))) {
        return FAIL(sql.error, "%s is the warehouse itself; name another file", options->to);
    }
    Text notes = export->listing;
    export->listing = (Text){.arena = sql.arena};
    TRY(export_write(export, &sql, "{result}", file));
    text_add(&export->listing, text_string(&notes));
    if (defused > 0) {
        text_addf(&export->listing,
                  "An apostrophe keeps %s from becoming a formula in a spreadsheet; --exact leaves "
                  "it out.\n",
                  text_count(sql.arena, defused, "value"));
    }
    return EBB_OK;
}

static EbbStatus to_output(Export *export) {
    const EbbOptions *options = export->reading->options;
    Sql sql = export->family.items[0].sql;
    Output output = export->reading->output;
    output.format = options->file_format ? options->file_format : FORMAT_CSV;
    output.report = is_for_people(options);
    TRY(export_table(export, &sql));
    return output_query(&sql, "{result}", output, NULL);
}

static bool names_output(const char *to) {
    return !to || strcmp(to, "-") == 0;
}

static EbbStatus write_export(Export *export) {
    const Sql *sql = &export->reading->warehouse.sql;
    const char *to = export->reading->options->to;
    if (names_output(to)) {
        return to_output(export);
    }
    TRY(export_format_of(to) ? to_file(export) : export_delivery(export));
    TRY(arena_check(sql->arena, sql->error));
    /* Listed first, so that a failure to list leaves no export behind either. */
    TRY(output_text(export->reading->output, text_string(&export->listing), sql->error));
    return draft_publish(&export->draft, sql->error);
}

static EbbStatus export_named(Reading *reading, const void *name) {
    Table *table = NULL;
    Export export = {.reading = reading, .listing = {.arena = reading->warehouse.sql.arena}};
    TRY(warehouse_lookup(&reading->warehouse, name, &table));
    TRY(family_choose(reading, table, &export.family));
    const EbbStatus status = write_export(&export);
    draft_discard(&export.draft);
    return status;
}

static EbbStatus check_request(const EbbOptions *options, EbbError *error) {
    const char *to = options->to;
    const Format named = names_output(to) ? FORMAT_DEFAULT : export_format_of(to);
    const bool folder = !names_output(to) && !named;
    if (to && strstr(to, "://")) {
        return FAIL_USAGE(error, "export writes files; `ebb publish` writes to PostgreSQL");
    }
    if (folder && format_stem_length(to)) {
        return FAIL_USAGE(error,
                          "cannot write %s: a file must end in .csv, .tsv, .jsonl, .json or "
                          ".parquet",
                          to);
    }
    if (named && options->file_format && named != options->file_format) {
        return FAIL_USAGE(error, "--format asks for %s, which the name %s contradicts",
                          export_ending_of(options->file_format) + 1, to);
    }
    if (names_output(to) && options->file_format == FORMAT_PARQUET) {
        return FAIL_USAGE(error, "Parquet needs a file: add --to NAME.parquet");
    }
    if (options->with_children && !folder) {
        return FAIL_USAGE(error, "--with-children writes several files, so it needs --to DIR");
    }
    if (options->since_run >= 0 && folder) {
        return FAIL_USAGE(error, "--since writes one file: name it, as in --to changes.csv");
    }
    return EBB_OK;
}

EbbStatus ebb_export(const EbbOptions *options, const char *table, FILE *out, EbbError *error) {
    TRY(engine_require_file(options, "ebb export", error));
    TRY(check_request(options, error));
    return reading_do(options, out, export_named, table, error);
}
