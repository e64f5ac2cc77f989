/* A stream's batches are formatted one at a time into a buffer, which is then written whole. A
 * table holds back its first rows to measure its columns; a wider value after those pushes the rest
 * of its line to the right, and is never cut. */
#include "report/output.h"

#include "engine/stream.h"
#include "report/display.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MEASURED_ROWS = 1000, WIDEST_PADDING = 100 };

/* What a byte needs. Any delimiter is quoted in CSV, so that a reader that detects one is not
 * misled. */
enum { CSV_QUOTES = 1, JSON_LOOK = 2 };

typedef struct Writer {
    Output output;
    Arena *arena;
    Arena scratch; /* freed whenever the buffer is written */
    Columns columns;
    Text buffer;
    int64_t rows;
    unsigned char needs[256];
    Names labels;   /* JSON: what goes before each column's value */
    Names waiting;  /* table: cells that are fit to show, the header's first */
    size_t *widths; /* table: NULL until they are measured */
} Writer;

Output output_for(const EbbOptions *options, FILE *file) {
    Output output = {.options = options, .file = file, .delimiter = ','};
    output.terminal = isatty(fileno(file));
    output.format = options->json ? FORMAT_JSON : options->format;
    if (output.format == FORMAT_DEFAULT) {
        output.format = output.terminal ? FORMAT_TABLE : FORMAT_CSV;
    }
    return output;
}

static EbbStatus write_bytes(Output output, const char *bytes, size_t length, EbbError *error) {
    if (fwrite(bytes, 1, length, output.file) != length || fflush(output.file) != 0) {
        return FAIL(error, "cannot write the output: %s", strerror(errno));
    }
    return EBB_OK;
}

EbbStatus output_text(Output output, const char *text, EbbError *error) {
    /* This clears a progress display. The work is done, so it is too late to give up. */
    if (output.options->progress) {
        output.options->progress(output.options->progress_context, "", -1);
    }
    return write_bytes(output, text, strlen(text), error);
}

static Cell cell_of(const char *string) {
    return (Cell){string, strlen(string)};
}

static void add_byte(Text *text, char byte) {
    if (text->capacity - text->length > 1) {
        text->bytes[text->length++] = byte;
    } else {
        text_add_bytes(text, &byte, 1);
    }
}

static bool cell_needs(const Writer *writer, Cell cell, unsigned what) {
    unsigned needs = 0;
    for (size_t i = 0; i < cell.length; i++) {
        needs |= writer->needs[(unsigned char)cell.bytes[i]];
    }
    return (needs & what) != 0;
}

/* CSV ----------------------------------------------------------------------------------------- */

static bool is_formula(Cell cell) {
    if (cell.length == 0 || !strchr("=+-@\t\r", cell.bytes[0])) {
        return false;
    }
    bool number = cell.bytes[0] == '+' || cell.bytes[0] == '-';
    for (size_t i = 1; i < cell.length && number; i++) {
        number = cell.bytes[i] == '.' || (cell.bytes[i] >= '0' && cell.bytes[i] <= '9');
    }
    return !number;
}

static void csv_add_cell(Writer *writer, Cell cell) {
    Text *buffer = &writer->buffer;
    if (writer->output.terminal) {
        cell = cell_of(display_text(&writer->scratch, cell.bytes, cell.length));
    }
    const bool formula = writer->output.report && is_formula(cell);
    if (cell.length > 0 && !formula && !cell_needs(writer, cell, CSV_QUOTES)) {
        text_add_bytes(buffer, cell.bytes, cell.length);
        return;
    }
    if (formula && writer->output.defused) {
        ++*writer->output.defused;
    }
    text_add(buffer, formula ? "\"'" : "\"");
    for (const char *quote; (quote = memchr(cell.bytes, '"', cell.length));) {
        const size_t length = (size_t)(quote - cell.bytes) + 1;
        text_add_bytes(buffer, cell.bytes, length);
        add_byte(buffer, '"');
        cell = (Cell){cell.bytes + length, cell.length - length};
    }
    text_add_bytes(buffer, cell.bytes, cell.length);
    add_byte(buffer, '"');
}

static void csv_add_row(Writer *writer, const Cell *cells) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        if (i > 0) {
            add_byte(&writer->buffer, writer->output.delimiter);
        }
        if (cells[i].bytes) {
            csv_add_cell(writer, cells[i]);
        }
    }
    add_byte(&writer->buffer, '\n');
}

