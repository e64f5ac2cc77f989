-- name: SQL_SUBJECT
{carried|t.@,| } t._ebb_row, t._ebb_was, t._ebb_first, t._ebb_system, t._ebb_reason,
t._ebb_deleted_at

-- name: SQL_PLAINLY
coalesce({as_of}, {now}) AS _ebb_at, {cause} AS _ebb_cause, NULL AS _ebb_line, NULL AS _ebb_parent_table,
NULL AS _ebb_parent_key

-- A row that is deleted already keeps the time of that deletion.

-- name: SQL_CANDIDATES
SELECT {subject}, {reason} AS _ebb_evidence, CAST({round} AS BIGINT) AS _ebb_round,
       coalesce(t._ebb_deleted_at, CAST(t._ebb_at AS TIMESTAMP)) AS _ebb_at,
       CAST(t._ebb_cause AS VARCHAR) AS _ebb_cause, CAST(t._ebb_line AS BIGINT) AS _ebb_line,
       CAST(t._ebb_parent_table AS VARCHAR) AS _ebb_parent_table,
       CAST(t._ebb_parent_key AS VARCHAR) AS _ebb_parent_key,
       CAST({gate} AS VARCHAR) AS _ebb_spared
FROM {key!evidence,doomed} t

-- name: SQL_NO_EVIDENCE
SELECT {subject}, {plainly} FROM {rows} t WHERE FALSE

-- name: SQL_STORED_AND_CHANGED
SELECT * FROM {key!among_stored,changes} t
UNION ALL
SELECT * FROM {among_changes} t

-- name: SQL_EVERYONE
SELECT {columns}, NOT _ebb_dead AS _ebb_standing FROM {key!rows,changes} t
UNION ALL
SELECT {columns}, {standing} FROM {changes} t

-- name: SQL_SURVIVORS
SELECT * FROM {key!everyone,doomed} t WHERE _ebb_standing
