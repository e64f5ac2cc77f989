/* An engine of its own decodes the file, and its threads spell the rows for the sheet. */
#include "intake/format/parquet.h"

#include "base/path.h"
#include "intake/format/spell.h"

#include <string.h>

/* The engine knows the file only as `alias`. */
static EbbStatus fail_parquet(const Conversion *conversion, const char *alias, EbbError *error) {
    Arena *arena = conversion->arena;
    const char *cause = arena_string(arena, error->message);
    const char *found = strstr(cause, alias);
    if (found) {
        cause = arena_format(arena, "%.*s%s%s", (int)(found - cause), cause,
                             path_base(conversion->path), found + strlen(alias));
    }
    return FAIL(error,
                "%s cannot be read as Parquet (%s). It may be cut off or damaged; deliver it "
                "again, whole.",
                conversion->path, cause);
}

static EbbStatus copy_rows(const Conversion *conversion, Engine *engine, Stream **stream,
                           Sheet *sheet, EbbError *error) {
    Arena *arena = conversion->arena;
    const char *alias = arena_format(arena, "/dev/fd/%d", conversion->descriptor);
    const char *query = arena_format(arena, "FROM read_parquet('%s')", alias);
    const char *activity = arena_format(arena, "Reading %s", path_base(conversion->path));
    Columns columns;
    if (fold_open(engine, arena, query, spell_rows, &columns, stream, error) != EBB_OK) {
        return fail_parquet(conversion, alias, error);
    }
    sheet->names = columns_names(arena, columns);
    const Cell *cells = NULL;
    for (size_t count = 1; count > 0;) {
        if (stream_next(*stream, &cells, &count, error) != EBB_OK) {
            return fail_parquet(conversion, alias, error);
        }
        for (size_t i = 0; i < count; i++) {
            if (cells[i].length) {
                TRY(sheet_add_csv(sheet, cells[i].bytes, cells[i].length));
            }
        }
        TRY(options_progress(conversion->options, activity, -1, error));
    }
    return EBB_OK;
}

EbbStatus parquet_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    /* The engine reports no progress, so that none of its failures is an interruption. */
    EbbOptions quiet = *conversion->options;
    quiet.progress = NULL;
    Engine *engine = NULL;
    Stream *stream = NULL;
    TRY(engine_open(&quiet, ENGINE_SCRATCH, &engine, error));
    const EbbStatus status = copy_rows(conversion, engine, &stream, sheet, error);
    stream_close(stream);
    engine_close(engine);
    return status;
}