/* JSON ---------------------------------------------------------------------------------------- */

static void json_add_string(const Writer *writer, Text *text, Cell cell) {
    add_byte(text, '"');
    size_t plain = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (!(writer->needs[(unsigned char)cell.bytes[i]] & JSON_LOOK)) {
            continue;
        }
        unsigned code = (unsigned char)cell.bytes[i];
        const bool special = code == '"' || code == '\\' || code == '\n';
        const size_t size = special ? 1 : display_control(cell.bytes + i, cell.length - i, &code);
        if (size > 0) {
            char escape[16] = {'\\', (char)(code == '\n' ? 'n' : code)};
            if (!special) {
                snprintf(escape, sizeof escape, "\\u%04x", code);
            }
            text_add_bytes(text, cell.bytes + plain, i - plain);
            text_add(text, escape);
            plain = i + size;
        }
    }
    text_add_bytes(text, cell.bytes + plain, cell.length - plain);
    add_byte(text, '"');
}

/* Numbers keep every digit. JSON has none for nan and inf, which end in a letter. */
static bool json_is_bare(Type type, Cell cell) {
    return type.kind == TYPE_BOOLEAN ||
           (type_is_number(type) && cell.length > 0 && cell.bytes[cell.length - 1] <= '9');
}

static void json_add_row(Writer *writer, const Cell *cells) {
    for (size_t i = 0; i < writer->labels.count; i++) {
        text_add(&writer->buffer, writer->labels.items[i]);
        if (!cells[i].bytes) {
            text_add(&writer->buffer, "null");
        } else if (json_is_bare(writer->columns.items[i].type, cells[i])) {
            text_add_bytes(&writer->buffer, cells[i].bytes, cells[i].length);
        } else {
            json_add_string(writer, &writer->buffer, cells[i]);
        }
    }
    add_byte(&writer->buffer, '}');
}

/* A repeated name gets a number, or readers would keep only one of the values. */
static void json_start(Writer *writer) {
    const Names given = columns_names(writer->arena, writer->columns);
    Names used = {0};
    EACH(column, writer->columns) {
        const char *name = column->name;
        for (int n = 2; names_have(used, name) || (n > 2 && names_have(given, name)); n++) {
            name = arena_format(writer->arena, "%s_%d", column->name, n);
        }
        Text label = {.arena = writer->arena};
        text_add(&label, used.count > 0 ? ", " : "{");
        json_add_string(writer, &label, cell_of(name));
        text_add(&label, ": ");
        LIST_ADD(writer->arena, &used, name);
        LIST_ADD(writer->arena, &writer->labels, text_string(&label));
    }
}

/* Table --------------------------------------------------------------------------------------- */

static void table_add_row(Writer *writer, const Cell *cells) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        const char *null = writer->output.report ? "" : "NULL";
        LIST_ADD(&writer->scratch, &writer->waiting,
                 cells[i].bytes ? display_text(&writer->scratch, cells[i].bytes, cells[i].length)
                                : null);
    }
}

static void table_add_line(Writer *writer, const char *const *cells) {
    size_t shown = writer->columns.count;
    while (shown > 0 && !cells[shown - 1][0]) {
        shown--;
    }
    for (size_t i = 0; i < shown; i++) {
        const bool right = type_is_number(writer->columns.items[i].type);
        text_add(&writer->buffer, i > 0 ? "  " : "");
        display_pad(&writer->buffer, cells[i], right || i + 1 < shown ? writer->widths[i] : 0,
                    right);
    }
    add_byte(&writer->buffer, '\n');
}

static void table_measure(Writer *writer) {
    for (size_t i = 0; i < writer->waiting.count; i++) {
        size_t *widest = &writer->widths[i % writer->columns.count];
        const size_t width = display_width(writer->waiting.items[i]);
        if (width > *widest) {
            *widest = width < WIDEST_PADDING ? width : WIDEST_PADDING;
        }
    }
}

static void table_add_rule(Writer *writer) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        text_add(&writer->buffer, i > 0 ? "  " : "");
        for (size_t n = 0; n < writer->widths[i]; n++) {
            add_byte(&writer->buffer, '-');
        }
    }
    add_byte(&writer->buffer, '\n');
}

