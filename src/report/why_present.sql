-- name: SQL_VERDICTS
SELECT run, verdict, reason, evidence, cause FROM ebb.verdicts
WHERE table_id = {table_id} AND key = {key_text} {of_sender} ORDER BY run, verdict

-- name: SQL_DIRECTIVE
SELECT deleted_as_of, date_trunc('second', restored_at) FROM ebb.directives
WHERE table_id = {table_id} AND key = {key_text} {of_sender}

-- name: SQL_DELETED_PARENT
SELECT {key#t} FROM {table} t JOIN {child} c ON {linked}
WHERE t.{flag} AND {sent} AND {key#t} IS DISTINCT FROM {named} ORDER BY 1 LIMIT 1

-- name: SQL_OTHER_HOLDERS
SELECT _ebb_system FROM {shadow} t WHERE {is_row} ORDER BY 1

-- The script's latest load that was applied, and those held since. A restore reads no delivery.

-- name: SQL_RECENT_RUNS
r.script = {owner} AND r.command <> 'restore' {sender|AND r.source = {sender_name}}
AND r.run >= (SELECT max(run) FROM ebb.runs
              WHERE script = {owner} AND command <> 'restore' AND status = 'applied'
                    {sender|AND source = {sender_name}})
