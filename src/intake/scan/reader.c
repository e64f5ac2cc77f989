/* Pending records are read from their file a second time, neighbours in one call. Each is split,
 * and must then have the fingerprint that the scan gave it, so what is loaded is what was counted.
 */
#include "intake/scan/reader.h"

#include "base/text.h"
#include "intake/format/json_rows.h"
#include "intake/scan/lenient.h"
#include "intake/scan/record_print.h"
#include "intake/scan/split_tidy.h"

#include <inttypes.h>
#include <string.h>

enum {
    BATCH_BYTES = 1 << 19,
    BATCH_FIELDS = 1 << 16,
    WIDEST_GAP = 2048 /* copying this much costs about as much as one more call */
};

void reader_seek(Reader *reader, Stretch stretch) {
    reader->part = stretch.from->part;
    reader->rest = stretch;
    reader->at = 0;
}

void reader_close(Reader *reader) {
    buffer_free(&reader->record_room);
    buffer_free(&reader->field_room);
    buffer_free(&reader->text);
    arena_free(&reader->arena);
}

static inline void describe(const Segment *segment, size_t at, Record *record) {
    const int64_t next =
        at + 1 < segment->count ? segment->start + segment->offsets[at + 1] : segment->stop;
    record->print = segment->prints[at];
    record->line = segment->first_line + (segment->lines ? segment->lines[at] : (int64_t)at);
    record->offset = segment->start + segment->offsets[at];
    record->length = (size_t)(next - record->offset);
    record->number = segment->first + at;
    record->fault = NULL;
    record->malformed = false;
}

/* Moves to the next pending record, if there is one. */
static bool find_pending(Reader *reader) {
    for (; reader->rest.from < reader->rest.to; reader->rest.from++, reader->at = 0) {
        const Segment *segment = reader->rest.from;
        if (!reader->claimed_too) {
            reader->at = record_next_pending(reader->snapshot, segment, reader->at);
        }
        if (reader->at < segment->count) {
            return true;
        }
    }
    return false;
}

/* Adds the next record, and the pending ones that follow it in its segment. `used` is the length of
 * the batch's text, before and after. */
static size_t add_neighbours(Reader *reader, size_t most, size_t used) {
    const Segment segment = *reader->rest.from;
    const atomic_uchar *states = reader->snapshot->states + segment.first;
    const unsigned left_out = reader->claimed_too ? 0 : RECORD_CLAIMED;
    const Record *end = reader->records + most;
    Record *record = reader->records + reader->count;
    size_t at = reader->at;
    if (reader->count) {
        const size_t gap =
            (size_t)(segment.start + segment.offsets[at] - record[-1].offset) - record[-1].length;
        used += gap <= WIDEST_GAP ? gap : 0;
    }
    do {
        describe(&segment, at++, record);
        record->position = used;
        used += record++->length;
    } while (record < end && used < BATCH_BYTES && at < segment.count &&
             !(atomic_load_explicit(&states[at], memory_order_relaxed) & left_out));
    reader->count = (size_t)(record - reader->records);
    reader->at = at;
    return used;
}

EbbStatus reader_next(Reader *reader, size_t most, EbbError *error) {
    const size_t fitting = BATCH_FIELDS / (reader->part->layout.names.count + 1);
    most = most < READER_BATCH ? most : READER_BATCH;
    most = most < fitting ? most : fitting;
    if (!buffer_reserve(&reader->record_room, most * sizeof(Record))) {
        return FAIL_MEMORY(error);
    }
    reader->records = reader->record_room.bytes;
    reader->count = 0;
    arena_free(&reader->arena);
    reader->arena = (Arena){0};
    for (size_t used = 0; reader->count < most && used < BATCH_BYTES && find_pending(reader);) {
        used = add_neighbours(reader, most, used);
    }
    return EBB_OK;
}

/* Records that lie as far apart in the text as in the file are read together. */
static EbbStatus read_text(const Reader *reader, InputHandle handle, EbbError *error) {
    const Record *end = reader->records + reader->count;
    for (const Record *first = reader->records; first < end;) {
        const int64_t shift = first->offset - (int64_t)first->position;
        const Record *last = first;
        while (last + 1 < end && last[1].offset - (int64_t)last[1].position == shift) {
            last++;
        }
        TRY(input_read(handle, first->offset, last->position + last->length - first->position,
                       (char *)reader->text.bytes + first->position, error));
        first = last + 1;
    }
    return EBB_OK;
}

static EbbStatus fail_width(const Part *part, const Record *record, const char *bytes, Split split,
                            EbbError *error) {
    Arena arena = {0};
    const size_t width = part->layout.names.count;
    error_set(error, "%s, line %" PRId64 ": the row has %s, but the header has %zu: %s\n%s",
              part->input.path, record->line, text_count(&arena, (int64_t)split.count, "field"),
              width, text_excerpt(&arena, bytes, split.length),
              split.count < width
                  ? "The file may be cut off, or a value with a line break may lack its quotes."
                  : "Put quotes round a value that holds the separator. If the separator was "
                    "mistaken, name it with --delimiter, or DELIMITER in DEFINE SOURCE.");
    arena_free(&arena);
    return EBB_FAILED;
}

