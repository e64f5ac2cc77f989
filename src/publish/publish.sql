-- name: SQL_RUN_ID
SELECT id FROM ebb.runs WHERE run = {run}

-- The rest runs in PostgreSQL. What is read after the lock must be what its last holder left, which
-- a stricter isolation would not give.

-- name: SQL_BEGIN
BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;
SET LOCAL jit = off;
SET LOCAL work_mem = '64MB';
SELECT current_schema()

-- name: SQL_LOCK
SELECT pg_advisory_xact_lock(hashtext('ebb publish'), hashtext({schema_text}))

-- name: SQL_EXISTING
SELECT EXISTS (SELECT 1 FROM pg_namespace WHERE nspname = {schema_text}),
       to_regclass({state_text}) IS NOT NULL

-- A regclass follows its table through a dump and restore, and not to another of the same name.

-- name: SQL_CREATE_STATE
CREATE TABLE {state} (
    name text PRIMARY KEY, copy regclass NOT NULL, columns text[] NOT NULL, warehouse text NOT NULL,
    table_id bigint NOT NULL, run bigint NOT NULL, run_id text NOT NULL,
    published_at timestamptz NOT NULL);
COMMENT ON TABLE {state} IS 'The tables that ebb publish made here, and the run that each has reached'

-- name: SQL_STANDING
SELECT c.oid IS NOT NULL, c.oid = p.copy, p.warehouse, p.table_id, p.run, p.run_id
FROM (SELECT to_regclass({copy_text}) AS oid) c LEFT JOIN {state} p ON p.name = {name}

-- name: SQL_REMEMBER
DELETE FROM {state} WHERE name = {name};
INSERT INTO {state}
VALUES ({name}, {copy_text}, ARRAY[{column_texts}], {warehouse}, {table_id}, {run}, {run_id}, now())

-- name: SQL_OUR_NAMES
SELECT name FROM {state} WHERE warehouse = {warehouse} ORDER BY name

-- name: SQL_DROP
SAVEPOINT dropping;
DROP TABLE {copy}

-- The table id of 0 matches no dataset that may later take the name.

-- name: SQL_EMPTY_INSTEAD
ROLLBACK TO dropping;
UPDATE {state} SET table_id = 0 WHERE name = {name};
DELETE FROM {copy}

-- name: SQL_FORGET
DELETE FROM {state} WHERE name = {name}
