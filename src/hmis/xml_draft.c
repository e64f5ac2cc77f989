/* A document is Sources / Source / Export / record / value. Only the open record is in memory, and
 * the export's own fields, which become its row of Export.csv when it ends. */
#include "hmis/xml_draft.h"

#include "base/text.h"
#include "intake/format/unpack.h"
#include "intake/format/xml_stream.h"

#include <inttypes.h>
#include <string.h>

enum { AT_ROOT, AT_SOURCE, AT_EXPORT, AT_RECORD, AT_VALUE };
enum { EXTRA_KIND, EXTRA_ID, EXTRA_LINE, EXTRA_CREATED, EXTRA_UPDATED, EXTRA_DELETED, EXTRAS };
enum { MOST_SKIPPED = 20, MOST_REMEMBERED = 400, DATE_LENGTH = 10, LONGEST_RECORD = 16 << 20 };

static const char *const EXTRA_NAMES[EXTRAS] = {"XmlKind",    "XmlID",      "XmlLine",
                                                "XmlCreated", "XmlUpdated", "XmlDeleted"};
static const char *const DATE_NAMES[] = {"DateCreated", "DateUpdated", "DateDeleted"};

typedef struct Value {
    size_t at, length;
    bool set;
} Value;

/* The row that is being filled. */
typedef struct OpenRow {
    Buffer text;
    size_t used;
    Value *values;
    int64_t line;
} OpenRow;

/* The parser gives a name at one address each time, so a meaning is worked out only once. */
typedef struct Meaning {
    const char *name;
    ptrdiff_t column; /* or -1 */
} Meaning;

typedef struct RecordType {
    const char *name;
    XmlDraft *draft; /* NULL if it is no record */
    const XmlKind *kind;
    ptrdiff_t key, export_id, dates[COUNT_OF(DATE_NAMES)];
    LIST(Meaning) meanings;
} RecordType;

typedef struct DraftReader {
    XmlDrafts *drafts;
    Arena *arena;
    const char *path;
    EbbError *error;
    LIST(RecordType) types;
    RecordType *type; /* of the open record, or NULL */
    XmlDraft *exports;
    OpenRow record, source, export;
    int open_depth; /* of the innermost open Sources, Source or Export */
    bool in_period;
    char hash_status;
    const char *sender;
} DraftReader;

static size_t width_of(const XmlDraft *draft) {
    return draft->file->columns.count + EXTRAS;
}

static void clear_row(OpenRow *row, const XmlDraft *draft, const XmlElement *element) {
    row->used = 0;
    row->line = element->line;
    memset(row->values, 0, width_of(draft) * sizeof(Value));
}

static XmlText value_of(const OpenRow *row, ptrdiff_t column) {
    const Value value = row->values[column];
    return (XmlText){value.length ? (const char *)row->text.bytes + value.at : "", value.length};
}

static XmlText export_value(const DraftReader *reader, const char *name) {
    const ptrdiff_t column = names_find(reader->exports->file->columns, name);
    return value_of(reader->export.values[column].set ? &reader->export : &reader->source, column);
}

static EbbStatus fail_at(const DraftReader *reader, const XmlElement *element, const char *cause) {
    return FAIL(reader->error, "%s, line %" PRId64 ": %s", reader->path, element->line, cause);
}

/* XML Schema lets a date carry a zone, which says nothing about the day. */
static XmlText without_zone(XmlText date) {
    const size_t zone = date.length - DATE_LENGTH;
    const bool has_zone = date.length > DATE_LENGTH && (zone == 1 || zone == 6) &&
                          strchr(zone == 1 ? "Z" : "+-", date.bytes[DATE_LENGTH]);
    return (XmlText){date.bytes, has_zone ? DATE_LENGTH : date.length};
}

static EbbStatus put(const DraftReader *reader, const XmlElement *element, XmlDraft *draft,
                     OpenRow *row, ptrdiff_t column, XmlText text) {
    const Column *declared = &draft->source.declared.items[column];
    const bool is_extra = (size_t)column >= draft->file->columns.count;
    const TypeKind kind =
        is_extra ? TYPE_TEXT : draft->file->source->declared.items[column].type.kind;
    const XmlText trimmed = xml_trim(text);
    text = kind == TYPE_DATE ? without_zone(trimmed) : trimmed;
    if (row->values[column].set) {
        const XmlText before = value_of(row, column);
        if (before.length == text.length && memcmp(before.bytes, text.bytes, text.length) == 0) {
            return EBB_OK;
        }
        return fail_at(reader, element,
                       arena_format(reader->arena, "one record has two different values for %s.",
                                    is_extra ? element->name : declared->name));
    }
    if (row->used + text.length > LONGEST_RECORD) {
        return fail_at(reader, element, "a record is longer than the limit of 16 MiB.");
    }
    if (row->used + text.length >= row->text.size &&
        !buffer_reserve(&row->text, row->used + text.length + 1)) {
        return FAIL_MEMORY(reader->error);
    }
    memcpy((char *)row->text.bytes + row->used, text.bytes, text.length);
    row->values[column] = (Value){row->used, text.length, true};
    row->used += text.length;
    draft->seen[column] = true;
    return EBB_OK;
}

