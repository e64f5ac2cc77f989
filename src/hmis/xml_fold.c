/* Binds what differs from file to file, and takes the steps of xml_fold.sql in order. */
#include "hmis/xml_fold.h"

#include "base/text.h"
#include "engine/dialect.h"
#include "engine/frugal.h"
#include "hmis/xml_fold.sql.h"

/* The template for each kind, with {kind} and its {own} columns bound. */
static const char *for_kinds(const Sql *outer, const XmlFile *file, const char *template,
                             const char *separator) {
    Names filled = {0};
    EACH(kind, file->kinds) {
        Sql sql = *outer;
        sql_bind_text(&sql, "kind", kind->element);
        sql_bind_names(&sql, "own", kind->columns);
        LIST_ADD(sql.arena, &filled, sql_fill(&sql, template));
    }
    return names_join(outer->arena, filled, separator);
}

static void bind_hash(Sql *sql, const char *name, const char *template) {
    sql_bind(sql, name, dialect_hash(sql->arena, sql_fill(sql, template)));
}

static void bind_file(const XmlFile *file, Sql *sql) {
    const bool merged = file->shape == XML_MERGED;
    Arena *arena = sql->arena;
    const Names occasion =
        xml_words(arena, merged ? "EnrollmentID InformationDate DataCollectionStage" : "");
    sql_bind_bool(sql, "merged", merged);
    sql_bind_text(sql, "base", merged ? "" : file->source->name);
    sql_bind_text(sql, "file_name", file->source->name);
    sql_bind_names(sql, "id", names_of(arena, file->key));
    sql_bind_names(sql, "occasion", occasion);
    sql_bind_names(sql, "person", names_of(arena, merged ? "PersonalID" : NULL));
    sql_bind_names(sql, "owned", names_without(arena, file->columns, file->shared));
    bind_hash(sql, "part_hash", "p.part_id");
    bind_hash(sql, "stored_hash", "s.{id}");
    bind_hash(sql, "row_hash", "p.row_id");
    sql_bind(sql, "kinds", for_kinds(sql, file, "{kind}", ", "));
    sql_bind(sql, "holds", for_kinds(sql, file, SQL_HOLDS, " "));
    sql_bind(sql, "kind_rows", for_kinds(sql, file, "({kind})", ", "));
    sql_bind(sql, "kind_values", for_kinds(sql, file, SQL_KIND_VALUES, ", "));
    sql_bind_query(sql, "memory", SQL_MEMORY);
    sql_bind_query(sql, "records", SQL_RECORDS);
}

/* Deleting a part takes the right that deleting its row would. */
static void bind_rights(const Run *run, const XmlFile *file, Sql *sql) {
    const User *user = run->batch.user;
    const bool own = user_may(user, file->import->own_right);
    const bool other = user_may(user, file->import->other_right);
    sql_bind_bool(sql, "at_own_agency", own);
    sql_bind_bool(sql, "at_other_agency", other);
    sql_bind_text(sql, "agency", user ? user->agency : NULL);
    sql_bind_template(sql, "may_delete", own == other ? "{at_own_agency}" : SQL_MAY_DELETE);
}

static EbbStatus note_homeless(const Run *run, const XmlFile *file, const Sql *sql) {
    Arena *arena = sql->arena;
    Rows counts = {0};
    TRY(file->shape == XML_MERGED ? EBB_OK : sql_rows(sql, SQL_HOMELESS, &counts));
    for (size_t i = 0; i < counts.count; i++) {
        const char *records = text_count(arena, rows_number(counts, i, 1),
                                         arena_format(arena, "%s record", rows_text(counts, i, 0)));
        LIST_ADD(arena, &run->batch.summary->notes,
                 arena_format(arena,
                              "Skipped for lack of a live %s to belong to: %s, from line %s.",
                              file->source->name, records, rows_text(counts, i, 2)));
    }
    return EBB_OK;
}

static EbbStatus keep_denials(const XmlFile *file, Sql *sql, XmlTrace *trace) {
    int64_t count;
    TRY(sql_keep(sql, "denials", SQL_DENIALS, &count));
    if (count) {
        const XmlDenials denials = {file->source->name, sql_fill(sql, "{denials}"), count};
        LIST_ADD(sql->arena, &trace->denials, denials);
    }
    return EBB_OK;
}

static EbbStatus drop(const Sql *sql, const char *template) {
    const char *name = sql_fill(sql, template);
    TRY(arena_check(sql->arena, sql->error));
    return frugal_drop(sql->engine, name, sql->error);
}

EbbStatus xml_fold(const Run *run, const XmlFile *file, Sql *sql, XmlTrace *trace) {
    bind_file(file, sql);
    bind_rights(run, file, sql);
    if (names_have(run->batch.options->rebuild, file->source->name)) {
        TRY(sql_run(sql, SQL_FORGET));
    }
    TRY(sql_keep(sql, "parts", SQL_PARTS, NULL));
    TRY(sql_keep(sql, "placed", file->shape == XML_MERGED ? SQL_PLACE_MERGED : SQL_PLACE_FRAGMENTS,
                 NULL));
    TRY(sql_keep(sql, "judged", SQL_JUDGE, NULL));
    TRY(drop(sql, "{placed}"));
    TRY(sql_keep(sql, "folds", SQL_FOLDS, NULL));
    TRY(note_homeless(run, file, sql));
    TRY(run->batch.user ? keep_denials(file, sql, trace) : EBB_OK);
    TRY(sql_run(sql, SQL_REMEMBER));
    sql_bind_query(sql, "rows", SQL_FOLDED_ROWS);
    return EBB_OK;
}

EbbStatus xml_fold_release(const Sql *sql) {
    TRY(drop(sql, "{parts}"));
    TRY(drop(sql, "{judged}"));
    return drop(sql, "{folds}");
}
