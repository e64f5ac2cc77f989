-- name: SQL_CLAIM_MISSED
DELETE FROM {missed} t WHERE NOT {unclaimed}