static void skip(const DraftReader *reader, const char *parent, const char *name) {
    Names *skipped = &reader->drafts->skipped;
    char path[128];
    snprintf(path, sizeof path, "%.50s/%s", parent, name);
    if (skipped->count < MOST_SKIPPED && !names_have(*skipped, path)) {
        LIST_ADD(reader->arena, skipped,
                 arena_copy(reader->arena, path, split_valid_text(path, strlen(path))));
    }
}

static ptrdiff_t find_column(const RecordType *type, const char *written) {
    const XmlFile *file = type->draft->file;
    const char *name = xml_meaning(written);
    if (name_equal(name, type->kind->id)) {
        const bool is_fragment = file->shape == XML_FRAGMENTED && type->kind->id != file->key;
        return is_fragment ? (ptrdiff_t)file->columns.count + EXTRA_ID
                           : names_find(file->columns, file->key);
    }
    if (name_equal(name, "ProjectCoCID") && name_equal(file->source->name, "Inventory")) {
        return (ptrdiff_t)file->columns.count + EXTRA_ID;
    }
    EACH(rename, file->source->renamed) {
        name = name_equal(name, rename->old) ? rename->name : name;
    }
    const bool fits = names_have(type->kind->columns, name) || names_have(file->shared, name);
    return fits ? names_find(file->columns, name) : -1;
}

static ptrdiff_t column_of(const DraftReader *reader, RecordType *type, const char *name) {
    EACH(meaning, type->meanings) {
        if (meaning->name == name) {
            return meaning->column;
        }
    }
    const ptrdiff_t column = find_column(type, name);
    if (type->meanings.count < MOST_REMEMBERED) {
        LIST_ADD(reader->arena, &type->meanings, (Meaning){name, column});
    }
    if (column < 0) {
        skip(reader, type->name, name);
    }
    return column;
}

static void find_kind(const DraftReader *reader, RecordType *type) {
    const char *meant = xml_meaning(type->name);
    for (size_t i = 0; i < reader->drafts->files.count; i++) {
        XmlDraft *draft = &reader->drafts->items[i];
        EACH(kind, draft->file->kinds) {
            if (draft != reader->exports && name_equal(kind->element, meant)) {
                type->draft = draft;
                type->kind = kind;
            }
        }
    }
}

/* NULL for an element that is no record. */
static RecordType *type_of(DraftReader *reader, const char *name) {
    EACH(type, reader->types) {
        if (type->name == name) {
            return type;
        }
    }
    RecordType type = {.name = name};
    find_kind(reader, &type);
    if (!type.draft) {
        return NULL;
    }
    const XmlFile *file = type.draft->file;
    type.key = names_find(file->columns, file->key);
    type.export_id = names_find(file->columns, "ExportID");
    for (size_t i = 0; i < COUNT_OF(DATE_NAMES); i++) {
        type.dates[i] = names_find(file->columns, DATE_NAMES[i]);
    }
    LIST_ADD(reader->arena, &reader->types, type);
    return reader->arena->failed ? NULL : &reader->types.items[reader->types.count - 1];
}

static EbbStatus start_record(DraftReader *reader, const XmlElement *element) {
    RecordType *type = reader->type = type_of(reader, element->name);
    reader->in_period = !type && name_equal(element->name, "ExportPeriod");
    if (!type) {
        return EBB_OK;
    }
    clear_row(&reader->record, type->draft, element);
    for (size_t i = 0; i < element->attribute_count; i++) {
        const XmlAttribute *attribute = &element->attributes[i];
        const ptrdiff_t column = column_of(reader, type, attribute->name);
        /* A User's userID is that of whoever made it. */
        if (column >= 0 && column != type->key) {
            TRY(put(reader, element, type->draft, &reader->record, column, attribute->value));
        }
    }
    return EBB_OK;
}

static void write_text(Sheet *sheet, XmlText text) {
    sheet_cell(sheet, text.bytes, text.length);
}

void xml_write_line(Sheet *sheet, int64_t line) {
    char digits[24];
    sheet_cell(sheet, digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, line));
}