static EbbStatus fail_unnamed(const Part *part, const Record *record, size_t position, Field field,
                              EbbError *error) {
    Arena arena = {0};
    error_set(error,
              "%s, line %" PRId64 ", field %zu: '%s' is in a column that has no name. Give it one "
              "in the header.",
              part->input.path, record->line, position + 1,
              text_excerpt(&arena, field.bytes, field.length));
    arena_free(&arena);
    return EBB_FAILED;
}

/* A column without a name is harmless while it is empty, and a row may end before such columns. */
static EbbStatus check_fields(const Part *part, const Record *record, const char *bytes,
                              Split split, Field *fields, EbbError *error) {
    const Names names = part->layout.names;
    if (split.count > names.count || split.count < part->least_fields) {
        return fail_width(part, record, bytes, split, error);
    }
    memset(fields + split.count, 0, (names.count - split.count) * sizeof *fields);
    for (size_t i = 0; part->has_unnamed && i < split.count; i++) {
        if (!*names.items[i] && fields[i].length) {
            return fail_unnamed(part, record, i, fields[i], error);
        }
    }
    return EBB_OK;
}

static inline bool repeats_header(Field header, const char *bytes, size_t length) {
    const size_t mark = layout_mark_length(bytes);
    return header.length && bytes[mark] == *header.bytes && length == mark + header.length &&
           memcmp(bytes + mark, header.bytes, header.length) == 0;
}

static inline void unescape_all(Field *fields, Split split) {
    for (size_t i = 0; split.escaped && i < split.count; i++) {
        split_unescape(&fields[i]);
    }
}

static EbbStatus split_one(Reader *reader, size_t row, EbbError *error) {
    const Part *part = reader->part;
    const Record *record = &reader->records[row];
    const size_t width = part->layout.names.count;
    char *bytes = (char *)reader->text.bytes + record->position;
    Field *fields = reader->fields + row * width;
    const Split split = split_record(part->layout.splitter, bytes, record->length, fields, width);
    /* The scan lets a broken quote through only if it has ended the record with its line. */
    const size_t length = split.fault && reader->snapshot->source.lenient
                              ? split_line_length(bytes, split.length)
                              : split.length;
    if (!hash_equal(record_print(part, bytes, length), record->print)) {
        return input_fail_changed(&part->input, error);
    }
    if (reader->snapshot->source.lenient) {
        lenient_mend(reader, row, split);
        return EBB_OK;
    }
    const size_t valid = split.unusual ? split_valid_text(bytes, length) : length;
    if (valid < length) {
        return layout_fail_text(&part->input, record->line, bytes, valid, error);
    }
    if (split.fault) {
        return layout_fail_quote(&part->input, record->line, bytes, split, error);
    }
    if (repeats_header(part->layout.header, bytes, length)) {
        return FAIL(error,
                    "%s, line %" PRId64
                    ": the header is repeated, as when files are joined. Remove "
                    "the line, or deliver the files apart in one folder.",
                    part->input.path, record->line);
    }
    if (split.count != width || part->has_unnamed) {
        TRY(check_fields(part, record, bytes, split, fields, error));
    }
    unescape_all(fields, split);
    return EBB_OK;
}

/* Does what split_one would, from `row` on, until a record needs more thought. Gives its row. */
__attribute__((flatten)) static size_t split_sound(Reader *reader, size_t row) {
    const Part *part = reader->part;
    const Splitter splitter = part->layout.splitter;
    const size_t width = part->layout.names.count;
    const bool lenient = reader->snapshot->source.lenient;
    for (; row < reader->count && (lenient || !part->has_unnamed); row++) {
        const Record *record = &reader->records[row];
        char *bytes = (char *)reader->text.bytes + record->position;
        Field *fields = reader->fields + row * width;
        Split split;
        if (!split_tidy(splitter, bytes, record->length, fields, width, &split) ||
            (lenient && split.escaped) ||
            (split.unusual && split_valid_text(bytes, split.length) < split.length) ||
            repeats_header(part->layout.header, bytes, split.length) ||
            (!reader->surveying &&
             !hash_equal(record_print(part, bytes, split.length), record->print))) {
            break;
        }
        unescape_all(fields, split);
    }
    return row;
}

EbbStatus reader_fetch(Reader *reader, EbbError *error) {
    const Record *last = &reader->records[reader->count - 1];
    const size_t length = last->position + last->length;
    if (!buffer_reserve(&reader->text, length + 1 + MASK_BYTES)) {
        return FAIL_MEMORY(error);
    }
    memset((char *)reader->text.bytes + length, '\n', 1 + MASK_BYTES);
    InputHandle handle;
    TRY(input_acquire(&reader->part->input, &handle, error));
    return input_release(handle, read_text(reader, handle, error), error);
}

EbbStatus reader_load(Reader *reader, EbbError *error) {
    const Layout *layout = &reader->part->layout;
    if (reader->count == 0) {
        return EBB_OK;
    }
    if (!buffer_reserve(&reader->field_room, reader->count * layout->names.count * sizeof(Field))) {
        return FAIL_MEMORY(error);
    }
    reader->fields = reader->field_room.bytes;
    TRY(reader_fetch(reader, error));
    if (layout->kind == LAYOUT_JSON_LINES) {
        for (size_t row = 0; row < reader->count; row++) {
            TRY(json_rows_split(reader, row, error));
        }
    } else {
        for (size_t row = 0; (row = split_sound(reader, row)) < reader->count; row++) {
            TRY(split_one(reader, row, error));
        }
    }
    return arena_check(&reader->arena, error);
}
