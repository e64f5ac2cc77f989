/* Reads the head of a file and splits its first records by each separator in turn. Under each, the
 * header is the first record, unless all before a later one look like titles or only a later one
 * names the key. The separator that finds the key, and gives the rows the header's number of
 * fields, wins. */
#include "intake/format/layout.h"

#include "base/text.h"
#include "intake/memory.h"
#include "intake/scan/lenient.h"
#include "intake/value/cell_read.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { FIRST_LOOK = 1 << 15, MOST_TITLES = 20, SAMPLE_LINES = 60, ENOUGH_LINES = 4 };

typedef struct Head {
    Buffer buffer;
    size_t length, start; /* `start` is after the byte-order mark */
    bool whole;           /* it is all of the file */
    Field *fields;        /* room for MAX_COLUMNS */
    Names key;
} Head;

/* A record that is not blank. */
typedef struct Line {
    size_t start, next;
    Split split;
    size_t filled, values; /* fields that are not empty; those that are numbers or dates */
    size_t spaced, tight; /* filled fields after a separator and a space; unquoted ones with none */
    bool names_key;
    bool prose; /* it reads as a phrase: a space follows each separator */
    bool before_blank;
} Line;

/* The head, as one separator would have it. */
typedef struct Reading {
    Splitter splitter;
    Line lines[SAMPLE_LINES];
    size_t count, header;
    enum { AGREE_FEW, AGREE_MOST, AGREE_ALL } agreement; /* of rows with the header's width */
} Reading;

EbbStatus layout_fail_quote(const InputFile *input, int64_t line, const char *bytes, Split split,
                            EbbError *error) {
    Arena arena = {0};
    error_set(
        error, "%s, line %" PRId64 ", field %zu: the quote that opens at %s %s", input->path,
        line + split_count_lines(bytes, split.fault_at), split.fault_field + 1,
        text_excerpt(&arena, bytes + split.fault_at, split.length - split.fault_at),
        split.fault == SPLIT_OPEN_QUOTE
            ? "is never closed. The file may be cut off; deliver it whole, or close the quote."
            : "is not closed at the end of a field. Close it, and write a quote inside "
              "quotes as two.");
    arena_free(&arena);
    return EBB_FAILED;
}

EbbStatus layout_fail_text(const InputFile *input, int64_t line, const char *bytes, size_t valid,
                           EbbError *error) {
    return FAIL(error,
                "%s, line %" PRId64 ": the byte 0x%02X is not UTF-8 text. If the file has another "
                "encoding, name it with --encoding or ENCODING in DEFINE SOURCE, such as %s.",
                input->path, line + split_count_lines(bytes, valid), (unsigned char)bytes[valid],
                bytes[valid] ? "windows-1252" : "utf-16le. Otherwise it is damaged, or not CSV");
}

static bool is_value(const char *bytes, size_t length) {
    Number number;
    Moment moment;
    const Style style = {.declared = true};
    return number_read(bytes, length, style, &number) || moment_read(bytes, length, style, &moment);
}

void layout_trim_name(const char **bytes, size_t *length) {
    static const char *const spaces[] = {" ",      "\t",     "\u00A0", "\u200B",
                                         "\u202F", "\u3000", "\uFEFF"};
    for (size_t before = SIZE_MAX; *length < before;) {
        before = *length;
        for (size_t i = 0; i < COUNT_OF(spaces); i++) {
            const size_t size = strlen(spaces[i]);
            if (*length >= size && memcmp(*bytes, spaces[i], size) == 0) {
                *bytes += size;
                *length -= size;
            }
            if (*length >= size && memcmp(*bytes + *length - size, spaces[i], size) == 0) {
                *length -= size;
            }
        }
    }
}

