-- A source gets this table when it first needs it. It has a row for each version and each of the
-- source's links. `holder` is the system of the removed row, and `system` the sender.

-- name: SQL_CREATE
CREATE TABLE {passed} (
    key VARCHAR NOT NULL, system VARCHAR, holder VARCHAR, version VARCHAR NOT NULL,
    link VARCHAR NOT NULL, hash VARCHAR)

-- A snapshot without the key lets go of the removed row.

-- name: SQL_RELEASE
DELETE FROM {passed}
WHERE key IN (SELECT key FROM (SELECT key, holder AS _ebb_system FROM {passed}) t
              WHERE {speaks}
                AND key || ' ' || coalesce(_ebb_system, '')
                    NOT IN (SELECT {key#s} || ' ' || coalesce(_ebb_system, '') FROM {staged} s
                            WHERE {key|s.@ IS NOT NULL| AND })) {of_sender}

-- name: SQL_COUNT
SELECT count(*) FROM {passed} WHERE TRUE {of_sender}

-- name: SQL_IS_PASSED_OVER
(t._ebb_was = 'none' AND {version_hash} || {key#t} IN (SELECT version || key FROM {passed} WHERE TRUE {of_sender}))

-- name: SQL_EVIDENCE
SELECT {subject}, n._ebb_at, n._ebb_cause, NULL AS _ebb_line, NULL AS _ebb_parent_table,
       NULL AS _ebb_parent_key
FROM {changes} t
JOIN (SELECT key, version, min(_ebb_at) AS _ebb_at, min(_ebb_cause) AS _ebb_cause
      FROM {passed} r JOIN {named} n ON n.hash = r.hash
      WHERE link = {our_link} {of_sender} GROUP BY key, version) n
  ON n.key = {key#t} AND n.version = {version_hash}
WHERE t._ebb_was = 'none'

-- name: SQL_FORGET_STORED
DELETE FROM {passed} WHERE key IN (SELECT {key#o} FROM {outcome} o WHERE _ebb_write) {of_sender}

-- name: SQL_REMOVED
SELECT {key}, _ebb_system FROM {outcome} o
WHERE _ebb_action = 'deleted' AND _ebb_why IN ('listed', 'cascade')

-- name: SQL_SENT
SELECT * FROM {key&delivered,removed} t WHERE NOT {is_directive}

-- A delivery that holds the version that stood is judged by it again. So is one with the same links.

-- name: SQL_LOSERS
SELECT {key#t} AS key, r._ebb_system AS holder, {version_hash} AS version, {link_hashes}
FROM {sent_versions} t JOIN {holder!removed,taken} r ON {key=t,r}
JOIN {key&everyone,removed} stood ON {key=t,stood}
WHERE NOT {linking~t,stood}

-- name: SQL_REMEMBER
INSERT INTO {passed}
SELECT DISTINCT key, CAST({sender_name} AS VARCHAR), holder, version, {our_link}, {link_hash} FROM {losers} l
