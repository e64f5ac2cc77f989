/* Cells are quoted where they need it, gathered in a buffer, and written to the spool in blocks. */
#include "intake/format/convert.h"

#include "intake/value/cell.h"

#include <string.h>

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

char *sheet_put_text(char *out, const char *bytes, size_t length) {
    static const bool special[256] = {['"'] = true, [','] = true, ['\n'] = true, ['\r'] = true};
    bool quote = false;
    for (size_t i = 0; i < length; i++) {
        const char byte = bytes[i];
        out[i] = byte;
        quote |= special[(unsigned char)byte];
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

EbbStatus sheet_finish(Sheet *sheet, EbbStatus status, Arena *arena, MaskFinder find,
                       InputFile *input, Layout *layout) {
    if (status == EBB_OK) {
        status = sheet_end_row(sheet); /* so that even a sheet with no rows has a byte */
    }
    if (status == EBB_OK) {
        status = flush(sheet);
    }
    buffer_free(&sheet->buffer);
    TRY(status);
    if (input->size == 0) { /* no file: the rows themselves get the checksum */
        input->spool = sheet->spool;
        input->spooled_at = sheet->spool->size - sheet->written;
        input->size = input->delivered_size = sheet->written;
    } else {
        TRY(input_replace(arena, input, sheet->spool, sheet->spool->size - sheet->written,
                          sheet->error));
    }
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
