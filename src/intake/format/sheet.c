/* Cells are quoted where they need it, gathered in a buffer, and written to the spool in blocks. */
#include "intake/format/convert.h"

#include "intake/value/cell.h"

#include <stdlib.h>
#include <string.h>

typedef struct Batch {
    int64_t rank;
    int64_t spooled_at, length;
} Batch;

typedef char Bytes __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(16)));

/* Room for `length` more bytes, or NULL. */
static inline char *make_room(Sheet *sheet, size_t length) {
    if (sheet->used + length > sheet->buffer.size &&
        !buffer_reserve(&sheet->buffer, sheet->used + length)) {
        sheet->status = FAIL_MEMORY(sheet->error);
        return NULL;
    }
    return (char *)sheet->buffer.bytes + sheet->used;
}

static char *put_quoted(char *out, const char *bytes, size_t length) {
    *out++ = '"';
    for (size_t i = 0; i < length; i++) {
        *out++ = bytes[i];
        if (bytes[i] == '"') {
            *out++ = '"';
        }
    }
    *out++ = '"';
    return out;
}

/* Copies `size` bytes, at most a word, from each of two offsets. True if any needs quotes. */
static inline bool copy_two(char *out, const char *bytes, size_t first, size_t second,
                            size_t size) {
    uint64_t one = 0, other = 0;
    memcpy(&one, bytes + first, size);
    memcpy(&other, bytes + second, size);
    memcpy(out + first, &one, size);
    memcpy(out + second, &other, size);
    const Bytes both = (Bytes)(Words){one, other};
    const Words special = (Words)((both == '"') | (both == ',') | (both == '\n') | (both == '\r'));
    return special[0] | special[1];
}

/* The pieces overlap, so that few lengths have to be told apart. */
char *sheet_put_text(char *out, const char *bytes, size_t length) {
    bool quote = false;
    if (length >= 8) {
        size_t at = 0;
        for (; at + 16 < length; at += 16) {
            quote |= copy_two(out, bytes, at, at + 8, 8);
        }
        quote |= copy_two(out, bytes, length < 16 ? 0 : length - 16, length - 8, 8);
    } else if (length >= 4) {
        quote = copy_two(out, bytes, 0, length - 4, 4);
    } else if (length >= 2) {
        quote = copy_two(out, bytes, 0, length - 2, 2);
    } else if (length == 1) {
        quote = copy_two(out, bytes, 0, 0, 1);
    }
    return quote ? put_quoted(out, bytes, length) : out + length;
}

void sheet_cell(Sheet *sheet, const char *bytes, size_t length) {
    char *out = make_room(sheet, 2 * length + 3);
    if (!out) {
        return;
    }
    *out = ',';
    out = sheet_put_text(out + sheet->in_row, bytes, length);
    sheet->used = (size_t)(out - (char *)sheet->buffer.bytes);
    sheet->in_row = true;
}

void sheet_number(Sheet *sheet, const char *bytes, size_t length) {
    char plain[NUMBER_ROOM];
    const size_t plain_length = number_spell_out(bytes, length, plain);
    sheet_cell(sheet, plain_length ? plain : bytes, plain_length ? plain_length : length);
}

static EbbStatus write_out(Sheet *sheet, const char *bytes, size_t length) {
    if (sheet->status == EBB_OK) {
        sheet->status = spool_write(sheet->spool, sheet->path, bytes, length, sheet->error);
    }
    sheet->written += (int64_t)length;
    return sheet->status;
}

static EbbStatus flush(Sheet *sheet) {
    const size_t used = sheet->used;
    sheet->used = 0;
    return write_out(sheet, sheet->buffer.bytes, used);
}

EbbStatus sheet_add_csv(Sheet *sheet, const char *bytes, size_t length) {
    if (length >= INPUT_BLOCK) {
        TRY(flush(sheet));
        return write_out(sheet, bytes, length);
    }
    char *out = length ? make_room(sheet, length) : NULL;
    if (out) {
        memcpy(out, bytes, length);
        sheet->used += length;
    }
    return sheet->used >= INPUT_BLOCK ? flush(sheet) : sheet->status;
}

EbbStatus sheet_end_row(Sheet *sheet) {
    sheet->in_row = false;
    return sheet_add_csv(sheet, "\n", 1);
}

EbbStatus sheet_add_batch(Sheet *sheet, int64_t rank, const char *bytes, size_t length,
                          EbbError *error) {
    if (!buffer_reserve(&sheet->batches, (sheet->batch_count + 1) * sizeof(Batch))) {
        return FAIL_MEMORY(error);
    }
    ((Batch *)sheet->batches.bytes)[sheet->batch_count++] =
        (Batch){rank, sheet->spool->size, (int64_t)length};
    sheet->written += (int64_t)length;
    return spool_write(sheet->spool, sheet->path, bytes, length, error);
}

static int compare_ranks(const void *a, const void *b) {
    const int64_t left = ((const Batch *)a)->rank, right = ((const Batch *)b)->rank;
    return (left > right) - (left < right);
}

/* Where the batches lie, and then the line break that ends the sheet. */
static InputPieces list_pieces(const Sheet *sheet, Arena *arena) {
    Batch *batches = sheet->batches.bytes;
    InputPieces pieces = {0};
    int64_t offset = 0;
    if (sheet->batch_count == 0) {
        return pieces;
    }
    qsort(batches, sheet->batch_count, sizeof *batches, compare_ranks);
    for (size_t i = 0; i < sheet->batch_count; offset += batches[i++].length) {
        LIST_ADD(arena, &pieces, (InputPiece){offset, batches[i].spooled_at});
    }
    LIST_ADD(arena, &pieces, (InputPiece){offset, sheet->spool->size - 1});
    return pieces;
}

EbbStatus sheet_finish(Sheet *sheet, EbbStatus status, Arena *arena, MaskFinder find,
                       InputFile *input, Layout *layout) {
    if (status == EBB_OK) {
        status = sheet_end_row(sheet); /* so that even a sheet with no rows has a byte */
    }
    if (status == EBB_OK) {
        status = flush(sheet);
    }
    const InputPieces pieces = list_pieces(sheet, arena);
    buffer_free(&sheet->buffer);
    buffer_free(&sheet->batches);
    TRY(status);
    TRY(arena_check(arena, sheet->error));
    if (input->size == 0) { /* no file: the rows themselves get the checksum */
        input->spool = sheet->spool;
        input->spooled_at = sheet->spool->size - sheet->written;
        input->size = input->delivered_size = sheet->written;
    } else {
        TRY(input_replace(arena, input, sheet->spool, sheet->spool->size - sheet->written,
                          sheet->error));
    }
    input->pieces = pieces;
    *layout = (Layout){
        .kind = LAYOUT_SHEET, .splitter = {.find = find, .delimiter = ','}, .key = sheet->key};
    if (sheet->names.count) {
        layout->has_content = true;
        layout->names = sheet->names;
        layout->body_line = 1;
        return EBB_OK;
    }
    return layout_read(arena, input, layout, sheet->error);
}
