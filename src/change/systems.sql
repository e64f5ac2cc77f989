-- A system keeps its stored row if it is silent, if absence means nothing, or if what it sent for
-- the key was not accepted.

-- name: SQL_VERSIONS
SELECT {holder}, {lud|@||NULL} AS _ebb_version, 'offer' AS _ebb_from, FALSE AS _ebb_dead FROM {offers} o
UNION ALL
SELECT {holder}, {lud|@||NULL}, CASE WHEN _ebb_row IS NULL THEN 'shadow' ELSE 'table' END, _ebb_dead
FROM {holder!met,offers} t
WHERE _ebb_system IS NOT NULL
  AND (NOT {snapshot} OR NOT {speaks} OR ({holder}) IN (SELECT {holder} FROM {staged}))

-- Where a key is delivered with a later LUD than its deletion, no version from before may outrank it.

-- name: SQL_VERSIONS_SINCE_DELETION
SELECT v.* FROM {versions} v
LEFT JOIN (SELECT {key|o.@}, max(d._ebb_time) AS _ebb_time
           FROM {offers} o
           JOIN (SELECT {key#t} AS _ebb_key, _ebb_time FROM {directives} t
                 UNION ALL
                 SELECT _ebb_key, _ebb_deleted_as_of FROM {remembered} r WHERE _ebb_restored_at IS NULL) d
             ON d._ebb_key = {key#o}
           WHERE d._ebb_time < o.{lud} GROUP BY {key|o.@}) x ON {key=v,x}
WHERE NOT coalesce(v._ebb_version <= x._ebb_time, FALSE)

-- name: SQL_CLAIMS
SELECT {holder}, _ebb_from, _ebb_dead, row_number() OVER (PARTITION BY {key} ORDER BY {rank}) AS _ebb_rank,
       bool_or(_ebb_from = 'offer') OVER (PARTITION BY {key}) AS _ebb_offered
FROM {versions} c

-- The table's own row is fetched only if it has to move, or may return.

-- name: SQL_MOVING
SELECT * FROM {claims}
WHERE _ebb_from = 'shadow' OR (_ebb_from = 'table' AND (_ebb_rank > 1 OR _ebb_dead))

-- name: SQL_POOL
SELECT {columns|t.@}, t._ebb_print, t._ebb_digest, t._ebb_system, t._ebb_file, t._ebb_line,
       c._ebb_rank, c._ebb_offered
FROM {offers} t JOIN {claims} c ON {holder=c,t}

-- name: SQL_POOL_STORED
INSERT INTO {pool}
SELECT {columns|t.@}, t._ebb_print, t._ebb_digest, t._ebb_system, NULL, NULL,
       c._ebb_rank, c._ebb_offered
FROM {stored} t JOIN {moving} c ON {holder=c,t} AND c._ebb_from = {from}

-- name: SQL_UNHELD
SELECT * FROM {key!met,claims} t WHERE _ebb_row IS NOT NULL

-- name: SQL_KEPT_BY_SILENCE
SELECT {key#t} AS key, 'spared' AS verdict, 'silent' AS reason, 'absent' AS evidence,
       t._ebb_system AS cause
FROM {key&claims,undelivered} t
WHERE _ebb_rank = 1 AND NOT _ebb_offered AND NOT _ebb_dead AND NOT {speaks}

-- name: SQL_REPLACE_SHADOW
DELETE FROM {shadow} WHERE ({key}) IN (SELECT {key} FROM {met} WHERE _ebb_row IS NULL);
INSERT INTO {shadow} ({columns}, _ebb_print, _ebb_digest, _ebb_system)
SELECT {columns}, _ebb_print, _ebb_digest, _ebb_system FROM {pool} WHERE _ebb_rank > 1

-- name: SQL_RELEASED
SELECT _ebb_row FROM {key!unheld,removed} u WHERE _ebb_system IS NOT NULL

-- name: SQL_RELEASE
UPDATE {table} t SET _ebb_system = NULL WHERE {row} IN (SELECT _ebb_row FROM {released})

-- name: SQL_BURY_SHADOW
DELETE FROM {shadow} WHERE ({key}) IN (SELECT {key} FROM {outcome} o WHERE _ebb_dead)

-- name: SQL_FLAG_SHADOW
UPDATE {shadow} SET _ebb_print = NULL
WHERE ({key}) IN (SELECT {key} FROM {outcome} o WHERE _ebb_dead
                  UNION ALL
                  SELECT {key} FROM {key!met,outcome} m WHERE _ebb_dead AND _ebb_row IS NOT NULL)
