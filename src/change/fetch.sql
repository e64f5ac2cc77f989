-- name: SQL_NEWEST
SELECT {lud_text} FROM (SELECT max({lud}) AS lud FROM {table}) n

-- The keys that are not simply stored, live and unchanged.

-- name: SQL_ODD
SELECT {key|coalesce(l.@, t.@) AS @}, {lud|l.@} AS _ebb_listed, {lud|t.@} AS _ebb_stored,
       l.{recent} AS _ebb_recent
FROM {table} t FULL JOIN {listing} l ON {key=t,l}
WHERE l.{recent} IS DISTINCT FROM FALSE OR {key|t.@ IS NULL| OR } {flag|OR t.@}
   OR {lud|l.@ IS DISTINCT FROM t.@}

-- A view may list a key twice, so an older row is fetched together with the one that was stored.

-- name: SQL_STRAGGLERS
SELECT {lud_text} FROM (
    SELECT _ebb_listed AS lud FROM {odd} WHERE NOT _ebb_recent
    UNION
    SELECT _ebb_stored FROM {odd} WHERE _ebb_listed < _ebb_stored) n
LIMIT {most} + 1

-- name: SQL_UNVOUCHED
SELECT {key} FROM {odd} UNION ALL SELECT {key} FROM {staged}
