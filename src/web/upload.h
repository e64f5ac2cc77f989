/* Receiving an upload's files. They are written, as they come, into the folder of a job that is
 * queued only once the whole request is in. Whatever fails here has replied. */
#pragma once

#include "web/request.h"

bool upload_begin(Request *request);
/* `name` is the client's word, and may be NULL. */
bool upload_open_file(Request *request, const char *name);
void upload_write(Request *request, const char *bytes, size_t length);
/* Removes what has been received, unless it has been queued. */
void upload_abandon(Request *request);

/* "2 GB" */
const char *upload_size_text(Arena *arena, int64_t bytes);