static EbbStatus end_record(DraftReader *reader) {
    const RecordType *type = reader->type;
    const OpenRow *row = &reader->record;
    Sheet *sheet = &type->draft->sheet;
    const ptrdiff_t count = (ptrdiff_t)type->draft->file->columns.count;
    for (ptrdiff_t i = 0; i < count; i++) {
        write_text(sheet,
                   i == type->export_id ? export_value(reader, "ExportID") : value_of(row, i));
    }
    sheet_cell(sheet, type->kind->element, strlen(type->kind->element));
    write_text(sheet, value_of(row, count + EXTRA_ID));
    xml_write_line(sheet, row->line);
    for (size_t i = 0; i < COUNT_OF(DATE_NAMES); i++) {
        write_text(sheet, value_of(row, type->dates[i]));
    }
    type->draft->records++;
    reader->type = NULL;
    return sheet_end_row(sheet);
}

/* CSV has one HashStatus for an export. Any hashed value makes it that of a hashed one. */
static void note_hashing(DraftReader *reader, const XmlElement *element) {
    const XmlText status = xml_trim(xml_attribute(element, "hashStatus"));
    if (status.length == 1 && *status.bytes > reader->hash_status && *status.bytes <= '9') {
        reader->hash_status = *status.bytes;
        reader->exports->seen[names_find(reader->exports->file->columns, "HashStatus")] = true;
    }
}

static EbbStatus put_export_field(const DraftReader *reader, const XmlElement *element,
                                  OpenRow *row, const char *name, XmlText text) {
    const ptrdiff_t column = names_find(reader->exports->file->columns, name);
    if (column < 0) {
        skip(reader, row == &reader->source ? "Source" : "Export", element->name);
        return EBB_OK;
    }
    return put(reader, element, reader->exports, row, column, text);
}

static EbbStatus check_one_sender(DraftReader *reader, const XmlElement *element) {
    XmlText id = export_value(reader, "ImplementationID");
    id = id.length ? id : export_value(reader, "SourceID");
    if (id.length && reader->sender && !xml_text_is(id, reader->sender)) {
        return fail_at(reader, element,
                       "this export is from another system than the one before it, and their IDs "
                       "could clash. Put each in a document of its own, and import it with its own "
                       "--source.");
    }
    if (id.length && !reader->sender) {
        reader->sender = arena_copy(reader->arena, id.bytes, id.length);
    }
    return EBB_OK;
}

static EbbStatus end_export(DraftReader *reader, const XmlElement *element) {
    Sheet *sheet = &reader->exports->sheet;
    TRY(check_one_sender(reader, element));
    EACH(name, reader->exports->file->columns) {
        const bool derived = reader->hash_status && name_equal(*name, "HashStatus");
        write_text(sheet,
                   derived ? (XmlText){&reader->hash_status, 1} : export_value(reader, *name));
    }
    for (size_t i = 0; i < EXTRAS; i++) { /* the export's date stands as XmlUpdated */
        if (i == EXTRA_LINE) {
            xml_write_line(sheet, reader->export.line);
        } else {
            write_text(sheet,
                       i == EXTRA_UPDATED ? export_value(reader, "ExportDate") : (XmlText){"", 0});
        }
    }
    reader->exports->records++;
    return sheet_end_row(sheet);
}

static EbbStatus start_root(DraftReader *reader, const XmlElement *element) {
    if (!name_equal(element->name, "Sources")) {
        return fail_at(reader, element, "this is not HMIS XML, whose root element is Sources.");
    }
    /* Clarity's namespace was dated 2020 until FY2024. */
    reader->drafts->is_2022 =
        element->space && (strstr(element->space, "2022/") || strstr(element->space, "2020/"));
    return EBB_OK;
}

static EbbStatus on_start(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    DraftReader *reader = context;
    const int depth = element->depth;
    if (depth == AT_VALUE && reader->type) {
        note_hashing(reader, element);
    } else if (depth == AT_ROOT) {
        return start_root(reader, element);
    } else if (depth == AT_RECORD && reader->open_depth == AT_EXPORT) {
        return start_record(reader, element);
    } else if (depth == reader->open_depth + 1 &&
               name_equal(element->name, depth == AT_SOURCE ? "Source" : "Export")) {
        reader->open_depth = depth;
        clear_row(depth == AT_SOURCE ? &reader->source : &reader->export, reader->exports, element);
    }
    return EBB_OK;
}

