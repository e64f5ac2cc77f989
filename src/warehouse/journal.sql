-- name: SQL_WRITE
INSERT INTO ebb.entries SELECT {run}, {table_id}, {table_name}, e.* FROM {entries} e

-- name: SQL_WRITE_IMPLIED
INSERT INTO ebb.entries (run, table_id, table_name, system, key, action, effective_at, cause)
SELECT t._ebb_first, {table_id}, {table_name}, {sender|t.@||NULL}, {bare_key#t},
       'inserted', r.started_at, 'first load'
FROM {implied} t JOIN ebb.runs r ON r.run = t._ebb_first

-- The view leaves its own schema unnamed: in a file called ebb.duckdb, other clients would take
-- that name for the database's.

-- name: SQL_DEFINE
CREATE OR REPLACE VIEW ebb.journal AS
SELECT run, table_name, system, key, action, reason, effective_at,
       cause || coalesce(' line ' || CAST(line AS VARCHAR), '') AS cause
FROM entries
{implied_parts}

-- name: SQL_IMPLIED_PART
UNION ALL
SELECT t._ebb_first, {table_name}, {sender|t.@||NULL}, {bare_key#t}, 'inserted', NULL,
       r.started_at, 'first load'
FROM {table} t JOIN runs r ON r.run = t._ebb_first
