/* A file is unpacked, recoded if it is text, and then either scanned as it is or converted. Its
 * ending tells its format; without a known one, as on standard input, its first bytes do. */
#include "intake/format/format.h"

#include "base/path.h"
#include "intake/format/documents.h"
#include "intake/format/parquet.h"

#include <string.h>
#include <strings.h>

enum { FIRST_BYTES = 256 };

typedef struct FileFormat {
    const char *ending;
    const char *magic; /* how such a file starts, if it is binary */
    bool text;         /* ENCODING applies */
    LayoutKind kind;
    Converter convert; /* for LAYOUT_SHEET */
    bool alone;        /* the converter needs a descriptor */
} FileFormat;

static const FileFormat FORMATS[] = {
    {".csv", NULL, true, LAYOUT_CSV, NULL, false},
    {".tsv", NULL, true, LAYOUT_CSV, NULL, false},
    {".txt", NULL, true, LAYOUT_CSV, NULL, false},
    {".jsonl", NULL, true, LAYOUT_JSON_LINES, NULL, false},
    {".ndjson", NULL, true, LAYOUT_JSON_LINES, NULL, false},
    {".parquet", "PAR1\x15", false, LAYOUT_SHEET, parquet_convert, true},
    {".json", NULL, true, LAYOUT_SHEET, json_convert, false},
    {".xml", NULL, false, LAYOUT_SHEET, xml_convert, false},
    {".xlsx", "PK\x03\x04", false, LAYOUT_SHEET, xlsx_convert, true},
    {".xlsm", "\xD0\xCF\x11\xE0", false, LAYOUT_SHEET, xlsx_convert, true},
};

/* By the ending of the first `length` bytes of the name. */
static const FileFormat *format_by_name(const char *name, size_t length) {
    for (const FileFormat *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        const size_t ending = strlen(format->ending);
        if (length > ending && strncasecmp(name + length - ending, format->ending, ending) == 0) {
            return format;
        }
    }
    return NULL;
}

size_t format_stem_length(const char *name) {
    const size_t length =
        path_has_ending(name, ".zip") ? strlen(name) - strlen(".zip") : unpack_stem_length(name);
    const FileFormat *format = format_by_name(name, length);
    return format ? length - strlen(format->ending) : length < strlen(name) ? length : 0;
}

static const FileFormat *format_ending_in(const char *name) {
    return format_by_name(name, strlen(name));
}

static const char *after_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* A CSV header may start with a bracket too, as in [Order ID] or <TICKER>,<DATE>. */
static const FileFormat *format_of_text(const char *head) {
    const char *first = after_spaces(head + layout_mark_length(head));
    const char *next = after_spaces(first + (*first != '\0'));
    if (*first == '<') {
        const char *after_tag = first + strcspn(first, ">");
        return format_ending_in(*after_tag && strcspn(after_tag, ",;|\t") == 1 ? "x.csv" : "x.xml");
    }
    const bool json =
        (*first == '[' && (*next == '{' || *next == ']')) || (*first == '{' && *next == '"');
    return format_ending_in(json ? "x.json" : "x.csv");
}

static const FileFormat *format_of_path(const char *path) {
    return format_by_name(path, unpack_stem_length(path));
}

static EbbStatus choose_format(const InputFile *input, const FileFormat **chosen, EbbError *error) {
    char head[FIRST_BYTES + 1] = {0};
    *chosen = format_of_path(input->path);
    if (*chosen) {
        return EBB_OK;
    }
    TRY(input_fetch(input, 0, input->size < FIRST_BYTES ? (size_t)input->size : FIRST_BYTES, head,
                    error));
    *chosen = format_of_text(head);
    for (const FileFormat *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        if (format->magic && strncmp(head, format->magic, strlen(format->magic)) == 0) {
            *chosen = format;
        }
    }
    return EBB_OK;
}

/* A file called .json may be JSON Lines, and JSON Lines that are nested are read as documents.
 * Where no ending says which it is, an object that has the key is a row. */
