-- name: SQL_FORGET
DELETE FROM ebb.credentials WHERE user_name = {name} AND kind = {kind}

-- name: SQL_KEEP
INSERT INTO ebb.credentials VALUES ({name}, {kind}, {hash})
