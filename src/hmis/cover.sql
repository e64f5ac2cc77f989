-- Rows that say the same count once. The newest comes first. The last column tells a directive
-- that may be unreadable from a blank one.

-- name: SQL_COVERS
SELECT nullif(trim("ImplementationID"), ''), nullif(trim("SourceID"), ''), "HashStatus",
       CASE WHEN "ExportDate" <= {now} + INTERVAL '1' DAY THEN "ExportDate" END AS made,
       "ExportStartDate", "ExportEndDate", "ExportDirective", "ExportPeriodType",
       max(CASE WHEN "ExportDirective" IS NULL THEN _ebb_fault END)
FROM {exports} e WHERE NOT _ebb_malformed AND {carried}
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
ORDER BY made DESC NULLS LAST, max(_ebb_line) DESC

-- name: SQL_CARRIED_IDS
SELECT DISTINCT "ExportID" FROM {records} r
