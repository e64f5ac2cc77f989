/* Finds and fingerprints every record.
 *
 * A worker reads one segment, which fits its cache, turns it into masks, and those into line breaks
 * that are marked as quoted or not. It cannot know whether its segment begins inside quotes, so it
 * starts a little earlier and assumes not; since a quote opens only at a field's start, a wrong
 * assumption nearly always rights itself on the way. Afterwards one thread checks that each segment
 * starts where the one before it stopped, and scans it again if not. So guesses decide nothing. */
#include "intake/records.h"

#include "base/parallel.h"
#include "intake/scan/record_print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEP_BLOCKS = 64,
    STEP_BYTES = STEP_BLOCKS * MASK_BYTES,
    LONGEST_GUESS = 1 << 20, /* bytes beyond its segment, after which a guess is given up */
    NO_START = -1
};

/* A worker's memory. */
typedef struct Scratch {
    Buffer text;
    Buffer offsets, lengths, lines; /* of the records, as uint32_t */
} Scratch;

/* What one block's last byte means for the next block. */
typedef struct Carry {
    uint64_t inside; /* all ones or all zeros */
    uint64_t may_open, starts_field, carriage_return;
    uint64_t
        quoting; /* all ones, or all zeros in a format where a line break always ends a record */
} Carry;

/* One scan of one segment. Positions count from `origin`, the offset of the text's first byte. */
typedef struct Walk {
    Segment *segment;
    Scratch *scratch;
    InputHandle handle;
    bool guessing, lenient;
    bool short_of_memory;
    int64_t origin;
    size_t loaded;
    bool at_end;    /* the text reaches the file's end, and has a line feed added */
    size_t scanned; /* where the next step starts */
    Carry carry;
    size_t record; /* where the present record starts */
    uint32_t record_line, line;
    size_t count;
} Walk;

/* The bytes that are inside quotes. A quote may open after a separator, or after a closing quote,
 * as the second of a pair. One that would open anywhere else is data, and is struck out. */
static inline uint64_t find_quoted(const Masks *masks, Carry *carry) {
    const uint64_t separators = masks->delimiter | masks->line_feed | masks->carriage_return;
    if (!(masks->quote & carry->quoting)) {
        carry->may_open = separators >> 63;
        return carry->inside;
    }
    for (uint64_t quotes = masks->quote;;) {
        const uint64_t inside = masks_parity(quotes) ^ carry->inside;
        const uint64_t before_opening = separators | (quotes & ~inside);
        const uint64_t strays = quotes & inside & ~(before_opening << 1 | carry->may_open);
        if (!strays) {
            carry->inside = 0 - (inside >> 63);
            carry->may_open = before_opening >> 63;
            return inside;
        }
        quotes ^= strays & (0 - strays);
    }
}

/* In a spaced file a quote may open after the spaces that start a field, so they are marked as
 * delimiters. Adding one at the start of a run of bits clears the run. */
static void mark_leading_spaces(Splitter splitter, const char *text, size_t blocks, Masks *masks,
                                Carry *carry) {
    Masks found[STEP_BLOCKS];
    splitter.find(text, blocks, ' ', found);
    for (size_t i = 0; i < blocks; i++) {
        const uint64_t spaces = found[i].delimiter;
        const uint64_t breaks = masks[i].line_feed | masks[i].carriage_return;
        const uint64_t starts = ((masks[i].delimiter | breaks) << 1 | carry->starts_field) & spaces;
        masks[i].delimiter |= spaces & ~(spaces + starts);
        carry->starts_field = (masks[i].delimiter | breaks) >> 63;
    }
}

