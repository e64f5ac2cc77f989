-- A part is one XML record among those that share a row. A document may bring any few of a row's
-- parts, so ebb.xml_parts remembers each part's row and dates, and the stored row supplies the
-- columns of the others. What comes out is a whole row, which the rules then judge like any other.
--
-- {draft}: see xml_draft.h. {stored}, {stored_enrollments}, {stored_projects}: the sender's rows,
-- deleted ones too. {columns}: the file's. {sender}, {export_date}, {replace}.

-- name: SQL_MEMORY
SELECT * FROM ebb.xml_parts WHERE system = {sender} AND kind IN ({kinds})

-- name: SQL_FORGET
DELETE FROM ebb.xml_parts WHERE kind IN ({kinds})

-- Whether the stored row s has values of one kind: a branch of a CASE over the kind.
-- name: SQL_HOLDS
WHEN {kind} THEN {own|s.@ IS NOT NULL| OR }

-- name: SQL_KIND_VALUES
{own|CASE WHEN strpos(f.kept, concat(' ', {kind}, ' ')) > 0 THEN CAST(s.@ AS VARCHAR) ELSE v.@ END AS @}

-- name: SQL_MAY_DELETE
CASE WHEN s."EnrollmentID" IN (
    SELECT e."EnrollmentID" FROM {stored_enrollments} e JOIN {stored_projects} o ON e."ProjectID" = o."ProjectID"
    WHERE o."OrganizationID" = {agency})
THEN {at_own_agency} ELSE {at_other_agency} END

-- A loose record is handed to the rules as it is: it deletes the row itself, or they will find it
-- invalid for its ID or its dates.
-- name: SQL_RECORDS
SELECT *, part_id IS NULL OR CASE
           WHEN deletes THEN kind = {base} OR coalesce(deleted > horizon, TRUE)
           ELSE has_bad_date OR coalesce(updated > horizon, FALSE) END AS loose
FROM (SELECT _ebb_line AS line, "XmlLine" AS xml_line, "XmlKind" AS kind, coalesce("XmlID", {id}) AS part_id, {id} AS row_id,
             {occasion|@,| } "UserID" AS user_id, "ExportID" AS export_id,
             "XmlCreated" AS created, "XmlUpdated" AS updated, "XmlDeleted" AS deleted,
             "DateDeleted" IS NOT NULL AS deletes, {now} + INTERVAL '1' DAY AS horizon,
             ("DateUpdated" IS NOT NULL AND "XmlUpdated" IS NULL)
             OR ("DateCreated" IS NOT NULL AND "XmlCreated" IS NULL) AS has_bad_date
      FROM {draft} d) r

-- A part's older records count for nothing, except that a row's own are listed as duplicates.
-- name: SQL_PARTS
SELECT line, xml_line, kind, part_id, row_id, {occasion|@,| } user_id, export_id, created, deleted, deletes,
       CASE WHEN updated <= horizon THEN updated END AS updated,
       greatest(CASE WHEN updated <= horizon THEN updated END, deleted) AS changed,
       loose OR row_number() OVER (PARTITION BY kind, part_id, loose
           ORDER BY coalesce(deleted, updated) DESC NULLS LAST, deletes DESC, line DESC) > 1 AS aside,
       loose
FROM {records} r

-- A fragment names its row. One that does not, as a deletion may, is looked up.
-- name: SQL_PLACE_FRAGMENTS
WITH found AS (
    SELECT p.line, s.{id} AS row_id FROM {parts} p
    JOIN {memory} m ON m.kind = p.kind AND m.part = {part_hash}
    JOIN {stored} s ON m.whole = {stored_hash}
    WHERE p.row_id IS NULL)
SELECT p.line, coalesce(p.row_id, f.row_id) AS row_id
FROM {parts} p LEFT JOIN found f ON p.line = f.line WHERE NOT p.aside

-- A merged part stays in the row that it is remembered in, or that came as CSV with its ID. Any
-- other joins the row of its enrollment, date and stage, or starts one, with the lowest ID. Where a
-- kind occurs twice on one occasion, only equal IDs share a lane. Kinds may number their records
-- alike, so an ID that another row has gets the kind added.
-- name: SQL_PLACE_MERGED
WITH own AS (SELECT *, count(*) OVER (PARTITION BY kind, {occasion}, deletes) AS alike
             FROM {parts} p WHERE NOT aside),
