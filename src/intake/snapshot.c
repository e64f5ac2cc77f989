/* Opens a snapshot: finds each system's files, reads their headers, cuts them into segments and has
 * those scanned. */
#include "intake/records.h"

#include "base/text.h"
#include "intake/format/format.h"
#include "intake/format/header.h"
#include "intake/format/json_rows.h"
#include "intake/hash.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STRETCH_RECORDS = 16384, STRETCH_SEGMENTS = 128, YEARS_AHEAD = 5 };

/* Changes whenever the same bytes would be read as other values. */
static const char READER_VERSION[] = "csv 1";

static const char *stated(const char *option, const char *clause) {
    return option ? option : clause;
}

static EbbStatus read_delimiter(Snapshot *snapshot, const char *text, EbbError *error) {
    if (name_equal(text, "tab") || name_equal(text, "\\t")) {
        text = "\t";
    }
    if (text && (strlen(text) != 1 || (signed char)*text < 0 || strchr("\"\r\n", *text))) {
        return FAIL_USAGE(error,
                          "'%s' cannot be a delimiter. Give tab, or one ASCII character that is "
                          "not a quote or a line break.",
                          text_excerpt(snapshot->arena, text, strlen(text)));
    }
    snapshot->delimiter = (char)(text ? *text : 0);
    return EBB_OK;
}

static int year_of_clock(const EbbOptions *options) {
    const time_t now = time(NULL);
    struct tm parts;
    return options->now ? (int)strtol(options->now, NULL, 10)
                        : gmtime_r(&now, &parts)->tm_year + 1900;
}

static EbbStatus read_options(Snapshot *snapshot, EbbError *error) {
    const EbbOptions *options = snapshot->delivery->options;
    Source *source = &snapshot->source;
    source->encoding = stated(options->encoding, source->encoding);
    snapshot->latest_year = source->lenient ? year_of_clock(options) + YEARS_AHEAD : 0;

    const char *decimal = stated(options->decimal, source->decimal);
    if (name_equal(decimal, "comma") || name_equal(decimal, ",")) {
        snapshot->decimal = ',';
    } else if (name_equal(decimal, "point") || name_equal(decimal, ".")) {
        snapshot->decimal = '.';
    } else if (decimal) {
        return FAIL(error, "DECIMAL of source %s must be comma or point.", source->name);
    }

    const char *order = stated(options->date_order, source->date_order);
    if (name_equal(order, "dmy")) {
        snapshot->order = ORDER_DAY_FIRST;
    } else if (name_equal(order, "mdy")) {
        snapshot->order = ORDER_MONTH_FIRST;
    } else if (order && !name_equal(order, "ymd")) {
        return FAIL(error, "DATEORDER of source %s must be dmy, mdy or ymd.", source->name);
    }
    return read_delimiter(snapshot, stated(options->delimiter, source->delimiter), error);
}

static uint64_t seed_of(const Snapshot *snapshot, const Part *part, const char *system,
                        const char *salt) {
    const Layout *layout = &part->layout;
    const char dialect[] = {(char)layout->kind,     layout->splitter.delimiter,
                            snapshot->decimal,      (char)snapshot->order,
                            (char)part->incidental, (char)layout->splitter.spaced};
    const char *const texts[] = {READER_VERSION, salt ? salt : "", system ? system : ""};
    uint64_t seed = hash_print(dialect, sizeof dialect, 0).low;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        seed = hash_print(texts[i], strlen(texts[i]) + 1, seed).low;
    }
    EACH(name, layout->names) {
        seed = hash_print(*name, strlen(*name) + 1, seed).low;
    }
    return seed;
}

static EbbStatus check_same_header(Arena *arena, const char *path, Names names, const char *first,
                                   Names expected, EbbError *error) {
    if (names_equal(names, expected)) {
        return EBB_OK;
    }
    const Names lacking = names_without(arena, expected, names);
    const Names differing = lacking.count ? lacking : names_without(arena, names, expected);
    if (differing.count == 0) {
        return EBB_OK;
    }
    const char *name = differing.items[0];
    return FAIL(error,
                "%s has no column '%s', but %s has. The files of one snapshot must each have a "
                "header, with the same columns.",
                lacking.count ? path : first, text_excerpt(arena, name, strlen(name)),
                lacking.count ? first : path);
}

/* `first` is the path of the feed's first file with a header. */
static EbbStatus add_part(Snapshot *snapshot, Part *part, Unpacking *unpacking, const char *salt,
                          Feed *feed, const char **first, EbbError *error) {
    Names names = {0};
    TRY(header_resolve(snapshot, part, &names, error));
    if (part->layout.kind != LAYOUT_JSON_LINES) {
        feed->header = *first ? feed->header : names;
        *first = *first ? *first : part->input.path;
        TRY(check_same_header(snapshot->arena, part->input.path, names, *first, feed->header,
                              error));
    }
    feed->files++;
    feed->state = FEED_NO_ROWS;
    part->feed = snapshot->feeds.count;
    part->seed = seed_of(snapshot, part, feed->system, salt);
    TRY(scan_early(snapshot, part, unpacking, error));
    LIST_ADD(snapshot->arena, &snapshot->parts, *part);
    return EBB_OK;
}

