-- name: SQL_VETTED
SELECT {vetted_values} t._ebb_print, t._ebb_digest, t._ebb_feed, t._ebb_file, t._ebb_line
       {fault|, CASE WHEN t.@ IS NOT NULL THEN t.@ {fault_cases} END AS @, t._ebb_malformed}
FROM {records} t

-- name: SQL_MAY_ORDER
{key|t.@ IS NOT NULL AND | } NOT t._ebb_malformed
AND (t._ebb_fault IS NULL {stamp|OR t.@ IS NOT NULL})

-- name: SQL_COUNTS
SELECT count(_ebb_fault), count(CASE WHEN _ebb_malformed THEN 1 END),
       count(CASE WHEN _ebb_directive THEN 1 END), {repeats}
FROM {staged} s

-- name: SQL_INVALID
SELECT _ebb_system AS system, {key#s} AS key, 'invalid' AS reason, _ebb_file, _ebb_line,
       _ebb_fault AS _ebb_note
FROM {staged} s WHERE _ebb_fault IS NOT NULL
