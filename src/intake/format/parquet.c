/* An engine of its own decodes the file, and its threads spell the rows for the sheet. */
#include "intake/format/parquet.h"

#include "base/path.h"
#include "intake/format/spell.h"

#include <stdlib.h>
#include <string.h>

typedef struct Copy {
    const EbbOptions *options;
    bool interrupted;
    pthread_mutex_t lock; /* of all that follows */
    Sheet *sheet;
    EbbStatus status; /* of writing to it */
    EbbError error;
} Copy;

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

static bool copy_batch(void *context, FoldBatch batch) {
    Copy *copy = context;
    size_t length = 0;
    char *text = spell_rows(batch, &length);
    pthread_mutex_lock(&copy->lock);
    if (!text) {
        copy->status = FAIL_MEMORY(&copy->error);
    } else if (copy->status == EBB_OK) {
        copy->status = sheet_add_batch(copy->sheet, batch.first_row, text, length, &copy->error);
    }
    const bool copied = copy->status == EBB_OK;
    pthread_mutex_unlock(&copy->lock);
    free(text);
    return copied;
}

/* Notes an interruption, so that it is not taken for damage. */
static bool relay_progress(void *context, const char *activity, double fraction) {
    Copy *copy = context;
    EbbError ignored;
    copy->interrupted = options_progress(copy->options, activity, fraction, &ignored) != EBB_OK;
    return !copy->interrupted;
}

EbbStatus parquet_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    Arena *arena = conversion->arena;
    const char *alias = arena_format(arena, "/dev/fd/%d", conversion->descriptor);
    Copy copy = {.options = conversion->options, .lock = PTHREAD_MUTEX_INITIALIZER, .sheet = sheet};
    EbbOptions relayed = *conversion->options;
    relayed.progress = relay_progress;
    relayed.progress_context = &copy;
    Engine *engine = NULL;
    Columns columns = {0};
    TRY(engine_open(&relayed, ENGINE_SCRATCH, &engine, error));
    engine_set_activity(engine, arena_format(arena, "Reading %s", path_base(conversion->path)));
    const EbbStatus status = fold_parquet(engine, arena, alias, copy_batch, &copy, &columns, error);
    engine_close(engine);
    sheet->names = columns_names(arena, columns);
    if (copy.status != EBB_OK) {
        *error = copy.error;
        return copy.status;
    }
    return status == EBB_OK || copy.interrupted ? status : fail_parquet(conversion, alias, error);
}