static bool has_name(const Head *head, Split split, const char *name) {
    for (size_t i = 0; i < split.count && i < MAX_COLUMNS; i++) {
        const char *bytes = head->fields[i].bytes;
        size_t length = head->fields[i].length;
        layout_trim_name(&bytes, &length);
        if (length == strlen(name) && strncasecmp(bytes, name, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool names_key(const Head *head, Split split) {
    EACH(name, head->key) {
        if (!has_name(head, split, *name)) {
            return false;
        }
    }
    return head->key.count > 0;
}

/* For a filled field that is not its line's first, whether or not the splitter took its spaces. */
static void describe_gap(Line *line, const char *bytes) {
    const bool quoted = bytes[-1] == '"';
    const bool spaced = bytes[quoted ? -2 : -1] == ' ' || bytes[0] == ' ';
    line->spaced += spaced;
    line->tight += !spaced && !quoted;
    line->prose &= spaced;
}

static void describe_line(Line *line, const Field *fields) {
    bool has_space = false;
    line->prose = true;
    for (size_t i = 0; i < line->split.count && i < MAX_COLUMNS; i++) {
        const char *bytes = fields[i].bytes;
        size_t length = fields[i].length;
        cell_trim(&bytes, &length);
        if (length) {
            line->filled++;
            line->values += is_value(bytes, length);
            has_space |= memchr(fields[i].bytes, ' ', fields[i].length) != NULL;
        }
        if (length && i > 0) {
            describe_gap(line, fields[i].bytes);
        }
    }
    line->prose &= has_space || line->spaced > 0;
}

static void sample_lines(const Head *head, Reading *reading) {
    char *bytes = head->buffer.bytes;
    for (size_t at = head->start; at < head->length && reading->count < SAMPLE_LINES;) {
        Line line = {.start = at};
        line.split = split_record(reading->splitter, bytes + at, head->length - at, head->fields,
                                  MAX_COLUMNS);
        const size_t end = at + line.split.length;
        if (!head->whole && end + 1 >= head->length) {
            return;
        }
        line.next = end + 1 + (bytes[end] == '\r' && bytes[end + 1] == '\n');
        if (!split_is_blank(bytes + at, line.split.length, reading->splitter.delimiter)) {
            describe_line(&line, head->fields);
            line.names_key = names_key(head, line.split);
            reading->lines[reading->count++] = line;
        } else if (reading->count) {
            reading->lines[reading->count - 1].before_blank = true;
        }
        at = line.next;
    }
}

/* A header with too few names must stay the header, so that its rows are refused. A title therefore
 * needs some sign besides being short. */
static bool is_title(const Reading *reading, size_t title, size_t header) {
    const Line *above = &reading->lines[title];
    const Line *names = &reading->lines[header];
    const bool has_rows = header + 1 < reading->count;
    const bool has_values = has_rows && names[1].values > 0;
    const bool apart = names[-1].before_blank && !(has_rows && names->before_blank);
    if (above->filled >= names->filled) {
        return apart && above->prose && !names->prose && (names->filled > 1 || has_values);
    }
    return apart || has_values || (has_rows && (above->filled == 1 || above->prose));
}

static bool may_be_header(const Reading *reading, size_t header) {
    const Line *names = &reading->lines[header];
    const bool has_rows = header + 1 < reading->count;
    /* Years make fine names, but then only a blank line tells them from a row. */
    const bool worded =
        names->values == 0 ||
        (names[-1].before_blank && names->values < names->filled && reading->lines[0].filled == 1);
    if (names->split.fault || !worded || (has_rows && names[1].split.count != names->split.count)) {
        return false;
    }
    for (size_t title = 0; title < header; title++) {
        if (!is_title(reading, title, header)) {
            return false;
        }
    }
    return true;
}

/* Sorting a file moves its header down among the rows, and those above it must not be skipped. */
static bool follows_rows(const Reading *reading, size_t header) {
    const Line *names = &reading->lines[header];
    for (const Line *above = reading->lines; above < names && !names[-1].before_blank; above++) {
        if (above->split.count == names->split.count && above->filled >= names->filled &&
            (!above->prose || names->prose)) {
            return true;
        }
    }
    return false;
}

static bool is_header_by_key(const Reading *reading, size_t header) {
    const Line *names = &reading->lines[header];
    return names->names_key && !follows_rows(reading, header) &&
           (header + 1 == reading->count || names[1].split.count == names->split.count);
}

static size_t find_header(const Reading *reading) {
    size_t by_looks = 0;
    for (size_t i = 1; i < reading->count && i <= MOST_TITLES; i++) {
        by_looks = may_be_header(reading, i) ? i : by_looks;
    }
    for (size_t i = 0; i < reading->count && i <= MOST_TITLES; i++) {
        if (!reading->lines[by_looks].names_key && is_header_by_key(reading, i)) {
            return i;
        }
    }
    return by_looks;
}

static void read_with(const Head *head, Splitter splitter, Reading *reading) {
    *reading = (Reading){.splitter = splitter};
    sample_lines(head, reading);
    reading->header = find_header(reading);
    const Line *header = &reading->lines[reading->header];
    size_t agreeing = 0;
    for (size_t i = reading->header; i < reading->count; i++) {
        agreeing +=
            !reading->lines[i].split.fault && reading->lines[i].split.count == header->split.count;
    }
    const size_t lines = reading->count - reading->header;
    reading->agreement = agreeing == lines                      ? AGREE_ALL
                         : agreeing > 1 && agreeing * 2 > lines ? AGREE_MOST
                                                                : AGREE_FEW;
}

static bool is_better(const Reading *a, const Reading *b) {
    const Line *ours = &a->lines[a->header];
    const Line *theirs = &b->lines[b->header];
    if (ours->names_key != theirs->names_key) {
        return ours->names_key;
    }
    if (ours->split.count <= 1 || theirs->split.count <= 1) {
        return ours->split.count > 1;
    }
    if (a->agreement != b->agreement) {
        return a->agreement > b->agreement;
    }
    if (ours->start != theirs->start) {
        return ours->start < theirs->start;
    }
    return ours->split.count > theirs->split.count;
}

/* Whether a space follows each separator of the header and most of the rows', as in "1, Ann, Oslo".
 * One row that someone typed without them must not change how all the others are read. */
static bool is_spaced(const Reading *reading) {
    const Line *header = &reading->lines[reading->header];
    size_t spaced = 0;
    size_t tight = 0;
    for (size_t i = reading->header + 1; i < reading->count; i++) {
        spaced += reading->lines[i].spaced;
        tight += reading->lines[i].tight;
    }
    return header->spaced > 0 && header->tight == 0 && (spaced > tight || tight == 0);
}

static void try_delimiter(const Head *head, const Layout *layout, char delimiter,
                          Reading *reading) {
    Splitter splitter = layout->splitter;
    splitter.delimiter = delimiter;
    splitter.spaced = layout->kind == LAYOUT_CSV && delimiter != ' ';
    read_with(head, splitter, reading);
    if (splitter.spaced && !is_spaced(reading)) {
        splitter.spaced = false;
        read_with(head, splitter, reading);
    }
}

static void choose_reading(const Head *head, const Layout *layout, Reading *best) {
    const char stated = layout->splitter.delimiter;
    try_delimiter(head, layout, (char)(stated ? stated : ','), best);
    for (const char *delimiter = stated ? "" : "\t;|"; *delimiter; delimiter++) {
        Reading other;
        try_delimiter(head, layout, *delimiter, &other);
        if (is_better(&other, best)) {
            *best = other;
        }
    }
}

static EbbStatus load_head(const InputFile *input, size_t wanted, Head *head, EbbError *error) {
    head->whole = input->size <= (int64_t)wanted;
    head->length = head->whole ? (size_t)input->size : wanted;
    if (!buffer_reserve(&head->buffer, head->length + 1 + MASK_BYTES)) {
        return FAIL_MEMORY(error);
    }
    char *bytes = head->buffer.bytes;
    memset(bytes + head->length, '\n', 1 + MASK_BYTES);
    TRY(input_fetch(input, 0, head->length, bytes, error));
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0) {
        return FAIL(error,
                    "%s has the encoding UTF-16, not UTF-8. Say so with --encoding utf-16, or "
                    "ENCODING in DEFINE SOURCE.",
                    input->path);
    }
    if (memcmp(bytes, "PK\3\4", 4) == 0) {
        return FAIL(error,
                    "%s is a zip archive or a workbook, not text. Deliver it as a file whose name "
                    "ends in .zip or .xlsx.",
                    input->path);
    }
    head->start = layout_mark_length(bytes);
    return EBB_OK;
}

static EbbStatus take_header(Arena *arena, const InputFile *input, const Head *head,
                             const Line *header, Layout *layout, EbbError *error) {
    char *bytes = head->buffer.bytes;
    const size_t next = header->next < head->length ? header->next : head->length;
    const size_t valid = split_valid_text(bytes, next);
    if (valid < next && !layout->splitter.lenient) {
        return layout_fail_text(input, 1, bytes, valid, error);
    }
    const int64_t line = 1 + split_count_lines(bytes, header->start);
    if (header->split.fault && !layout->splitter.lenient) {
        return layout_fail_quote(input, line, bytes + header->start, header->split, error);
    }
    if (header->split.count > MAX_COLUMNS) {
        return FAIL(error, "%s, line %" PRId64 ": the header has %zu columns. The limit is %d.",
                    input->path, line, header->split.count, MAX_COLUMNS);
    }
    layout->has_content = true;
    layout->header_line = line;
    if (header->filled > 1) {
        const size_t length = header->split.length;
        layout->header = (Field){(char *)arena_copy(arena, bytes + header->start, length),
                                 (uint32_t)length, false};
    }
    layout->body = (int64_t)next;
    layout->body_line = 1 + split_count_lines(bytes, next);
    const Split split = split_record(layout->splitter, bytes + header->start, header->split.length,
                                     head->fields, MAX_COLUMNS);
    for (size_t i = 0; i < split.count && i < MAX_COLUMNS; i++) {
        Field *field = &head->fields[i];
        (layout->splitter.lenient ? lenient_unquote : split_unescape)(field);
        LIST_ADD(arena, &layout->names, arena_copy(arena, field->bytes, field->length));
    }
    return arena_check(arena, error);
}

static EbbStatus read_json_head(const InputFile *input, Head *head, Layout *layout,
                                EbbError *error) {
    TRY(load_head(input, FIRST_LOOK, head, error));
    const char *bytes = head->buffer.bytes;
    layout->splitter.delimiter = ' '; /* only so that a line of spaces is blank */
    layout->body = (int64_t)head->start;
    layout->body_line = 1;
    layout->has_content = !head->whole;
    for (size_t at = head->start; at < head->length && !layout->has_content; at++) {
        layout->has_content = bytes[at] == '\0' || !strchr(" \t\r\n", bytes[at]);
    }
    return EBB_OK;
}

static EbbStatus read_head(Arena *arena, const InputFile *input, Head *head, Layout *layout,
                           EbbError *error) {
    Reading reading;
    for (size_t wanted = FIRST_LOOK;; wanted *= 2) {
        TRY(load_head(input, wanted, head, error));
        choose_reading(head, layout, &reading);
        if (head->whole || reading.count >= ENOUGH_LINES || wanted >= LONGEST_HEAD) {
            break;
        }
    }
    layout->splitter = reading.splitter;
    if (reading.count > 0) {
        return take_header(arena, input, head, &reading.lines[reading.header], layout, error);
    }
    if (!head->whole) {
        return FAIL(error,
                    "%s has no header within its first %d MiB. It may have an open quote, or not "
                    "be CSV.",
                    input->path, LONGEST_HEAD >> 20);
    }
    return EBB_OK;
}

EbbStatus layout_read(Arena *arena, const InputFile *input, Layout *layout, EbbError *error) {
    Buffer fields = {0};
    if (!buffer_reserve(&fields, MAX_COLUMNS * sizeof(Field))) {
        return FAIL_MEMORY(error);
    }
    Head head = {.fields = fields.bytes, .key = layout->key};
    const EbbStatus status = layout->kind == LAYOUT_JSON_LINES
                                 ? read_json_head(input, &head, layout, error)
                                 : read_head(arena, input, &head, layout, error);
    buffer_free(&head.buffer);
    buffer_free(&fields);
    return status;
}
