-- name: SQL_WINDOW
{window|CASE WHEN NOT coalesce(t.@ >= {opening}, FALSE) THEN 'window' END||CAST(NULL AS VARCHAR)}

-- name: SQL_SPARED
SELECT {key#t} AS key, 'spared' AS verdict, min_by(_ebb_spared, _ebb_round) AS reason,
       min_by(_ebb_evidence, _ebb_round) AS evidence, min_by(_ebb_cause, _ebb_round) AS cause
FROM {key!candidates,doomed} t
WHERE _ebb_was = 'live' AND _ebb_spared NOT IN ('protected', 'denied')
GROUP BY {key}

-- name: SQL_COUNT_SPARED
SELECT count(*), count(*) FILTER (WHERE reason <> 'tracked') FROM {spared} s
