/* A line's members are matched with the known keys, first with the one after the last match, and
 * their values become fields in the order of the snapshot's names. Learning is the same walk on one
 * thread, so that columns come in the order in which the file first has them. */
#include "intake/format/json_rows.h"

#include "base/text.h"
#include "intake/format/header.h"
#include "intake/format/json_line.h"
#include "intake/scan/record_print.h"

#include <inttypes.h>
#include <string.h>

enum { SAMPLE_LINES = 256 };

static EbbStatus open_line(Reader *reader, size_t row, JsonLine *line, EbbError *error) {
    Record *record = &reader->records[row];
    char *bytes = (char *)reader->text.bytes + record->position;
    const size_t length = split_line_length(bytes, record->length);
    if (!hash_equal(record_print(reader->part, bytes, length), record->print)) {
        return input_fail_changed(&reader->part->input, error);
    }
    *line = (JsonLine){.start = bytes, .at = bytes, .end = bytes + length, .arena = &reader->arena};
    const size_t valid = split_valid_text(bytes, length);
    if (valid < length && !reader->snapshot->source.lenient) {
        return layout_fail_text(&reader->part->input, record->line, bytes, valid, error);
    }
    line->fault = valid < length ? "it is not UTF-8" : NULL;
    return EBB_OK;
}

static EbbStatus close_line(Reader *reader, size_t row, const JsonLine *line, EbbError *error) {
    Record *record = &reader->records[row];
    if (line->fault && !reader->snapshot->source.lenient) {
        return FAIL(error, "%s, line %" PRId64 ", byte %td: this is not valid JSON Lines: %s.",
                    reader->part->input.path, record->line, line->at - line->start + 1,
                    line->fault);
    }
    record->fault = line->fault;
    record->malformed = line->fault != NULL;
    return arena_check(&reader->arena, error);
}

static inline bool is_key(const JsonKey *key, Field name) {
    return key->length == name.length && memcmp(key->bytes, name.bytes, name.length) == 0;
}

/* Searches from `*next` on, and leaves it after the key. */
static inline const JsonKey *find_key(const Snapshot *snapshot, Field name, size_t *next) {
    for (size_t tried = 0; tried < snapshot->keys.count; tried++) {
        *next = *next < snapshot->keys.count ? *next : 0;
        const JsonKey *key = &snapshot->keys.items[(*next)++];
        if (is_key(key, name)) {
            return key;
        }
    }
    return NULL;
}

EbbStatus json_rows_split(Reader *reader, size_t row, EbbError *error) {
    const size_t width = reader->part->layout.names.count;
    Field *fields = memset(reader->fields + row * width, 0, width * sizeof *fields);
    JsonLine line = {0};
    TRY(open_line(reader, row, &line, error));
    size_t next = 0;
    for (Field name, value; !line.fault && json_line_next(&line, &name, &value);) {
        const JsonKey *key = find_key(reader->snapshot, name, &next);
        if (!key) {
            reader->met_new_key = true;
        } else if (key->name >= 0 && fields[key->name].bytes) {
            line.fault = arena_format(&reader->arena, "the name %s is there twice",
                                      text_excerpt(&reader->arena, name.bytes, name.length));
        } else if (key->name >= 0) {
            fields[key->name] = value;
        }
    }
    return close_line(reader, row, &line, error);
}

static EbbStatus add_key(Snapshot *snapshot, const Part *part, int64_t line, Field written,
                         JsonKey *key, EbbError *error) {
    Arena *arena = snapshot->arena;
    const char *name = NULL;
    *key = (JsonKey){.bytes = arena_copy(arena, written.bytes, written.length),
                     .length = written.length};
    TRY(header_name(snapshot, part, line, key->bytes, &name, error));
    if (!*name && !snapshot->source.fixed) {
        return FAIL(error, "%s, line %" PRId64 ": a member has an empty name. Give it one.",
                    part->input.path, line);
    }
    if (snapshot->keys.count == MAX_COLUMNS) {
        return FAIL(error,
                    "%s, line %" PRId64 ": there are more names than the limit of %d columns.",
                    part->input.path, line, MAX_COLUMNS);
    }
    if (*name && !names_have(snapshot->names, name)) {
        LIST_ADD(arena, &snapshot->names, name);
    }
    key->name = names_find(snapshot->names, name);
    LIST_ADD(arena, &snapshot->keys, *key);
    return arena_check(arena, error);
}

