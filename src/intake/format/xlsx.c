/* Chooses a worksheet and writes it out as the CSV that it would be saved as, with a line for each
 * of its rows, so that titles are skipped and rows are numbered as in any other file. */
#include "intake/format/documents.h"

#include "base/text.h"
#include "intake/format/workbook.h"
#include "intake/value/cell.h"

#include <string.h>

enum { LAST_ROW = 1 << 24, LAST_COLUMN = 1 << 14, CELL_DEPTH = 3 };

typedef enum CellType { CELL_NUMBER, CELL_SHARED, CELL_TEXT, CELL_BOOLEAN, CELL_ERROR } CellType;

typedef struct SheetReader {
    const Conversion *conversion;
    Workbook *book;
    const Worksheet *worksheet;
    Sheet *sheet;
    EbbError *error;
    bool in_data;
    long row, column;    /* of the open cell, from 1 */
    long written, width; /* cells of this row, and of the widest so far */

    CellType type;
    NumberStyle style;
    bool has_formula, has_value;
    RichText value;
} SheetReader;

static const char *column_letters(Arena *arena, long column) {
    return column > 0 ? arena_format(arena, "%s%c", column_letters(arena, (column - 1) / 26),
                                     (char)('A' + (column - 1) % 26))
                      : "";
}

static const char *sheet_name(Workbook *book, const Worksheet *worksheet) {
    return text_excerpt(&book->arena, worksheet->name, strlen(worksheet->name));
}

static EbbStatus fail_cell(const SheetReader *reader, const char *cause) {
    return FAIL(reader->error, "%s, sheet %s, cell %s%ld: %s", reader->conversion->path,
                sheet_name(reader->book, reader->worksheet),
                column_letters(&reader->book->arena, reader->column), reader->row, cause);
}

static EbbStatus fail_value(const SheetReader *reader, const char *cause) {
    Arena *arena = &reader->book->arena;
    return fail_cell(
        reader,
        arena_format(arena, "%s %s",
                     text_excerpt(arena, reader->value.buffer.bytes, reader->value.length), cause));
}

static void pad_row(SheetReader *reader, long cells) {
    for (; reader->written < cells; reader->written++) {
        sheet_cell(reader->sheet, "", 0);
    }
}

static EbbStatus start_row(SheetReader *reader, const XmlElement *element) {
    const XmlText stated = xml_attribute(element, "r");
    const long row = stated.bytes ? workbook_index(stated) : reader->row + 1;
    reader->column = 1;
    if (row <= reader->row || row > LAST_ROW) {
        return fail_cell(reader, "the next row's number is out of order. Save the workbook again.");
    }
    while (++reader->row < row) {
        TRY(sheet_end_row(reader->sheet));
    }
    reader->column = reader->written = 0;
    return EBB_OK;
}

static EbbStatus end_row(SheetReader *reader) {
    if (reader->written) {
        pad_row(reader, reader->width);
        reader->width = reader->written;
    }
    return sheet_end_row(reader->sheet);
}

static CellType type_of(XmlText type) {
    if (type.length != 1) {
        return type.length ? CELL_TEXT : CELL_NUMBER;
    }
    switch (*type.bytes) {
    case 'n':
        return CELL_NUMBER;
    case 's':
        return CELL_SHARED;
    case 'b':
        return CELL_BOOLEAN;
    case 'e':
        return CELL_ERROR;
    default: /* a date in ISO form */
        return CELL_TEXT;
    }
}

static EbbStatus start_cell(SheetReader *reader, const XmlElement *element) {
    const XmlText place = xml_attribute(element, "r");
    long column = place.length ? 0 : reader->column + 1;
    for (size_t i = 0; i < place.length && place.bytes[i] >= 'A' && column <= LAST_COLUMN; i++) {
        column = column * 26 + (place.bytes[i] & 0x1F);
    }
    if (column <= reader->column || column > LAST_COLUMN) {
        return fail_cell(reader, "the next cell is out of order. Save the workbook again.");
    }
    const size_t style = (size_t)workbook_index(xml_attribute(element, "s"));
    reader->column = column;
    reader->style =
        style < reader->book->styles.count ? reader->book->styles.items[style] : (NumberStyle){0};
    reader->type = type_of(xml_attribute(element, "t"));
    reader->has_formula = reader->has_value = false;
    reader->value.length = 0;
    return EBB_OK;
}

static EbbStatus write_number(const SheetReader *reader, XmlText value) {
    char spelt[XLSX_VALUE_ROOM];
    const int length =
        xlsx_spell(value.bytes, value.length, reader->style, reader->book->from_1904, spelt);
    if (length < 0) {
        return fail_value(reader, "does not fit the cell's format. Correct the one or the other.");
    }
    sheet_number(reader->sheet, length ? spelt : value.bytes,
                 length ? (size_t)length : value.length);
    return EBB_OK;
}

