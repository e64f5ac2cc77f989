/* bench_sql DATABASE SQL: runs the statements on the DuckDB library that ebb links, and prints the
 * last one's rows. It is the whole of each peer in the benchmarks, and it makes their data. */
#include <duckdb.h>
#include <stdio.h>
#include <stdlib.h>

static void print_rows(duckdb_result *result) {
    const idx_t columns = duckdb_column_count(result);
    for (idx_t row = 0; row < duckdb_row_count(result); row++) {
        for (idx_t column = 0; column < columns; column++) {
            char *text = duckdb_value_varchar(result, column, row);
            printf("%s%c", text ? text : "", column + 1 < columns ? '\t' : '\n');
            duckdb_free(text);
        }
    }
}

static int run(duckdb_database database, const char *sql) {
    duckdb_connection connection;
    if (duckdb_connect(database, &connection) == DuckDBError) {
        fputs("bench_sql: cannot connect\n", stderr);
        return EXIT_FAILURE;
    }
    duckdb_result result;
    const bool failed = duckdb_query(connection, sql, &result) == DuckDBError;
    if (failed) {
        fprintf(stderr, "bench_sql: %s\n", duckdb_result_error(&result));
    } else {
        print_rows(&result);
    }
    duckdb_destroy_result(&result);
    duckdb_disconnect(&connection);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_sql DATABASE SQL\n", stderr);
        return 2;
    }
    duckdb_database database;
    char *error = NULL;
    if (duckdb_open_ext(argv[1], &database, NULL, &error) == DuckDBError) {
        fprintf(stderr, "bench_sql: %s\n", error);
        duckdb_free(error);
        return EXIT_FAILURE;
    }
    const int status = run(database, argv[2]);
    duckdb_close(&database);
    return status;
}
