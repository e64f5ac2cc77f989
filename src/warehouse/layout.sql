-- The bookkeeping of a warehouse. Keys are kept as text (see dialect_key_text), and no table here
-- holds any other value of a row. Users read ebb.runs and ebb.journal; the rest may change with the
-- format version.

-- name: SQL_VERSION
SELECT version FROM ebb.format

-- name: SQL_SET_VERSION
UPDATE ebb.format SET version = {version}

-- name: SQL_LAYOUT
CREATE SCHEMA IF NOT EXISTS ebb;
CREATE SCHEMA IF NOT EXISTS source;

-- A table id is never used twice, since the journal outlives its table.
CREATE TABLE ebb.format (version INTEGER NOT NULL, last_table_id BIGINT NOT NULL);
INSERT INTO ebb.format VALUES ({version}, 0);

-- status is 'applied' or 'held'. files and summary are JSON: an array of objects with source,
-- system, file, size, records and checksum; and the object that --json prints. source is the
-- sender whose rows it was about, if the script has a SENDER. Below, `system` holds the same.
-- id is random, and tells a run from the one with its number in another warehouse or in a restored
-- copy of this one.
CREATE TABLE ebb.runs (
    run BIGINT NOT NULL, started_at TIMESTAMP NOT NULL, status VARCHAR NOT NULL,
    user_name VARCHAR NOT NULL, command VARCHAR NOT NULL, script VARCHAR NOT NULL,
    token VARCHAR, files VARCHAR NOT NULL, summary VARCHAR NOT NULL, source VARCHAR,
    id VARCHAR NOT NULL);

-- The catalog: one JSON entry for each table, and each script's files and parameters.
CREATE TABLE ebb.catalog (table_id BIGINT NOT NULL, entry VARCHAR NOT NULL);
CREATE TABLE ebb.scripts (owner VARCHAR NOT NULL, entry VARCHAR NOT NULL);

-- The written part of ebb.journal, but for what is packed.
-- For a cascade, parent_table and parent_key name the row that
-- this one went or came back with. line is the line of the file named by cause.
CREATE TABLE ebb.entries (
    run BIGINT NOT NULL, table_id BIGINT NOT NULL, table_name {label} NOT NULL, system {label},
    key {key_type}, action {label} NOT NULL, reason {label}, effective_at TIMESTAMP, cause {label},
    line BIGINT, parent_table {label}, parent_key {label});

-- What the latest run that weighed a key had to say of it, where the journal has nothing.
-- verdict is 'spared' (reason: 'window', 'silent' or 'tracked'), 'frozen' (a change outside the
-- stability window was not applied) or 'kept out' (reason: 'listed' or 'cascade'; the row was
-- delivered, but is deleted or was never stored). evidence is the reason it would have gone for.
CREATE TABLE ebb.verdicts (
    table_id BIGINT NOT NULL, key VARCHAR NOT NULL, run BIGINT NOT NULL, verdict VARCHAR NOT NULL,
    reason VARCHAR, evidence VARCHAR, cause VARCHAR, system VARCHAR);

-- Remembered directives: the latest deletion time ordered for a key (as text, since a change
-- feed's may be a number), and when the row was last restored by hand. With an agency, the
-- deletion holds only against a row at that agency. superseded_as_of is the latest that was superseded.
CREATE TABLE ebb.directives (
    table_id BIGINT NOT NULL, key VARCHAR NOT NULL, deleted_as_of VARCHAR, restored_at TIMESTAMP,
    was_stored BOOLEAN NOT NULL, system VARCHAR, agency VARCHAR, superseded_as_of TIMESTAMP);

-- Parents that are deleted and have no row, so that their late children go too. For each set of
-- columns that children match (link), it holds a hash of the parent's values there.
CREATE TABLE ebb.graves (
    table_id BIGINT NOT NULL, key VARCHAR NOT NULL, link VARCHAR NOT NULL, hash VARCHAR NOT NULL,
    effective_at TIMESTAMP NOT NULL, system VARCHAR);

-- rights is a JSON array of names.
CREATE TABLE ebb.users (
    name VARCHAR NOT NULL, agency VARCHAR NOT NULL, source VARCHAR NOT NULL, rights VARCHAR NOT NULL);

-- kind is 'password' or 'token', and a user has at most one of each.
CREATE TABLE ebb.credentials (user_name VARCHAR NOT NULL, kind VARCHAR NOT NULL, hash VARCHAR NOT NULL);

-- What each source's HMIS exports have said of the system that sends them.
CREATE TABLE ebb.senders (
    source VARCHAR NOT NULL, implementation_id VARCHAR, source_id VARCHAR, hash_status VARCHAR);

-- The HMIS XML records that are folded into rows. part and whole are hashes of the record's ID and
-- its row's. floor is the row's date when CSV last wrote it. in_use: the row has this record's values.
CREATE TABLE ebb.xml_parts (
    system VARCHAR NOT NULL, kind VARCHAR NOT NULL, part VARCHAR NOT NULL, whole VARCHAR NOT NULL,
    updated TIMESTAMP, deleted TIMESTAMP, floor TIMESTAMP, in_use BOOLEAN NOT NULL,
    table_name VARCHAR NOT NULL);

-- Fingerprints of delivered records that FILTEREDBY turned away, so that they are not parsed again.
CREATE TABLE ebb.filtered (table_id BIGINT NOT NULL, print {print_type})
