-- name: SQL_CATALOG
SELECT table_id, entry FROM ebb.catalog ORDER BY table_id

-- name: SQL_LAST_NUMBERS
SELECT (SELECT max(run) FROM ebb.runs), (SELECT max(last_table_id) FROM ebb.format)

-- name: SQL_TAKE_TABLE_ID
UPDATE ebb.format SET last_table_id = {table_id}

-- name: SQL_FORGET_TABLE
DELETE FROM ebb.catalog WHERE table_id = {table_id}

-- name: SQL_SAVE_TABLE
INSERT INTO ebb.catalog VALUES ({table_id}, {entry})
