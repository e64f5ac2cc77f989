/* Each open level of the document has a frame, with the cells of its row and the values that
 * FIELDS may ask of it. A row is written when it ends, unless it needs an ancestor's value that is
 * still to come: then it is held, with all rows after it, until that ancestor ends. */
#include "intake/format/flatten.h"

#include "base/text.h"
#include "intake/format/xml_stream.h"

enum { MOST_HELD_BYTES = 256 << 20 };

/* A stretch of the flattener's text. */
typedef struct Span {
    uint32_t at, length;
    bool set;
    uint8_t awaits; /* in a held row: 1 + the depth of the ancestor that is to give it */
} Span;

/* A field's value in an ancestor. It outlives the rows, so it has its own room. */
typedef struct Offer {
    Buffer text;
    size_t length;
    bool set, twice, taken;
} Offer;

typedef struct Frame {
    Buffer cells; /* of Spans */
    size_t width;
    Offer *offers;     /* one for each field */
    size_t first_held; /* where the rows inside it start */
    bool awaited;
} Frame;

typedef struct Heading {
    const Branch *branch; /* NULL if the script names the column */
    bool filled;
} Heading;

struct Flattener {
    const Conversion *conversion;
    Sheet *sheet;
    EbbError *error;
    Outline outline;
    LIST(Heading) headings;
    Frame frames[DEEPEST_DOCUMENT + 2];
    Buffer text;
    size_t text_used;
    Buffer held; /* of Spans: each row's cells, after one whose length is their number */
    size_t held_used, awaiting, open_rows;
    bool has_values;
};

Outline *flatten_outline(Flattener *flattener) {
    return &flattener->outline;
}

EbbStatus flatten_child(Flattener *flattener, Branch *parent, const char *name, size_t length,
                        Branch **child) {
    *child = outline_child(&flattener->outline, parent, name, length);
    if (*child) {
        return EBB_OK;
    }
    TRY(arena_check(flattener->outline.arena, flattener->error));
    return FAIL(flattener->error,
                "the document has more different paths than the limit of 10,000. Are values used "
                "as names?");
}

static inline EbbStatus reserve(const Flattener *flattener, Buffer *buffer, size_t size) {
    if (size <= buffer->size && size <= MOST_HELD_BYTES) {
        return EBB_OK;
    }
    if (size > MOST_HELD_BYTES) {
        return FAIL(flattener->error,
                    "more than the limit of 256 MiB belongs to one row, or waits for a value of "
                    "FIELDS that has not come. Check the paths in ROWS and FIELDS.");
    }
    return buffer_reserve(buffer, size) ? EBB_OK : FAIL_MEMORY(flattener->error);
}

static inline EbbStatus keep(Flattener *flattener, const char *bytes, size_t length, Span *span) {
    TRY(reserve(flattener, &flattener->text, flattener->text_used + length + 1));
    if (length) {
        memcpy((char *)flattener->text.bytes + flattener->text_used, bytes, length);
    }
    *span = (Span){.at = (uint32_t)flattener->text_used, .length = (uint32_t)length, .set = true};
    flattener->text_used += length;
    return EBB_OK;
}

static EbbStatus widen(const Flattener *flattener, Frame *frame, size_t width) {
    TRY(reserve(flattener, &frame->cells, (width + 1) * sizeof(Span)));
    memset((Span *)frame->cells.bytes + frame->width, 0, (width - frame->width) * sizeof(Span));
    frame->width = width;
    return EBB_OK;
}

static void add_heading(Flattener *flattener, const char *name, const Branch *branch) {
    LIST_ADD(flattener->outline.arena, &flattener->sheet->names, name);
    LIST_ADD(flattener->outline.arena, &flattener->headings, (Heading){.branch = branch});
}

static const char *excerpt(const Flattener *flattener, const char *text) {
    return text_excerpt(flattener->outline.arena, text, strlen(text));
}

static EbbStatus give_column(Flattener *flattener, Branch *branch) {
    Arena *arena = flattener->outline.arena;
    const Names *names = &flattener->sheet->names;
    const char *name = outline_path(arena, branch->row, branch, "_");
    branch->column = names_find(*names, name);
    if (branch->column >= 0 && (size_t)branch->column < flattener->outline.fields.count) {
        return FAIL(flattener->error,
                    "FIELDS makes a column %s, and the rows have one of their own. Give the field "
                    "another name.",
                    excerpt(flattener, name));
    }
    if (branch->column < 0 && names->count == MAX_COLUMNS) {
        return FAIL(flattener->error, "there are more names than the limit of %d columns.",
                    MAX_COLUMNS);
    }
    if (branch->column < 0) {
        branch->column = (ptrdiff_t)names->count;
        add_heading(flattener, name, branch);
    }
    return arena_check(arena, flattener->error);
}

