-- In these, t is the group as it is stored, r the totals of the rows removed from it, and a those of
-- the rows added. For each kind of column there is its new value, when that value is certain, and
-- when it shows that the group still has a row.

-- name: SQL_PLAIN
CASE WHEN a._ebb_here THEN a.{c} ELSE r.{c} END

-- name: SQL_SUM
CASE WHEN a.{c} IS NULL AND r.{c} IS NULL THEN t.{c}
     ELSE CAST(COALESCE(t.{c}, 0) - COALESCE(r.{c}, 0) + COALESCE(a.{c}, 0) AS {type}) END

-- name: SQL_SUM_CERTAIN
(a.{c} IS NOT NULL OR r.{c} IS NULL OR t.{c} <> r.{c})

-- name: SQL_SUM_ALIVE
t.{c} <> COALESCE(r.{c}, 0)

-- name: SQL_EXTREME
CASE WHEN t.{c} IS NULL OR a.{c} {beats} t.{c} THEN a.{c} ELSE t.{c} END

-- name: SQL_EXTREME_CERTAIN
(r.{c} IS NULL OR t.{c} {beats} r.{c} OR a.{c} {beats}= t.{c})

-- name: SQL_EXTREME_ALIVE
t.{c} {beats} r.{c}

-- name: SQL_TOTALS
SELECT {values}, COALESCE(({alive}) AND {certain}, FALSE) AS _ebb_certain
FROM (SELECT *, TRUE AS _ebb_here FROM ({added}) q) a
FULL JOIN (SELECT *, TRUE AS _ebb_here FROM ({removed}) q) r ON {key^a,r}
LEFT JOIN {table} t ON {same_group}

-- name: SQL_DOUBTFUL
SELECT {key} FROM {totals} WHERE NOT _ebb_certain

-- name: SQL_FRESH
(SELECT {columns} FROM {totals} WHERE _ebb_certain {recomputed})

-- name: SQL_STORED
(SELECT t.* FROM {table} t JOIN {totals} q ON {key^q,t})
