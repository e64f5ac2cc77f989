-- The first erasure makes these tables. A row of ebb.erased stands for an erased key (`lasting`),
-- or for the values by which children name a parent that is kept out. `link` names those columns,
-- and is empty for the key. Tables go by name, so that the hashes outlast a table's removal.

-- name: SQL_CREATE
CREATE TABLE ebb.erased (
    table_name VARCHAR NOT NULL, link VARCHAR NOT NULL, hash VARCHAR NOT NULL,
    lasting BOOLEAN NOT NULL);
CREATE TABLE ebb.erased_secret (secret VARCHAR NOT NULL);
INSERT INTO ebb.erased_secret VALUES ({secret})

-- name: SQL_SECRET
(SELECT secret FROM ebb.erased_secret)

-- name: SQL_HASHES
SELECT hash FROM ebb.erased
WHERE table_name = lower({hashed_table}) AND link = lower({link}) AND (lasting OR NOT {lasting})

-- name: SQL_REMEMBER
INSERT INTO ebb.erased
SELECT lower({hashed_table}), lower({link}), hash, {lasting}
FROM (SELECT DISTINCT {hash} AS hash FROM {hashed_rows} t) h
WHERE hash IS NOT NULL AND hash NOT IN {hashes}

-- name: SQL_HOLDS
SELECT count(*) FROM {hashes} h WHERE hash = {hash}

-- name: SQL_COUNT
SELECT count(*), count(*) FILTER (WHERE NOT lasting) FROM ebb.erased
WHERE table_name = lower({table_name})

-- name: SQL_BARRED
SELECT * FROM {records} t WHERE {tests}

-- A record that the table holds already is left alone, since the fast path would never see it.

-- name: SQL_BARRED_UNLESS_HELD
SELECT * FROM {barred} b
WHERE _ebb_print NOT IN (SELECT _ebb_print FROM {held} h
                         WHERE _ebb_print IN (SELECT _ebb_print FROM {barred} b))

-- A row that was kept out only for its parent may come under another, and its children with it.

-- name: SQL_LIFT
DELETE FROM ebb.erased
WHERE table_name = lower({hashed_table}) AND link = lower({link}) AND NOT lasting
  AND hash IN (SELECT {hash} FROM {records} t
               WHERE _ebb_print NOT IN (SELECT _ebb_print FROM {barred} b))

-- name: SQL_FORGET_PARTS
DELETE FROM ebb.xml_parts
WHERE table_name = {table_name} {of_sender} AND whole IN (SELECT {whole} FROM {hashed_rows} t)