static EbbStatus fail_twice(const Flattener *flattener, const char *column) {
    return FAIL(flattener->error,
                "the column %s has two values for one row. Make what repeats a source of its own "
                "with ROWS, or leave it out with OMIT or --omit; tell equal names apart with "
                "FIELDS.",
                excerpt(flattener, column));
}

static EbbStatus set_cell(Flattener *flattener, const Branch *row, size_t column, const char *bytes,
                          size_t length) {
    Frame *frame = &flattener->frames[row->depth];
    if (column >= frame->width) {
        TRY(widen(flattener, frame, column + 1));
    }
    Span *cell = (Span *)frame->cells.bytes + column;
    if (cell->set) {
        return fail_twice(flattener, flattener->sheet->names.items[column]);
    }
    flattener->headings.items[column].filled |= length > 0;
    return keep(flattener, bytes, length, cell);
}

static EbbStatus set_field(Flattener *flattener, const Branch *branch, size_t field,
                           const char *bytes, size_t length) {
    const Route *route = &flattener->outline.fields.items[field];
    Offer *offer = &flattener->frames[branch->depth - (int)route->steps.count].offers[field];
    offer->twice = offer->set;
    if (offer->twice && offer->taken) {
        return fail_twice(flattener, flattener->sheet->names.items[field]);
    }
    TRY(reserve(flattener, &offer->text, length + 1));
    memcpy(offer->text.bytes, bytes, length);
    offer->length = length;
    offer->set = true;
    return EBB_OK;
}

EbbStatus flatten_value(Flattener *flattener, Branch *branch, const char *bytes, size_t length) {
    EACH(field, branch->fields) {
        TRY(set_field(flattener, branch, *field, bytes, length));
    }
    const bool hollow = length == 0 && (branch->entered || branch->is_row);
    if (!branch->row || branch->omitted || branch->renamed || hollow) {
        return EBB_OK;
    }
    if (branch->column < 0) {
        TRY(give_column(flattener, branch));
    }
    return set_cell(flattener, branch->row, (size_t)branch->column, bytes, length);
}

EbbStatus flatten_enter(Flattener *flattener, const Branch *branch) {
    Frame *frame = &flattener->frames[branch->depth];
    const size_t fields = flattener->outline.fields.count;
    for (size_t i = 0; i < fields; i++) {
        frame->offers[i].set = frame->offers[i].twice = frame->offers[i].taken = false;
    }
    frame->first_held = flattener->held_used;
    if (!branch->is_row) {
        return EBB_OK;
    }
    flattener->open_rows++;
    frame->width = 0;
    return widen(flattener, frame, flattener->headings.count);
}

static EbbStatus take_offer(Flattener *flattener, Frame *frame, size_t field, Span *cell) {
    Offer *offer = &frame->offers[field];
    if (offer->twice) {
        return fail_twice(flattener, flattener->sheet->names.items[field]);
    }
    offer->taken = true;
    return keep(flattener, offer->text.bytes, offer->set ? offer->length : 0, cell);
}

/* A row ends at its last value, so that a column found later changes no other row's bytes. */
static EbbStatus write_row(Flattener *flattener, const Span *cells, size_t width) {
    while (width > 0 && cells[width - 1].length == 0) {
        width--;
    }
    flattener->has_values |= width > 0;
    for (size_t i = 0; i < width; i++) {
        sheet_cell(flattener->sheet, (const char *)flattener->text.bytes + cells[i].at,
                   cells[i].length);
    }
    return sheet_end_row(flattener->sheet);
}

static EbbStatus hold_row(Flattener *flattener, const Span *cells, size_t width) {
    TRY(reserve(flattener, &flattener->held, (flattener->held_used + 1 + width) * sizeof(Span)));
    Span *held = (Span *)flattener->held.bytes + flattener->held_used;
    *held = (Span){.length = (uint32_t)width};
    memcpy(held + 1, cells, width * sizeof(Span));
    flattener->held_used += 1 + width;
    return EBB_OK;
}

