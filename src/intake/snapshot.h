/* What one delivery holds for one source, and the filter that keeps most of it from being parsed.
 *
 *   snapshot_open      finds every record and fingerprints its bytes; all records are "pending"
 *   snapshot_claim     lets a query claim the records whose fingerprints are stored already
 *   snapshot_profile   reads the pending records, to settle the columns' types
 *   snapshot_rows      offers them to SQL
 *   snapshot_recall    makes chosen records, and only those, pending, to be offered once more
 *
 * The general path is the same without the second step. */
#pragma once

#include "engine/sql.h"
#include "intake/delivery.h"

typedef struct Snapshot Snapshot;

typedef struct SnapshotFile {
    const char *name; /* relative to the delivery */
    const char *path; /* as messages show it */
    size_t feed;
    int64_t size, records;
    const char *checksum;
} SnapshotFile;

/* One system's files. A source without SYSTEMS has one feed. */
typedef struct Feed {
    const char *system;                                   /* NULL without SYSTEMS */
    enum { FEED_MISSING, FEED_NO_ROWS, FEED_ROWS } state; /* a file with no bytes is missing */
    int64_t files, records;
    Names header;         /* trimmed and prefixed; the same names in each of its files */
    const char *expected; /* where its file was looked for, for messages */
} Feed;

typedef LIST(SnapshotFile) SnapshotFiles;
typedef LIST(Feed) Feeds;

/* A fingerprint covers a record's bytes, `salt`, its system and all that decides how it is read,
 * such as its file's header and dialect; not its file's name or its line ending. Names and lists
 * that the snapshot hands out live in `arena`. */
EBB_CHECKED EbbStatus snapshot_open(Delivery *delivery, Arena *arena, const Source *source,
                                    const char *salt, Snapshot **snapshot, EbbError *error);

/* What a snapshot of one plain CSV file is known again by. All 0 for any other. */
typedef struct Likeness {
    const char *start, *whole;
    int64_t records;
} Likeness;

/* As snapshot_open. But if the file is the known one, read in the same way, the snapshot repeats:
 * it only counts its records, and none is pending or can be recalled. */
EBB_CHECKED EbbStatus snapshot_open_known(Delivery *delivery, Arena *arena, const Source *source,
                                          Likeness known, const char *salt, Snapshot **snapshot,
                                          EbbError *error);
Likeness snapshot_likeness(const Snapshot *snapshot);
bool snapshot_repeats(const Snapshot *snapshot);

/* Rows that come from no file. `write` gives the sheet its names and rows: see convert.h. */
struct Sheet;
typedef struct Supply {
    const char *name; /* stands in for the file's */
    EbbStatus (*write)(const void *context, struct Sheet *sheet);
    const void *context;
    bool partial; /* there are rows, even if none is written */
} Supply;

/* As snapshot_open, for a source without SYSTEMS. */
EBB_CHECKED EbbStatus snapshot_open_supplied(Delivery *delivery, Arena *arena, const Source *source,
                                             Supply supply, const char *salt, Snapshot **snapshot,
                                             EbbError *error);
/* No statement may use the snapshot afterwards. Accepts NULL. */
void snapshot_close(Snapshot *snapshot);

Feeds snapshot_feeds(const Snapshot *snapshot);
SnapshotFiles snapshot_files(const Snapshot *snapshot);
int64_t snapshot_pending(const Snapshot *snapshot);

/* JSON Lines has no header, and a Feed's holds only the names that have been seen so far. This
 * reads on until it has these, or the files end. It does nothing for other formats. */
EBB_CHECKED EbbStatus snapshot_look_for(Snapshot *snapshot, Names columns, EbbError *error);

/* Sentences for the summary: the columns that were skipped and, of a lenient source's records that
 * have been offered, the blank required fields and over-long values. */
Names snapshot_notes(const Snapshot *snapshot, Arena *arena);

/* Stored rows, as templates. */
typedef struct Claimants {
    const char *query;     /* selects from some relation `t`, and has no WHERE clause */
    const char *unclaimed; /* a condition on `t` that needs only the selected columns */
    int64_t most;          /* rows that the query can give, roughly; 0 if that is not known */
} Claimants;

/* Keeps the claimants that are unclaimed in the work table `name`, and counts them. The condition
 * may use {claimed}, which is {claim}(t._ebb_print). That function stays bound. It is true, and the
 * record stops being pending, if a pending record has the fingerprint; false otherwise, also for
 * NULL. Each call claims one record at most, and of several identical records perhaps only one can
 * be claimed. No record may have been read yet. */
EBB_CHECKED EbbStatus snapshot_claim(Snapshot *snapshot, Sql *sql, const char *name,
                                     Claimants claimants, int64_t *count);

/* Claims, in both snapshots, each pair of records with the same fingerprint. All must be pending.
 */
EBB_CHECKED EbbStatus snapshot_cancel(Snapshot *old, Snapshot *new, EbbError *error);

/* After snapshot_cancel, checks the form of all records, and tells whether each snapshot's keys are
 * surely complete, of the types of `key`, and distinct, and its columns all known. */
EBB_CHECKED EbbStatus snapshot_keys_are_distinct(const Snapshot *old, const Snapshot *new,
                                                 Columns key, bool *distinct, EbbError *error);

/* Checks every pending record and makes `columns`, which are the table's, fit them: adds the new
 * ones, types those of unknown type and widens numbers. Declared types hold as they are. Fails,
 * naming file, line, column and value, on a malformed record or any other misfit. */
EBB_CHECKED EbbStatus snapshot_profile(Snapshot *snapshot, Arena *arena, Columns *columns,
                                       EbbError *error);

/* Whether the profile saw `key` ascend through all records, so that none lacks or repeats it. */
bool snapshot_key_ascends(const Snapshot *snapshot, Columns key);

/* As snapshot_profile, for several snapshots of one source, whose values all have a say in the
 * types. */
EBB_CHECKED EbbStatus snapshot_profile_together(Snapshot *const *snapshots, size_t count,
                                                Arena *arena, Columns *columns, EbbError *error);

/* Binds `name` to a relation of the pending records, in no order. It has the profiled `columns`,
 * NULL where a feed lacks one, and:
 *
 *   _ebb_print   the fingerprint
 *   _ebb_digest  a short hash of the values, so that rows with different digests surely differ. It
 *                is the same under any spelling, column order, width of an exact number, or added
 *                column that is NULL.
 *   _ebb_feed    INTEGER, the position in snapshot_feeds
 *   _ebb_file    INTEGER, the position in snapshot_files
 *   _ebb_line    BIGINT, the line on which the record starts
 *
 * and, if the source is lenient:
 *
 *   _ebb_fault      the record's first fault, without any value, or NULL. A misfit field is NULL.
 *   _ebb_malformed  whether its fields cannot be told apart. Only its first is then offered.
 *
 * A statement that reads it fails if a file is no longer what snapshot_open saw. */
EBB_CHECKED EbbStatus snapshot_rows(Snapshot *snapshot, Sql *sql, const char *name,
                                    Columns columns);

/* Makes pending exactly those records, claimed or not, whose fingerprints `query` gives. */
EBB_CHECKED EbbStatus snapshot_recall(Snapshot *snapshot, const Sql *sql, const char *query);
/* Makes every record pending again. */
void snapshot_recall_all(Snapshot *snapshot);
