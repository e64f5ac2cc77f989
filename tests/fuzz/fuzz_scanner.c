/* Any bytes as the records of a CSV file. The scanner must give the same answer however the file is
 * cut into segments, and where DuckDB's reader accepts the file too, the same values as that. */
#include "base/text.h"
#include "engine/sql.h"
#include "intake/scan/reader.h"
#include "target.h"

#include <unistd.h>

/* More rows than there can be titles, so that no input is taken for the header. */
enum { WIDTH = 3, OPENING_ROWS = 20 };

static struct {
    char path[32];
    int file;
    EbbOptions *options;
    Engine *engine;
} fixture = {.path = "/tmp/ebb-fuzz-XXXXXX"};

static void tear_down(void) {
    engine_close(fixture.engine);
    ebb_options_free(fixture.options);
    unlink(fixture.path);
}

static void set_up(void) {
    EbbError error;
    fixture.file = mkstemp(fixture.path);
    fixture.options = ebb_options_new();
    REQUIRE(fixture.file >= 0 && fixture.options);
    fixture.options->threads = 1;
    REQUIRE(engine_open(fixture.options, ENGINE_SCRATCH, &fixture.engine, &error) == EBB_OK);
    atexit(tear_down);
}

/* Rows of nothing but spaces are left out: ebb skips most of them, and DuckDB none. */
static void add_row(Text *rows, const Field *fields) {
    bool blank = true;
    Text row = {.arena = rows->arena};
    for (size_t i = 0; i < WIDTH; i++) {
        const char *value = arena_copy(rows->arena, fields[i].bytes, fields[i].length);
        blank = blank && !value[strspn(value, " ")];
        text_addf(&row, "%zu:%s ", strlen(value), value);
    }
    text_addf(rows, "%s%s", blank ? "" : text_string(&row), blank ? "" : "\n");
}

static EbbStatus read_stretch(Reader *reader, Stretch stretch, Text *rows, EbbError *error) {
    reader_seek(reader, stretch);
    for (;;) {
        TRY(reader_next(reader, READER_BATCH, error));
        if (reader->count == 0) {
            return EBB_OK;
        }
        TRY(reader_load(reader, error));
        for (size_t i = 0; i < reader->count; i++) {
            add_row(rows, reader_field(reader, i, 0));
        }
    }
}

/* NULL if the file is refused. With 0 for `segment_bytes`, the usual sizes hold. */
static const char *read_with_ebb(Arena *arena, size_t segment_bytes, size_t finder) {
    const Source source = {.name = "T", .delimiter = ",", .encoding = "utf-8"};
    EbbError error;
    Delivery *delivery = NULL;
    Snapshot *snapshot = NULL;
    REQUIRE(delivery_open_file(fixture.options, fixture.path, &delivery, &error) == EBB_OK);
    if (segment_bytes) {
        delivery->segment_bytes = segment_bytes;
        delivery->run_up_bytes = 1 + segment_bytes % 7;
        delivery->find = masks_finder(finder) ? masks_finder(finder) : masks_finder(0);
    }
    EbbStatus status = snapshot_open(delivery, arena, &source, "", &snapshot, &error);
    Text rows = {.arena = arena};
    Reader reader = {.snapshot = snapshot};
    int64_t pending;
    const size_t stretches = status == EBB_OK ? snapshot_plan(snapshot, &pending) : 0;
    for (size_t i = 0; i < stretches && status == EBB_OK; i++) {
        status = read_stretch(&reader, snapshot->stretches[i], &rows, &error);
    }
    REQUIRE(status == EBB_OK || strstr(error.message, "line "));
    reader_close(&reader);
    snapshot_close(snapshot);
    delivery_close(delivery);
    return status == EBB_OK ? text_string(&rows) : NULL;
}

static const char *read_with_duckdb(Arena *arena) {
    EbbError error;
    Sql sql = {.engine = fixture.engine, .arena = arena, .error = &error};
    Rows table;
    sql_bind_text(&sql, "path", fixture.path);
    if (sql_rows(&sql,
                 "SELECT coalesce(COLUMNS(*), '') FROM read_csv({path}, auto_detect = false, "
                 "header = true, delim = ',', quote = '\"', escape = '\"', buffer_size = 262144, "
                 "max_line_size = 131072, columns = {{a: 'VARCHAR', b: 'VARCHAR', c: 'VARCHAR'})",
                 &table) != EBB_OK) {
        return NULL;
    }
    Text rows = {.arena = arena};
    for (size_t row = 0; row < table.count; row++) {
        Field fields[WIDTH];
        for (size_t i = 0; i < WIDTH; i++) {
            const char *value = rows_text(table, row, i);
            fields[i] = (Field){.bytes = (char *)value, .length = (uint32_t)strlen(value)};
        }
        add_row(&rows, fields);
    }
    return text_string(&rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!fixture.options) {
        set_up();
    }
    Arena arena = {0};
    Text text = {.arena = &arena};
    const char *ending = memmem(data, size, "\r\n", 2) ? "\r\n" : "\n";
    for (int row = 0; row <= OPENING_ROWS; row++) {
        text_addf(&text, "%s%s", row ? "1,2,3" : "a,b,c", ending);
    }
    text_add_bytes(&text, (const char *)data, size);
    REQUIRE(ftruncate(fixture.file, 0) == 0);
    REQUIRE(pwrite(fixture.file, text.bytes, text.length, 0) == (ssize_t)text.length);

    const char *whole = read_with_ebb(&arena, 0, 0);
    const char *cut = read_with_ebb(&arena, 1 + size % 41, size % 3);
    REQUIRE(whole && cut ? strcmp(whole, cut) == 0 : whole == cut);
    /* DuckDB lets a quote open after a space. */
    const char *peer = whole && !memmem(data, size, " \"", 2) ? read_with_duckdb(&arena) : NULL;
    if (peer && strcmp(whole, peer) != 0) {
        fprintf(stderr, "ebb reads\n%s\nDuckDB reads\n%s", whole, peer);
        abort();
    }
    arena_free(&arena);
    return 0;
}