old AS (SELECT s.{id} AS row_id, {occasion|CAST(s.@ AS VARCHAR) AS @}, s."ISDELETED" AS is_deleted
        FROM {stored} s),
remembered AS (
    SELECT p.line, s.{id} AS row_id FROM own p
    JOIN {memory} m ON m.kind = p.kind AND m.part = {part_hash}
    JOIN {stored} s ON m.whole = {stored_hash}),
named AS (
    SELECT p.line, p.row_id FROM own p JOIN {stored} s ON s.{id} = p.part_id
    WHERE ({occasion|CAST(s.@ AS VARCHAR) = p.@| AND })
       OR (coalesce(s."EnrollmentID" = p."EnrollmentID", TRUE) AND CASE p.kind {holds} END
           AND {stored_hash} NOT IN (SELECT whole FROM {memory} m))),
laned AS (
    SELECT p.*, coalesce(r.row_id, n.row_id) AS known,
           CASE WHEN p."EnrollmentID" IS NULL OR max(alike) OVER (PARTITION BY {occasion|p.@}) > 1
                THEN p.part_id ELSE '' END AS lane
    FROM own p LEFT JOIN remembered r ON p.line = r.line LEFT JOIN named n ON p.line = n.line),
occasions AS (
    SELECT {occasion}, min(row_id) AS row_id FROM old
    WHERE NOT is_deleted AND "EnrollmentID" IN (SELECT "EnrollmentID" FROM own) GROUP BY {occasion}),
