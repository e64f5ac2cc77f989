/* How a request starts a job. Whatever fails here has replied. */
#pragma once

#include "web/request.h"

/* Opens the request's `job`, for rows of `source`, or with NULL for shared ones. */
bool changing_open_job(Request *request, const char *source);
/* Queues it, and replies. A browser's job is always previewed first. */
void changing_submit_job(Request *request);

/* Whether the user may restore rows of `source`. Seeing another source is not enough. */
bool changing_may_restore(const Request *request, const char *source);
