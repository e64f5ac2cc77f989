/* Where the server listens, and the names that it answers to. */
#pragma once

#include "web/server.h"

/* Opens the socket that the option "listen" names, if that is safe, and sets the server's `hosts`.
 * `url` gets the address to open. */
EBB_CHECKED EbbStatus listen_open(Server *server, int *listener, const char **url, EbbError *error);

/* The name in "NAME", "NAME:PORT" or "[ADDRESS]:PORT", with any brackets. */
const char *listen_host_name(Arena *arena, const char *authority);
