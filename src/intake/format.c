/* A file is unpacked, recoded if it is text, and then either scanned as it is or converted. Its
 * ending tells its format; without a known one, as on standard input, its first bytes do. */
#include "intake/format.h"

#include "base/path.h"
#include "intake/parquet.h"

#include <string.h>
#include <strings.h>

typedef struct FileFormat {
    const char *ending;
    const char *magic; /* how a file with no known ending starts, or NULL */
    bool text;         /* ENCODING applies */
    LayoutKind kind;
    Converter convert; /* for LAYOUT_SHEET */
} FileFormat;

static const FileFormat FORMATS[] = {
    {".csv", NULL, true, LAYOUT_CSV, NULL},
    {".tsv", NULL, true, LAYOUT_CSV, NULL},
    {".txt", NULL, true, LAYOUT_CSV, NULL},
    {".jsonl", "{\"", true, LAYOUT_JSON_LINES, NULL},
    {".ndjson", "{ ", true, LAYOUT_JSON_LINES, NULL},
    {".parquet", "PAR1\x15", false, LAYOUT_SHEET, parquet_convert},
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

static EbbStatus choose_format(const InputFile *input, const FileFormat **chosen, EbbError *error) {
    char head[16] = {0};
    *chosen = format_by_name(input->path, unpack_stem_length(input->path));
    if (*chosen) {
        return EBB_OK;
    }
    TRY(input_fetch(input, 0, input->size < 15 ? (size_t)input->size : 15, head, error));
    *chosen = &FORMATS[0];
    for (const FileFormat *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        if (format->magic && strncmp(head, format->magic, strlen(format->magic)) == 0) {
            *chosen = format;
            break;
        }
    }
    return EBB_OK;
}

typedef struct Copy {
    Spool spool;
    const char *path;
} Copy;

static EbbStatus copy_block(void *context, char *bytes, size_t length, EbbError *error) {
    Copy *copy = context;
    return spool_write(&copy->spool, copy->path, bytes, length, error);
}

static EbbStatus run_converter(const Opening *opening, Converter convert, const InputFile *input,
                               Sheet *sheet, EbbError *error) {
    Conversion conversion = {.options = opening->delivery->options,
                             .arena = opening->arena,
                             .source = opening->source,
                             .path = input->path,
                             .size = input->size};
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
    *layout = (Layout){.kind = format->kind,
                       .splitter = {.find = delivery->find,
                                    .delimiter = opening->delimiter,
                                    .lenient = opening->source->lenient}};
    if (input->size == 0) {
        return EBB_OK;
    }
    if (!format->convert) {
        return layout_read(arena, input, layout, error);
    }
    Sheet sheet = {.spool = opening->spool, .path = input->path, .error = error};
    const EbbStatus status = run_converter(opening, format->convert, input, &sheet, error);
    return sheet_finish(&sheet, status, arena, delivery->find, input, layout);
}
