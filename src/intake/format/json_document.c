/* Walks a JSON document through a window on the file. Arrays are transparent: each item is entered
 * under the array's name. Names and values are read by json_line.c; one that runs into the window's
 * end is read again, from a window that starts with it. */
#include "intake/format/documents.h"

#include "base/path.h"
#include "base/text.h"
#include "intake/format/flatten.h"
#include "intake/format/json_line.h"
#include "intake/format/layout.h"
#include "intake/format/xml_stream.h"

#include <inttypes.h>

/* A fault this near the window's end may be only that. The longest escape has 12 bytes. */
enum { EDGE_BYTES = 16, SNIFF_BYTES = 1 << 20 };

typedef struct JsonWalk {
    const Conversion *conversion;
    Flattener *flattener;
    EbbError *error;
    Buffer window;
    int64_t offset; /* of the window in the file */
    JsonLine text;
    Arena scratch;
    const Branch *guessed; /* the rows, where the source does not name them */
    bool saw_array;
    bool placed; /* the error says where it is */
} JsonWalk;

static bool is_last_window(const JsonWalk *walk) {
    return walk->offset + (walk->text.end - walk->text.start) == walk->conversion->input->size;
}

static EbbStatus load_window(JsonWalk *walk, int64_t offset, size_t wanted) {
    const InputFile *input = walk->conversion->input;
    const size_t length =
        input->size - offset < (int64_t)wanted ? (size_t)(input->size - offset) : wanted;
    if (!buffer_reserve(&walk->window, length + EDGE_BYTES)) {
        return FAIL_MEMORY(walk->error);
    }
    char *bytes = walk->window.bytes;
    memset(bytes + length, '\n', EDGE_BYTES);
    TRY(arena_check(&walk->scratch, walk->error));
    arena_free(&walk->scratch);
    walk->offset = offset;
    walk->text =
        (JsonLine){.start = bytes, .at = bytes, .end = bytes + length, .arena = &walk->scratch};
    walk->placed = true;
    TRY(input_fetch(input, offset, length, bytes, walk->error));
    TRY(options_progress(walk->conversion->options,
                         arena_format(&walk->scratch, "Reading %s", path_base(input->path)),
                         (double)offset / (double)input->size, walk->error));
    walk->placed = false;
    return EBB_OK;
}

/* The next byte that is not a space, left in place; -1 at the end of the file. */
static inline EbbStatus peek(JsonWalk *walk, int *byte) {
    JsonLine *text = &walk->text;
    for (;;) {
        while (text->at < text->end && json_is_space(*text->at)) {
            text->at++;
        }
        if (text->at < text->end || is_last_window(walk)) {
            *byte = text->at < text->end ? (unsigned char)*text->at : -1;
            return EBB_OK;
        }
        TRY(load_window(walk, walk->offset + (text->end - text->start), INPUT_BLOCK));
    }
}

static EbbStatus fail_syntax(const JsonWalk *walk, const char *fault) {
    return walk->text.at == walk->text.end
               ? FAIL(walk->error,
                      "the JSON ends too soon, so it may be cut off. Deliver it again, whole.")
               : FAIL(walk->error, "this is not valid JSON: %s.", fault);
}

/* A name with its colon, or a whole value. */
static inline EbbStatus take_token(JsonWalk *walk, int depth, bool is_name, Field *token) {
    JsonLine *text = &walk->text;
    for (;;) {
        const char *start = text->at;
        const bool taken =
            is_name ? json_take_name(text, token) : json_take_value(text, depth, token);
        if (text->end - text->at > EDGE_BYTES || is_last_window(walk)) {
            return taken ? EBB_OK : fail_syntax(walk, text->fault);
        }
        const size_t seen = (size_t)(text->end - start);
        if (seen >= MAX_RECORD_BYTES) {
            return FAIL(walk->error, "a value is longer than the limit of 64 MiB.");
        }
        TRY(load_window(walk, walk->offset + (start - text->start),
                        2 * seen > INPUT_BLOCK ? 2 * seen : INPUT_BLOCK));
    }
}