static EbbStatus on_end(void *context, const XmlElement *element, XmlText text) {
    DraftReader *reader = context;
    const int depth = element->depth;
    if (reader->type && depth == AT_VALUE) {
        const ptrdiff_t column = column_of(reader, reader->type, element->name);
        return column < 0
                   ? EBB_OK
                   : put(reader, element, reader->type->draft, &reader->record, column, text);
    }
    if (reader->type) {
        return depth == AT_RECORD ? end_record(reader) : EBB_OK;
    }
    if (reader->in_period) {
        char name[64];
        snprintf(name, sizeof name, "Export%s", element->name);
        reader->in_period = depth > AT_RECORD;
        return depth == AT_VALUE ? put_export_field(reader, element, &reader->export, name, text)
                                 : EBB_OK;
    }
    if (depth == reader->open_depth) {
        reader->open_depth--;
        return depth == AT_EXPORT ? end_export(reader, element) : EBB_OK;
    }
    if (depth == AT_SOURCE) {
        skip(reader, "Sources", element->name);
    } else if (depth == reader->open_depth + 1) {
        OpenRow *row = depth == AT_RECORD ? &reader->export : &reader->source;
        return put_export_field(reader, element, row, element->name, text);
    }
    return EBB_OK;
}

static void start_draft(const DraftReader *reader, const XmlFile *file, XmlDraft *draft) {
    Arena *arena = reader->arena;
    Columns columns = {0};
    EACH(name, file->columns) {
        LIST_ADD(arena, &columns, (Column){.name = *name, .type.kind = TYPE_TEXT});
    }
    for (size_t i = 0; i < EXTRAS; i++) {
        LIST_ADD(arena, &columns,
                 (Column){.name = EXTRA_NAMES[i],
                          .type.kind = i < EXTRA_LINE    ? TYPE_TEXT
                                       : i == EXTRA_LINE ? TYPE_INTEGER
                                                         : TYPE_TIMESTAMP});
    }
    *draft = (XmlDraft){.file = file,
                        .source = {.name = file->source->name,
                                   .delimiter = ",",
                                   .date_order = file->source->date_order,
                                   .declared = columns,
                                   .fixed = true,
                                   .lenient = true},
                        .seen = arena_alloc(arena, columns.count, sizeof(bool))};
    draft->sheet = made_start(reader->drafts->delivery, file->source->name,
                              columns_names(arena, columns), &draft->spool, reader->error);
}

static EbbStatus start_drafts(DraftReader *reader) {
    XmlDrafts *drafts = reader->drafts;
    size_t widest = 0;
    drafts->items = arena_alloc(reader->arena, drafts->files.count, sizeof(XmlDraft));
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < drafts->files.count; i++) {
        start_draft(reader, &drafts->files.items[i], &drafts->items[i]);
        widest = width_of(&drafts->items[i]) > widest ? width_of(&drafts->items[i]) : widest;
    }
    reader->exports = &drafts->items[xml_file(drafts->files, "Export") - drafts->files.items];
    reader->record.values = arena_alloc(reader->arena, widest, sizeof(Value));
    reader->source.values = arena_alloc(reader->arena, widest, sizeof(Value));
    reader->export.values = arena_alloc(reader->arena, widest, sizeof(Value));
    return arena_check(reader->arena, reader->error);
}

static EbbStatus read_document(const EbbOptions *options, DraftReader *reader, XmlDocument document,
                               Spool *unpacked) {
    InputFile input;
    TRY(start_drafts(reader));
    TRY(delivery_open_input(document.holder, reader->arena, document.member, unpacked, &input,
                            reader->error));
    reader->path = input.path;
    Unpacking *unpacking = NULL;
    const EbbStatus status = unpack_begin(options, reader->arena, unpacked, &input, INT64_MAX,
                                          &unpacking, reader->error);
    unpack_close(unpacking);
    TRY(status);
    TRY(xml_stream(options, &input,
                   (XmlHandler){.context = reader, .start = on_start, .end = on_end},
                   reader->error));
    if (reader->exports->records == 0) {
        return FAIL(reader->error, "%s has no Export in a Source, so it has nothing to import.",
                    reader->path);
    }
    return arena_check(reader->arena, reader->error);
}

EbbStatus xml_drafts_read(const EbbOptions *options, Arena *arena, XmlDocument document,
                          XmlDrafts *drafts, EbbError *error) {
    DraftReader reader = {.drafts = drafts, .arena = arena, .error = error};
    Spool unpacked = {0};
    TRY(made_open(options, document.path, &drafts->delivery, error));
    EbbStatus status = read_document(options, &reader, document, &unpacked);
    for (size_t i = 0; drafts->items && i < drafts->files.count; i++) {
        status = made_finish(drafts->delivery, &drafts->items[i].sheet, status);
    }
    spool_close(&unpacked);
    buffer_free(&reader.record.text);
    buffer_free(&reader.source.text);
    buffer_free(&reader.export.text);
    return status;
}

void xml_drafts_close(XmlDrafts *drafts) {
    delivery_close(drafts->delivery);
    for (size_t i = 0; drafts->items && i < drafts->files.count; i++) {
        spool_close(&drafts->items[i].spool);
    }
}
