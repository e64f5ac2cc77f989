-- name: SQL_SCRIPT
SELECT entry FROM ebb.scripts WHERE owner = {owner}

-- name: SQL_SAVE_SCRIPT
DELETE FROM ebb.scripts WHERE owner = {owner};
INSERT INTO ebb.scripts VALUES ({owner}, {entry})
