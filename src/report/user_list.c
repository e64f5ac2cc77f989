/* `ebb user list`. */
#include "report/reading.h"
#include "report/user_list.sql.h"

static EbbStatus list(Reading *reading, const void *request) {
    (void)request;
    reading->output.report = true;
    return output_query(&reading->warehouse.sql, SQL_USERS, reading->output, NULL);
}

EbbStatus ebb_user_list(const EbbOptions *options, FILE *out, EbbError *error) {
    return reading_do(options, out, list, NULL, error);
}
