#include "deletion/absent.h"

#include "deletion/candidates.h"
#include "deletion/gates.h"

EbbStatus absent_find(Load *load) {
    Sql *sql = &load->sql;
    if (!load->import->snapshot || !load_speaks(load) || load->fresh || load->malformed) {
        sql_bind_query(sql, "absent", "SELECT * FROM {met} t WHERE FALSE");
        return EBB_OK;
    }
    const char *gate = gates_absence(load);
    sql_bind_template(sql, "gate", gate ? gate : "CAST(NULL AS VARCHAR)");
    sql_bind_template(sql, "lacking", load->merged ? "{unheld}" : "{undelivered}");
    sql_bind_query(sql, "lacking",
                   "SELECT * FROM {lacking} t WHERE NOT _ebb_dead OR _ebb_reason = 'cascade'");
    sql_bind_query(sql, "absent", "SELECT * FROM {lacking} t WHERE {gate} IS NULL");
    candidates_cause(load, "{delivery}");
    const Evidence evidence = {
        .reason = "absent",
        .query = "SELECT {subject}, {plainly} FROM {lacking} t",
        .gate = load->import->deletes_absent ? "{gate}" : "coalesce({gate}, 'tracked')"};
    return candidates_add(load, evidence, NULL);
}
