-- A run whose clock is set back ends no period before it began.

-- name: SQL_OPEN_ALL
INSERT INTO {history} ({columns}, valid_from)
SELECT {columns}, {now} FROM {table} WHERE NOT {flag|@||FALSE}

-- name: SQL_CLOSE_ALL
UPDATE {history} SET valid_to = greatest(valid_from, {now}) WHERE valid_to IS NULL

-- name: SQL_TURN_OVER
UPDATE {history} SET valid_to = greatest(valid_from, {now})
WHERE valid_to IS NULL {sender|AND @ = {sender_name}}
  AND ({key}) IN (SELECT {key} FROM {outcome} o WHERE _ebb_action IS NOT NULL);
INSERT INTO {history} ({columns}, valid_from)
SELECT {columns}, {now} FROM {written} w WHERE _ebb_action IS NOT NULL AND NOT _ebb_dead
