#include "engine/trino/address.h"

#include "engine/trino/tokens.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char SCHEME[] = "trino://";
static const char FORM[] = "trino://[USER@]HOST[:PORT]/CATALOG/SCHEMA";

bool trino_is_address(const char *db) {
    return strncasecmp(db, SCHEME, strlen(SCHEME)) == 0;
}

static const char *setting(Arena *arena, const char *name) {
    const char *value = getenv(name);
    return value && *value ? arena_string(arena, value) : NULL;
}

static const char *part(const Libcurl *lib, Arena *arena, CURLU *url, CURLUPart which,
                        unsigned flags) {
    char *text = NULL;
    const char *kept =
        lib->url_get(url, which, &text, flags) == CURLUE_OK ? arena_string(arena, text) : NULL;
    lib->free(text);
    return kept;
}

static const char *login_name(Arena *arena) {
    struct passwd entry, *found = NULL;
    char buffer[4096];
    getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
    return found ? arena_string(arena, found->pw_name) : "ebb";
}

/* These go into HTTP headers. */
static bool is_printable(const char *text) {
    while (text && *text >= ' ' && *text <= '~') {
        text++;
    }
    return !text || !*text;
}

static EbbStatus read_path(Arena *arena, const char *path, TrinoAddress *address, EbbError *error) {
    const char *slash = path && *path ? strchr(path + 1, '/') : NULL;
    if (!slash || slash == path + 1 || !slash[1] || strchr(slash + 1, '/')) {
        return FAIL_USAGE(error, "--db needs a catalog and a schema, as in %s", FORM);
    }
    address->catalog = trino_fold(arena, arena_copy(arena, path + 1, (size_t)(slash - path) - 1));
    address->schema = trino_fold(arena, slash + 1);
    if (!is_printable(address->catalog) || !trino_is_plain_name(address->schema)) {
        return FAIL_USAGE(error, "in --db, the catalog's name must be ASCII, and the schema's may "
                                 "have only letters, digits and _");
    }
    return EBB_OK;
}

static EbbStatus read_credentials(Arena *arena, TrinoAddress *address, EbbError *error) {
    address->password = setting(arena, "EBB_TRINO_PASSWORD");
    address->token = setting(arena, "EBB_TRINO_TOKEN");
    address->authority = setting(arena, "EBB_TRINO_CA");
    if (address->password && address->token) {
        return FAIL_USAGE(error, "EBB_TRINO_PASSWORD and EBB_TRINO_TOKEN are both set; unset one");
    }
    if (!address->user && !address->token) {
        address->user = login_name(arena);
    }
    if (!is_printable(address->user) || !is_printable(address->token)) {
        return FAIL_USAGE(error, "Trino's user name and EBB_TRINO_TOKEN must be printable ASCII");
    }
    return EBB_OK;
}

/* No message repeats the address, which may wrongly hold a password. */
static EbbStatus read_url(const Libcurl *lib, Arena *arena, CURLU *url, TrinoAddress *address,
                          EbbError *error) {
    if (part(lib, arena, url, CURLUPART_PASSWORD, 0)) {
        return FAIL_USAGE(error, "--db must not hold a password, since others can read a command "
                                 "line. Put it in EBB_TRINO_PASSWORD");
    }
    if (part(lib, arena, url, CURLUPART_QUERY, 0) || part(lib, arena, url, CURLUPART_FRAGMENT, 0)) {
        return FAIL_USAGE(error, "--db takes nothing after the schema: %s", FORM);
    }
    TRY(read_path(arena, part(lib, arena, url, CURLUPART_PATH, CURLU_URLDECODE), address, error));
    address->user = part(lib, arena, url, CURLUPART_USER, CURLU_URLDECODE);
    TRY(read_credentials(arena, address, error));
    const char *port = part(lib, arena, url, CURLUPART_PORT, 0);
    const bool secure = address->password || address->token || address->authority ||
                        (port && (strcmp(port, "443") == 0 || strcmp(port, "8443") == 0));
    const char *usual_port = secure ? "443" : "8080";
    address->origin =
        arena_format(arena, "%s://%s:%s", secure ? "https" : "http",
                     part(lib, arena, url, CURLUPART_HOST, 0), port ? port : usual_port);
    return arena_check(arena, error);
}

EbbStatus trino_address_read(const Libcurl *lib, Arena *arena, const char *db,
                             TrinoAddress *address, EbbError *error) {
    CURLU *url = lib->url();
    if (!url) {
        return FAIL_MEMORY(error);
    }
    const CURLUcode parsed = db[strlen(SCHEME)] == '/'
                                 ? CURLUE_NO_HOST
                                 : lib->url_set(url, CURLUPART_URL, db, CURLU_NON_SUPPORT_SCHEME);
    EbbStatus status;
    if (parsed == CURLUE_OK) {
        status = read_url(lib, arena, url, address, error);
    } else {
        status =
            FAIL_USAGE(error, "--db is not of the form %s: %s", FORM, lib->url_strerror(parsed));
    }
    lib->url_cleanup(url);
    return status;
}
