-- name: SQL_ALL
SELECT {columns} FROM {rows} t

-- name: SQL_CHANGED
SELECT {columns} FROM {present} t
UNION ALL
SELECT {columns} FROM {rows} t WHERE {null_key} AND ({key|@ IS NULL| OR })
ORDER BY {key}

-- The rest runs in PostgreSQL.

-- By default the planner would read the whole copy rather than look up one row in a hundred. But
-- the keys come in order, so lookups move through its index and pages as a scan would.

-- name: SQL_PREFER_LOOKUPS
SET LOCAL random_page_cost = 0.1

-- name: SQL_PREFER_NOTHING
SET LOCAL random_page_cost TO DEFAULT

-- name: SQL_TAKE_ROWS
CREATE TEMPORARY TABLE _ebb_rows ({definitions});
COPY pg_temp._ebb_rows FROM STDIN

-- name: SQL_ANALYZE_ROWS
ANALYZE pg_temp._ebb_rows ({key|@|, |{columns}})

-- name: SQL_TAKE_KEYS
CREATE TEMPORARY TABLE _ebb_keys AS SELECT {key} FROM {copy} WHERE FALSE;
COPY pg_temp._ebb_keys FROM STDIN

-- name: SQL_DELETE_GONE
ANALYZE pg_temp._ebb_keys;
DELETE FROM {copy} t USING pg_temp._ebb_keys s WHERE {key=s,t}

-- name: SQL_DELETE_NULL_KEYS
DELETE FROM {copy} WHERE {key|@ IS NULL| OR }

-- Unlike IS NOT DISTINCT FROM, this can be joined on by hashing.

-- name: SQL_SAME_KEY_OR_NULL
CAST(ROW({key|s.@}) AS text) = CAST(ROW({key|t.@}) AS text)

-- name: SQL_DELETE_ABSENT
DELETE FROM {copy} t WHERE NOT EXISTS (SELECT 1 FROM pg_temp._ebb_rows s WHERE {same_key})

-- name: SQL_UPDATE
UPDATE {copy} t SET {values|@ = s.@} FROM pg_temp._ebb_rows s
WHERE {same_key} AND ({values|t.@ IS DISTINCT FROM s.@| OR })

-- name: SQL_INSERT
INSERT INTO {copy} ({columns}) SELECT {columns} FROM pg_temp._ebb_rows s
WHERE NOT EXISTS (SELECT 1 FROM {copy} t WHERE {same_key})

-- Without a key, the nth row with some values is paired with the nth that was sent with them.

-- name: SQL_VALUE
CAST(ROW({columns}) AS text) COLLATE "C"

-- name: SQL_MATCH_BY_VALUE
WITH held AS (SELECT ctid AS place, {value} AS value FROM {copy}),
sent AS (SELECT ctid AS place, {value} AS value FROM pg_temp._ebb_rows),
odd AS (
    SELECT h.place AS surplus, s.place AS missing
    FROM (SELECT *, row_number() OVER (PARTITION BY value) AS n FROM held) h
    FULL JOIN (SELECT *, row_number() OVER (PARTITION BY value) AS n FROM sent) s USING (value, n)
    WHERE h.place IS NULL OR s.place IS NULL),
removed AS (DELETE FROM {copy} WHERE ctid IN (SELECT surplus FROM odd) RETURNING 1),
added AS (
    INSERT INTO {copy} ({columns})
    SELECT {columns} FROM pg_temp._ebb_rows WHERE ctid IN (SELECT missing FROM odd) RETURNING 1)
SELECT (SELECT count(*) FROM removed), (SELECT count(*) FROM added)
