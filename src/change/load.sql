-- The relations of one source's run. Bookkeeping columns start with _ebb_, which no user's can.
-- "Wide" relations have all the user's columns, "narrow" ones only {carried}.
--
--   {rows}         wide    the stored rows as they were before the run
--   {slim}         narrow  the same, which is quicker to plan
--   {held}         wide    those, and the rows of outranked systems
--   {staged}       wide    the delivered records that were not recognised
--   {unseen}       narrow  held rows that were not recognised in the delivery
--   {met}          narrow  held rows with a staged key, and perhaps others
--   {delivered}    wide    every row of the delivery, recognised or not
--   {undelivered}  narrow  held rows that the delivery lacks
--   {changes}      wide    for each key touched, the row as it will be unless it is deleted
--   {candidates}   narrow  evidence that a row should go
--   {ignored}, {verdicts}  what was not applied, for the journal and for `ebb why`

-- With a SENDER, these hold the rows of the run's sender alone, and {key} leaves its column out.

-- _ebb_was is a row's state before the run: 'live', 'dead' (soft-deleted) or 'none'. A first load
-- puts its rows straight into the table, so there they are stored, and yet were 'none'.

-- name: SQL_ROWS
SELECT {selected}, {row} AS _ebb_row, {flag|t.@||FALSE} AS _ebb_dead,
       CASE WHEN {flag|t.@||FALSE} THEN 'dead' ELSE {was_if_live} END AS _ebb_was
       {flag| ||, CAST(NULL AS VARCHAR) AS _ebb_reason, CAST(NULL AS TIMESTAMP) AS _ebb_deleted_at}
       {system| ||, CAST(NULL AS VARCHAR) AS _ebb_system}
FROM {table} t {sender|WHERE {sent}}

-- name: SQL_SLIM_COLUMNS
{carried|t.@,| } t._ebb_first {flag|, t._ebb_reason, t._ebb_deleted_at} {system|, t.@}

-- The shadow's rows of a deleted key have no fingerprint, so that they are parsed when they return.

-- name: SQL_HELD
SELECT {columns}, _ebb_print, _ebb_digest, _ebb_system, _ebb_row, _ebb_dead, _ebb_was, _ebb_first,
       _ebb_reason, _ebb_deleted_at
FROM {rows} t
UNION ALL
SELECT {columns}, _ebb_print, _ebb_digest, _ebb_system, NULL, _ebb_print IS NULL,
       CASE WHEN _ebb_print IS NULL THEN 'dead' ELSE 'live' END, NULL, NULL, NULL
FROM {shadow}

-- name: SQL_FIELDS
{carried|t.@,| } {hashes}, t._ebb_system, t._ebb_row, t._ebb_dead, t._ebb_was,
t._ebb_first, t._ebb_reason, t._ebb_deleted_at

-- name: SQL_NO_HASHES
CASE WHEN FALSE THEN t._ebb_print END AS _ebb_print, CASE WHEN FALSE THEN t._ebb_digest END AS _ebb_digest

-- In {changes}, _ebb_verdict compares the values with the stored ones: 'new', 'changed', 'same', or
-- for a while 'doubtful'. _ebb_stale asks for a rewrite even so, to store a new fingerprint or
-- system. _ebb_back is the reason for which a dead row returns, unless evidence stands against it.

-- name: SQL_STORED_AS_CHANGES
SELECT {columns|t.@}, t._ebb_print, t._ebb_digest, t._ebb_system,
       CAST(NULL AS INTEGER) AS _ebb_file, CAST(NULL AS BIGINT) AS _ebb_line,
       t._ebb_row, t._ebb_was, t._ebb_first, t._ebb_reason, t._ebb_deleted_at,
       'same' AS _ebb_verdict, FALSE AS _ebb_stale, CAST(b._ebb_back AS VARCHAR) AS _ebb_back,
       CAST(b._ebb_parent_table AS VARCHAR) AS _ebb_parent_table,
       CAST(b._ebb_parent_key AS VARCHAR) AS _ebb_parent_key
FROM {rows} t JOIN {brought} b ON {key=t,b}

-- name: SQL_MARK_RETURNING
MERGE INTO {changes} c USING {brought} b ON {key=c,b}
WHEN MATCHED AND c._ebb_back IS NULL THEN UPDATE SET
    _ebb_back = b._ebb_back, _ebb_parent_table = b._ebb_parent_table,
    _ebb_parent_key = b._ebb_parent_key

-- name: SQL_FETCHED
SELECT {key}, NULL AS _ebb_back, NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM {key!fetched,changes} f

-- name: SQL_NOTHING_BROUGHT
SELECT {key|@,| } NULL AS _ebb_back, NULL AS _ebb_parent_table, NULL AS _ebb_parent_key
FROM {table} WHERE FALSE

-- name: SQL_NOTHING_HELD
SELECT {fields} FROM {rows} t WHERE FALSE

-- name: SQL_NOTHING_STAGED
SELECT {columns}, _ebb_print, _ebb_digest, 0 AS _ebb_file, CAST(0 AS BIGINT) AS _ebb_line,
       _ebb_system, FALSE AS _ebb_directive {fault|, CAST(NULL AS VARCHAR) AS @}
FROM {rows} t WHERE FALSE
