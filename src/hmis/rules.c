/* The rules are files.hrf and rules.hrf, joined when ebb is built. An owner's script reads them in
 * place of a sources.hrf. */
#include "hmis/rules.h"

#include "base/path.h"
#include "hmis/rules.hrf.h"
#include "script/script.h"

#include <errno.h>
#include <string.h>

static const ScriptFile RULES = {"sources.hrf", "(ebb hmis script)", HMIS_RULES};
static const ScriptFile NO_SCRIPT = {"none", "(no script)", ""};

/* An earlier ebb may have kept other rules. */
static ScriptFiles over_rules(Arena *arena, ScriptFiles kept) {
    ScriptFiles files = {0};
    LIST_ADD(arena, &files, kept.count ? kept.items[0] : &NO_SCRIPT);
    LIST_ADD(arena, &files, &RULES);
    for (size_t i = 2; i < kept.count; i++) {
        LIST_ADD(arena, &files, kept.items[i]);
    }
    return files;
}

EbbStatus rules_parse(Problems *problems, Plan *plan, EbbError *error) {
    return script_parse(over_rules(problems->arena, (ScriptFiles){0}), (Names){0}, problems, plan,
                        error);
}

EbbStatus rules_plan(Run *run, ScriptFiles kept, Names params) {
    const Sql *sql = &run->batch.sql;
    const char *script = run->batch.options->script;
    if (script && strcmp(path_base(script), RULES.name) == 0) {
        return FAIL_USAGE(sql->error, "the name %s stands for the HMIS rules; rename %s",
                          RULES.name, script);
    }
    return script ? script_load_over(&RULES, script, params, &run->problems, &run->plan, sql->error)
                  : script_parse(over_rules(sql->arena, kept), params, &run->problems, &run->plan,
                                 sql->error);
}

const Source *rules_source(const Plan *plan, const char *name) {
    EACH(table, plan->tables) {
        if ((*table)->import && name_equal((*table)->name, name)) {
            return &(*table)->import->source;
        }
    }
    return NULL;
}

EbbStatus ebb_hmis_script(FILE *out, EbbError *error) {
    if (fputs(HMIS_RULES, out) < 0 || fflush(out) != 0) {
        return FAIL(error, "cannot write the output: %s", strerror(errno));
    }
    return EBB_OK;
}