/* Lists the line breaks, each as twice its position, plus one if it is quoted. CRLF is one. */
__attribute__((noinline)) static size_t find_breaks(const Masks *masks, size_t blocks, Carry *kept,
                                                    uint32_t *breaks) {
    Carry carry = *kept;
    size_t count = 0;
    for (size_t i = 0; i < blocks; i++) {
        const uint64_t inside = find_quoted(&masks[i], &carry);
        const uint64_t returns = masks[i].carriage_return;
        uint64_t ends = returns | (masks[i].line_feed & ~(returns << 1 | carry.carriage_return));
        carry.carriage_return = returns >> 63;
        /* The first is written whether it exists or not, which spares a hard-to-predict branch. */
        do {
            const unsigned bit = (unsigned)__builtin_ctzll(ends | UINT64_C(1) << 63);
            breaks[count] = (uint32_t)((i * MASK_BYTES + bit) * 2 + (inside >> bit & 1));
            count += ends != 0;
            ends &= ends - 1;
        } while (ends);
    }
    *kept = carry;
    return count;
}

static EbbStatus load_until(Walk *walk, size_t wanted, EbbError *error) {
    const size_t available = (size_t)(walk->segment->part->input.size - walk->origin);
    walk->at_end = wanted >= available;
    wanted = walk->at_end ? available : wanted;
    if (!buffer_reserve(&walk->scratch->text, wanted + 1 + MASK_BYTES)) {
        return FAIL_MEMORY(error);
    }
    char *text = walk->scratch->text.bytes;
    TRY(input_read(walk->handle, walk->origin + (int64_t)walk->loaded, wanted - walk->loaded,
                   text + walk->loaded, error));
    text[wanted] = '\n';
    memset(text + wanted + 1, 0, MASK_BYTES);
    walk->loaded = wanted;
    return EBB_OK;
}

static bool is_done(const Walk *walk) {
    return walk->origin + (int64_t)walk->record >= walk->segment->end;
}

static inline bool is_blank(const char *bytes, size_t length, char delimiter) {
    const char first = bytes[0];
    return ((unsigned char)first <= '"' || first == delimiter) &&
           split_is_blank(bytes, length, delimiter);
}

static bool make_room(Walk *walk, size_t records) {
    Scratch *scratch = walk->scratch;
    const size_t most = walk->count + records;
    walk->short_of_memory |= !buffer_reserve(&scratch->lengths, most * sizeof(uint32_t)) ||
                             !buffer_reserve(&scratch->offsets, most * sizeof(uint32_t)) ||
                             !buffer_reserve(&scratch->lines, most * sizeof(uint32_t));
    return !walk->short_of_memory;
}

static inline __attribute__((always_inline)) void add_record(Walk *walk, size_t start, size_t end,
                                                             uint32_t line) {
    const Segment *segment = walk->segment;
    const Scratch *scratch = walk->scratch;
    const char *bytes = (const char *)scratch->text.bytes + start;
    if (is_blank(bytes, end - start, segment->part->layout.splitter.delimiter)) {
        return;
    }
    const size_t at = walk->count++;
    ((uint32_t *)scratch->lengths.bytes)[at] = (uint32_t)(end - start);
    ((uint32_t *)scratch->offsets.bytes)[at] =
        (uint32_t)(walk->origin + (int64_t)start - segment->start);
    ((uint32_t *)scratch->lines.bytes)[at] = line;
}

static size_t after_break(const char *text, size_t at) {
    return at + 1 + (text[at] == '\r' && text[at + 1] == '\n');
}

/* A broken quote swallows the lines after it. A lenient source takes each as a record of its own.
 */
static bool add_broken_lines(Walk *walk, size_t start, size_t end) {
    char *text = walk->scratch->text.bytes;
    const Splitter splitter = walk->segment->part->layout.splitter;
    if (!split_record(splitter, text + start, end - start, NULL, 0).fault ||
        !make_room(walk, walk->line - walk->record_line + STEP_BYTES + 1)) {
        return false;
    }
    for (uint32_t line = walk->record_line; start < end; line++) {
        size_t stop = start;
        while (stop < end && text[stop] != '\n' && text[stop] != '\r') {
            stop++;
        }
        add_record(walk, start, stop, line);
        start = after_break(text, stop);
    }
    return true;
}

