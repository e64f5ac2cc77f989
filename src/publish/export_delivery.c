/* An export to a folder undoes what loading did. The chosen rows of each table go into the file
 * that the script reads it from, one for each system, without the column prefix, and in the
 * delimiter, decimal mark and encoding that the source declares. */
#include "publish/export.h"

#include "intake/format/format.h"
#include "publish/export_delivery.sql.h"
#include "report/display.h"

#include <string.h>
#include <strings.h>

/* A name that a FILE pattern matches. */
static const char *name_for_pattern(Arena *arena, const char *pattern, const char *ending) {
    Text name = {.arena = arena};
    for (const char *at = pattern; *at; at++) {
        const char *close = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (*at == '*' || *at == '?') {
            text_add(&name, *at == '?' ? "0" : "export");
            text_add(&name, *at == '*' && !at[1] ? ending : "");
        } else if (close) {
            text_add_bytes(&name, at[1] == '!' || at[1] == '^' ? "_" : at + 1, 1);
            at = close;
        } else {
            text_add_bytes(&name, at, 1);
        }
    }
    return text_string(&name);
}

/* In a flat file, paths would find no rows, and a scope would take that for their deletion. */
static bool needs_nesting(const Source *source, Format format) {
    const Nesting *nesting = &source->nesting;
    const bool json = format == FORMAT_JSON || format == FORMAT_JSONL;
    return source->stylesheet || (json && (nesting->fields.count > 0 ||
                                           (nesting->rows && strcmp(nesting->rows, "/") != 0)));
}

/* A FILE pattern's ending decides the format. */
static EbbStatus choose_file(const Export *export, const Source *source, ExportFile *file) {
    const Sql *sql = &export->reading->warehouse.sql;
    const Format asked = export->reading->options->file_format;
    const char *ending = export_ending_of(asked);
    const char *name = source->pattern ? name_for_pattern(sql->arena, source->pattern, ending)
                                       : arena_format(sql->arena, "%s%s", source->name, ending);
    const Format named = export_format_of(name), format = named ? named : FORMAT_CSV;
    if ((!named && format_stem_length(name)) || (asked && format != asked)) {
        return FAIL(sql->error,
                    "the script reads %s from %s, which export cannot write%s. Write the table to "
                    "one file instead, with --to NAME%s",
                    source->name, source->pattern, named ? " in that --format" : "", ending);
    }
    if (needs_nesting(source, format)) {
        return FAIL(sql->error,
                    "the script reads %s from a nested document, which export cannot write. Write "
                    "the table to one file instead, with --to NAME%s",
                    source->name, ending);
    }
    *file = (ExportFile){.name = name, .encoding = source->encoding, .output.format = format};
    if (source->delimiter) {
        file->output.delimiter = source->delimiter[0];
    }
    return EBB_OK;
}

/* Between semicolons, 1.234 could be read as a thousand and more, but 1,234 cannot. */
static bool has_decimal_commas(const Source *source) {
    return source->decimal ? name_equal(source->decimal, "comma")
                           : name_equal(source->delimiter, ";");
}

static const char *fields_sql(Arena *arena, Columns columns, const Source *source, Format format) {
    const size_t prefix = source->column_prefix ? strlen(source->column_prefix) : 0;
    const bool commas = format == FORMAT_CSV && has_decimal_commas(source);
    Names fields = {0};
    EACH(column, columns) {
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

static EbbStatus write_file(Export *export, const Sql *sql, ExportFile file, const char *system) {
    file.name = system ? arena_format(sql->arena, "%s/%s", system, file.name) : file.name;
    file.shown = arena_format(sql->arena, "%s/%s", export->draft.target, file.name);
    return export_write(export, sql, SQL_FILE, file);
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
    ExportFile file;
    Columns columns;
    TRY(choose_file(export, &source, &file));
    TRY(export_columns(&sql, member->table, &columns));
    sql_bind(&sql, "fields", fields_sql(sql.arena, columns, &source, file.output.format));
    sql_bind_template(&sql, "order", member->table->key.count > 0 ? "ORDER BY {key|t.@}" : "");
    if (source.systems.count == 0) {
        return write_file(export, &sql, file, NULL);
    }
    sql_bind_text(&sql, "first_system", source.systems.items[0]);
    EACH(system, source.systems) {
        Sql share = sql;
        sql_bind_text(&share, "system", *system);
        sql_bind_query(&share, "rows", SQL_SYSTEM_ROWS);
        TRY(write_file(export, &share, file, *system));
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

EbbStatus export_delivery(Export *export) {
    const Sql *sql = &export->reading->warehouse.sql;
    TRY(draft_begin(&export->draft, sql->arena, export->reading->options->to, sql->error));
    EACH(member, export->family) {
        TRY(write_member(export, member));
    }
    warn_of_snapshots(export, export->family);
    return EBB_OK;
}
