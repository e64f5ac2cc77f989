-- name: SQL_WRITE
INSERT INTO ebb.entries SELECT {run}, {table_id}, {table_name}, e.* FROM {entries} e

-- name: SQL_NAMED
SELECT * FROM {changes} e (system, key, action, reason, effective_at, cause, line, parent_table, parent_key,
                           first_run, number)

-- name: SQL_WITHOUT_IMPLIED
SELECT system, key, action, reason, effective_at, coalesce(cause, parent_table || ' ' || parent_key), line,
       parent_table, parent_key
FROM {entries} e

-- name: SQL_FIRSTS_OF_ENTRIES
SELECT first_run, {sender|system||NULL} AS system, key FROM {entries} e

-- name: SQL_FIRSTS_OF_ROWS
SELECT t._ebb_first AS first_run, {sender|t.@||NULL} AS system, {bare_key#t} AS key FROM {table} t

-- name: SQL_WRITE_IMPLIED
INSERT INTO ebb.entries (run, table_id, table_name, system, key, action, effective_at, cause)
SELECT r.run, {table_id}, {table_name}, f.system, f.key, 'inserted', r.started_at, 'first load'
FROM {firsts} f JOIN ebb.runs r ON r.run = f.first_run

-- The view leaves its own schema unnamed: in a file called ebb.duckdb, other clients would take
-- that name for the database's.

-- name: SQL_DEFINE
CREATE OR REPLACE VIEW ebb.journal AS
SELECT run, table_name, system, key, action, reason, effective_at,
       cause || coalesce(' line ' || CAST(line AS VARCHAR), '') AS cause
FROM {written} e
{implied_parts}

-- name: SQL_IMPLIED_PART
UNION ALL
SELECT t._ebb_first, {table_name}, {sender|t.@||NULL}, {bare_key#t}, 'inserted', NULL,
       r.started_at, 'first load'
FROM {table} t JOIN runs r ON r.run = t._ebb_first
