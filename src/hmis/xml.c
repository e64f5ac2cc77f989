/* The document is read into drafts before the warehouse is opened. Then, file by file, records are
 * folded into rows, what XML leaves out is looked up, and the rows are written as that file's CSV.
 */
#include "hmis/xml.h"

#include "base/path.h"
#include "engine/alone.h"
#include "engine/dialect.h"
#include "engine/frugal.h"
#include "engine/stream.h"
#include "hmis/glance.h"
#include "hmis/xml.sql.h"
#include "hmis/xml_fold.h"
#include "intake/format/unpack.h"

#include <string.h>

/* Up to this many bytes are folded in memory, which is quicker. */
enum { SMALL_DRAFTS = 16 << 20 };

/* A file whose rows lend columns to the records that refer to them. */
typedef struct Lender {
    const char *file, *reference;
    Names lent;
    const char *sent; /* the document's, as a work table */
} Lender;

typedef struct Translation {
    Run *run;
    XmlDrafts drafts;
    Sql sql;
    Names lacking; /* see xml_lacking */
    Lender enrollments, project_cocs;
    XmlTrace *trace;
    Sheet places; /* for each row written: its file, its line there, and its line in the document */
} Translation;

static bool is_called_xml(const char *path) {
    const size_t stem = unpack_stem_length(path);
    return stem > 4 && strncasecmp(path + stem - 4, ".xml", 4) == 0;
}

const char *xml_lone_document(const Delivery *delivery, Arena *arena) {
    const Names files = delivery_unread(delivery, arena);
    return files.count == 1 && is_called_xml(files.items[0]) ? files.items[0] : NULL;
}

bool xml_is_document(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    char head[64] = {0};
    FILE *file = fopen(path, "rbe");
    if (file) {
        head[fread(head, 1, sizeof head - 1, file)] = '\0';
        fclose(file);
    }
    return is_called_xml(path) || head[strspn(head, "\xEF\xBB\xBF\xFE\xFF \t\r\n")] == '<';
}

/* The sender's rows, deleted ones too. */
static const char *stored_rows(const Translation *translation, const char *name) {
    const Run *run = translation->run;
    const Table *table = warehouse_find(&run->warehouse, name, false);
    Sql sql = translation->sql;
    if (table && table->storage != STORAGE_NONE && name_equal(table->owner, run->owner) &&
        !names_have(run->batch.options->rebuild, name)) {
        table_bind(&sql, table);
        table_bind_sender(&sql, table, run->batch.sender);
        return arena_format(sql.arena, "(%s)", sql_fill(&sql, SQL_STORED));
    }
    Names nulls = {0};
    EACH(column, xml_file(translation->drafts.files, name)->source->declared) {
        const bool is_time = column->type.kind == TYPE_TIMESTAMP;
        LIST_ADD(sql.arena, &nulls,
                 arena_format(sql.arena, "CAST(NULL AS %s) AS %s",
                              is_time ? dialect_type(sql.arena, column->type) : "VARCHAR",
                              sql_name(sql.arena, column->name)));
    }
    sql_bind(&sql, "nulls", names_join(sql.arena, nulls, ", "));
    return arena_format(sql.arena, "(%s)", sql_fill(&sql, SQL_NOTHING_STORED));
}

typedef EbbStatus (*DraftUse)(Translation *translation, const XmlDraft *draft, Sql *sql);

/* Calls `use` with the draft and its file bound. */
static EbbStatus with_draft(Translation *translation, const char *name, DraftUse use) {
    const XmlDrafts *drafts = &translation->drafts;
    const XmlDraft *draft = &drafts->items[xml_file(drafts->files, name) - drafts->files.items];
    Sql sql = translation->sql;
    Snapshot *snapshot = NULL;
    sql_bind_text(&sql, "file", name);
    sql_bind_names(&sql, "id", names_of(sql.arena, draft->file->key));
    sql_bind_names(&sql, "columns", draft->file->columns);
    EbbStatus status = glance_open(drafts->delivery, &draft->source, &sql, "draft", &snapshot);
    if (status == EBB_OK) {
        status = use(translation, draft, &sql);
    }
    snapshot_close(snapshot);
    return status;
}

static EbbStatus bind_export_date(Translation *translation, const XmlDraft *draft, Sql *sql) {
    (void)draft;
    Rows dates;
    TRY(sql_rows(sql, SQL_EXPORT_DATE, &dates));
    sql_bind_text(&translation->sql, "export_date", rows_text(dates, 0, 0));
    sql_bind_template(&translation->sql, "export_date", "CAST({export_date} AS TIMESTAMP)");
    return EBB_OK;
}

