/* Offers a function that is written in C to SQL. */
#include "engine/duckdb/engine.h"

EbbStatus engine_duckdb_offer_scalar(const Engine *engine, const Scalar *scalar, EbbError *error) {
    duckdb_logical_type takes = duckdb_create_logical_type(scalar->takes);
    duckdb_logical_type gives = duckdb_create_logical_type(scalar->gives);
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, scalar->name);
    if (scalar->takes == DUCKDB_TYPE_ANY) {
        duckdb_scalar_function_set_varargs(function, takes);
    } else {
        duckdb_scalar_function_add_parameter(function, takes);
    }
    duckdb_scalar_function_set_return_type(function, gives);
    if (!scalar->pure) {
        duckdb_scalar_function_set_volatile(function);
    }
    duckdb_scalar_function_set_special_handling(function);
    duckdb_scalar_function_set_extra_info(function, scalar->context, NULL);
    duckdb_scalar_function_set_function(function, scalar->apply);
    const duckdb_state state = duckdb_register_scalar_function(engine->connection, function);
    duckdb_destroy_scalar_function(&function);
    duckdb_destroy_logical_type(&gives);
    duckdb_destroy_logical_type(&takes);
    return state == DuckDBSuccess ? EBB_OK
                                  : FAIL(error, "DuckDB refused the function %s", scalar->name);
}
