-- name: SQL_KEEP_ROWS
SELECT {columns}, _ebb_file, _ebb_line FROM {rows}

-- name: SQL_RESPELT
SELECT count(*) FROM {side} s JOIN {rows} w ON s._ebb_file = w._ebb_file AND s._ebb_line = w._ebb_line
WHERE FALSE {guessed| OR CAST(s.@ AS VARCHAR) IS DISTINCT FROM w.@| }

-- name: SQL_OLD_ROWS_LOST
SELECT count(*) FROM {old} o LEFT JOIN {new} n ON {key=n,o}
WHERE n._ebb_line IS NULL OR NOT {columns~n,o}

-- name: SQL_FIRST_NULL_KEY
SELECT _ebb_file, _ebb_line, {key|@ IS NULL} FROM {side} WHERE {key|@ IS NULL| OR }
ORDER BY _ebb_file, _ebb_line LIMIT 1

-- name: SQL_REPEATED_KEYS
SELECT count(*) FROM (SELECT 1 FROM {side} GROUP BY {key} HAVING count(*) > 1) d

-- name: SQL_FIRST_OF_EACH_VALUE
SELECT {columns}, _ebb_file, _ebb_line FROM (
    SELECT *, row_number() OVER (PARTITION BY {columns} ORDER BY _ebb_file, _ebb_line) AS _ebb_rank
    FROM {side}) r
WHERE _ebb_rank = 1

-- name: SQL_FIRST_CLASH
SELECT _ebb_file, _ebb_line, _ebb_first_file, _ebb_first_line, {key#r} FROM (
    SELECT {key}, _ebb_file, _ebb_line,
           lag(_ebb_file) OVER w AS _ebb_first_file, lag(_ebb_line) OVER w AS _ebb_first_line
    FROM {side} WINDOW w AS (PARTITION BY {key} ORDER BY _ebb_file, _ebb_line)) r
WHERE _ebb_first_line IS NOT NULL ORDER BY _ebb_file, _ebb_line LIMIT 1

-- name: SQL_CHANGES
SELECT _ebb_change AS {change}, {shown} FROM (
    SELECT CASE WHEN o._ebb_line IS NULL THEN 'added' ELSE 'changed' END AS _ebb_change,
           {columns|n.@}
    FROM {new} n LEFT JOIN {old} o ON {key=n,o}
    WHERE o._ebb_line IS NULL OR NOT {columns~n,o}
    UNION ALL
    SELECT 'removed', {columns|o.@}
    FROM {old} o WHERE NOT EXISTS (SELECT 1 FROM {new} n WHERE {key=n,o})) c
ORDER BY {key|c.@}
