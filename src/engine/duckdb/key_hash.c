#include "engine/key_hash.h"

const char *key_hash(const Sql *sql) {
    return sql_fill(
        sql,
        "CAST(CASE WHEN {key|t.@ IS NULL| OR } THEN 0 ELSE hash({key|t.@}, 1) END AS UHUGEINT)");
}

const char *key_hash_of_values(const Sql *sql) {
    return sql_fill(sql, "hash({values|t.@,| } 1)");
}