static EbbStatus open_supply(Snapshot *snapshot, const char *salt, Feed *feed, EbbError *error) {
    const Supply *supply = &snapshot->supply;
    Sheet sheet = {.spool = &snapshot->spool, .path = supply->name, .error = error};
    Part part = {.input.path = supply->name};
    const char *first = NULL;
    feed->expected = supply->name;
    TRY(sheet_finish(&sheet, supply->write(supply->context, &sheet), snapshot->arena,
                     snapshot->delivery->find, &part.input, &part.layout));
    return add_part(snapshot, &part, NULL, salt, feed, &first, error);
}

static EbbStatus open_feed(Snapshot *snapshot, Delivery *delivery, const char *system,
                           const char *salt, EbbError *error) {
    Arena *arena = snapshot->arena;
    const Opening opening = {delivery, arena, &snapshot->source, snapshot->delimiter,
                             &snapshot->spool};
    Found found = {0};
    Feed feed = {.system = system};
    if (snapshot->supply.write) {
        TRY(open_supply(snapshot, salt, &feed, error));
    } else if (!snapshot->source.connection) {
        TRY(delivery_find(delivery, arena, &snapshot->source, system, &found, error));
        feed.expected = found.expected;
    }
    const char *first = NULL;
    EACH(path, found.paths) {
        Part part = {0};
        Unpacking *unpacking = NULL;
        EbbStatus status =
            format_open(&opening, *path, &part.input, &part.layout, &unpacking, error);
        if (status == EBB_OK && part.layout.has_content) {
            status = add_part(snapshot, &part, unpacking, salt, &feed, &first, error);
        }
        unpack_close(unpacking);
        TRY(status);
        if (!part.layout.has_content && found.paths.count > 1) {
            return FAIL(error,
                        "%s is empty, so the snapshot that it is a part of may be incomplete. "
                        "Deliver it again, with a header at least, or remove it.",
                        *path);
        }
    }
    snapshot->names = names_union(arena, snapshot->names, feed.header);
    LIST_ADD(arena, &snapshot->feeds, feed);
    return arena_check(arena, error);
}

static size_t count_segments(const Snapshot *snapshot, const Part *part) {
    const size_t size = snapshot->delivery->segment_bytes;
    return snapshot->glance ? 1 : ((size_t)part->input.size + size - 1) / size;
}

static EbbStatus cut_segments(Snapshot *snapshot, EbbError *error) {
    size_t count = 0;
    EACH(part, snapshot->parts) {
        count += count_segments(snapshot, part);
    }
    snapshot->segments = pool_alloc(&snapshot->pool, count * sizeof(Segment));
    snapshot->block_hashes = pool_alloc(&snapshot->pool, count * sizeof(Fingerprint));
    snapshot->stretches = pool_alloc(&snapshot->pool, count * sizeof(Stretch));
    if (!snapshot->segments || !snapshot->block_hashes || !snapshot->stretches) {
        return FAIL_MEMORY(error);
    }
    const int64_t size = (int64_t)snapshot->delivery->segment_bytes;
    EACH(part, snapshot->parts) {
        part->segments.from = snapshot->segments + snapshot->segment_count;
        part->segments.to = part->segments.from + count_segments(snapshot, part);
        for (size_t i = 0; i < count_segments(snapshot, part); i++) {
            const int64_t begin = (int64_t)i * size;
            const int64_t end = begin + size < part->input.size ? begin + size : part->input.size;
            snapshot->segments[snapshot->segment_count++] =
                (Segment){.part = part, .begin = begin, .end = end};
        }
    }
    return EBB_OK;
}

static void list_files(Snapshot *snapshot) {
    size_t first = 0;
    EACH(part, snapshot->parts) {
        const size_t count = count_segments(snapshot, part);
        const Segment *last = &snapshot->segments[first + count - 1];
        const SnapshotFile file = {
            .name = delivery_relative(snapshot->delivery, part->input.path),
            .path = part->input.path,
            .feed = part->feed,
            .size = part->input.delivered_size,
            .records = snapshot->repeats
                           ? snapshot->known.records
                           : (int64_t)(last->first + last->count - snapshot->segments[first].first),
            .checksum =
                part->input.checksum
                    ? part->input.checksum
                    : input_checksum(snapshot->arena, snapshot->block_hashes + first, count)};
        LIST_ADD(snapshot->arena, &snapshot->files, file);
        Feed *feed = &snapshot->feeds.items[part->feed];
        feed->records += file.records;
        feed->state = feed->records || snapshot->supply.partial ? FEED_ROWS : FEED_NO_ROWS;
        first += count;
    }
}

