/* `ebb export` undoes what loading did. The chosen rows of each table go into the file that the
 * script reads it from, one for each system, without the column prefix, and in the delimiter,
 * decimal mark and encoding that the source declares. */
#include "report/display.h"
#include "report/draft.h"
#include "report/export.sql.h"
#include "report/family.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

typedef struct Export {
    const Reading *reading;
    Draft draft;
    Text listing;
} Export;

/* A name that a FILE pattern matches. */
static const char *name_for_pattern(Arena *arena, const char *pattern) {
    Text name = {.arena = arena};
    for (const char *at = pattern; *at; at++) {
        const char *close = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (*at == '*' || *at == '?') {
            text_add(&name, *at == '?' ? "0" : at[1] ? "export" : "export.csv");
        } else if (close) {
            text_add_bytes(&name, at[1] == '!' || at[1] == '^' ? "_" : at + 1, 1);
            at = close;
        } else {
            text_add_bytes(&name, at, 1);
        }
    }
    return text_string(&name);
}

static const char *file_name(Arena *arena, const Source *source, const char *system) {
    const char *name = source->pattern ? name_for_pattern(arena, source->pattern)
                                       : arena_format(arena, "%s.csv", source->name);
    return system ? arena_format(arena, "%s/%s", system, name) : name;
}

static const char *fields_sql(Arena *arena, const Table *table, const Source *source) {
    const size_t prefix = source->column_prefix ? strlen(source->column_prefix) : 0;
    const bool commas = name_equal(source->decimal, "comma");
    Names fields = {0};
    EACH(column, table->columns) {
        if (name_equal(column->name, table->flag)) {
            continue;
        }
        const char *value = arena_format(arena, "t.%s", sql_name(arena, column->name));
        if (commas && type_is_number(column->type)) {
            value = arena_format(arena, "replace(CAST(%s AS VARCHAR), '.', ',')", value);
        }
        const bool prefixed =
            prefix && strncasecmp(column->name, source->column_prefix, prefix) == 0;
        LIST_ADD(arena, &fields,
                 arena_format(arena, "%s AS %s", value,
                              sql_name(arena, column->name + (prefixed ? prefix : 0))));
    }
    return names_join(arena, fields, ", ");
}

static EbbStatus write_file(Export *export, const Sql *sql, const Source *source,
                            const char *system) {
    Arena *arena = sql->arena;
    const char *name = file_name(arena, source, system);
    const char *path = arena_format(arena, "%s/%s", export->draft.target, name);
    Output output = {.options = export->reading->options, .format = FORMAT_CSV, .delimiter = ','};
    if (source->delimiter) {
        output.delimiter = source->delimiter[0];
    }
    int64_t rows = 0;
    TRY(draft_create(&export->draft, name, source->encoding, &output.file, sql->error));
    EbbStatus status = output_query(sql, SQL_FILE, output, &rows);
    if (fclose(output.file) != 0 && status == EBB_OK) {
        status = FAIL(sql->error, "%s", strerror(errno));
    }
    if (status != EBB_OK) {
        return FAIL(sql->error, "%s: %s", path, sql->error->message);
    }
    text_addf(&export->listing, "%s: %s\n", display_string(arena, path),
              text_count(arena, rows, "row"));
    return EBB_OK;
}

/* A row keeps the values of a directive that was outdated or undone by hand. */
static EbbStatus refuse_directives(const Reading *reading, const Member *member) {
    Sql sql = member->sql;
    const char *condition = NULL;
    int64_t count = 0;
    TRY(family_condition(reading, member, member->definition->import->deleted_if, &condition));
    sql_bind(&sql, "is_directive", condition);
    TRY(sql_number(&sql, SQL_DIRECTIVES, &count));
    if (count > 0) {
        return FAIL(sql.error,
                    "the export has %s of %s that DELETEDIF would take for deletions when they are "
                    "loaded; update them, or leave them out with --where",
                    text_count(sql.arena, count, "live row"), member->table->name);
    }
    return EBB_OK;
}

static EbbStatus write_member(Export *export, const Member *member) {
    const Import *import = member->definition ? member->definition->import : NULL;
    const Source source = import ? import->source : (Source){.name = member->table->name};
    Sql sql = member->sql;
    if (import && import->deleted_if) {
        TRY(refuse_directives(export->reading, member));
    }
    sql_bind(&sql, "fields", fields_sql(sql.arena, member->table, &source));
    sql_bind_template(&sql, "order", member->table->key.count > 0 ? "ORDER BY {key|t.@}" : "");
    if (source.systems.count == 0) {
        return write_file(export, &sql, &source, NULL);
    }
    sql_bind_text(&sql, "first_system", source.systems.items[0]);
    EACH(system, source.systems) {
        Sql share = sql;
        sql_bind_text(&share, "system", *system);
        sql_bind_query(&share, "rows", SQL_SYSTEM_ROWS);
        TRY(write_file(export, &share, &source, *system));
    }
    return EBB_OK;
}

static void warn_of_snapshots(Export *export, Family family) {
    EACH(member, family) {
        const Import *import = member->definition ? member->definition->import : NULL;
        if (import && import->snapshot && import->deletes_absent &&
            (export->reading->options->where || member != family.items)) {
            text_addf(&export->listing,
                      "Take care: the script reads %s as a full snapshot, so loading this part of "
                      "it deletes the other rows.\n",
                      display_string(export->listing.arena, member->table->name));
        }
    }
}

static EbbStatus write_family(Export *export, const Table *table) {
    const Sql *sql = &export->reading->warehouse.sql;
    Family family;
    TRY(family_choose(export->reading, table, &family));
    TRY(draft_begin(&export->draft, sql->arena, export->reading->options->to, sql->error));
    EACH(member, family) {
        TRY(write_member(export, member));
    }
    warn_of_snapshots(export, family);
    TRY(arena_check(sql->arena, sql->error));
    /* Listed first, so that a failure to list leaves no export behind either. */
    TRY(output_text(export->reading->output, text_string(&export->listing), sql->error));
    return draft_publish(&export->draft, sql->error);
}

static EbbStatus export_table(Reading *reading, const void *name) {
    Table *table = NULL;
    TRY(warehouse_lookup(&reading->warehouse, name, &table));
    Export export = {.reading = reading, .listing = {.arena = reading->warehouse.sql.arena}};
    const EbbStatus status = write_family(&export, table);
    draft_discard(&export.draft);
    return status;
}

EbbStatus ebb_export(const EbbOptions *options, const char *table, FILE *out, EbbError *error) {
    if (!options->to) {
        return FAIL_USAGE(error, "export needs --to DIR, the folder to write");
    }
    return reading_do(options, out, export_table, table, error);
}
