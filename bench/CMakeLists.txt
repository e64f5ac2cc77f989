add_executable(bench_sql bench_sql.c)
target_link_libraries(bench_sql PRIVATE DuckDB::DuckDB)