static EbbStatus load(Snapshot *snapshot, Delivery *delivery, const char *salt, EbbError *error) {
    const Names systems = snapshot->source.systems;
    TRY(read_options(snapshot, error));
    for (size_t i = 0; i < systems.count || i == 0; i++) {
        TRY(open_feed(snapshot, delivery, systems.count ? systems.items[i] : NULL, salt, error));
    }
    TRY(header_map(snapshot, error));
    TRY(cut_segments(snapshot, error));
    TRY(likeness_compare(snapshot, error));
    TRY(snapshot->repeats ? EBB_OK : scan_segments(snapshot, error));
    if (snapshot->record_count >= INT32_MAX) {
        return FAIL(error, "source %s has more records than the limit of %s.",
                    snapshot->source.name, text_number(snapshot->arena, INT32_MAX - 1));
    }
    snapshot->states = pool_alloc(&snapshot->pool, snapshot->record_count);
    snapshot->tallies =
        pool_alloc(&snapshot->pool, snapshot->source.declared.count * sizeof(Tally));
    if (!snapshot->states || !snapshot->tallies) {
        return FAIL_MEMORY(error);
    }
    list_files(snapshot);
    return json_rows_sample(snapshot, error);
}

static EbbStatus open_snapshot(Delivery *delivery, Snapshot wanted, const char *salt,
                               Snapshot **snapshot, EbbError *error) {
    Snapshot *made = malloc(sizeof *made);
    *snapshot = NULL;
    if (!made) {
        return FAIL_MEMORY(error);
    }
    *made = wanted;
    made->delivery = delivery;
    made->pool = POOL_INIT;
    const EbbStatus status = load(made, delivery, salt, error);
    if (status == EBB_OK) {
        *snapshot = made;
    } else {
        snapshot_close(made);
    }
    return status;
}

EbbStatus snapshot_open(Delivery *delivery, Arena *arena, const Source *source, const char *salt,
                        Snapshot **snapshot, EbbError *error) {
    return open_snapshot(delivery, (Snapshot){.arena = arena, .source = *source}, salt, snapshot,
                         error);
}

EbbStatus snapshot_open_known(Delivery *delivery, Arena *arena, const Source *source,
                              Likeness known, const char *salt, Snapshot **snapshot,
                              EbbError *error) {
    const Snapshot wanted = {.arena = arena, .source = *source, .known = known};
    return open_snapshot(delivery, wanted, salt, snapshot, error);
}

EbbStatus snapshot_open_supplied(Delivery *delivery, Arena *arena, const Source *source,
                                 Supply supply, const char *salt, Snapshot **snapshot,
                                 EbbError *error) {
    const Snapshot wanted = {.arena = arena, .source = *source, .supply = supply};
    return open_snapshot(delivery, wanted, salt, snapshot, error);
}

EbbStatus delivery_peek(Delivery *delivery, Arena *arena, const Source *source, Columns *columns,
                        EbbError *error) {
    const Snapshot wanted = {.arena = arena, .source = *source, .glance = true};
    Snapshot *snapshot = NULL;
    *columns = (Columns){0};
    TRY(open_snapshot(delivery, wanted, "", &snapshot, error));
    const EbbStatus status = snapshot_profile(snapshot, arena, columns, error);
    snapshot_close(snapshot);
    return status;
}

void snapshot_close(Snapshot *snapshot) {
    if (snapshot) {
        spool_close(&snapshot->spool);
        pool_free(&snapshot->pool);
        free(snapshot);
    }
}

Feeds snapshot_feeds(const Snapshot *snapshot) {
    return snapshot->feeds;
}

SnapshotFiles snapshot_files(const Snapshot *snapshot) {
    return snapshot->files;
}

/* No claim is under way, so the states can be read eight at a time. */
static size_t count_pending(const Snapshot *snapshot, size_t first, size_t count) {
    const uint64_t each_byte = 0x0101010101010101;
    size_t claimed = 0;
    size_t i = 0;
    for (uint64_t states; i + sizeof states <= count; i += sizeof states) {
        memcpy(&states, (const void *)(snapshot->states + first + i), sizeof states);
        claimed += (states & each_byte * RECORD_CLAIMED) * each_byte >> 56;
    }
    for (; i < count; i++) {
        claimed += !record_is_pending(snapshot, first + i);
    }
    return count - claimed;
}

int64_t snapshot_pending(const Snapshot *snapshot) {
    return (int64_t)count_pending(snapshot, 0, snapshot->record_count);
}

size_t snapshot_plan(Snapshot *snapshot, int64_t *pending) {
    size_t count = 0;
    size_t held = 0;
    Stretch *last = NULL;
    *pending = 0;
    for (size_t i = 0; i < snapshot->segment_count; i++) {
        const Segment *segment = &snapshot->segments[i];
        const size_t here = count_pending(snapshot, segment->first, segment->count);
        if (here == 0) {
            continue;
        }
        if (!last || last->from->part != segment->part || held >= STRETCH_RECORDS ||
            segment - last->from >= STRETCH_SEGMENTS) {
            last = &snapshot->stretches[count++];
            last->from = segment;
            held = 0;
        }
        last->to = segment + 1;
        held += here;
        *pending += (int64_t)here;
    }
    return count;
}
