#include "deletion/candidates.h"

#include "deletion/candidates.sql.h"

static void bind_doomed(Load *load) {
    sql_bind_query(&load->sql, "doomed", "SELECT * FROM {candidates} c WHERE _ebb_spared IS NULL");
}

void candidates_bind_returning(Load *load) {
    sql_bind_query(&load->sql, "returning",
                   "SELECT * FROM {changes} c WHERE _ebb_back IS NOT NULL");
}

static void bind_evidence(Load *load, Evidence evidence) {
    Sql *sql = &load->sql;
    sql_bind_text(sql, "reason", evidence.reason);
    sql_bind_number(sql, "round", ++load->rounds);
    sql_bind_template(sql, "gate", evidence.gate ? evidence.gate : "NULL");
    sql_bind_query(sql, "evidence", evidence.query);
}

void candidates_cause(Load *load, const char *cause) {
    sql_bind_template(&load->sql, "cause", cause);
    sql_bind_template(&load->sql, "plainly", SQL_PLAINLY);
}

void candidates_bind(Load *load) {
    Sql *sql = &load->sql;
    sql_bind_template(sql, "subject", SQL_SUBJECT);
    sql_bind(sql, "standing", "(t._ebb_was <> 'dead' OR t._ebb_back IS NOT NULL)");
    sql_bind_query(sql, "doomed", "SELECT {key|@||1} FROM {table} WHERE FALSE");
    candidates_cause(load, "NULL");
    bind_evidence(load, (Evidence){.query = SQL_NO_EVIDENCE});
    sql_bind_query(sql, "candidates", SQL_CANDIDATES);
    bind_doomed(load);
}

EbbStatus candidates_add(Load *load, Evidence evidence, int64_t *added) {
    bind_evidence(load, evidence);
    TRY(problems_check(load->batch->problems, load->sql.error));
    const int64_t before = load->candidates.rows;
    TRY(load_add(load, &load->candidates, SQL_CANDIDATES, added));
    if (load->candidates.rows > before) {
        load->last_fruitful_round = load->rounds;
    }
    bind_doomed(load);
    return EBB_OK;
}

static void bind_among(Load *load, const char *name, const char *rows, const char *condition,
                       const char *query) {
    Sql *sql = &load->sql;
    sql_bind_query(sql, "subjects",
                   arena_format(sql->arena, "SELECT * FROM %s t WHERE %s", rows, condition));
    sql_bind_query(sql, name, query);
}

EbbStatus candidates_add_among(Load *load, Subjects subjects, Evidence evidence, int64_t *added) {
    static const char *const stored[] = {[SUBJECTS_ALL] =
                                             "NOT _ebb_dead OR _ebb_reason = 'cascade'",
                                         [SUBJECTS_STANDING] = "NOT _ebb_dead",
                                         [SUBJECTS_ARRIVING] = "FALSE"};
    static const char *const changed[] = {
        [SUBJECTS_ALL] = "{standing} OR _ebb_reason = 'cascade'",
        [SUBJECTS_STANDING] = "{standing}",
        [SUBJECTS_ARRIVING] = "{standing} AND (_ebb_was <> 'live' OR _ebb_verdict <> 'same')"};
    bind_among(load, "among_stored", "{rows}", stored[subjects], evidence.query);
    bind_among(load, "among_changes", "{changes}", changed[subjects], evidence.query);
    evidence.query = load->changes.rows == 0         ? "SELECT * FROM {among_stored} t"
                     : subjects == SUBJECTS_ARRIVING ? "SELECT * FROM {among_changes} t"
                                                     : SQL_STORED_AND_CHANGED;
    return candidates_add(load, evidence, added);
}

const char *candidates_everyone(const Load *load) {
    Sql sql = load->sql;
    sql_bind_query(&sql, "everyone",
                   load->table->key.count ? SQL_EVERYONE : "SELECT * FROM {kept}");
    return sql_fill(&sql, "{everyone}");
}

const char *candidates_survivors(const Load *load) {
    Sql sql = load->sql;
    sql_bind(&sql, "everyone", candidates_everyone(load));
    sql_bind_query(&sql, "survivors", SQL_SURVIVORS);
    return sql_fill(&sql, load->table->key.count ? "{survivors}" : "{everyone}");
}
