/* Keeping passwords out of messages. */
#pragma once

#include "base/arena.h"

/* Whether `text` is a connection as libpq takes them, a URI or settings, and not a mere name. */
bool secret_is_connection(const char *text);

/* Overwrites with asterisks whatever looks like the password of a connection: what stands between
 * the user and the last @ of a URI, and the value of password=. Its length stays the same. */
void secret_hide(char *text);
/* The same on a copy. */
const char *secret_hidden(Arena *arena, const char *text);