/* After an opening bracket or an item: whether an item follows. */
static inline EbbStatus next_item(JsonWalk *walk, char closing, bool first, bool *more) {
    int byte = 0;
    TRY(peek(walk, &byte));
    *more = byte != closing;
    if (*more && !first && byte != ',') {
        return fail_syntax(walk, "a comma or a closing bracket was expected");
    }
    walk->text.at += !*more || !first;
    return EBB_OK;
}

/* Unless the source says, the rows are the objects in an array: the document itself, or the one
 * such array among its members. */
static EbbStatus guess_rows(JsonWalk *walk, Branch *branch, int first_byte) {
    Outline *outline = flatten_outline(walk->flattener);
    if (outline_names_rows(outline) || branch->row || branch->omitted || branch->depth > 1) {
        return EBB_OK;
    }
    walk->saw_array |= first_byte == ']';
    if (first_byte != '{') {
        return EBB_OK;
    }
    if (walk->guessed) {
        return FAIL(walk->error,
                    "both %s and %s could be the rows. Choose with --rows, or ROWS in DEFINE "
                    "SOURCE.",
                    text_excerpt(&walk->scratch, walk->guessed->name, walk->guessed->length),
                    text_excerpt(&walk->scratch, branch->name, branch->length));
    }
    outline_make_row(outline, branch);
    walk->guessed = branch;
    walk->saw_array = true;
    return EBB_OK;
}

static EbbStatus walk_value(JsonWalk *walk, Branch *branch, int depth);

static EbbStatus walk_array(JsonWalk *walk, Branch *branch, int depth) {
    int byte = 0;
    TRY(peek(walk, &byte));
    TRY(guess_rows(walk, branch, byte));
    for (bool first = true, more = false;; first = false) {
        TRY(next_item(walk, ']', first, &more));
        if (!more) {
            return EBB_OK;
        }
        TRY(walk_value(walk, branch, depth + 1));
    }
}

static EbbStatus walk_object(JsonWalk *walk, Branch *branch, int depth) {
    TRY(flatten_enter(walk->flattener, branch));
    for (bool first = true, more = false;; first = false) {
        TRY(next_item(walk, '}', first, &more));
        if (!more) {
            return flatten_leave(walk->flattener, branch);
        }
        Field name;
        Branch *member = NULL;
        TRY(take_token(walk, depth, true, &name));
        TRY(flatten_child(walk->flattener, branch, name.bytes, name.length, &member));
        TRY(walk_value(walk, member, depth + 1));
    }
}

/* An object or array in a row is a column of JSON text, unless some path leads into it. */
static bool is_walked(const Branch *branch) {
    return !branch->row || branch->is_row || branch->entered ||
           (branch->omitted && !branch->renamed);
}

static EbbStatus walk_value(JsonWalk *walk, Branch *branch, int depth) {
    int byte = 0;
    TRY(peek(walk, &byte));
    if ((byte == '{' || byte == '[') && is_walked(branch)) {
        if (depth >= DEEPEST_DOCUMENT) {
            return FAIL(walk->error, "it is nested deeper than the limit of 100.");
        }
        walk->text.at++;
        return byte == '{' ? walk_object(walk, branch, depth) : walk_array(walk, branch, depth);
    }
    Field value;
    TRY(take_token(walk, depth, false, &value));
    if (!branch->is_row) {
        return flatten_value(walk->flattener, branch, value.bytes, value.length);
    }
    if (byte == 'n') {
        return EBB_OK;
    }
    TRY(flatten_enter(walk->flattener, branch));
    TRY(flatten_value(walk->flattener, branch, value.bytes, value.length));
    return flatten_leave(walk->flattener, branch);
}

