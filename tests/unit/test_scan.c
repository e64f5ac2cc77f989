/* The scanner and the splitter against a reader that takes one byte at a time, on random text, with
 * every mask finder and with segments so small that boundaries fall everywhere. */
#include "intake/scan/reader.h"
#include "intake/scan/split_tidy.h"

#include "base/text.h"
#include "intake/hash.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { SEEDS = 400, WIDTH = 3 };

static const char HEADER[] = "a,b,c\n";

typedef struct Expected {
    size_t start, length;
    int64_t line;
    const char *fields; /* each followed by a bar */
    bool sound;
} Expected;

typedef struct Model {
    LIST(Expected) records;
    int64_t open_quote_line; /* 0 if every quote is closed */
    bool open_record_is_sound;
} Model;

static size_t pick(uint64_t *seed, size_t below) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % below;
}

static void add_noise(Text *text, uint64_t *seed, const char *const *pieces, size_t kinds) {
    const size_t count = pick(seed, 60) ? pick(seed, 6) : pick(seed, 6000);
    for (size_t i = 0; i < count; i++) {
        text_add(text, pieces[pick(seed, kinds)]);
    }
}

static const char *sound_text(Arena *arena, uint64_t *seed) {
    static const char *const quoted[] = {"x", "yyyyyyyy", "\"\"", ",", "\n", "\r\n", "\r", "é"};
    static const char *const bare[] = {"x", "yyyyyyyy", "z\"", " ", "€"};
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n", "\n,\"\",\r\n"};
    Text text = {.arena = arena};
    text_add(&text, HEADER);
    for (size_t field = 0, count = pick(seed, 40) * WIDTH; field < count; field++) {
        const bool quote = pick(seed, 2);
        text_add(&text, quote ? "\"" : "");
        add_noise(&text, seed, quote ? quoted : bare, quote ? COUNT_OF(quoted) : COUNT_OF(bare));
        text_add(&text, quote ? "\"" : "");
        if (field + 1 < count || pick(seed, 2)) {
            text_add(&text, field % WIDTH < WIDTH - 1 ? "," : endings[pick(seed, 5)]);
        }
    }
    return text_string(&text);
}

static const char *wild_text(Arena *arena, uint64_t *seed) {
    static const char *const pieces[] = {"x", "yyy", "\"", "\"", ",", ",", "\n", "\r", " "};
    Text text = {.arena = arena};
    text_add(&text, HEADER);
    /* More rows than there can be titles, so that no noise is taken for the header. */
    for (size_t i = 0; i < 20; i++) {
        text_add(&text, "1,2,3\n");
    }
    for (size_t i = pick(seed, 600); i > 0; i--) {
        text_add(&text, pieces[pick(seed, COUNT_OF(pieces))]);
    }
    return text_string(&text);
}

static bool ends_line(const char *text, size_t at) {
    return text[at] == '\r' || (text[at] == '\n' && text[at - 1] != '\r');
}

/* Reads the record at `*at`, up to its line ending. */
static void model_record(Arena *arena, const char *text, size_t *at, int64_t *line, Model *model) {
    enum { START, BARE, QUOTED, CLOSED, PADDING } state = START;
    Expected record = {.start = *at, .line = *line, .sound = true};
    Text fields = {.arena = arena};
    size_t count = 1;
    bool blank = true;
    for (; text[*at] && (state == QUOTED || !strchr("\r\n", text[*at])); ++*at) {
        const char byte = text[*at];
        *line += ends_line(text, *at);
        if (byte == '"' && (state == START || state == QUOTED)) {
            model->open_quote_line = state == START ? *line : model->open_quote_line;
            state = state == START ? QUOTED : CLOSED;
        } else if (byte == ',' && state != QUOTED) {
            text_add(&fields, "|");
            count++;
            state = START;
        } else if (byte == ' ' && (state == CLOSED || state == PADDING)) {
            state = PADDING;
        } else {
            const bool doubled = byte == '"' && state == CLOSED;
            record.sound &= doubled || (state != CLOSED && state != PADDING);
            state = doubled || state == QUOTED ? QUOTED : BARE;
            blank &= byte == ' ' && state == BARE;
            text_add_bytes(&fields, &byte, 1);
        }
    }
    text_add(&fields, "|");
    model->open_record_is_sound = record.sound;
    model->open_quote_line = state == QUOTED ? model->open_quote_line : 0;
    record.length = *at - record.start;
    record.fields = text_string(&fields);
    record.sound &= count == WIDTH;
    if (!blank) {
        LIST_ADD(arena, &model->records, record);
    }
}

