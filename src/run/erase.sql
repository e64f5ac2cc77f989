-- name: SQL_LAST_CLOCK
SELECT strftime(max_by(started_at, run), '%Y-%m-%d %H:%M:%S.%f') FROM ebb.runs
WHERE script = {owner} AND status = 'applied' AND command <> 'erase'

-- name: SQL_COUNT_NAMESAKES
SELECT count(*) FROM {table} t WHERE {named#t} = {chosen} AND {sent}
