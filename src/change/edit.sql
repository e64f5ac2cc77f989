-- DEFAULT FALSE would count as a write, which no further change of shape may follow.

-- name: SQL_ADD_FLAG
ALTER TABLE {table} ADD COLUMN {new_flag} BOOLEAN;
{set_all_false};
ALTER TABLE {table} ADD COLUMN _ebb_reason VARCHAR;
ALTER TABLE {table} ADD COLUMN _ebb_deleted_at TIMESTAMP

-- name: SQL_DROP_FLAG
ALTER TABLE {table} DROP COLUMN {flag};
ALTER TABLE {table} DROP COLUMN _ebb_reason;
ALTER TABLE {table} DROP COLUMN _ebb_deleted_at

-- name: SQL_DROP_SYSTEMS
ALTER TABLE {table} DROP COLUMN _ebb_system;
DROP TABLE {shadow}

-- name: SQL_FORGET_FIRST_LOAD
ALTER TABLE {table} DROP COLUMN _ebb_first;
ALTER TABLE {table} ADD COLUMN _ebb_first BIGINT

-- name: SQL_OBSTACLES_TO_KEY
SELECT 1 FROM {table} GROUP BY {new_key} HAVING count(*) > 1 OR {new_key|@ IS NULL| OR } LIMIT 1

-- name: SQL_REMEMBERED_BY_KEY
SELECT (SELECT count(*) FROM ebb.directives WHERE table_id = {table_id})
     + (SELECT count(*) FROM ebb.graves WHERE table_id = {table_id})
     + {passed_over}