static Model model_of(Arena *arena, const char *text) {
    Model model = {0};
    int64_t line = 2;
    for (size_t at = strlen(HEADER); text[at];) {
        model_record(arena, text, &at, &line, &model);
        if (text[at]) {
            line += ends_line(text, at++);
        }
    }
    return model;
}

static void check_record(Arena *arena, Reader *reader, const char *text, const Expected *expected) {
    EbbError error;
    const Record record = reader->records[0];
    assert_int_equal(record.offset, expected->start);
    assert_int_equal(record.line, expected->line);
    assert_true(hash_equal(
        record.print, hash_print(text + expected->start, expected->length, reader->part->seed)));
    assert_int_equal(reader_load(reader, &error), expected->sound ? EBB_OK : EBB_FAILED);
    if (!expected->sound) {
        assert_null(strstr(error.message, "changed"));
        return;
    }
    Text fields = {.arena = arena};
    for (ptrdiff_t i = 0; i < WIDTH; i++) {
        text_add_bytes(&fields, reader_field(reader, 0, i)->bytes,
                       reader_field(reader, 0, i)->length);
        text_add(&fields, "|");
    }
    assert_string_equal(text_string(&fields), expected->fields);
}

static void check_records(Arena *arena, Snapshot *snapshot, const char *text, Model model) {
    EbbError error;
    int64_t pending = 0;
    const size_t stretches = snapshot_plan(snapshot, &pending);
    assert_int_equal(pending, model.records.count);
    Reader reader = {.snapshot = snapshot};
    size_t seen = 0;
    for (size_t i = 0; i < stretches; i++) {
        reader_seek(&reader, snapshot->stretches[i]);
        while (reader_next(&reader, 1, &error) == EBB_OK && reader.count &&
               seen < model.records.count) {
            check_record(arena, &reader, text, &model.records.items[seen++]);
        }
    }
    assert_int_equal(seen, model.records.count);
    reader_close(&reader);
}

static void check_scan(Arena *arena, Delivery *delivery, const char *text) {
    const Model model = model_of(arena, text);
    const Source source = {.name = "T", .delimiter = ","};
    EbbError error;
    Snapshot *snapshot = NULL;
    const EbbStatus status = snapshot_open(delivery, arena, &source, "", &snapshot, &error);
    assert_int_equal(status, model.open_quote_line ? EBB_FAILED : EBB_OK);
    if (status == EBB_OK) {
        check_records(arena, snapshot, text, model);
    } else if (model.open_record_is_sound) {
        assert_non_null(
            strstr(error.message, arena_format(arena, "line %" PRId64 ",", model.open_quote_line)));
    }
    snapshot_close(snapshot);
}

static void check_texts(const char *(*make)(Arena *arena, uint64_t *seed)) {
    char path[] = "/tmp/ebb-test-XXXXXX";
    const int file = mkstemp(path);
    EbbError error;
    EbbOptions *options = ebb_options_new();
    Delivery *delivery = NULL;
    assert_int_equal(delivery_open_file(options, path, &delivery, &error), EBB_OK);
    for (uint64_t round = 0; round < SEEDS; round++) {
        Arena arena = {0};
        uint64_t seed = round;
        const char *text = make(&arena, &seed);
        assert_int_equal(ftruncate(file, 0), 0);
        assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
        for (size_t rank = 0; (delivery->find = masks_finder(rank)); rank++) {
            options->threads = 1 + (int)pick(&seed, 3);
            delivery->segment_bytes =
                1 + strlen(text) / 500 + pick(&seed, pick(&seed, 4) ? 150 : 9000);
            delivery->run_up_bytes = 1 + pick(&seed, 100);
            check_scan(&arena, delivery, text);
        }
        arena_free(&arena);
    }
    delivery_close(delivery);
    ebb_options_free(options);
    close(file);
    unlink(path);
}

static void test_sound_files(void **state) {
    (void)state;
    check_texts(sound_text);
}

static void test_wild_files(void **state) {
    (void)state;
    check_texts(wild_text);
}