static void add_to_header(const Snapshot *snapshot, Feed *feed, ptrdiff_t at) {
    const char *name = snapshot->names.items[at];
    const bool in_place = (size_t)at < feed->header.count && feed->header.items[at] == name;
    if (!in_place && !names_have(feed->header, name)) {
        LIST_ADD(snapshot->arena, &feed->header, name);
    }
}

static EbbStatus learn_line(Snapshot *snapshot, Reader *reader, size_t row, EbbError *error) {
    JsonLine line = {0};
    TRY(open_line(reader, row, &line, error));
    size_t next = 0;
    for (Field name, value; !line.fault && json_line_next(&line, &name, &value);) {
        const JsonKey *key = find_key(snapshot, name, &next);
        JsonKey added;
        if (!key) {
            TRY(add_key(snapshot, reader->part, reader->records[row].line, name, &added, error));
            key = &added;
        }
        if (key->name >= 0) {
            add_to_header(snapshot, &snapshot->feeds.items[reader->part->feed], key->name);
        }
    }
    return close_line(reader, row, &line, error);
}

typedef struct Lesson {
    bool claimed_too, sample;
    Names wanted; /* it ends when a feed has shown all of these, if there are any */
} Lesson;

static bool is_learnt(const Snapshot *snapshot, const Part *part, Lesson lesson) {
    EACH(name, lesson.wanted) {
        if (!names_have(snapshot->feeds.items[part->feed].header, *name)) {
            return false;
        }
    }
    return lesson.wanted.count > 0;
}

static EbbStatus learn_part(Snapshot *snapshot, Reader *reader, Part *part, Lesson lesson,
                            EbbError *error) {
    reader_seek(reader, part->segments);
    while (!part->keys_known && !is_learnt(snapshot, part, lesson)) {
        TRY(reader_next(reader, lesson.sample ? SAMPLE_LINES : READER_BATCH, error));
        if (reader->count == 0) {
            part->keys_known = lesson.claimed_too;
            break;
        }
        TRY(reader_fetch(reader, error));
        for (size_t row = 0; row < reader->count; row++) {
            TRY(learn_line(snapshot, reader, row, error));
        }
        if (lesson.sample) {
            break;
        }
        TRY(options_progress(snapshot->delivery->options, "Looking for columns", -1, error));
    }
    return EBB_OK;
}

static EbbStatus learn(Snapshot *snapshot, Lesson lesson, EbbError *error) {
    const size_t known = snapshot->names.count;
    Reader reader = {.snapshot = snapshot, .claimed_too = lesson.claimed_too};
    EbbStatus status = EBB_OK;
    EACH(part, snapshot->parts) {
        if (status == EBB_OK && part->layout.kind == LAYOUT_JSON_LINES) {
            status = learn_part(snapshot, &reader, part, lesson, error);
        }
    }
    reader_close(&reader);
    TRY(status);
    if (snapshot->names.count > known) {
        TRY(header_map(snapshot, error));
    }
    return arena_check(snapshot->arena, error);
}

EbbStatus json_rows_sample(Snapshot *snapshot, EbbError *error) {
    return learn(snapshot, (Lesson){.claimed_too = true, .sample = true}, error);
}

EbbStatus json_rows_learn(Snapshot *snapshot, EbbError *error) {
    return learn(snapshot, (Lesson){0}, error);
}

EbbStatus snapshot_look_for(Snapshot *snapshot, Names columns, EbbError *error) {
    if (columns.count == 0) {
        return EBB_OK;
    }
    return learn(snapshot, (Lesson){.claimed_too = true, .wanted = columns}, error);
}
