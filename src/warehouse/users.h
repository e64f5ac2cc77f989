/* Users: people who load into a warehouse that is not theirs. Each has an agency, one source and
 * some rights. The owner, who has every right, is no user: a NULL one stands for the owner. */
#pragma once

#include "warehouse/warehouse.h"

#define DEFAULT_SOURCE "default"

typedef struct User {
    const char *name, *agency, *source;
    Names rights;
} User;

/* From a row that starts with the columns of ebb.users. */
User user_of_row(Arena *arena, Rows rows, size_t row);

/* Sets `user` to NULL if there is none of that name. */
EBB_CHECKED EbbStatus user_find(const Warehouse *warehouse, const char *name, const User **user);
/* Fails, saying that there is none. */
EBB_CHECKED EbbStatus user_unknown(const char *name, EbbError *error);

/* Who the options say is asking, and which sender's rows they are about. Fails for an unknown
 * user, or a source that is not the user's. */
EBB_CHECKED EbbStatus user_identify(const Warehouse *warehouse, const EbbOptions *options,
                                    const User **user, const char **sender);

bool user_may(const User *user, const char *right);
/* Fails unless the user has the right. `deed` completes "may not ...". */
EBB_CHECKED EbbStatus user_require(const User *user, const char *right, const char *deed,
                                   EbbError *error);
/* Whether the user may look at this sender's rows or, with NULL, at rows that are no one source's.
 */
bool user_sees(const User *user, const char *sender);
/* Fails unless the user's source is `sender`. Rows that have none are for those who see all. */
EBB_CHECKED EbbStatus user_require_source(const User *user, const char *sender, EbbError *error);
