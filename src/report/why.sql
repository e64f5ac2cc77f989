-- name: SQL_ROW
SELECT {live}, {first}, {system}, {reason} FROM {table} t WHERE {is_row} LIMIT 1

-- name: SQL_OTHER_SENDERS
SELECT DISTINCT {sender} FROM {table} t WHERE {has_key} AND NOT {sent} ORDER BY 1

-- name: SQL_FACTS
SELECT topic, CAST(run AS BIGINT) AS run, CAST(started_at AS TIMESTAMP) AS started_at, user_name,
       action, reason, sentence
FROM (VALUES {facts}) f(position, topic, run, started_at, user_name, action, reason, sentence)
ORDER BY position
