#include "warehouse/users.h"

#include "warehouse/json.h"
#include "warehouse/users.sql.h"

#include <string.h>

User user_of_row(Arena *arena, Rows rows, size_t row) {
    json_t *holder = json_pack("{so*}", "rights", json_loads(rows_text(rows, row, 3), 0, NULL));
    const User user = {rows_text(rows, row, 0), rows_text(rows, row, 1), rows_text(rows, row, 2),
                       json_get_names(arena, holder, "rights")};
    json_decref(holder);
    return user;
}

EbbStatus user_find(const Warehouse *warehouse, const char *name, const User **user) {
    Sql sql = warehouse->sql;
    Rows rows;
    *user = NULL;
    sql_bind_text(&sql, "name", name);
    TRY(sql_rows(&sql, SQL_FIND, &rows));
    if (rows.count == 0) {
        return EBB_OK;
    }
    User *found = ARENA_NEW(sql.arena, User);
    if (!found) {
        return FAIL_MEMORY(sql.error);
    }
    *found = user_of_row(sql.arena, rows, 0);
    *user = found;
    return arena_check(sql.arena, sql.error);
}

EbbStatus user_unknown(const char *name, EbbError *error) {
    return FAIL(error, "there is no user named %s; `ebb user list` shows them", name);
}

EbbStatus user_identify(const Warehouse *warehouse, const EbbOptions *options, const User **user,
                        const char **sender) {
    const Sql *sql = &warehouse->sql;
    *user = NULL;
    if (options->user) {
        TRY(user_find(warehouse, options->user, user));
    }
    if (options->user && !*user) {
        return user_unknown(options->user, sql->error);
    }
    *sender = options->source ? arena_string(sql->arena, options->source)
              : *user         ? (*user)->source
                              : DEFAULT_SOURCE;
    return user_require_source(*user, *sender, sql->error);
}

bool user_may(const User *user, const char *right) {
    return !user || !right || names_have(user->rights, right);
}

EbbStatus user_require(const User *user, const char *right, const char *deed, EbbError *error) {
    return user_may(user, right)
               ? EBB_OK
               : FAIL(error, "%s may not %s: that needs the right `%s`", user->name, deed, right);
}

bool user_sees(const User *user, const char *sender) {
    return user_may(user, "see-all") || (sender && strcmp(user->source, sender) == 0);
}

EbbStatus user_require_source(const User *user, const char *sender, EbbError *error) {
    if (user && (sender ? strcmp(user->source, sender) != 0 : !user_sees(user, NULL))) {
        return FAIL(error, "%s may work only on the source %s%s%s", user->name, user->source,
                    sender ? ", not on " : "", sender ? sender : "");
    }
    return EBB_OK;
}