static EbbStatus end_row(Flattener *flattener, const Branch *row) {
    Frame *frame = &flattener->frames[row->depth];
    Span *cells = frame->cells.bytes;
    flattener->open_rows--;
    for (size_t i = 0; i < flattener->outline.fields.count; i++) {
        const int depth = row->depth - flattener->outline.fields.items[i].up;
        if (depth < 0) {
            continue;
        }
        Frame *ancestor = &flattener->frames[depth];
        if (ancestor == frame || ancestor->offers[i].set) {
            TRY(take_offer(flattener, ancestor, i, &cells[i]));
        } else {
            cells[i].awaits = (uint8_t)(depth + 1);
            ancestor->awaited = true;
            flattener->awaiting++;
        }
    }
    return flattener->awaiting ? hold_row(flattener, cells, frame->width)
                               : write_row(flattener, cells, frame->width);
}

static EbbStatus release_rows(Flattener *flattener, int depth) {
    Frame *frame = &flattener->frames[depth];
    Span *held = flattener->held.bytes;
    frame->awaited = false;
    for (size_t at = frame->first_held; at < flattener->held_used; at += 1 + held[at].length) {
        for (size_t i = 0; i < flattener->outline.fields.count; i++) {
            if (held[at + 1 + i].awaits == depth + 1) {
                TRY(take_offer(flattener, frame, i, &held[at + 1 + i]));
                flattener->awaiting--;
            }
        }
    }
    if (flattener->awaiting) {
        return EBB_OK;
    }
    for (size_t at = 0; at < flattener->held_used; at += 1 + held[at].length) {
        TRY(write_row(flattener, &held[at + 1], held[at].length));
    }
    flattener->held_used = 0;
    for (int i = 0; i <= depth; i++) {
        flattener->frames[i].first_held = 0;
    }
    return EBB_OK;
}

EbbStatus flatten_leave(Flattener *flattener, const Branch *branch) {
    if (flattener->frames[branch->depth].awaited) {
        TRY(release_rows(flattener, branch->depth));
    }
    if (branch->is_row) {
        TRY(end_row(flattener, branch));
    }
    if (flattener->open_rows == 0 && flattener->held_used == 0) {
        flattener->text_used = 0;
    }
    return EBB_OK;
}

static EbbStatus prepare(Flattener *flattener) {
    const Source *source = flattener->conversion->source;
    Arena *arena = flattener->conversion->arena;
    outline_start(&flattener->outline, arena, &source->nesting);
    EACH(field, source->nesting.fields) {
        add_heading(flattener, field->name, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(flattener->frames) && source->nesting.fields.count; i++) {
        flattener->frames[i].offers =
            arena_alloc(arena, source->nesting.fields.count, sizeof(Offer));
    }
    return arena_check(arena, flattener->error);
}

/* Documents leave out what is empty, so a declared column counts as there even if no row has it.
 * And <a/> is no column where other rows show that an a holds elements. */
static EbbStatus complete_header(Flattener *flattener) {
    const Source *source = flattener->conversion->source;
    Names *names = &flattener->sheet->names;
    for (size_t i = 0; i < flattener->headings.count; i++) {
        const Heading *heading = &flattener->headings.items[i];
        if (heading->branch && heading->branch->has_elements && !heading->filled) {
            names->items[i] = "";
        }
    }
    const size_t prefix = source->column_prefix ? strlen(source->column_prefix) : 0;
    EACH(column, source->declared) {
        if (!source->fixed && !names_have(*names, column->name + prefix)) {
            add_heading(flattener, column->name + prefix, NULL);
        }
    }
    if (!flattener->has_values) { /* delivered, but with no rows to show its columns */
        names->count = 0;
        add_heading(flattener, "", NULL);
    }
    return arena_check(flattener->outline.arena, flattener->error);
}

EbbStatus flatten_document(const Conversion *conversion, Sheet *sheet,
                           EbbStatus (*read)(Flattener *flattener, void *context), void *context,
                           EbbError *error) {
    Flattener flattener = {.conversion = conversion, .sheet = sheet, .error = error};
    TRY(prepare(&flattener));
    const EbbStatus status = read(&flattener, context);
    for (size_t depth = 0; depth < COUNT_OF(flattener.frames); depth++) {
        buffer_free(&flattener.frames[depth].cells);
        for (size_t i = 0; i < flattener.outline.fields.count; i++) {
            buffer_free(&flattener.frames[depth].offers[i].text);
        }
    }
    buffer_free(&flattener.text);
    buffer_free(&flattener.held);
    TRY(status);
    return complete_header(&flattener);
}
