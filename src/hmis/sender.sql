-- name: SQL_BOUND
SELECT implementation_id, source_id, hash_status FROM ebb.senders WHERE source = {source}

-- name: SQL_BIND
DELETE FROM ebb.senders WHERE source = {source};
INSERT INTO ebb.senders VALUES ({source}, {implementation_id}, {source_id}, {hash_status})