/* Ends a record at each break that is not quoted, until one starts beyond the segment. */
static void take_records(Walk *walk, const uint32_t *breaks, size_t count) {
    Segment *segment = walk->segment;
    const bool counts_lines = segment->part->layout.kind != LAYOUT_SHEET;
    for (size_t i = 0; i < count && !is_done(walk); i++) {
        const size_t start = walk->record;
        const size_t end = walk->scanned + breaks[i] / 2;
        if (breaks[i] & 1) {
            walk->line += counts_lines;
            continue;
        }
        if (end - start > MAX_RECORD_BYTES) {
            return;
        }
        const bool may_be_broken = walk->lenient && walk->line != walk->record_line;
        walk->line++;
        walk->record = after_break(walk->scratch->text.bytes, end);
        if (segment->start == NO_START) {
            const int64_t next = walk->origin + (int64_t)walk->record;
            segment->start = next >= segment->begin ? next : NO_START;
            walk->line = 0;
        } else if (!may_be_broken || !add_broken_lines(walk, start, end)) {
            add_record(walk, start, end, walk->record_line);
        }
        walk->record_line = walk->line;
    }
}

/* On a copy, which can stay in registers. */
__attribute__((flatten, noinline)) static void take_step(Walk *kept, const uint32_t *breaks,
                                                         size_t count) {
    Walk walk = *kept;
    if (make_room(&walk, count)) {
        take_records(&walk, breaks, count);
    }
    *kept = walk;
}

static EbbStatus step(Walk *walk, EbbError *error) {
    Scratch *scratch = walk->scratch;
    if (!walk->at_end && walk->scanned + STEP_BYTES >= walk->loaded) {
        TRY(load_until(walk, walk->loaded + (walk->loaded - walk->record) + STEP_BYTES, error));
    }
    const size_t left = (walk->loaded - walk->scanned) / MASK_BYTES + 1;
    const size_t blocks = left < STEP_BLOCKS ? left : STEP_BLOCKS;
    const Splitter splitter = walk->segment->part->layout.splitter;
    Masks masks[STEP_BLOCKS];
    uint32_t breaks[STEP_BYTES + 1];
    const char *text = (const char *)scratch->text.bytes + walk->scanned;
    splitter.find(text, blocks, splitter.delimiter, masks);
    if (splitter.spaced) {
        mark_leading_spaces(splitter, text, blocks, masks, &walk->carry);
    }
    const size_t count = find_breaks(masks, blocks, &walk->carry, breaks);
    take_step(walk, breaks, count);
    walk->scanned += blocks * MASK_BYTES;
    if (walk->short_of_memory) {
        return FAIL_MEMORY(error);
    }
    return EBB_OK;
}

static EbbStatus fail_unended(const Walk *walk, EbbError *error) {
    const Part *part = walk->segment->part;
    char *record = (char *)walk->scratch->text.bytes + walk->record;
    const int64_t line = walk->segment->first_line + walk->record_line;
    const Split split =
        split_record(part->layout.splitter, record, walk->loaded - walk->record, NULL, 0);
    if (split.fault && !walk->lenient && walk->carry.quoting &&
        (walk->at_end || split.fault != SPLIT_OPEN_QUOTE)) {
        return layout_fail_quote(&part->input, line, record, split, error);
    }
    return FAIL(error, "%s, line %" PRId64 ": the record is longer than the limit of %d MiB. %s",
                part->input.path, line + split_count_lines(record, split.fault_at),
                MAX_RECORD_BYTES >> 20,
                split.fault ? "A quote opens on this line; close it." : "The file may not be CSV.");
}

static bool is_stuck(const Walk *walk) {
    const Segment *segment = walk->segment;
    const int64_t beyond = walk->origin + (int64_t)walk->scanned - segment->end;
    return walk->scanned > walk->loaded || walk->scanned > walk->record + MAX_RECORD_BYTES ||
           (walk->guessing && beyond > (segment->start == NO_START ? 0 : LONGEST_GUESS));
}

static void *keep(Pool *pool, Buffer buffer, size_t size) {
    void *kept = pool_alloc(pool, size);
    return kept ? memcpy(kept, buffer.bytes, size) : NULL;
}

