#include "engine/trino/curl.h"

#include <dlfcn.h>

EbbStatus libcurl_load(Libcurl *lib, EbbError *error) {
    /* Never unloaded: the libraries beneath it leave handlers behind. */
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_NODELETE);
    bool whole = library != NULL;
#define FIND(name)                                                                                 \
    whole = whole && (lib->name = (__typeof__(lib->name))dlsym(library, "curl_" #name));
    LIBCURL_FUNCTIONS(FIND)
#undef FIND
    return whole ? EBB_OK
                 : FAIL(error,
                        "Trino needs libcurl 7.80 or later (Debian's libcurl4); install it: %s",
                        dlerror());
}
