/* libmicrohttpd's two callbacks. `server` is the Server. */
#pragma once

#include <microhttpd.h>

/* Called once for a request's headers, once for each piece of its body, and once at its end. */
enum MHD_Result http_receive(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *bytes,
                             size_t *length, void **state);

/* Called however the request has ended. */
void http_finish(void *unused, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode how);
