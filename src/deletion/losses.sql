-- name: SQL_DELETED
SELECT * FROM {outcome} o WHERE _ebb_action = 'deleted' AND _ebb_was = 'live'

-- name: SQL_LEAST_KEYS
(SELECT {key#d} AS key FROM (SELECT {key} FROM {deleted} d ORDER BY {key} LIMIT 5) d)

-- name: SQL_WEIGHED
SELECT * FROM {deleted} t
WHERE NOT ({soft} AND _ebb_why = 'cascade') AND NOT (_ebb_why IN ('absent', 'scope') AND {declared_empty})

-- name: SQL_TOTALS
SELECT {lost}, (SELECT count(*) FROM {slim} t WHERE NOT _ebb_dead)

-- name: SQL_SHARES
SELECT _ebb_system, lost, live
FROM (SELECT _ebb_system, count(*) AS lost FROM {key&at_stake,weighed} h WHERE NOT _ebb_dead GROUP BY 1) l
JOIN (SELECT _ebb_system, count(*) AS live FROM {held} h WHERE NOT _ebb_dead GROUP BY 1) h
USING (_ebb_system)
ORDER BY 1

-- name: SQL_REPLAYS
SELECT count(*)
FROM (SELECT _ebb_system, max({lud}) AS newest FROM {delivered} d GROUP BY 1) d
JOIN (SELECT _ebb_system, max({lud}) AS newest FROM {held} h GROUP BY 1) h
  ON h._ebb_system IS NOT DISTINCT FROM d._ebb_system
WHERE d.newest < h.newest
  AND EXISTS (SELECT 1 FROM {ignored} i
              WHERE i.reason = 'outdated' AND i.system IS NOT DISTINCT FROM d._ebb_system)

-- A hard-deleted key revives as an insertion.

-- name: SQL_DELETED_OR_REVIVED
SELECT {key#o} AS key FROM {outcome} o
WHERE (_ebb_action = 'deleted' AND _ebb_was = 'live') OR _ebb_action = 'restored'
   OR (_ebb_action = 'inserted' AND {key#o} IN (SELECT key FROM {journalled} j
                                                WHERE table_id = {table_id} AND action = 'deleted'))
