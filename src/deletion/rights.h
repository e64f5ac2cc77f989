/* The gates that depend on which row it is and who is asking: PROTECTEDIF and RIGHTS. */
#pragma once

#include "change/load.h"

/* SQL for why the row `t` may not be deleted: 'protected', 'denied' or NULL. NULL if any may. */
const char *rights_bar(const Load *load);

/* A condition that the user has the right to delete the row `alias` where it is. */
const char *rights_allow(const Load *load, const char *alias);

/* SQL for the text that tells the user which right a denied deletion needs. */
const char *rights_note(const Load *load);

/* Notes in {ignored} the rows that these gates spared from a scope, and nothing else deletes. */
EBB_CHECKED EbbStatus rights_report(Load *load);
