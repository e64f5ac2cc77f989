-- name: SQL_ANY_TROUBLE
SELECT 1 FROM {staged} GROUP BY {holder} HAVING count(*) > 1 OR {key|@ IS NULL| OR } LIMIT 1

-- name: SQL_NULL_KEY
SELECT f._ebb_name, s._ebb_line, {key|s.@ IS NULL}
FROM {staged} s JOIN {files} f ON f._ebb_file = s._ebb_file
WHERE {key|s.@ IS NULL| OR } ORDER BY s._ebb_file, s._ebb_line LIMIT 1

-- name: SQL_REPEATED_KEYS
SELECT {holder} FROM {offers} o GROUP BY {holder} HAVING count(*) > 1

-- name: SQL_REPEATED
SELECT s.*, row_number() OVER (PARTITION BY {holder} ORDER BY _ebb_file, _ebb_line) AS _ebb_turn
FROM {holder&offers,repeated_keys} s

-- name: SQL_DIFFERING
SELECT {key#a}, fa._ebb_name, a._ebb_line, fb._ebb_name, b._ebb_line
       {values|, a.@ IS DISTINCT FROM b.@| }
FROM {repeated} a JOIN {repeated} b ON {holder=a,b}
JOIN {files} fa ON fa._ebb_file = a._ebb_file JOIN {files} fb ON fb._ebb_file = b._ebb_file
WHERE a._ebb_turn = 1 AND NOT {values~a,b}
ORDER BY b._ebb_file, b._ebb_line LIMIT 1

-- name: SQL_RANKED
SELECT s.*, row_number() OVER (
    PARTITION BY {holder}
    ORDER BY {lud|@ DESC NULLS LAST,} _ebb_file DESC, _ebb_line DESC) AS _ebb_turn
FROM {holder&offers,repeated_keys} s

-- name: SQL_WINNERS
SELECT s.*, 1 AS _ebb_turn FROM {holder!offers,repeated_keys} s
UNION ALL
SELECT * FROM {ranked} s WHERE _ebb_turn = 1

-- Of identical records, one may have been staged twice: as unrecognised, and again when recalled.

-- name: SQL_SURPLUS
SELECT _ebb_system AS system, {key#r} AS key, 'duplicate' AS reason, _ebb_file, _ebb_line,
       CAST(NULL AS VARCHAR) AS _ebb_note
FROM {ranked} r GROUP BY _ebb_system, {key}, _ebb_file, _ebb_line HAVING min(_ebb_turn) > 1
