/* libcurl's functions. The library is loaded only for a warehouse in Trino, since it and those
 * beneath it would add nearly half to the time that every command takes to start. */
#pragma once

#include "base/error.h"

#include <curl/curl.h>

/* clang-format off */
#define LIBCURL_FUNCTIONS(X) \
    X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror) X(easy_cleanup) \
    X(slist_append) X(slist_free_all) X(url) X(url_set) X(url_get) X(url_strerror) X(url_cleanup) \
    X(free)
/* clang-format on */

typedef struct Libcurl {
#define MEMBER(name) __typeof__(curl_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBCURL_FUNCTIONS(MEMBER)
#undef MEMBER
} Libcurl;

EBB_CHECKED EbbStatus libcurl_load(Libcurl *lib, EbbError *error);