static EbbStatus settle_json(const InputFile *input, Source *source, const FileFormat **format,
                             EbbError *error) {
    Nesting *nesting = &source->nesting;
    JsonStart start = {.has_lines = (*format)->kind == LAYOUT_JSON_LINES};
    if ((*format)->convert == json_convert) {
        TRY(json_read_start(input, source->key, &start, error));
    }
    if (start.has_lines || (start.has_key && !format_of_path(input->path))) {
        const bool nested = nesting->rows || nesting->fields.count || nesting->omitted.count;
        *format = format_ending_in(nested ? "x.json" : "x.jsonl");
        nesting->rows = nesting->rows ? nesting->rows : "/";
    }
    return EBB_OK;
}

static Source with_options(const Opening *opening) {
    const EbbOptions *options = opening->delivery->options;
    Source source = *opening->source;
    source.nesting.rows = options->rows ? options->rows : source.nesting.rows;
    source.nesting.omitted = names_union(opening->arena, source.nesting.omitted, options->omit);
    source.stylesheet = options->xslt ? options->xslt : source.stylesheet;
    source.sheet = options->sheet ? options->sheet : source.sheet;
    return source;
}

typedef struct Copy {
    Spool spool;
    const char *path;
} Copy;

static EbbStatus copy_block(void *context, char *bytes, size_t length, EbbError *error) {
    Copy *copy = context;
    return spool_write(&copy->spool, copy->path, bytes, length, error);
}

static EbbStatus run_converter(const Opening *opening, const Source *source,
                               const FileFormat *format, const InputFile *input, Sheet *sheet,
                               EbbError *error) {
    Conversion conversion = {.options = opening->delivery->options,
                             .arena = opening->arena,
                             .source = source,
                             .input = input,
                             .path = input->path,
                             .size = input->size};
    const Converter convert = format->convert;
    if (!format->alone) {
        return convert(&conversion, sheet, error);
    }
    if (!input->spool) {
        InputHandle handle;
        TRY(input_acquire(input, &handle, error));
        conversion.descriptor = handle.descriptor;
        return input_release(handle, convert(&conversion, sheet, error), error);
    }
    /* A converter needs a file to itself, and a spool holds several. */
    Copy copy = {.path = input->path};
    EbbStatus status = input_visit(input, copy_block, &copy, error);
    if (status == EBB_OK) {
        conversion.descriptor = copy.spool.descriptor;
        status = convert(&conversion, sheet, error);
    }
    spool_close(&copy.spool);
    return status;
}

EbbStatus format_open(const Opening *opening, const char *path, InputFile *input, Layout *layout,
                      Unpacking **unpacking, EbbError *error) {
    Delivery *delivery = opening->delivery;
    Arena *arena = opening->arena;
    const FileFormat *format = NULL;
    TRY(tree_open(&delivery->tree, arena, path, opening->spool, input, error));
    TRY(unpack_begin(delivery->options, arena, opening->spool, input, LONGEST_HEAD + 1, unpacking,
                     error));
    TRY(choose_format(input, &format, error));
    const bool recoded = format->text && recode_is_needed(opening->source->encoding);
    if (recoded || format->convert) {
        TRY(unpack_rest(*unpacking, error));
    }
    if (recoded) {
        TRY(recode_input(arena, opening->source->encoding, opening->spool, input, error));
    }
    Source source = with_options(opening);
    if (input->size > 0) {
        TRY(settle_json(input, &source, &format, error));
    }
    if (input->size > 0 && source.stylesheet && format->convert != xml_convert) {
        return FAIL(error, "%s is not XML, so XSLT cannot be applied to it.", input->path);
    }
    *layout = (Layout){.kind = format->kind,
                       .splitter = {.find = delivery->find,
                                    .delimiter = opening->delimiter,
                                    .lenient = opening->source->lenient},
                       .key = source.key};
    if (input->size == 0) {
        return EBB_OK;
    }
    if (!format->convert) {
        return layout_read(arena, input, layout, error);
    }
    TRY(unpack_rest(*unpacking, error)); /* JSON Lines may have turned out to be nested */
    Sheet sheet = {.spool = opening->spool, .path = input->path, .error = error, .key = source.key};
    const EbbStatus status = run_converter(opening, &source, format, input, &sheet, error);
    return sheet_finish(&sheet, status, arena, delivery->find, input, layout);
}
