-- name: SQL_LAYOUT
CREATE TABLE ebb.labels (
    label BIGINT NOT NULL, run BIGINT NOT NULL, table_id BIGINT NOT NULL, table_name VARCHAR NOT NULL,
    sender VARCHAR, system VARCHAR, action VARCHAR NOT NULL, reason VARCHAR, cause VARCHAR,
    parent_table VARCHAR);

-- A key is either text or a number, and so is a parent's. first_run stands for a second entry,
-- the implied one. key names no compression, since FSST would leave a column of NULLs uncompressed.
CREATE TABLE ebb.packed (
    label BIGINT NOT NULL, key VARCHAR, number BIGINT, effective_at TIMESTAMP, line BIGINT,
    parent_key {label}, parent_number BIGINT, first_run BIGINT);

-- For the unnamed schema, see journal.sql.
CREATE VIEW ebb.unpacked AS
SELECT run, table_id, table_name, system, coalesce(key, CAST(number AS VARCHAR)) AS key, action, reason,
       effective_at, coalesce(cause, parent_table || ' ' || parent_key) AS cause, line, parent_table,
       parent_key
FROM (SELECT * REPLACE (coalesce(parent_key, CAST(parent_number AS VARCHAR)) AS parent_key) FROM packed)
JOIN labels USING (label)
UNION ALL
SELECT r.run, table_id, table_name, sender, coalesce(key, CAST(number AS VARCHAR)), 'inserted', NULL,
       r.started_at, 'first load', NULL, NULL, NULL
FROM packed JOIN labels USING (label) JOIN runs r ON r.run = first_run

-- name: SQL_NEW_LABELS
SELECT * FROM ebb.labels WHERE run = {run} ORDER BY label DESC LIMIT {added}

-- name: SQL_ADD_LABELS
INSERT INTO ebb.labels
SELECT (SELECT coalesce(max(label), 0) FROM ebb.labels) + row_number() OVER (), {run}, {table_id},
       {table_name}, {sender|system||NULL}, {words}
FROM (SELECT DISTINCT {words} FROM {entries} e) w

-- name: SQL_PACK
INSERT INTO ebb.packed
SELECT l.label, {key_number|NULL, e.number||e.key, NULL}, e.effective_at, e.line,
       {parent}, e.first_run
FROM {entries} e JOIN {new_labels} l ON {matching}

-- name: SQL_UNPACK
INSERT INTO ebb.entries SELECT * FROM ebb.unpacked;
DELETE FROM ebb.packed;
DELETE FROM ebb.labels