static EbbStatus keep_lender(Translation *translation, const XmlDraft *draft, Sql *sql) {
    Lender *lender = name_equal(draft->source.name, translation->enrollments.file)
                         ? &translation->enrollments
                         : &translation->project_cocs;
    sql_bind_names(sql, "lent", lender->lent);
    TRY(sql_keep(sql, "sent_parents", SQL_SENT_PARENTS, NULL));
    lender->sent = sql_fill(sql, "{sent_parents}");
    return EBB_OK;
}

static void add_lookups(const Translation *translation, const XmlFile *file, Sql *sql) {
    const char *name = file->source->name;
    const Lender *lender = name_equal(name, "Inventory")               ? &translation->project_cocs
                           : names_have(file->columns, "EnrollmentID") ? &translation->enrollments
                                                                       : NULL;
    if (!lender || name_equal(name, lender->file)) {
        return;
    }
    const Names plain = names_without(sql->arena, file->columns, lender->lent);
    const char *key = xml_file(translation->drafts.files, lender->file)->key;
    sql_bind_names(sql, "plain", plain);
    sql_bind_names(sql, "lacking", names_without(sql->arena, file->columns, plain));
    sql_bind(sql, "reference", sql_name(sql->arena, lender->reference));
    sql_bind(sql, "parent_id", sql_name(sql->arena, key));
    sql_bind(sql, "sent_parents", lender->sent);
    sql_bind(sql, "stored_parents", stored_rows(translation, lender->file));
    sql_bind_query(sql, "rows", SQL_WITH_PARENTS);
}

/* A column that the document's schema lacks is left out, so that it keeps its stored values. */
static Names carried_columns(const Translation *translation, const XmlDraft *draft) {
    Names carried = {0};
    for (size_t i = 0; i < draft->file->columns.count; i++) {
        const char *name = draft->file->columns.items[i];
        if (draft->seen[i] || !names_have(translation->lacking, name)) {
            LIST_ADD(translation->sql.arena, &carried, name);
        }
    }
    return carried;
}

/* `cells` end with the row's line in the document. `line`, the sheet's, is moved past the row. */
static EbbStatus copy_row(const Cell *cells, const char *file, Sheet *sheet, int64_t *line,
                          Sheet *places) {
    const Cell *origin = &cells[sheet->names.count];
    sheet_cell(places, file, strlen(file));
    xml_write_line(places, (*line)++);
    sheet_cell(places, origin->bytes, origin->length);
    for (const Cell *cell = cells; cell < origin; cell++) {
        sheet_cell(sheet, cell->bytes, cell->length);
        *line += split_count_lines(cell->bytes, cell->length);
    }
    TRY(sheet_end_row(places));
    return sheet_end_row(sheet);
}

static EbbStatus copy_rows(const Sql *sql, const char *file, Sheet *sheet, Sheet *places) {
    Stream *stream = NULL;
    int64_t line = 2;
    const char *query = sql_fill(sql, SQL_IN_ORDER);
    TRY(arena_check(sql->arena, sql->error));
    EbbStatus status = stream_open_own(sql->engine, sql->arena, query, &stream, sql->error);
    for (size_t count = 1; count > 0 && status == EBB_OK;) {
        const Cell *cells = NULL;
        status = stream_next(stream, &cells, &count, sql->error);
        for (size_t row = 0; status == EBB_OK && row < count; row++) {
            status = copy_row(cells + row * (sheet->names.count + 1), file, sheet, &line, places);
        }
    }
    stream_close(stream);
    return status;
}

static EbbStatus write_file(Translation *translation, const XmlDraft *draft, Sql *sql) {
    Delivery *delivery = translation->run->delivery;
    const Names carried = carried_columns(translation, draft);
    Sheet sheet = made_start(delivery, draft->source.name, carried, NULL, sql->error);
    sql_bind_names(sql, "carried", carried);
    return made_finish(
        delivery, &sheet,
        draft->records ? copy_rows(sql, draft->source.name, &sheet, &translation->places) : EBB_OK);
}

static EbbStatus translate_file(Translation *translation, const XmlDraft *draft, Sql *sql) {
    sql_bind(sql, "stored", stored_rows(translation, draft->source.name));
    if (draft->file->shape == XML_WHOLE) {
        sql_bind_query(sql, "rows", SQL_WHOLE_ROWS);
    } else {
        TRY(xml_fold(translation->run, draft->file, sql, translation->trace));
    }
    add_lookups(translation, draft->file, sql);
    TRY(write_file(translation, draft, sql));
    return draft->file->shape == XML_WHOLE ? EBB_OK : xml_fold_release(sql);
}

