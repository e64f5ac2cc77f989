-- What a CSV file says and its XML records leave to be looked up.

-- name: SQL_NOTHING_STORED
SELECT {nulls}, FALSE AS "ISDELETED" WHERE FALSE

-- name: SQL_STORED
SELECT * FROM {table} t WHERE {sent}

-- In doubt the oldest date holds, as for CSV.
-- name: SQL_EXPORT_DATE
SELECT min("XmlUpdated") FROM {draft} d WHERE "XmlUpdated" <= {now} + INTERVAL '1' DAY

-- name: SQL_WHOLE_ROWS
SELECT _ebb_line AS line, "XmlLine" AS xml_line, {columns}, "XmlID" FROM {draft} d

-- What the document or the warehouse, whichever is newer, has of the rows that others refer to.
-- name: SQL_SENT_PARENTS
SELECT {id} AS parent_id, {lent}, "XmlUpdated" AS updated FROM {draft} d WHERE "XmlKind" = {file}

-- name: SQL_WITH_PARENTS
SELECT r.line, r.xml_line, {plain|r.@}, {lacking|coalesce(r.@, p.@) AS @}
FROM {rows} r LEFT JOIN (
    SELECT parent_id, {lacking|max_by(@, (coalesce(updated, TIMESTAMP '0001-01-01 00:00:00'), is_sent)) AS @}
    FROM (SELECT parent_id, {lacking}, updated, TRUE AS is_sent FROM {sent_parents} p
          UNION ALL
          SELECT {parent_id}, {lacking}, "DateUpdated", FALSE FROM {stored_parents} p) both_sides
    GROUP BY parent_id) p ON p.parent_id = r.{reference}

-- name: SQL_IN_ORDER
SELECT {carried|CAST(@ AS VARCHAR)}, CAST(xml_line AS VARCHAR) FROM {rows} r ORDER BY line

-- name: SQL_PLACES
SELECT file, line, xml_line FROM {records} r
