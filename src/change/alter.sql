-- name: SQL_ADD
ALTER TABLE {target} ADD COLUMN {column} {type}

-- name: SQL_DROP
ALTER TABLE {target} DROP COLUMN {column}

-- name: SQL_FORGET_DIGESTS
ALTER TABLE {target} DROP COLUMN _ebb_digest;
ALTER TABLE {target} ADD COLUMN _ebb_digest {digest_type}

-- A value survives a change of type if it comes back from it unchanged.

-- name: SQL_LOST_VALUE
SELECT CAST({column} AS VARCHAR) FROM {target}
WHERE TRY_CAST(TRY_CAST({column} AS {type}) AS {old_type}) IS DISTINCT FROM {column}
LIMIT 1
