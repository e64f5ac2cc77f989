-- name: SQL_ANY_RELINKED
SELECT 1 FROM {changes} t JOIN {met} h ON {key=t,h} WHERE NOT {links~t,h} LIMIT 1

-- A user may hand a row of the own agency to another, unless that is a way to delete it.

-- name: SQL_LEAVES_AGENCY
({from} IS DISTINCT FROM {to} AND ({may_elsewhere} OR {from} IS DISTINCT FROM {users_agency}))

-- name: SQL_MOVES
SELECT {key|t.@}, t._ebb_system, t._ebb_file, t._ebb_line
FROM {changes} t JOIN {met} h ON {key=t,h}
WHERE NOT {links~t,h} AND NOT {allowed} AND ({moves})

-- A user's own orphans are no one else's to lose: their parent may simply have been invalid.

-- name: SQL_ADOPTS
(({by_right} AND p._ebb_in_reach) OR ({by_burial} AND p._ebb_buried)) AND
EXISTS (SELECT 1 FROM {rows} t
        WHERE {linked} AND NOT t._ebb_dead
          AND NOT EXISTS (SELECT 1 FROM ebb.runs r WHERE r.user_name = {user_name} AND r.run = t._ebb_first)
          AND NOT EXISTS (SELECT 1 FROM {journalled} e JOIN ebb.runs r ON r.run = e.run
                          WHERE r.user_name = {user_name} AND e.table_id = {table_id} {sender|AND e.system = {sender_name}}
                            AND e.action = 'inserted' AND e.key = {key#t}))

-- name: SQL_ANY_NEW
SELECT 1 FROM {changes} WHERE _ebb_was = 'none' LIMIT 1

-- A parent with no agency is the user's own orphan, to which a later upload could give one.

-- name: SQL_ADOPTIONS
SELECT {key|p.@}, p._ebb_system, p._ebb_file, p._ebb_line
FROM (SELECT t.*, coalesce({agency} = {users_agency}, TRUE) AS _ebb_in_reach, ({buried}) AS _ebb_buried
      FROM {changes} t WHERE _ebb_was = 'none') p
WHERE {adopts}

-- name: SQL_DENIED
SELECT _ebb_system AS system, {key#d} AS key, 'denied' AS reason, coalesce(_ebb_file, 0) AS _ebb_file,
       _ebb_line, {note} AS _ebb_note
FROM {denied} d

-- name: SQL_WITHDRAW
DELETE FROM {changes} c WHERE EXISTS (SELECT 1 FROM {denied} d WHERE {key=c,d})

-- name: SQL_WITHDRAW_RULINGS
DELETE FROM {rulings} r WHERE EXISTS (SELECT 1 FROM {denied} d WHERE {key=r,d})