__attribute__((flatten, noinline)) static Fingerprint *print_records(const Walk *walk, Pool *pool) {
    const Part part = *walk->segment->part;
    const size_t count = walk->count;
    const char *text = (char *)walk->scratch->text.bytes + (walk->segment->start - walk->origin);
    const uint32_t *offsets = walk->scratch->offsets.bytes, *lengths = walk->scratch->lengths.bytes;
    Fingerprint *prints = pool_alloc(pool, count * sizeof *prints);
    for (size_t i = 0; prints && i < count; i++) {
        prints[i] = record_print(&part, text + offsets[i], lengths[i]);
    }
    return prints;
}

static EbbStatus keep_records(const Walk *walk, Pool *pool, EbbError *error) {
    Segment *segment = walk->segment;
    const Scratch *scratch = walk->scratch;
    const int64_t stop = walk->origin + (int64_t)walk->record;
    const size_t count = walk->count;
    segment->stop = stop < segment->part->input.size ? stop : segment->part->input.size;
    segment->line_count = walk->record_line;
    segment->count = count;
    if (count == 0) {
        return EBB_OK;
    }
    const bool one_each = ((const uint32_t *)scratch->lines.bytes)[count - 1] == count - 1;
    segment->prints = print_records(walk, pool);
    segment->offsets = keep(pool, scratch->offsets, count * sizeof *segment->offsets);
    segment->lines = one_each ? NULL : keep(pool, scratch->lines, count * sizeof *segment->lines);
    return segment->prints && segment->offsets && (one_each || segment->lines) ? EBB_OK
                                                                               : FAIL_MEMORY(error);
}

static EbbStatus walk_segment(Snapshot *snapshot, Walk *walk, EbbError *error) {
    Segment *segment = walk->segment;
    const size_t end = (size_t)(segment->end - walk->origin);
    TRY(load_until(walk, end + STEP_BYTES + 1, error));
    if (walk->guessing && !segment->part->input.checksum) {
        const size_t begin = (size_t)(segment->begin - walk->origin);
        snapshot->block_hashes[segment - snapshot->segments] =
            input_hash_block((const char *)walk->scratch->text.bytes + begin, end - begin);
    }
    while (!is_done(walk)) {
        if (walk->lenient && !walk->guessing && walk->scanned > walk->loaded &&
            walk->loaded - walk->record <= MAX_RECORD_BYTES &&
            add_broken_lines(walk, walk->record, walk->loaded)) {
            walk->record = walk->loaded;
            break;
        }
        if (is_stuck(walk)) {
            segment->start = NO_START;
            return walk->guessing ? EBB_OK : fail_unended(walk, error);
        }
        TRY(step(walk, error));
    }
    return keep_records(walk, &snapshot->pool, error);
}

/* Scans from the offset `from`, which is the segment's start if that is set. */
static EbbStatus scan_from(Snapshot *snapshot, Walk walk, int64_t from, EbbError *error) {
    const Segment *segment = walk.segment;
    walk.origin = walk.guessing && segment->begin < from ? segment->begin : from;
    walk.lenient = snapshot->source.lenient;
    walk.scanned = walk.record = (size_t)(from - walk.origin);
    walk.carry.may_open = walk.carry.starts_field = segment->start != NO_START;
    walk.carry.quoting = segment->part->layout.kind == LAYOUT_JSON_LINES ? 0 : UINT64_MAX;
    TRY(input_acquire(&segment->part->input, &walk.handle, error));
    return input_release(walk.handle, walk_segment(snapshot, &walk, error), error);
}

typedef struct Scan {
    Snapshot *snapshot;
    Segment *segments; /* one for each task */
    Scratch *scratches;
    size_t workers;
} Scan;

static EbbStatus open_scan(Snapshot *snapshot, Scan *scan, EbbError *error) {
    const size_t workers = parallel_workers(snapshot->delivery->options, SIZE_MAX);
    *scan = (Scan){snapshot, snapshot->segments, calloc(workers, sizeof(Scratch)), workers};
    return scan->scratches ? EBB_OK : FAIL_MEMORY(error);
}

