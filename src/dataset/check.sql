-- name: SQL_BAD_KEY
SELECT count(*), {key|CAST(t.@ AS VARCHAR)} FROM {rows} t GROUP BY {key|t.@}
HAVING count(*) > 1 OR {missing} ORDER BY {key|t.@} LIMIT 1

-- name: SQL_NULL_VALUE
SELECT {column}{key|, CAST(t.@ AS VARCHAR)| } FROM {rows} t
WHERE ({not_null|t.@ IS NULL| OR }) AND NOT {is_default} ORDER BY {key|t.@||1} LIMIT 1