static EbbStatus end_cell(SheetReader *reader) {
    XmlText value = {reader->value.buffer.bytes, reader->value.length};
    if (reader->has_formula && !value.length && !(reader->has_value && reader->type == CELL_TEXT)) {
        return fail_cell(reader, "its formula has never been calculated. Open the workbook in a "
                                 "spreadsheet program, and save it.");
    }
    if (value.length == 0) {
        return EBB_OK;
    }
    if (reader->type == CELL_ERROR) {
        return fail_value(reader, "is an error, not a value. Correct the formula, or let IFERROR "
                                  "leave the cell empty.");
    }
    if (reader->type == CELL_SHARED) {
        const size_t number = (size_t)workbook_index(value);
        if (number >= reader->book->string_count) {
            return fail_value(reader, "is not among the workbook's strings. Save it again.");
        }
        value = workbook_string(reader->book, number);
    } else if (reader->type == CELL_BOOLEAN) {
        const bool truth = xml_text_is(value, "1") || xml_text_is(value, "true");
        value = truth ? (XmlText){"true", 4} : (XmlText){"false", 5};
    }
    pad_row(reader, reader->column - 1);
    reader->written++;
    if (reader->type == CELL_NUMBER) {
        return write_number(reader, value);
    }
    sheet_cell(reader->sheet, value.bytes, value.length);
    return EBB_OK;
}

static EbbStatus on_start(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    SheetReader *reader = context;
    if (element->depth == 1) {
        reader->in_data = strcmp(element->name, "sheetData") == 0;
    } else if (reader->in_data && element->depth == CELL_DEPTH - 1) {
        return start_row(reader, element);
    } else if (reader->in_data && element->depth == CELL_DEPTH) {
        return strcmp(element->name, "c") == 0 ? start_cell(reader, element) : EBB_OK;
    } else if (element->depth > CELL_DEPTH + 1) {
        rich_text_start(&reader->value, element);
    }
    return EBB_OK;
}

static EbbStatus on_end(void *context, const XmlElement *element, XmlText text) {
    SheetReader *reader = context;
    if (!reader->in_data || element->depth < CELL_DEPTH - 1) {
        return EBB_OK;
    }
    if (element->depth == CELL_DEPTH - 1) {
        return end_row(reader);
    }
    if (element->depth == CELL_DEPTH) {
        return strcmp(element->name, "c") == 0 ? end_cell(reader) : EBB_OK;
    }
    if (strcmp(element->name, "v") == 0) {
        reader->has_value = true;
        return rich_text_add(&reader->value, text, reader->error);
    }
    reader->has_formula |= strcmp(element->name, "f") == 0;
    return rich_text_end(&reader->value, element, text, reader->error);
}

static EbbStatus note_content(void *context, const XmlElement *element, XmlText text) {
    *(bool *)context |= element->depth > CELL_DEPTH && text.length > 0;
    return EBB_OK;
}

static const char *list_sheets(Workbook *book, Worksheets sheets) {
    Names names = {0};
    EACH(worksheet, sheets) {
        LIST_ADD(&book->arena, &names, sheet_name(book, worksheet));
    }
    return names_join(&book->arena, names, ", ");
}

/* The sheet that SHEET names; else the one called like the source; else the only visible one that
 * is not blank. Tabs are moved too easily for their order to count. */
static EbbStatus choose_sheet(SheetReader *reader) {
    const Conversion *conversion = reader->conversion;
    const char *stated = conversion->source->sheet;
    Workbook *book = reader->book;
    EACH(worksheet, book->sheets) {
        if (name_equal(worksheet->name, stated ? stated : conversion->source->name)) {
            reader->worksheet = worksheet;
            return EBB_OK;
        }
    }
    if (stated) {
        return FAIL(reader->error, "%s has no sheet '%s'. It has %s.", conversion->path, stated,
                    list_sheets(book, book->sheets));
    }
    Worksheets filled = {0};
    EACH(worksheet, book->sheets) {
        bool found = false;
        if (!worksheet->hidden) {
            TRY(xml_stream(conversion->options, worksheet->part,
                           (XmlHandler){.context = &found, .end = note_content, .enough = &found},
                           reader->error));
        }
        if (found) {
            LIST_ADD(&book->arena, &filled, *worksheet);
            reader->worksheet = worksheet;
        }
    }
    if (filled.count > 1) {
        return FAIL(reader->error,
                    "%s has data on the sheets %s. Choose with --sheet, or SHEET in DEFINE SOURCE.",
                    conversion->path, list_sheets(book, filled));
    }
    return arena_check(&book->arena, reader->error);
}

EbbStatus xlsx_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    Workbook book = {0};
    SheetReader reader = {.conversion = conversion, .book = &book, .sheet = sheet, .error = error};
    EbbStatus status = workbook_open(conversion, &book, error);
    if (status == EBB_OK) {
        status = choose_sheet(&reader);
    }
    if (status == EBB_OK && reader.worksheet) {
        status =
            xml_stream(conversion->options, reader.worksheet->part,
                       (XmlHandler){.context = &reader, .start = on_start, .end = on_end}, error);
    }
    buffer_free(&reader.value.buffer);
    workbook_close(&book);
    return status;
}
