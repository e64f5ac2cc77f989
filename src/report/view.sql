-- name: SQL_LATEST_RUNS
r.run IN (SELECT run FROM ebb.runs
          WHERE run < {before} AND ({source} IS NULL OR source = {source})
          ORDER BY run DESC LIMIT {count})
