/* The checks that stand before every handler. Each replies if it refuses. The API knows its user by
 * a token and a page by a cookie, never the other way round. */
#pragma once

#include "web/request.h"

/* From the headers alone: the host, the origin, the route, the user and the route's right. */
bool vet_request(Request *request);

/* That a browser's POST has its CSRF token among the fields received so far. */
bool vet_form(Request *request);

/* That each parameter and field is text. One cut short at a NUL could name another record. */
bool vet_text(Request *request);

/* Sets the user again, from the accounts as they now are, and checks the route's right. */
bool vet_user(Request *request);
