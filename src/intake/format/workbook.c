/* The archive is unpacked and checked whole. Its parts are then found as a spreadsheet program
 * finds them, by following relationships from the package to the workbook and on. */
#include "intake/format/workbook.h"

#include "base/path.h"
#include "intake/format/json_line.h"
#include "intake/value/cell.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_MIB = 1024, MOST_ENTRIES = 100000, MOST_RELATIONS = 10000 };

typedef struct Relation {
    const char *id, *kind;
    const InputFile *part;
} Relation;

typedef struct FormatCode {
    long id;
    NumberStyle style;
} FormatCode;

typedef struct BookReader {
    const Conversion *conversion;
    Workbook *book;
    EbbError *error;
    const char *folder; /* that relative targets start from */
    LIST(Relation) relations;
    LIST(FormatCode) codes;
    const char *section; /* the open child of the root */
} BookReader;

/* Reads the character that _x000D_ or the like stands for. */
static bool read_escape(const char *bytes, size_t length, unsigned *code) {
    char digits[5] = {0};
    if (length < 7 || bytes[1] != 'x' || bytes[6] != '_' ||
        strspn(memcpy(digits, bytes + 2, 4), "0123456789ABCDEFabcdef") < 4) {
        return false;
    }
    *code = (unsigned)strtoul(digits, NULL, 16);
    return *code != 0 && (*code & 0xF800) != 0xD800;
}

EbbStatus rich_text_add(RichText *rich, XmlText text, EbbError *error) {
    const size_t room = rich->length + text.length + 1;
    if (room > (size_t)MOST_TEXT_MIB << 20) {
        return FAIL(error, "a workbook has more text than the limit of 1 GiB. Save it as CSV.");
    }
    if (room > rich->buffer.size && !buffer_reserve(&rich->buffer, room)) {
        return FAIL_MEMORY(error);
    }
    char *out = (char *)rich->buffer.bytes + rich->length;
    for (size_t i = 0; i < text.length; i++) {
        unsigned code = 0;
        if (text.bytes[i] == '_' && read_escape(text.bytes + i, text.length - i, &code)) {
            out = json_put_character(out, code);
            i += 6;
        } else {
            *out++ = text.bytes[i];
        }
    }
    rich->length = (size_t)(out - (char *)rich->buffer.bytes);
    return EBB_OK;
}

void rich_text_start(RichText *rich, const XmlElement *element) {
    rich->phonetic |= strcmp(element->name, "rPh") == 0;
}

EbbStatus rich_text_end(RichText *rich, const XmlElement *element, XmlText text, EbbError *error) {
    rich->phonetic &= strcmp(element->name, "rPh") != 0;
    return !rich->phonetic && strcmp(element->name, "t") == 0 ? rich_text_add(rich, text, error)
                                                              : EBB_OK;
}

long workbook_index(XmlText text) {
    long number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (i == 9 || !cell_is_digit(text.bytes[i])) {
            return -1;
        }
        number = number * 10 + (text.bytes[i] - '0');
    }
    return text.length ? number : -1;
}

XmlText workbook_string(const Workbook *book, size_t number) {
    const uint32_t *ends = book->string_ends.bytes;
    const uint32_t start = number ? ends[number - 1] : 0;
    return (XmlText){(const char *)book->strings.buffer.bytes + start, ends[number] - start};
}

static const char *attribute(const BookReader *reader, const XmlElement *element,
                             const char *name) {
    const XmlText value = xml_attribute(element, name);
    return value.length ? arena_copy(&reader->book->arena, value.bytes, value.length) : "";
}

static const InputFile *find_part(const Workbook *book, const char *path) {
    EACH(part, book->parts) {
        if (name_equal(part->path, path)) {
            return part;
        }
    }
    return NULL;
}

static EbbStatus fail_part(const BookReader *reader, const char *what) {
    return FAIL(reader->error, "%s is not a whole xlsx workbook: it %s. Save it again.",
                reader->conversion->path, what);
}

static EbbStatus read_part(BookReader *reader, const InputFile *part, XmlHandler handler) {
    handler.context = reader;
    if (part) {
        TRY(xml_stream(reader->conversion->options, part, handler, reader->error));
    }
    return arena_check(&reader->book->arena, reader->error);
}

static EbbStatus on_relation(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    BookReader *reader = context;
    Arena *arena = &reader->book->arena;
    const char *target = attribute(reader, element, "Target");
    const char *path = *target == '/'
                           ? arena_format(arena, "%s%s", reader->conversion->path, target)
                           : arena_format(arena, "%s/%s", reader->folder, target);
    LIST_ADD(arena, &reader->relations,
             (Relation){attribute(reader, element, "Id"),
                        path_base(attribute(reader, element, "Type")),
                        find_part(reader->book, path)});
    return reader->relations.count > MOST_RELATIONS
               ? fail_part(reader, "has more parts than the limit of 10,000")
               : EBB_OK;
}

static EbbStatus read_relations(BookReader *reader, const char *folder, const char *name) {
    const char *path = arena_format(&reader->book->arena, "%s/_rels/%s.rels", folder, name);
    reader->folder = folder;
    reader->relations.count = 0;
    return read_part(reader, find_part(reader->book, path), (XmlHandler){.start = on_relation});
}

static const InputFile *related_part(const BookReader *reader, const char *kind) {
    EACH(relation, reader->relations) {
        if (strcmp(relation->kind, kind) == 0) {
            return relation->part;
        }
    }
    return NULL;
}

