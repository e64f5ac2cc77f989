#include "run/portable.h"

#include "engine/engine.h"

/* The first of the import's clauses that need users, senders or lookups; or NULL. */
static const char *refused_clause(const Import *import) {
    const struct {
        bool used;
        const char *name;
    } clauses[] = {
        {import->sender.text, "SENDER"},     {import->agency.text, "AGENCY"},
        {import->own_right, "RIGHTS"},       {import->protected_if, "PROTECTEDIF"},
        {import->outdated_if, "OUTDATEDIF"}, {import->source.lenient, "LENIENT"},
        {import->source.fixed, "FIXED"},     {import->source.incidental.count, "INCIDENTAL"}};
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        if (clauses[i].used) {
            return clauses[i].name;
        }
    }
    return NULL;
}

static void check_import(const PlanTable *table, Problems *problems) {
    const Import *import = table->import;
    const char *clause = refused_clause(import);
    if (clause) {
        problems_add(problems, table->place,
                     "%s uses %s, which does not work on Trino; it needs a warehouse in a DuckDB "
                     "file.",
                     table->name, clause);
    }
    if (import->source.connection) {
        problems_add(
            problems, table->place,
            "%s uses POSTGRES, which does not work on Trino. Give Trino a catalog for that "
            "database, and name the table with TABLE['catalog.schema.name'].",
            table->name);
    }
    if (import->source.table && import->deleted_if && !import->lud.text) {
        problems_add(problems, table->place,
                     "%s needs a LUD for its DELETEDIF, since a table's rows have no order.",
                     table->name);
    }
}

void portable_check(const Plan *plan, const EbbOptions *options, Problems *problems) {
    if (!engine_is_remote(options)) {
        return;
    }
    EACH(table, plan->tables) {
        if (!engine_takes_name(options, (*table)->name)) {
            problems_add(problems, (*table)->place,
                         "On Trino, a table's name may have only the letters A to Z, digits and _. "
                         "Give %s another%s.",
                         (*table)->name, (*table)->import ? " with AS" : "");
        }
        if ((*table)->import) {
            check_import(*table, problems);
        }
    }
}

EbbStatus portable_require(const Plan *plan, const EbbOptions *options, Problems *problems,
                           EbbError *error) {
    portable_check(plan, options, problems);
    EACH(table, plan->tables) {
        const Import *import = (*table)->import;
        if (import && import->source.table && !engine_is_remote(options)) {
            problems_add(
                problems, (*table)->place,
                "%s is a TABLE in Trino, so the warehouse must be there too. Run with --db "
                "trino://HOST:PORT/CATALOG/SCHEMA.",
                (*table)->name);
        }
    }
    return problems_check(problems, error);
}
