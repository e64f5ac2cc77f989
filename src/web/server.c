/* `ebb serve`: checks the set-up, starts the queue and the listener, and waits to be stopped. */
#include "web/server.h"

#include "base/clock.h"
#include "report/reading.h"
#include "script/script.h"
#include "web/http.h"
#include "web/listen.h"
#include "web/visit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 256, IDLE_CONNECTION_SECONDS = 60, CONNECTION_BYTES = 256 * 1024 };
enum { LONGEST_PEM = 1024 * 1024 };
static const int64_t DEFAULT_UPLOAD_LIMIT = 2000000000;
static const double STOP_CHECK_SECONDS = 0.05, LOOK_SECONDS = 60;
static const char TLS_VERSIONS[] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";

static EbbStatus read_pem(Arena *arena, const char *path, char **text, EbbError *error) {
    *text = arena_alloc(arena, LONGEST_PEM + 1, 1);
    FILE *file = *text ? fopen(path, "re") : NULL;
    if (!file) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    const size_t length = fread(*text, 1, LONGEST_PEM, file);
    fclose(file);
    return length > 0 ? EBB_OK : FAIL(error, "%s is empty, or is not a file", path);
}

static EbbStatus study_script(Server *server, EbbError *error) {
    server->replaces = !server->script;
    if (!server->script) {
        return EBB_OK;
    }
    Problems problems = {.arena = &server->arena};
    Plan plan;
    TRY(script_load(server->script, (Names){0}, &problems, &plan, error));
    server->shared = work_is_shared(&plan);
    EACH(table, plan.tables) {
        server->replaces = server->replaces || ((*table)->import && (*table)->import->replaces);
    }
    return EBB_OK;
}

static EbbStatus read_accounts(Reading *reading, const void *request) {
    Accounts *const *accounts = request;
    return accounts_follow(*accounts, &reading->warehouse);
}

static EbbStatus check_accounts(Server *server, EbbError *error) {
    Accounts *accounts = &server->accounts;
    if (engine_exists(server->settings)) {
        TRY(reading_do(server->settings, server->log, read_accounts, &accounts, error));
    }
    return accounts->list.count > 0
               ? EBB_OK
               : FAIL(error,
                      "nobody can sign in to %s, and there is no default account. Make one with "
                      "`ebb user add NAME --agency ID`, then `ebb user password NAME`",
                      server->settings->db);
}

static EbbStatus start_daemon(Server *server, int listener, struct MHD_Daemon **daemon,
                              EbbError *error) {
    const EbbOptions *settings = server->settings;
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, NULL},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, NULL},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)TLS_VERSIONS},
                                   {MHD_OPTION_END, 0, NULL}};
    if (settings->tls_cert) {
        char *certificate = NULL, *key = NULL;
        TRY(read_pem(&server->arena, settings->tls_cert, &certificate, error));
        TRY(read_pem(&server->arena, settings->tls_key, &key, error));
        tls[0].ptr_value = certificate;
        tls[1].ptr_value = key;
    }
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                           MHD_USE_ITC | (settings->tls_cert ? MHD_USE_TLS : 0);
    *daemon = MHD_start_daemon(flags, 0, NULL, NULL, http_receive, server, MHD_OPTION_LISTEN_SOCKET,
                               listener, MHD_OPTION_NOTIFY_COMPLETED, http_finish, NULL,
                               MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                               MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_CONNECTION_SECONDS,
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
                               MHD_OPTION_ARRAY, settings->tls_cert ? tls : &tls[COUNT_OF(tls) - 1],
                               MHD_OPTION_END);
    if (!*daemon && settings->tls_cert) {
        return FAIL(error, "cannot use TLS: %s and %s must be a certificate and its key, as PEM",
                    settings->tls_cert, settings->tls_key);
    }
    return *daemon ? EBB_OK : FAIL(error, "cannot start the server: %s", strerror(errno));
}

/* A server that nobody uses must learn of an erasure too. */
static void wait_for_stop(Server *server, EbbError *error) {
    double looked = clock_seconds();
    while (options_progress(server->settings, "", -1, error) == EBB_OK) {
        clock_sleep(STOP_CHECK_SECONDS);
        if (clock_seconds() - looked >= LOOK_SECONDS) {
            visit_accounts(server);
            looked = clock_seconds();
        }
    }
}

static EbbStatus serve(Server *server, int listener, const char *url, struct MHD_Daemon **daemon,
                       EbbError *error) {
    const EbbOptions *settings = server->settings;
    TRY(study_script(server, error));
    TRY(check_accounts(server, error));
    TRY(depot_open(&server->depot, &server->arena, settings, error));
    TRY(jobs_start(&server->jobs, error));
    TRY(start_daemon(server, listener, daemon, error));
    const char *line = arena_format(&server->arena, "Listening on %s\n", url);
    TRY(output_text(output_for(settings, server->log), line, error));
    wait_for_stop(server, error);
    return EBB_OK;
}

static void set_up(Server *server, const EbbOptions *settings, const char *script, FILE *log) {
    server->settings = settings;
    server->options = (EbbOptions){
        .db = settings->db, .threads = settings->threads, .memory_limit = settings->memory_limit};
    server->log = log;
    server->script = script;
    server->secure = settings->tls_cert || settings->behind_proxy;
    server->upload_limit = settings->max_upload ? settings->max_upload : DEFAULT_UPLOAD_LIMIT;
    credential_random(server->key);
    server->turns = (Turns)TURNS_INITIALIZER;
    server->accounts = (Accounts){.mutex = PTHREAD_MUTEX_INITIALIZER, .db = settings->db};
    server->sessions = (Sessions){.mutex = PTHREAD_MUTEX_INITIALIZER};
    server->jobs = (Jobs){.options = &server->options,
                          .depot = &server->depot,
                          .turns = &server->turns,
                          .accounts = &server->accounts};
    pthread_mutex_init(&server->signing_in, NULL);
}

EbbStatus ebb_serve(const EbbOptions *options, const char *script, FILE *log, EbbError *error) {
    if (!options->tls_cert != !options->tls_key) {
        return FAIL_USAGE(error, "--tls-cert and --tls-key go together");
    }
    TRY(engine_require_file(options, "ebb serve", error));
    TRY(credentials_start(error));
    Server *server = calloc(1, sizeof *server);
    if (!server) {
        return FAIL_MEMORY(error);
    }
    set_up(server, options, script, log);
    struct MHD_Daemon *daemon = NULL;
    const char *url = NULL;
    int listener = -1;
    EbbStatus status = listen_open(server, &listener, &url, error);
    if (status == EBB_OK) {
        status = serve(server, listener, url, &daemon, error);
        jobs_stop(&server->jobs);
        if (daemon) {
            MHD_stop_daemon(daemon);
        } else {
            close(listener);
        }
    }
    jobs_free(&server->jobs);
    depot_close(&server->depot);
    sessions_free(&server->sessions);
    accounts_free(&server->accounts);
    arena_free(&server->arena);
    free(server);
    return status;
}
