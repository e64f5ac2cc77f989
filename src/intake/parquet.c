/* An engine of its own decodes the file and spells its values, and they are copied to the sheet. */
#include "intake/parquet.h"

#include "engine/stream.h"

static EbbStatus copy_rows(Stream *stream, Sheet *sheet, EbbError *error) {
    const Columns columns = stream_columns(stream);
    const Cell *cell = NULL;
    for (size_t count = 1; count > 0;) {
        TRY(stream_next(stream, &cell, &count, error));
        for (size_t row = 0; row < count; row++) {
            EACH(column, columns) {
                (column->type.kind == TYPE_DOUBLE ? sheet_number : sheet_cell)(sheet, cell->bytes,
                                                                               cell->length);
                cell++;
            }
            TRY(sheet_end_row(sheet));
        }
    }
    return EBB_OK;
}

EbbStatus parquet_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    Engine *engine = NULL;
    Stream *stream = NULL;
    Arena *arena = conversion->arena;
    TRY(engine_open(conversion->options, ENGINE_SCRATCH, &engine, error));
    EbbStatus status =
        stream_open(engine, arena,
                    arena_format(arena, "FROM read_parquet('/dev/fd/%d')", conversion->descriptor),
                    &stream, error);
    if (status == EBB_OK) {
        sheet->names = columns_names(arena, stream_columns(stream));
        status = copy_rows(stream, sheet, error);
    }
    stream_close(stream);
    engine_close(engine);
    return status;
}
