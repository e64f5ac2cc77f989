-- name: SQL_BY_TABLE
AND lower(table_name) = lower({wanted_table})

-- name: SQL_BY_KEY
AND strpos(lower(key), lower({search})) > 0

-- name: SQL_JOURNALLED
SELECT * FROM ebb.journal WHERE run = {run} AND {wanted}

-- Deletions come first, since they are what a reader looks for. Keys that are numbers sort as such.

-- name: SQL_ORDER
ORDER BY CASE action WHEN 'deleted' THEN 1 WHEN 'restored' THEN 2 WHEN 'ignored' THEN 3
                     WHEN 'updated' THEN 4 ELSE 5 END,
         table_name, TRY_CAST(key AS DOUBLE), key, reason, cause

-- name: SQL_RESULTS
SELECT table_name, system, key, action, reason, {explanation} AS explanation, cause, effective_at
FROM {matching} m
{order} {limit}

-- name: SQL_SHOWN
SELECT table_name AS "table", key,
       action || ': ' || explanation AS outcome,
       concat_ws(', ', 'system ' || nullif(system, 'default'), cause,
                 CASE WHEN effective_at <> (SELECT started_at FROM ebb.runs WHERE run = {run})
                      THEN 'as of ' || {effective_text} END) AS evidence
FROM ({results}) r {order}

-- name: SQL_HELD
SELECT * FROM (
    SELECT table_name, system, key, 'held' AS action,
           CAST(NULL AS VARCHAR) AS reason, explanation, CAST(NULL AS VARCHAR) AS cause,
           CAST(NULL AS TIMESTAMP) AS effective_at
    FROM (VALUES {samples}) s(table_name, system, key, explanation)) h
WHERE table_name IS NOT NULL AND {wanted}

-- name: SQL_WAS_JOURNALLED
SELECT count(*) FROM {journalled} j WHERE run = {run} AND lower(table_name) = lower({wanted_table})