/* Fields in quotes of any length, so that each kind of byte comes to lie at a block's edge. */
static size_t invent_record(uint64_t *seed, char *text) {
    static const char *const pieces[] = {"a",       "bbbbbbbbbbbbbbbbbbbb", "\"\"", ",", "\n",
                                         "\xC3\xA9"};
    char *out = text;
    for (int field = 0; field < WIDTH; field++) {
        const bool quoted = pick(seed, 2);
        out = stpcpy(out, quoted ? "\"" : "");
        for (size_t count = pick(seed, 12); count > 0; count--) {
            out = stpcpy(out, pieces[pick(seed, quoted ? COUNT_OF(pieces) : 2)]);
        }
        out = stpcpy(out, quoted ? "\"," : ",");
    }
    out[-1] = '\n';
    if (pick(seed, 2)) {
        text[pick(seed, (size_t)(out - 1 - text))] = "\",\r x"[pick(seed, 5)];
    }
    return (size_t)(out - text);
}

static void test_tidy_records_split_as_any_do(void **state) {
    (void)state;
    enum { TRIALS = 100000 };
    uint64_t seed = 1;
    int tidy = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[WIDTH * 256 + MASK_BYTES] = {0};
        const size_t limit = invent_record(&seed, text) - 1;
        const Splitter splitter = {.find = masks_finder(0), .delimiter = ',', .lenient = trial % 2};
        Field quick[WIDTH], slow[WIDTH];
        Split split;
        if (!split_tidy(splitter, text, limit, quick, WIDTH, &split)) {
            continue;
        }
        tidy++;
        const Split expected = split_record(splitter, text, limit, slow, WIDTH);
        assert_int_equal(expected.fault, SPLIT_OK);
        assert_int_equal(split.length, expected.length);
        assert_int_equal(split.count, expected.count);
        assert_int_equal(split.escaped, expected.escaped);
        assert_true(split.unusual || split_valid_text(text, split.length) == split.length);
        for (size_t i = 0; i < WIDTH; i++) {
            assert_ptr_equal(quick[i].bytes, slow[i].bytes);
            assert_int_equal(quick[i].length, slow[i].length);
            assert_int_equal(quick[i].escaped, slow[i].escaped);
        }
    }
    assert_true(tidy > TRIALS / 2);
}

static void test_long_hashes_are_the_same_on_any_processor(void **state) {
    (void)state;
    char bytes[3000] = {0};
    uint64_t seed = 1;
    for (size_t length = 0; length < sizeof bytes; bytes[length++] = (char)pick(&seed, 256)) {
        const XXH128_hash_t plain = XXH3_128bits_withSeed(bytes, length, length % 2 * seed);
        assert_true(hash_equal(hash_print(bytes, length, length % 2 * seed),
                               (Fingerprint){plain.low64, plain.high64}));
    }
}

static void test_finders_see_every_byte(void **state) {
    (void)state;
    char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)i;
    }
    const Masks expected[4] = {{.quote = UINT64_C(1) << '"',
                                .line_feed = 1 << '\n',
                                .carriage_return = 1 << '\r',
                                .unusual = 1},
                               {.delimiter = UINT64_C(1) << ('|' - 64)},
                               {.unusual = UINT64_MAX},
                               {.unusual = UINT64_MAX}};
    for (size_t rank = 0; masks_finder(rank); rank++) {
        Masks masks[4];
        masks_finder(rank)(bytes, 4, '|', masks);
        assert_memory_equal(masks, expected, sizeof masks);
    }
}

static void test_only_utf8_is_text(void **state) {
    (void)state;
    const char *const bad[] = {"a\x80",     "a\xC0\xAF",         "a\xE0\x9F\xBF", "a\xED\xA0\x80",
                               "a\xE2\x82", "a\xF4\x90\x80\x80", "a\xE9z",        "a\xF0\x9F\x98z"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(split_valid_text(bad[i], strlen(bad[i])), 1);
    }
    assert_int_equal(split_valid_text("a\0b", 3), 1);
    assert_int_equal(split_valid_text("é€😀\xF4\x8F\xBF\xBF", 13), 13);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sound_files),
        cmocka_unit_test(test_wild_files),
        cmocka_unit_test(test_tidy_records_split_as_any_do),
        cmocka_unit_test(test_long_hashes_are_the_same_on_any_processor),
        cmocka_unit_test(test_finders_see_every_byte),
        cmocka_unit_test(test_only_utf8_is_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