joined AS (
    SELECT p.line, p.deletes,
           coalesce(p.known, min(p.known) OVER mates, CASE WHEN p.lane = '' THEN o.row_id END) AS row_id,
           first_value(p.part_id) OVER mates AS lowest, first_value(p.kind) OVER mates AS lowest_kind,
           first_value(p.deletes) OVER mates AS all_deleted
    FROM laned p LEFT JOIN occasions o ON {occasion=p,o}
    WINDOW mates AS (PARTITION BY {occasion|p.@}, p.lane
                     ORDER BY p.deletes, TRY_CAST(p.part_id AS BIGINT) NULLS LAST, p.part_id, p.kind
                     ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
SELECT line, row_id FROM joined WHERE row_id IS NOT NULL
UNION ALL
SELECT line, CASE WHEN lowest IN (SELECT row_id FROM old)
                    OR dense_rank() OVER (PARTITION BY lowest ORDER BY all_deleted, lowest_kind) > 1
                  THEN lowest || '-' || lowest_kind ELSE lowest END
FROM joined WHERE row_id IS NULL

-- A record is current unless a newer version of it is remembered, or CSV has since written the row
-- (`floor`) and is newer than all that the document has of it. A fragment needs a row to go in.
-- Of the current records of one kind in a row, one wins, unless a remembered rival holds its place.
-- name: SQL_JUDGE
WITH hashed AS (
    SELECT p.*, {part_hash} AS part, {row_hash} AS whole
    FROM (SELECT q.line, xml_line, kind, part_id, c.row_id, {occasion|@,| } user_id, export_id, created, updated,
                 deleted, deletes, changed
          FROM {parts} q JOIN {placed} c ON q.line = c.line) p),
history AS (
    SELECT whole, max(greatest(updated, deleted)) AS changed, max(floor) AS floor FROM {memory} m
    WHERE whole IN (SELECT whole FROM hashed) GROUP BY whole),
seen AS (
    SELECT p.*, NOT s."ISDELETED" AS row_lives, p.deletes AND s.{id} IS NOT NULL AND NOT ({may_delete}) AS denied,
           CASE WHEN s."DateUpdated" <= greatest(h.changed, h.floor) THEN h.floor ELSE s."DateUpdated" END AS floor,
           CASE WHEN p.deletes THEN coalesce(p.deleted >= m.updated, TRUE)
                ELSE (s.{id} IS NULL OR coalesce(p.updated >= m.updated, TRUE))
                     AND coalesce(greatest(p.updated, {export_date}) > m.deleted, TRUE) END AS is_newest
    FROM hashed p LEFT JOIN {stored} s ON s.{id} = p.row_id LEFT JOIN history h ON h.whole = p.whole
    LEFT JOIN {memory} m ON m.kind = p.kind AND m.part = p.part),
housed AS (
    SELECT *, coalesce(row_id IN (SELECT row_id FROM {parts} p WHERE loose AND kind = {base} AND deleted IS NOT NULL), FALSE) AS row_goes,
           is_newest AND coalesce(max(changed) OVER (PARTITION BY row_id) >= floor, TRUE) AS is_fresh,
           bool_or(kind = {base} AND is_newest) OVER (PARTITION BY row_id) AS row_comes
    FROM seen),
weighed AS (
    SELECT *, is_fresh AND NOT homeless AS is_current
    FROM (SELECT *, NOT ({merged} OR kind = {base} OR row_comes OR (coalesce(row_lives, FALSE) AND NOT row_goes)) AS homeless
          FROM housed) h),
rivals AS (
    SELECT m.kind, m.whole, max(m.updated) AS updated FROM {memory} m
    LEFT JOIN weighed w ON w.kind = m.kind AND w.part = m.part AND w.is_current
    WHERE m.in_use AND m.deleted IS NULL AND w.line IS NULL AND m.whole IN (SELECT whole FROM hashed)
    GROUP BY m.kind, m.whole)
SELECT w.*, w.is_current AND (r.whole IS NULL OR (NOT w.deletes AND coalesce(w.updated >= r.updated, TRUE)))
            AND row_number() OVER (PARTITION BY w.kind, w.row_id
                    ORDER BY w.is_current DESC, w.deletes, w.changed DESC NULLS LAST, w.line DESC) = 1 AS wins
FROM weighed w LEFT JOIN rivals r ON r.kind = w.kind AND r.whole = w.whole

-- One line for each row. `kept` lists the kinds whose stored values stay: those that no record wins
-- and that are not deleted already. With --replace, only parts that are newer than the export or
-- beyond the user's rights stay. A merged row is gone when nothing is left of it; whether it may go
-- is for the rules to say. A row with no winner keeps the document's date, to be found outdated.
-- name: SQL_FOLDS
WITH sent AS (
    SELECT row_id, whole, min(line) AS line, bool_or(NOT deletes) AS has_live,
           coalesce(min(xml_line) FILTER (WHERE wins), min(xml_line)) AS xml_line,
           bool_or(wins AND NOT denied) AS has_winner, bool_or(wins AND NOT deletes) AS has_live_winner,
           bool_or(is_current AND NOT deletes) AS is_restated,
           min(created) FILTER (WHERE wins) AS created, max(updated) AS updated, max(deleted) AS deleted,
           coalesce(max(changed) FILTER (WHERE wins AND NOT denied), max(changed) FILTER (WHERE NOT denied)) AS changed,
           {occasion|coalesce(max_by(@, changed) FILTER (WHERE wins AND NOT deletes), max(@) FILTER (WHERE wins)) AS @,| }
           coalesce(max_by(user_id, (changed, line)) FILTER (WHERE wins AND NOT denied), max(user_id)) AS user_id,
           max(export_id) AS export_id
    FROM {judged} j WHERE NOT homeless GROUP BY row_id, whole),
held AS (
    SELECT t.row_id, k.kind, j.wins IS NOT NULL AS is_won, coalesce(j.denied, FALSE) AS denied
    FROM sent t JOIN {stored} s ON s.{id} = t.row_id CROSS JOIN (VALUES {kind_rows}) k (kind)
    LEFT JOIN (SELECT * FROM {judged} j WHERE wins) j ON j.row_id = t.row_id AND j.kind = k.kind
    LEFT JOIN (SELECT * FROM {memory} m WHERE in_use) m ON m.whole = t.whole AND m.kind = k.kind
    WHERE (m.in_use OR CASE k.kind {holds} END) AND m.deleted IS NULL
      AND NOT ({replace} AND t.is_restated AND k.kind <> {base} AND {may_delete}
               AND coalesce(coalesce(m.updated, s."DateUpdated") <= {export_date}, FALSE))),
staying AS (
    SELECT row_id, ' ' || string_agg(kind, ' ') || ' ' AS kept, bool_or(NOT is_won) AS remains
    FROM held WHERE NOT is_won OR denied GROUP BY row_id)
SELECT t.*, y.kept, {merged} AND t.deleted IS NOT NULL AND NOT t.has_live_winner
                    AND NOT coalesce(y.remains, FALSE) AS gone
FROM sent t LEFT JOIN staying y ON y.row_id = t.row_id

-- name: SQL_HOMELESS
SELECT kind, count(*), min(xml_line) FROM {judged} j WHERE homeless AND NOT row_goes
GROUP BY 1 ORDER BY 1

-- Where the whole row would go, the rules do the denying.
-- name: SQL_DENIALS
SELECT row_id, kind, xml_line FROM {judged} j
WHERE wins AND denied AND row_id IN (SELECT row_id FROM {folds} f WHERE NOT gone)

-- A deletion that has no stored row could be of any agency's part.
-- name: SQL_REMEMBER
UPDATE ebb.xml_parts SET in_use = FALSE
WHERE system = {sender} AND in_use AND (kind, whole) IN (SELECT kind, whole FROM {judged} j WHERE wins AND NOT denied)
  AND (kind, part) NOT IN (SELECT kind, part FROM {judged} j WHERE is_current AND NOT denied);
DELETE FROM ebb.xml_parts
WHERE system = {sender} AND (kind, part) IN (SELECT kind, part FROM {judged} j WHERE is_current AND NOT denied);
INSERT INTO ebb.xml_parts
SELECT {sender}, kind, part, whole, updated, deleted, floor, wins, {file_name}
FROM {judged} j
WHERE is_current AND NOT denied AND (NOT deletes OR row_lives IS NOT NULL OR ({at_own_agency} AND {at_other_agency}))

-- Loose records come first, so that a folded row wins a tie. A deleted row is sent again only for a
-- live record, since any live row could bring it back. It takes no values from a deletion that
-- is sent again.
-- name: SQL_FOLDED_ROWS
SELECT _ebb_line - 9000000000000 AS line, "XmlLine" AS xml_line, {columns} FROM {draft} d
WHERE _ebb_line IN (SELECT line FROM {parts} p WHERE loose OR (aside AND kind = {base}))
UNION ALL
SELECT line, xml_line, {columns} FROM (
    SELECT f.line, f.xml_line, f.row_id AS {id}, {person|NULL AS @,| }
           {occasion|coalesce(CASE WHEN f.has_live_winner THEN f.@ END, CAST(s.@ AS VARCHAR), f.@) AS @,| }
           CAST(least(f.created, CASE WHEN f.kept IS NOT NULL OR f.gone THEN s."DateCreated" END) AS VARCHAR) AS "DateCreated",
           CAST(CASE WHEN f.gone THEN greatest(f.updated, s."DateUpdated")
                     WHEN f.has_winner THEN greatest(f.changed, s."DateUpdated")
                     ELSE least(f.changed, s."DateUpdated") END AS VARCHAR) AS "DateUpdated",
           CASE WHEN NOT f.has_winner OR f.user_id IS NULL OR f.changed < s."DateUpdated"
                THEN s."UserID" ELSE f.user_id END AS "UserID",
           CAST(CASE WHEN f.gone THEN greatest(f.deleted, s."DateUpdated") END AS VARCHAR) AS "DateDeleted",
           f.export_id AS "ExportID", {kind_values}
    FROM {folds} f LEFT JOIN {stored} s ON s.{id} = f.row_id
    LEFT JOIN (SELECT j.row_id, {owned|max(d.@) AS @} FROM {draft} d
               JOIN {judged} j ON j.line = d._ebb_line JOIN {folds} f ON f.row_id = j.row_id
               WHERE j.wins AND (NOT j.deletes OR (f.gone AND coalesce(j.row_lives, TRUE)))
               GROUP BY j.row_id) v ON v.row_id = f.row_id
    WHERE f.gone OR f.has_live_winner OR (f.has_live AND s."ISDELETED") OR NOT s."ISDELETED") folded
