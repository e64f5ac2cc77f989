-- A changed row is removed and written again, which a column store does faster than an update.

-- name: SQL_WRITTEN
SELECT {unstamped|c.@},
       {stamp|CASE WHEN o._ebb_dead THEN CAST(o._ebb_at AS {stamp_type}) END AS @,}
       {flag|o._ebb_dead AS @,} c._ebb_print, c._ebb_digest, c._ebb_system, o._ebb_first,
       CASE WHEN o._ebb_dead THEN o._ebb_reason END AS _ebb_reason,
       CASE WHEN o._ebb_dead THEN o._ebb_at END AS _ebb_deleted_at, o._ebb_dead, o._ebb_action
FROM {changes} c JOIN {outcome} o ON {key=c,o} WHERE o._ebb_write

-- name: SQL_OLD_ROWS
SELECT {wanted|t.@} {flag|, t.@}, t._ebb_row FROM {rows} t

-- name: SQL_BEFORE
SELECT {wanted|t.@} {flag|, t.@}, o._ebb_action = 'deleted' AS _ebb_gone, o._ebb_mark, o._ebb_at
FROM {old_rows} t JOIN {outcome} o ON t._ebb_row = o._ebb_row WHERE o._ebb_action IS NOT NULL

-- name: SQL_AFTER
SELECT {wanted_unstamped} {wanted_stamp|, @} {flag|, @}, _ebb_action = 'deleted' AS _ebb_gone
FROM {written} w WHERE _ebb_action IS NOT NULL
UNION ALL
SELECT {wanted_unstamped} {wanted_stamp|, CAST(_ebb_at AS {stamp_type})} {flag|, TRUE}, TRUE
FROM {before} b WHERE _ebb_mark AND _ebb_gone

-- The rows of a table that is read in place have negative numbers for lines, which are not shown.

-- name: SQL_ENTRIES
SELECT {sender|{sender_name}||_ebb_system}, {key#o}, _ebb_action, _ebb_why,
       CASE WHEN _ebb_action = 'deleted' THEN _ebb_at ELSE {now} END,
       CASE WHEN _ebb_action = 'deleted' THEN _ebb_cause
            WHEN _ebb_why IS DISTINCT FROM 'cascade' THEN {file_name} END,
       CASE WHEN _ebb_line > 0 AND (_ebb_action = 'deleted' OR NOT _ebb_doomed) THEN _ebb_line END,
       CASE WHEN _ebb_why = 'cascade' THEN _ebb_parent_table END,
       CASE WHEN _ebb_why = 'cascade' THEN _ebb_parent_key END,
       CASE WHEN {implied} AND _ebb_action = 'deleted' THEN _ebb_first END, {key_number|o.@||NULL}
FROM {outcome} o {join_files}
WHERE _ebb_action IS NOT NULL

-- name: SQL_IGNORED_ENTRIES
SELECT {sender|{sender_name}||system}, key, 'ignored', reason, {now},
       CASE WHEN _ebb_note IS NULL THEN {file_name}
            ELSE {file_name} || coalesce(' line ' || CAST(_ebb_line AS VARCHAR), '') || ': ' || _ebb_note END,
       CASE WHEN _ebb_line > 0 AND _ebb_note IS NULL THEN _ebb_line END, NULL, NULL
FROM {ignored} o {join_files}

-- name: SQL_REMOVE
DELETE FROM {table} t WHERE {picked}

-- name: SQL_MARK
MERGE INTO {table} t USING (SELECT * FROM {outcome} WHERE _ebb_mark) o ON {row} = o._ebb_row
WHEN MATCHED THEN UPDATE SET
    {flag} = TRUE, _ebb_reason = o._ebb_reason, _ebb_deleted_at = o._ebb_at
    {stamp|, @ = CAST(o._ebb_at AS {stamp_type})} {never_inserted}

-- name: SQL_STORED_COLUMNS
{columns}, _ebb_print, _ebb_digest, _ebb_first {flag|, @, _ebb_reason, _ebb_deleted_at} {system|, @}

-- name: SQL_WRITE
INSERT INTO {table} ({stored_columns}) SELECT {stored_columns} FROM {written} w

-- The same when every change is written, and none is a deleted row.

-- name: SQL_WRITE_ALL
INSERT INTO {table} ({unstamped|@,| } _ebb_print, _ebb_digest, _ebb_first {flag|, @} {system|, @})
SELECT {unstamped|@,| } _ebb_print, _ebb_digest, _ebb_first {flag|, FALSE} {system|, @} FROM {changes} c

-- A snapshot weighs every key afresh. Otherwise a verdict stands until its key is touched again.

-- name: SQL_FORGET_VERDICTS
DELETE FROM ebb.verdicts
WHERE table_id = {table_id} {of_sender}
  AND ({all_weighed} OR key IN (SELECT {key#o} FROM {outcome} o)
       OR key IN (SELECT {key#s} FROM {staged} s) {or_renewed})

-- name: SQL_KEEP_VERDICTS
INSERT INTO ebb.verdicts SELECT {table_id}, key, {run}, verdict, reason, evidence, cause,
                                {sender_name}
FROM {verdicts}
