-- name: SQL_NEWEST
SELECT {lud_text} FROM (SELECT max({lud}) AS lud FROM {table}) n

-- The keys that are not simply stored, live and listed unchanged. {listed_lud} is empty where the
-- listing has none.

-- name: SQL_ODD
SELECT {key|coalesce(l.@, t.@) AS @}, {listed_lud|l.@ AS _ebb_listed, t.@ AS _ebb_stored,}
       {key|l.@ IS NOT NULL OR t.@ IS NULL| OR } AS _ebb_straggler
FROM {table} t FULL JOIN {listing} l ON {key=t,l}
WHERE {key|l.@ IS NULL OR t.@ IS NULL| OR } {flag|OR t.@} {listed_lud|OR l.@ IS DISTINCT FROM t.@}

-- name: SQL_ANY_STRAGGLER
SELECT 1 FROM {odd} WHERE _ebb_straggler LIMIT 1

-- A view may list a key twice, so an older row is fetched together with the one that was stored.

-- name: SQL_STRAGGLERS
SELECT {lud_text} FROM (
    SELECT _ebb_listed AS lud FROM {odd} WHERE _ebb_straggler
    UNION
    SELECT _ebb_stored FROM {odd} WHERE _ebb_listed < _ebb_stored) n
LIMIT {most} + 1

-- name: SQL_UNVOUCHED
SELECT {key} FROM {odd} UNION ALL SELECT {key} FROM {staged}
