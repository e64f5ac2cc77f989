/* A malformed record keeps only its first field, since the others may have shifted. In a sound one
 * a field that is not text is emptied. What is merely untidy is counted, for the summary. */
#include "intake/scan/lenient.h"

#include "base/text.h"

#include <string.h>

/* Whether all that follows the field is empty. */
static bool ends_after(const Reader *reader, const Record *record, Split split, Field field) {
    const char *end = (const char *)reader->text.bytes + record->position + split.length;
    const char *rest = field.bytes + field.length;
    rest += strspn(rest, "\"");
    return split_is_blank(rest, (size_t)(end - rest), reader->part->layout.splitter.delimiter);
}

static const char *malformation(Reader *reader, size_t row, Split split) {
    const size_t width = reader->part->layout.names.count;
    if (split.fault) {
        return split.fault == SPLIT_OPEN_QUOTE ? "a quote is never closed"
                                               : "a quote closes inside a field";
    }
    if (split.count < reader->part->least_fields ||
        (split.count > width && !ends_after(reader, &reader->records[row], split,
                                            *reader_field(reader, row, (ptrdiff_t)width - 1)))) {
        return arena_format(&reader->arena, "it has %s, not %zu",
                            text_count(&reader->arena, (int64_t)split.count, "field"), width);
    }
    return NULL;
}

void lenient_unquote(Field *field) {
    split_unescape(field);
    if (field->length >= 2 && field->bytes[0] == '"' && field->bytes[field->length - 1] == '"' &&
        !memchr(field->bytes + 1, '"', field->length - 2)) {
        field->bytes++;
        field->length -= 2;
    }
}

/* A whole record in quotes, or with other separators, is one field. That is no key to be shown. */
static bool may_be_key(const Field *field) {
    for (size_t i = 0; i < field->length; i++) {
        if (strchr(",;\t\r\n ", field->bytes[i])) {
            return false;
        }
    }
    return true;
}

void lenient_mend(Reader *reader, size_t row, Split split) {
    const Names names = reader->part->layout.names;
    Record *record = &reader->records[row];
    Field *fields = reader->fields + row * names.count;
    record->fault = malformation(reader, row, split);
    record->malformed = record->fault != NULL;
    size_t kept = split.count < names.count ? split.count : names.count;
    if (record->malformed) {
        kept = !(split.fault && split.fault_field == 0) && may_be_key(fields);
    }
    memset(fields + kept, 0, (names.count - kept) * sizeof *fields);
    for (size_t i = 0; i < kept && (split.escaped || split.unusual); i++) {
        if (fields[i].escaped) {
            lenient_unquote(&fields[i]);
        }
        if (split.unusual && *names.items[i] &&
            split_valid_text(fields[i].bytes, fields[i].length) < fields[i].length) {
            fields[i].length = 0;
            if (!record->fault) {
                record->fault = arena_format(
                    &reader->arena, "%s is not UTF-8; --encoding can name another", names.items[i]);
            }
        }
    }
}

const char *lenient_misfit(Arena *arena, const Column *column) {
    const Type type = column->type;
    return arena_format(arena, "%s is not %s", column->name,
                        type.kind == TYPE_DATE        ? "a date"
                        : type.kind == TYPE_TIMESTAMP ? "a date and time"
                        : type.kind == TYPE_BOOLEAN   ? "true or false"
                        : type.kind == TYPE_INTEGER   ? "a whole number"
                        : type.kind == TYPE_DECIMAL
                            ? arena_format(arena, "a %s", type_name(arena, type))
                            : "a number");
}

static void count_column(const Reader *reader, const bool *counts, size_t name) {
    const Snapshot *snapshot = reader->snapshot;
    const Column *declared = columns_find(snapshot->source.declared, snapshot->names.items[name]);
    const ptrdiff_t position = reader_position(reader, (ptrdiff_t)name);
    if (!declared || position < 0) {
        return;
    }
    const bool required = names_have(snapshot->source.not_null, declared->name);
    const bool limited = declared->type.kind == TYPE_TEXT && declared->type.size;
    int64_t blank = 0;
    int64_t long_ones = 0;
    for (size_t row = 0; row < reader->count && (required || limited); row++) {
        const Field *field = reader_field(reader, row, position);
        blank += counts[row] && required && field->length == 0;
        long_ones +=
            counts[row] && limited && field->length > (size_t)declared->type.size &&
            !cell_read_other(field->bytes, field->length, declared->type, (Style){0}, NULL);
    }
    Tally *tally = &snapshot->tallies[declared - snapshot->source.declared.items];
    tally->counts[TALLY_BLANK] += blank;
    tally->counts[TALLY_LONG] += long_ones;
}

void lenient_count(const Reader *reader) {
    bool counts[READER_BATCH];
    bool any = false;
    for (size_t row = 0; row < reader->count; row++) {
        const Record *record = &reader->records[row];
        counts[row] = !record->fault &&
                      !(atomic_fetch_or(&reader->snapshot->states[record->number], RECORD_COUNTED) &
                        RECORD_COUNTED);
        any |= counts[row];
    }
    for (size_t name = 0; any && name < reader->snapshot->names.count; name++) {
        count_column(reader, counts, name);
    }
}

static void note_tally(const Snapshot *snapshot, Arena *arena, size_t kind, const char *noun,
                       Names *notes) {
    Names columns = {0};
    int64_t total = 0;
    for (size_t i = 0; i < snapshot->source.declared.count; i++) {
        const int64_t count = snapshot->tallies[i].counts[kind];
        if (count) {
            LIST_ADD(arena, &columns,
                     arena_format(arena, "%s %s", snapshot->source.declared.items[i].name,
                                  text_number(arena, count)));
        }
        total += count;
    }
    if (total) {
        LIST_ADD(arena, notes,
                 arena_format(arena, "%s (%s)", text_count(arena, total, noun),
                              names_join(arena, columns, ", ")));
    }
}

Names snapshot_notes(const Snapshot *snapshot, Arena *arena) {
    Names notes = {0};
    Names skipped = {0};
    EACH(name, snapshot->skipped) {
        const size_t length = strlen(*name);
        LIST_ADD(arena, &skipped, text_excerpt(arena, *name, split_valid_text(*name, length)));
    }
    /* A header with no known name may be somebody's row. */
    if (skipped.count) {
        LIST_ADD(arena, &notes,
                 arena_format(arena, "%s skipped%s%s",
                              text_count(arena, (int64_t)skipped.count, "unknown column"),
                              snapshot->names.count ? ": " : "",
                              snapshot->names.count ? names_join(arena, skipped, ", ") : ""));
    }
    note_tally(snapshot, arena, TALLY_BLANK, "blank required field", &notes);
    note_tally(snapshot, arena, TALLY_LONG, "over-long value", &notes);
    return notes;
}