static void close_scan(Scan *scan) {
    for (Scratch *scratch = scan->scratches; scratch < scan->scratches + scan->workers; scratch++) {
        buffer_free(&scratch->text);
        buffer_free(&scratch->lengths);
        buffer_free(&scratch->offsets);
        buffer_free(&scratch->lines);
    }
    free(scan->scratches);
}

static EbbStatus guess_segment(void *context, size_t worker, size_t task, EbbError *error) {
    const Scan *scan = context;
    Segment *segment = &scan->segments[task];
    const int64_t body = segment->part->layout.body;
    const int64_t from = segment->begin - (int64_t)scan->snapshot->delivery->run_up_bytes;
    segment->start = segment->begin <= body ? body : NO_START;
    const Walk walk = {.segment = segment, .scratch = &scan->scratches[worker], .guessing = true};
    return scan_from(scan->snapshot, walk, from > body ? from : body, error);
}

static EbbStatus guess_unless_early(void *context, size_t worker, size_t task, EbbError *error) {
    Segment *segment = &((const Scan *)context)->segments[task];
    const Part *part = segment->part;
    const size_t number = (size_t)(segment - part->segments.from);
    if (number >= part->early.count) {
        return guess_segment(context, worker, task, error);
    }
    *segment = part->early.items[number];
    segment->part = part;
    return EBB_OK;
}

/* A guess is given up before it could take the end of what is unpacked for the end of the file. */
static EbbStatus scan_rounds(Scan *scan, Part *part, Unpacking *unpacking, EbbError *error) {
    Arena *arena = scan->snapshot->arena;
    const int64_t size = (int64_t)scan->snapshot->delivery->segment_bytes;
    for (int64_t begin = 0; !unpack_is_done(unpacking);) {
        const size_t first = part->early.count;
        for (; begin + size + LONGEST_GUESS + 2 * (int64_t)STEP_BYTES < part->input.size;
             begin += size) {
            LIST_ADD(arena, &part->early,
                     (Segment){.part = part, .begin = begin, .end = begin + size});
        }
        TRY(arena_check(arena, error));
        scan->segments = part->early.items + first;
        TRY(unpack_more(unpacking, (SideWork){part->early.count - first, guess_segment, scan},
                        error));
    }
    return EBB_OK;
}

EbbStatus scan_early(Snapshot *snapshot, Part *part, Unpacking *unpacking, EbbError *error) {
    if (snapshot->glance || unpack_is_done(unpacking)) {
        return unpack_rest(unpacking, error);
    }
    Scan scan;
    TRY(open_scan(snapshot, &scan, error));
    const EbbStatus status = scan_rounds(&scan, part, unpacking, error);
    close_scan(&scan);
    return status;
}

static EbbStatus join_segments(Snapshot *snapshot, Scratch *scratch, EbbError *error) {
    for (size_t i = 0; i < snapshot->segment_count; i++) {
        Segment *segment = &snapshot->segments[i];
        const Layout *layout = &segment->part->layout;
        const Segment *before = segment->begin > 0 ? segment - 1 : NULL;
        const int64_t start = before ? before->stop : layout->body;
        segment->first_line = before ? before->first_line + before->line_count : layout->body_line;
        if (start >= segment->end) {
            segment->start = segment->stop = start;
            segment->line_count = 0;
            segment->count = 0;
        } else if (segment->start != start) {
            segment->start = start;
            TRY(scan_from(snapshot, (Walk){.segment = segment, .scratch = scratch}, start, error));
        }
        segment->first = snapshot->record_count;
        snapshot->record_count += segment->count;
    }
    return EBB_OK;
}

EbbStatus scan_segments(Snapshot *snapshot, EbbError *error) {
    Scan scan;
    TRY(open_scan(snapshot, &scan, error));
    const char *activity = arena_format(snapshot->arena, "Scanning %s", snapshot->source.name);
    EbbStatus status = parallel_run(snapshot->delivery->options, activity, snapshot->segment_count,
                                    guess_unless_early, &scan, error);
    if (status == EBB_OK) {
        status = join_segments(snapshot, &scan.scratches[0], error);
    }
    close_scan(&scan);
    return status;
}
