-- name: SQL_OPENING
(CAST({now} AS DATE) - INTERVAL '{days}' DAY)

-- name: SQL_FROZEN
({window|coalesce(t.@ < {opening}, FALSE)||FALSE}
 AND NOT ({has_lud} AND (h._ebb_was IS NULL
                         OR {lud|coalesce(t.@ > h.@, t.@ IS NOT NULL)||FALSE})))

-- name: SQL_DIRECTIVES
SELECT t.*, CAST(coalesce({stamp|t.@,} {lud|t.@,} NULL, NULL) AS {time}) AS _ebb_time
FROM {staged} t WHERE _ebb_directive

-- name: SQL_REMEMBERED
SELECT key AS _ebb_key, TRY_CAST(deleted_as_of AS {time}) AS _ebb_deleted_as_of,
       restored_at AS _ebb_restored_at, was_stored AS _ebb_was_stored, agency AS _ebb_agency,
       superseded_as_of AS _ebb_superseded_as_of
FROM ebb.directives WHERE table_id = {table_id} {of_sender}

-- name: SQL_REMEMBERING
SELECT DISTINCT table_id FROM ebb.directives

-- _ebb_present says that a refused row may still bring its deleted key back.
-- A row that is only spelled anew passes the window, so that its fingerprint is brought up to date.

-- name: SQL_REFUSED
SELECT * FROM (
    SELECT {holder|t.@}, t._ebb_system AS _ebb_sender, t._ebb_file, t._ebb_line,
           CASE WHEN {lud|t.@ < h.@||FALSE} THEN 'outdated'
                WHEN {against_deletion} THEN 'outdated'
                WHEN h._ebb_was = 'live' AND (t._ebb_digest = h._ebb_digest
                                              OR t._ebb_print = h._ebb_print) THEN NULL
                WHEN {outdated_if} THEN 'outdated'
                WHEN {frozen} THEN 'frozen' END AS _ebb_refusal,
           NOT coalesce({against_deletion}, FALSE) AND NOT {frozen} AS _ebb_present
    FROM {offers} t LEFT JOIN {met} h ON {holder=t,h} {join_remembered}) r
WHERE _ebb_refusal IS NOT NULL

-- name: SQL_AGAINST_DIRECTIVE
h._ebb_was IS DISTINCT FROM 'live' AND d._ebb_restored_at IS NULL
AND {sent_at} <= d._ebb_deleted_as_of AND {in_agency}

-- A row that went with its parent, and is still under it, is left to follow that parent.

-- name: SQL_AGAINST_ANY_DELETION
({against_directive}
 OR (h._ebb_was = 'dead' AND {sent_at} <= h._ebb_deleted_at
     AND NOT (h._ebb_reason = 'cascade' AND {links~t,h})))

-- name: SQL_OUTDATED
SELECT _ebb_sender AS system, {key#r} AS key, 'outdated' AS reason, _ebb_file, _ebb_line,
       CAST(NULL AS VARCHAR) AS _ebb_note
FROM {refused} r WHERE _ebb_refusal = 'outdated'

-- name: SQL_FROZEN_VERDICTS
SELECT {key#r} AS key, 'frozen' AS verdict, 'window' AS reason, CAST(NULL AS VARCHAR) AS evidence,
       {delivery} AS cause
FROM {refused} r WHERE _ebb_refusal = 'frozen'
