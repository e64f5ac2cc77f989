/* `ebb user add`, `change` and `remove`. Each is one transaction, and no run. */
#include "base/text.h"
#include "hmis/rules.h"
#include "hmis/user_edit.sql.h"
#include "warehouse/journal.h"
#include "warehouse/json.h"

#include <string.h>

enum { LONGEST_NAME = 100 };

/* Those that ebb itself asks for. The scripts' RIGHTS clauses name the others. */
static const char *const GENERAL_RIGHTS[] = {"restore", "approve", "see-all"};

typedef struct Edit {
    const EbbOptions *options;
    const char *name;
    Warehouse warehouse;
    const User *user; /* as stored; NULL if there is none of that name */
} Edit;

static void add_rights_of(Arena *arena, const Plan *plan, Names *rights) {
    EACH(table, plan->tables) {
        const Import *import = (*table)->import;
        if (import) {
            *rights = names_union(arena, *rights, names_of(arena, import->own_right));
            *rights = names_union(arena, *rights, names_of(arena, import->other_right));
        }
    }
}

static EbbStatus find_known_rights(const Warehouse *warehouse, Names *rights) {
    const Sql *sql = &warehouse->sql;
    Problems problems = {.arena = sql->arena};
    Plan plan;
    Rows owners;
    TRY(rules_parse(&problems, &plan, sql->error));
    add_rights_of(sql->arena, &plan, rights);
    TRY(sql_rows(sql, SQL_OWNERS, &owners));
    for (size_t i = 0; i < owners.count; i++) {
        TRY(warehouse_load_script(warehouse, rows_text(owners, i, 0), &plan));
        add_rights_of(sql->arena, &plan, rights);
    }
    for (size_t i = 0; i < COUNT_OF(GENERAL_RIGHTS); i++) {
        *rights = names_union(sql->arena, *rights, names_of(sql->arena, GENERAL_RIGHTS[i]));
    }
    return EBB_OK;
}

/* Those of --rights, each once and in its proper spelling. */
static EbbStatus read_rights(const Edit *edit, Names *rights) {
    const Sql *sql = &edit->warehouse.sql;
    const Names given = edit->options->rights;
    Names known = {0};
    *rights = (Names){0};
    if (given.count == 1 && name_equal(given.items[0], "none")) {
        return EBB_OK;
    }
    TRY(find_known_rights(&edit->warehouse, &known));
    EACH(right, given) {
        if (!names_have(known, *right)) {
            return FAIL_USAGE(sql->error, "there is no right '%s'.%s The rights are %s",
                              text_excerpt(sql->arena, *right, strlen(*right)),
                              names_suggest(sql->arena, known, *right),
                              names_join(sql->arena, known, ", "));
        }
    }
    *rights = names_without(sql->arena, known, names_without(sql->arena, known, given));
    return EBB_OK;
}

/* Runs `statement` on `user` as the options change it. */
static EbbStatus store(const Edit *edit, User user, const char *statement) {
    const EbbOptions *options = edit->options;
    Sql sql = edit->warehouse.sql;
    if (options->rights.count) {
        TRY(read_rights(edit, &user.rights));
    }
    sql_bind_text(&sql, "name", user.name);
    sql_bind_text(&sql, "agency", options->agency ? options->agency : user.agency);
    sql_bind_text(&sql, "source", options->source ? options->source : user.source);
    sql_bind_text(&sql, "rights", json_finish(sql.arena, json_names(sql.arena, user.rights)));
    return sql_run(&sql, statement);
}

static bool is_fit_name(const char *name) {
    const size_t length = strlen(name);
    bool fit = length && length <= LONGEST_NAME && name[0] != ' ' && name[length - 1] != ' ';
    for (; *name; name++) {
        fit = fit && (unsigned char)*name >= ' ' && *name != '\x7F';
    }
    return fit;
}

static EbbStatus add(const Edit *edit) {
    if (edit->user) {
        return FAIL(edit->warehouse.sql.error,
                    "there is a user named %s already; `ebb user change` changes one",
                    edit->user->name);
    }
    return store(edit, (User){.name = edit->name, .source = DEFAULT_SOURCE}, SQL_ADD);
}

static EbbStatus change(const Edit *edit) {
    return edit->user ? store(edit, *edit->user, SQL_CHANGE)
                      : user_unknown(edit->name, edit->warehouse.sql.error);
}

static EbbStatus discard(const Edit *edit) {
    return edit->user ? store(edit, *edit->user, SQL_REMOVE)
                      : user_unknown(edit->name, edit->warehouse.sql.error);
}

static EbbStatus transact(Edit *edit, EbbStatus (*work)(const Edit *), Arena *arena,
                          EbbError *error) {
    Warehouse *warehouse = &edit->warehouse;
    TRY(engine_require_file(edit->options, "ebb user", error));
    TRY(warehouse_open(warehouse, edit->options, ENGINE_WRITE, arena, error));
    TRY(user_find(warehouse, edit->name, &edit->user));
    TRY(work(edit));
    TRY(warehouse->journal_stale ? journal_define(warehouse) : EBB_OK);
    return engine_commit(warehouse->sql.engine, error);
}

static EbbStatus perform(const EbbOptions *options, const char *name,
                         EbbStatus (*work)(const Edit *), EbbError *error) {
    Arena arena = {0};
    EbbOptions own = *options;
    own.many_columns = true;
    Edit edit = {.options = &own, .name = name};
    const EbbStatus status = transact(&edit, work, &arena, error);
    warehouse_close(&edit.warehouse);
    arena_free(&arena);
    return status;
}

EbbStatus ebb_user_add(const EbbOptions *options, const char *name, EbbError *error) {
    if (!is_fit_name(name)) {
        return FAIL_USAGE(error,
                          "a user's name has 1 to %d bytes, no control character, and no space at "
                          "either end",
                          LONGEST_NAME);
    }
    if (!options->agency) {
        return FAIL_USAGE(error, "a user needs --agency, the OrganizationID of the user's agency");
    }
    return perform(options, name, add, error);
}

EbbStatus ebb_user_change(const EbbOptions *options, const char *name, EbbError *error) {
    if (!options->agency && !options->source && options->rights.count == 0) {
        return FAIL_USAGE(error, "say what to change with --agency, --source or --rights");
    }
    return perform(options, name, change, error);
}

EbbStatus ebb_user_remove(const EbbOptions *options, const char *name, EbbError *error) {
    return perform(options, name, discard, error);
}
