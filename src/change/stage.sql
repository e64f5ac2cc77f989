-- name: SQL_REMEMBER_FILTERED
INSERT INTO ebb.filtered SELECT {table_id}, _ebb_print FROM {records} t WHERE NOT {admitted}

-- An invalid record counts as present, whatever a filter would make of what is left of it.
-- A directive often has little but its key, so it passes a filter that empty fields leave undecided.

-- name: SQL_IS_ADMITTED
(coalesce({filter}, {is_directive}){ied| AND coalesce(t.@ >= CAST({since} AS TIMESTAMP), TRUE)}{fault| OR t.@ IS NOT NULL})

-- name: SQL_UNBARRED
SELECT * FROM {records} t WHERE _ebb_print NOT IN (SELECT _ebb_print FROM {barred} b)

-- name: SQL_BARRED
SELECT CAST({feed_system} AS VARCHAR) AS system, CAST(NULL AS VARCHAR) AS key, 'erased' AS reason,
       _ebb_file, _ebb_line, CAST(NULL AS VARCHAR) AS _ebb_note
FROM {barred} t WHERE {admitted}

-- name: SQL_ADMITTED
SELECT t.*, {feed_system} AS _ebb_system, {is_directive} {fault|AND {may_order}} AS _ebb_directive
FROM {records} t WHERE {admitted}

-- An invalid record gets no _ebb_first, by which it is found among the troubled.

-- name: SQL_FIRST_LOAD
INSERT INTO {table} ({columns}, _ebb_print, _ebb_digest, _ebb_first {flag|, @} {system|, @})
SELECT {columns}, _ebb_print, _ebb_digest, CASE WHEN {sift} THEN {fault|CASE WHEN @ IS NULL THEN {run} END||{run}} END
       {flag|, FALSE} {system|, @}
FROM {parsed} t

-- name: SQL_TROUBLED
SELECT {key} FROM {table} t
WHERE {suspect} OR {is_directive} {fault|OR _ebb_first IS NULL} GROUP BY {key}
HAVING count(*) > 1 OR {key|@ IS NULL| OR } OR bool_or({is_directive})
       {fault|OR count(_ebb_first) = 0}

-- name: SQL_TROUBLED_ROWS
SELECT t._ebb_print, {row} AS _ebb_row FROM {table} t JOIN {troubled} x ON {key^t,x}

-- name: SQL_UNLOAD_TROUBLED
DELETE FROM {table} t WHERE {row} IN (SELECT _ebb_row FROM {troubled})

-- name: SQL_RECOGNISED
SELECT * FROM {held} t WHERE {claiming} AND NOT _ebb_dead AND {speaks}

-- name: SQL_DELIVERED
SELECT {columns}, _ebb_system FROM {staged}
UNION ALL
SELECT {columns}, _ebb_system FROM {holder!recognised,unseen} t
