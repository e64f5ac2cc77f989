-- Rows that say the same count once. The newest comes first.

-- name: SQL_COVERS
SELECT "ImplementationID", "SourceID", "HashStatus",
       CASE WHEN "ExportDate" <= {now} + INTERVAL '1' DAY THEN "ExportDate" END AS made,
       "ExportStartDate", "ExportEndDate", "ExportDirective", "ExportPeriodType"
FROM {exports} e WHERE NOT _ebb_malformed AND {carried}
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
ORDER BY made DESC NULLS LAST, max(_ebb_line) DESC

-- name: SQL_CARRIED_IDS
SELECT DISTINCT "ExportID" FROM {records} r
