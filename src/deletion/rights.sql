-- name: SQL_BARRED
SELECT _ebb_system AS system, {key#t} AS key, _ebb_spared AS reason, 0 AS _ebb_file,
       CAST(NULL AS BIGINT) AS _ebb_line,
       'it is missing there' || CASE WHEN _ebb_spared = 'denied' THEN ', but ' || {needed_right} ELSE '' END
           AS _ebb_note
FROM {candidates} t
WHERE _ebb_spared IN ('protected', 'denied') AND _ebb_was = 'live'
  AND NOT EXISTS (SELECT 1 FROM {doomed} d WHERE {key=d,t})