/* Documents may follow each other, as in JSON Lines. */
static EbbStatus walk_documents(Flattener *flattener, void *context) {
    JsonWalk *walk = context;
    Outline *outline = flatten_outline(flattener);
    walk->flattener = flattener;
    TRY(load_window(walk, 0, INPUT_BLOCK));
    walk->text.at += layout_mark_length(walk->text.at);
    int byte = 0;
    TRY(peek(walk, &byte));
    do {
        if (byte != '{' && byte != '[') {
            return fail_syntax(walk, byte >= 0xFE ? "it is UTF-16; say so with --encoding utf-16"
                                                  : "an array or an object was expected");
        }
        TRY(walk_value(walk, &outline->top, 0));
        TRY(peek(walk, &byte));
        if (byte == '{' && !outline_names_rows(outline)) {
            return FAIL(walk->error,
                        "another document starts here, so each might be a row or hold rows. Name "
                        "their path with --rows, or ROWS in DEFINE SOURCE; / makes each a row.");
        }
    } while (byte >= 0);
    if (!outline_names_rows(outline) && !walk->saw_array) {
        walk->placed = true;
        return FAIL(walk->error,
                    "%s has no array of objects at its top. Name the path of its rows with --rows, "
                    "or ROWS in DEFINE SOURCE; / makes the document itself a row.",
                    walk->conversion->path);
    }
    return arena_check(&walk->scratch, walk->error);
}

/* Lines are counted only when a message needs them. */
typedef struct LineCount {
    int64_t left, line, column;
} LineCount;

/* NOLINTNEXTLINE(readability-non-const-parameter): an InputVisit */
static EbbStatus count_lines(void *context, char *bytes, size_t length, EbbError *error) {
    (void)error;
    LineCount *count = context;
    for (size_t i = 0; i < length && count->left > 0; i++, count->left--) {
        count->line += bytes[i] == '\n';
        count->column = bytes[i] == '\n' ? 1 : count->column + 1;
    }
    return EBB_OK;
}

static EbbStatus place_error(const JsonWalk *walk) {
    LineCount count = {walk->offset + (walk->text.at - walk->text.start), 1, 1};
    TRY(input_visit(walk->conversion->input, count_lines, &count, walk->error));
    return FAIL(walk->error, "%s, line %" PRId64 ", byte %" PRId64 ": %s", walk->conversion->path,
                count.line, count.column, walk->error->message);
}

EbbStatus json_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    JsonWalk walk = {.conversion = conversion, .error = error};
    EbbStatus status = flatten_document(conversion, sheet, walk_documents, &walk, error);
    if (status != EBB_OK && !walk.placed && walk.text.start) {
        status = place_error(&walk);
    }
    buffer_free(&walk.window);
    arena_free(&walk.scratch);
    return status;
}

static JsonStart read_start(Arena *arena, char *head, Names key) {
    char *first = head + layout_mark_length(head);
    first += strspn(first, " \t\r\n");
    char *end = first + strcspn(first, "\r\n");
    const bool opens = *first == '{';
    const bool followed = end[strspn(end, " \t\r\n")] == '{';
    memset(end, '\n', EDGE_BYTES);
    JsonLine line = {.start = first, .at = first, .end = end, .arena = arena};
    Names members = {0};
    for (Field name, value; json_line_next(&line, &name, &value);) {
        LIST_ADD(arena, &members, arena_copy(arena, name.bytes, name.length));
    }
    return (JsonStart){.has_lines = !line.fault && followed,
                       .has_key = opens && names_without(arena, key, members).count == 0 &&
                                  (key.count > 0 || !line.fault)};
}

EbbStatus json_read_start(const InputFile *input, Names key, JsonStart *start, EbbError *error) {
    const size_t length = input->size < SNIFF_BYTES ? (size_t)input->size : SNIFF_BYTES;
    Arena arena = {0};
    char *head = arena_alloc(&arena, length + EDGE_BYTES, 1);
    if (!head) {
        return FAIL_MEMORY(error);
    }
    EbbStatus status = input_fetch(input, 0, length, head, error);
    if (status == EBB_OK) {
        head[length] = '\0';
        *start = read_start(&arena, head, key);
        status = arena_check(&arena, error);
    }
    arena_free(&arena);
    return status;
}