static EbbStatus prepare(Translation *translation) {
    Run *run = translation->run;
    Sql *sql = &translation->sql;
    Arena *arena = run->batch.sql.arena;
    *sql = run->batch.sql;
    sql_bind_text(sql, "sender", run->batch.sender);
    sql_bind_bool(sql, "replace", run->batch.options->replace);
    sql_bind(sql, "stored_enrollments", stored_rows(translation, "Enrollment"));
    sql_bind(sql, "stored_projects", stored_rows(translation, "Project"));
    translation->lacking = xml_lacking(arena, translation->drafts.is_2022);

    Lender *enrollments = &translation->enrollments;
    Lender *project_cocs = &translation->project_cocs;
    *enrollments = (Lender){"Enrollment", "EnrollmentID",
                            xml_words(arena, "PersonalID ProjectID HouseholdID"), NULL};
    *project_cocs = (Lender){"ProjectCoC", "XmlID", xml_words(arena, "ProjectID CoCCode"), NULL};
    TRY(with_draft(translation, "Export", bind_export_date));
    TRY(with_draft(translation, enrollments->file, keep_lender));
    return with_draft(translation, project_cocs->file, keep_lender);
}

static EbbStatus write_files(Translation *translation) {
    const XmlDrafts *drafts = &translation->drafts;
    for (size_t i = 0; i < drafts->files.count; i++) {
        const XmlDraft *draft = &drafts->items[i];
        const char *name = draft->source.name;
        Sql sql = translation->sql;
        if (draft->records) {
            TRY(with_draft(translation, name, translate_file));
        } else if (!names_have(translation->lacking, arena_format(sql.arena, "%s.*", name))) {
            TRY(write_file(translation, draft, &sql));
        }
    }
    return EBB_OK;
}

static EbbStatus write_files_and_places(Translation *translation) {
    Delivery *drafts = translation->drafts.delivery;
    Sql sql = translation->sql;
    Source places = {.name = "places", .delimiter = ",", .fixed = true, .lenient = true};
    LIST_ADD(sql.arena, &places.declared, (Column){.name = "file", .type.kind = TYPE_TEXT});
    LIST_ADD(sql.arena, &places.declared, (Column){.name = "line", .type.kind = TYPE_INTEGER});
    LIST_ADD(sql.arena, &places.declared, (Column){.name = "xml_line", .type.kind = TYPE_INTEGER});
    translation->places =
        made_start(drafts, places.name, columns_names(sql.arena, places.declared), NULL, sql.error);
    TRY(made_finish(drafts, &translation->places, write_files(translation)));
    TRY(glance_keep(drafts, &places, &sql, "places", SQL_PLACES));
    translation->trace->places = sql_fill(&sql, "{places}");
    return arena_check(sql.arena, sql.error);
}

static EbbStatus suit_engine(const Translation *translation, Frugal *frugal) {
    const XmlDrafts *drafts = &translation->drafts;
    const Sql *sql = &translation->run->batch.sql;
    int64_t bytes = 0, records = 0;
    for (size_t i = 0; i < drafts->files.count; i++) {
        bytes += drafts->items[i].spool.size;
        records += drafts->items[i].records;
    }
    TRY(alone_end_for(sql->engine, records, sql->error));
    return bytes > SMALL_DRAFTS ? frugal_spill(sql->engine, sql->arena, bytes, frugal, sql->error)
                                : EBB_OK;
}

static EbbStatus translate(Translation *translation, XmlDocument document) {
    Run *run = translation->run;
    Arena *arena = run->batch.sql.arena;
    EbbError *error = run->batch.sql.error;
    XmlDrafts *drafts = &translation->drafts;
    const char *name = document.member ? document.member : path_base(document.path);
    if (run->batch.options->encoding) {
        return FAIL_USAGE(error, "%s is XML, which declares its own encoding. Leave out --encoding",
                          name);
    }
    translation->trace->document = name;
    drafts->files = xml_files(arena, &run->plan);
    TRY(arena_check(arena, error));
    TRY(xml_drafts_read(run->batch.options, arena, document, drafts, error));
    if (drafts->skipped.count) {
        LIST_ADD(arena, &run->batch.summary->notes,
                 arena_format(arena, "%s has unknown elements, which were skipped: %s.", name,
                              names_join(arena, drafts->skipped, ", ")));
    }
    TRY(made_open(run->batch.options, document.path, &run->delivery, error));
    TRY(run_open_warehouse(run));
    Frugal frugal = {0};
    TRY(suit_engine(translation, &frugal));
    TRY(prepare(translation));
    TRY(write_files_and_places(translation));
    return frugal_end(run->batch.sql.engine, arena, frugal, error);
}

EbbStatus xml_deliver(Run *run, XmlDocument document, XmlTrace *trace) {
    Translation translation = {.run = run, .trace = trace};
    const EbbStatus status = translate(&translation, document);
    xml_drafts_close(&translation.drafts);
    return status;
}