static void table_release(Writer *writer) {
    const size_t width = writer->columns.count;
    const bool first = !writer->widths;
    if (first) {
        writer->widths = arena_alloc(writer->arena, width, sizeof *writer->widths);
        if (!writer->widths) {
            return;
        }
        table_measure(writer);
    }
    for (size_t i = 0; i + width <= writer->waiting.count; i += width) {
        table_add_line(writer, writer->waiting.items + i);
        if (first && i == 0) {
            table_add_rule(writer);
        }
    }
    writer->waiting = (Names){0};
}

/* The three together -------------------------------------------------------------------------- */

static void add_row(Writer *writer, const Cell *cells) {
    if (writer->output.format == FORMAT_CSV) {
        csv_add_row(writer, cells);
    } else if (writer->output.format == FORMAT_JSON) {
        text_add(&writer->buffer, writer->rows > 0 ? ",\n" : "[\n");
        json_add_row(writer, cells);
    } else if (writer->output.format == FORMAT_JSONL) {
        json_add_row(writer, cells);
        add_byte(&writer->buffer, '\n');
    } else {
        table_add_row(writer, cells);
    }
}

static void start(Writer *writer) {
    for (unsigned byte = 0; byte < 256; byte++) {
        const bool control = byte < 0x20 || byte == 0x7F || byte == 0xC2 || byte == 0xE2;
        writer->needs[byte] = control || byte == '"' || byte == '\\' ? JSON_LOOK : 0;
    }
    for (const char *byte = ",;|\t\"\r\n"; *byte; byte++) {
        writer->needs[(unsigned char)*byte] |= CSV_QUOTES;
    }
    writer->needs[(unsigned char)writer->output.delimiter] |= CSV_QUOTES;

    if (writer->output.format == FORMAT_JSON || writer->output.format == FORMAT_JSONL) {
        json_start(writer);
        return;
    }
    Cell *header = arena_alloc(writer->arena, writer->columns.count, sizeof *header);
    if (header) {
        for (size_t i = 0; i < writer->columns.count; i++) {
            header[i] = cell_of(writer->columns.items[i].name);
        }
        add_row(writer, header);
    }
}

static EbbStatus flush(Writer *writer, bool last, EbbError *error) {
    if (writer->output.format == FORMAT_TABLE) {
        if (!last && writer->rows < MEASURED_ROWS) {
            return EBB_OK;
        }
        table_release(writer);
        if (last && !writer->output.report) {
            text_addf(&writer->buffer, "(%s)\n", text_count(writer->arena, writer->rows, "row"));
        }
    } else if (last && writer->output.format == FORMAT_JSON) {
        text_add(&writer->buffer, writer->rows > 0 ? "\n]\n" : "[]\n");
    }
    TRY(arena_check(writer->arena, error));
    TRY(arena_check(&writer->scratch, error));
    arena_free(&writer->scratch);
    const size_t length = writer->buffer.length;
    writer->buffer.length = 0;
    return write_bytes(writer->output, text_string(&writer->buffer), length, error);
}

static EbbStatus write_stream(Writer *writer, Stream *stream, EbbError *error) {
    writer->columns = stream_columns(stream);
    start(writer);
    size_t count = 0;
    do {
        const Cell *cells = NULL;
        TRY(stream_next(stream, &cells, &count, error));
        /* No activity: a progress display must get out of the way of the rows. */
        TRY(options_progress(writer->output.options, "", -1, error));
        for (size_t row = 0; row < count; row++, writer->rows++) {
            add_row(writer, cells + row * writer->columns.count);
        }
        TRY(flush(writer, count == 0, error));
    } while (count > 0);
    return EBB_OK;
}

EbbStatus output_query(const Sql *sql, const char *template, Output output, int64_t *rows) {
    const char *query = sql_fill(sql, template);
    TRY(arena_check(sql->arena, sql->error));
    Writer writer = {.output = output, .arena = sql->arena, .buffer = {.arena = sql->arena}};
    Stream *stream = NULL;
    EbbStatus status = stream_open(sql->engine, sql->arena, query, &stream, sql->error);
    if (status == EBB_OK) {
        status = write_stream(&writer, stream, sql->error);
    }
    stream_close(stream);
    arena_free(&writer.scratch);
    if (rows) {
        *rows = writer.rows;
    }
    return status;
}