static EbbStatus add_sheet(const BookReader *reader, const XmlElement *element) {
    Workbook *book = reader->book;
    const XmlText state = xml_attribute(element, "state");
    EACH(relation, reader->relations) {
        if (!xml_text_is(xml_attribute(element, "id"), relation->id) || !relation->part) {
            continue;
        }
        if (strcmp(relation->kind, "worksheet") == 0) {
            LIST_ADD(&book->arena, &book->sheets,
                     (Worksheet){attribute(reader, element, "name"), relation->part,
                                 state.length && !xml_text_is(state, "visible")});
        }
        return book->sheets.count > MOST_RELATIONS ? fail_part(reader, "repeats sheets") : EBB_OK;
    }
    return fail_part(reader, "lacks one of its sheets");
}

static EbbStatus on_workbook(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    const BookReader *reader = context;
    if (element->depth == 1 && strcmp(element->name, "workbookPr") == 0) {
        const XmlText epoch = xml_attribute(element, "date1904");
        reader->book->from_1904 = xml_text_is(epoch, "1") || xml_text_is(epoch, "true");
    }
    return element->depth == 2 && strcmp(element->name, "sheet") == 0 ? add_sheet(reader, element)
                                                                      : EBB_OK;
}

static NumberStyle style_of(const BookReader *reader, long id) {
    EACH(code, reader->codes) {
        if (code->id == id) {
            return code->style;
        }
    }
    return xlsx_built_in_style(id);
}

static EbbStatus on_style(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    BookReader *reader = context;
    Workbook *book = reader->book;
    reader->section = element->depth == 1 ? element->name : reader->section;
    const long id = workbook_index(xml_attribute(element, "numFmtId"));
    if (element->depth == 2 && strcmp(reader->section, "numFmts") == 0) {
        LIST_ADD(&book->arena, &reader->codes,
                 (FormatCode){id, xlsx_style(attribute(reader, element, "formatCode"))});
    } else if (element->depth == 2 && strcmp(reader->section, "cellXfs") == 0) {
        LIST_ADD(&book->arena, &book->styles, style_of(reader, id));
    }
    return book->styles.count > MOST_ENTRIES || reader->codes.count > MOST_RELATIONS
               ? fail_part(reader, "has more styles than a spreadsheet program allows")
               : EBB_OK;
}

static EbbStatus on_string_start(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    rich_text_start(&((BookReader *)context)->book->strings, element);
    return EBB_OK;
}

static EbbStatus on_string_end(void *context, const XmlElement *element, XmlText text) {
    const BookReader *reader = context;
    Workbook *book = reader->book;
    if (element->depth != 1) {
        return rich_text_end(&book->strings, element, text, reader->error);
    }
    if (!buffer_reserve(&book->string_ends, (book->string_count + 1) * sizeof(uint32_t))) {
        return FAIL_MEMORY(reader->error);
    }
    ((uint32_t *)book->string_ends.bytes)[book->string_count++] = (uint32_t)book->strings.length;
    return rich_text_add(&book->strings, (XmlText){0}, reader->error); /* so that it has bytes */
}

static EbbStatus unpack(const Conversion *conversion, Workbook *book, EbbError *error) {
    const Spool alone = {.open = true, .descriptor = conversion->descriptor};
    const InputFile archive = {.path = conversion->path, .size = conversion->size, .spool = &alone};
    char magic[4] = {0};
    TRY(input_fetch(&archive, 0, archive.size < 4 ? 0 : sizeof magic, magic, error));
    if (memcmp(magic, "\xD0\xCF\x11\xE0", sizeof magic) == 0) {
        return FAIL(error,
                    "%s is a workbook with a password, or in the old xls format. Save it as xlsx, "
                    "without a password.",
                    conversion->path);
    }
    return zip_unpack(conversion->options, &book->arena, &archive, &book->spool, &book->parts,
                      error);
}

EbbStatus workbook_open(const Conversion *conversion, Workbook *book, EbbError *error) {
    BookReader reader = {.conversion = conversion, .book = book, .error = error};
    TRY(unpack(conversion, book, error));
    TRY(read_relations(&reader, conversion->path, ""));
    const InputFile *main_part = related_part(&reader, "officeDocument");
    if (!main_part) {
        return FAIL(error,
                    "%s is an archive, but not an xlsx workbook. A zip of files must have the "
                    "ending .zip.",
                    conversion->path);
    }
    TRY(read_relations(&reader, path_folder(&book->arena, main_part->path),
                       path_base(main_part->path)));
    EACH(relation, reader.relations) {
        if (!relation->part && strcmp(relation->kind, "styles") == 0) {
            return fail_part(&reader, "lacks its styles, which tell dates from numbers");
        }
    }
    TRY(read_part(&reader, main_part, (XmlHandler){.start = on_workbook}));
    TRY(read_part(&reader, related_part(&reader, "styles"), (XmlHandler){.start = on_style}));
    TRY(read_part(&reader, related_part(&reader, "sharedStrings"),
                  (XmlHandler){.start = on_string_start, .end = on_string_end}));
    return book->sheets.count ? EBB_OK : fail_part(&reader, "has no worksheet");
}

void workbook_close(Workbook *book) {
    spool_close(&book->spool);
    buffer_free(&book->strings.buffer);
    buffer_free(&book->string_ends);
    arena_free(&book->arena);
}
