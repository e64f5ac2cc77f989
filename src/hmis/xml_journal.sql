-- An entry has its line in `line` or, if it has a note, in its cause: "Client.csv line 3: NOTE".

-- name: SQL_RELOCATE
UPDATE ebb.entries e
SET line = CASE WHEN e.line IS NOT NULL THEN p.xml_line END,
    cause = CASE WHEN e.line IS NOT NULL THEN e.cause
                 ELSE concat(p.file, '.csv line ', p.xml_line, substr(e.cause, strpos(e.cause, ':'))) END
FROM {places} p
WHERE e.run = {run} AND e.table_name = p.file
  AND p.line = coalesce(e.line, TRY_CAST(regexp_extract(e.cause, '^\w+\.csv line (\d+):', 1) AS BIGINT));
UPDATE ebb.entries SET cause = {document} || substr(cause, length(table_name || '.csv') + 1)
WHERE run = {run} AND starts_with(cause, table_name || '.csv')

-- name: SQL_DENIED
SELECT {uploader}, row_id, 'ignored', 'denied', {now},
       concat({document}, ' line ', xml_line, ': the user lacks the right to delete its ', kind),
       NULL, NULL, NULL
FROM {denials} d
