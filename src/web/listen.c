#include "web/listen.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char DEFAULT_ADDRESS[] = "127.0.0.1:8080";
enum { LOOPBACK_NETWORK = 127, HIGHEST_PORT = 65535 };

const char *listen_host_name(Arena *arena, const char *authority) {
    const char *bracket = authority[0] == '[' ? strchr(authority, ']') : NULL;
    return arena_copy(arena, authority,
                      bracket ? (size_t)(bracket - authority) + 1 : strcspn(authority, ":"));
}

static bool is_loopback(const struct addrinfo *address) {
    const struct sockaddr_in *four = (const void *)address->ai_addr;
    const struct sockaddr_in6 *six = (const void *)address->ai_addr;
    return address->ai_family == AF_INET ? ntohl(four->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK
                                         : IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
}

static bool is_every_address(const struct addrinfo *address) {
    const struct sockaddr_in *four = (const void *)address->ai_addr;
    const struct sockaddr_in6 *six = (const void *)address->ai_addr;
    return address->ai_family == AF_INET ? four->sin_addr.s_addr == htonl(INADDR_ANY)
                                         : IN6_IS_ADDR_UNSPECIFIED(&six->sin6_addr);
}

static EbbStatus choose_hosts(Server *server, const struct addrinfo *address, const char *name,
                              EbbError *error) {
    const EbbOptions *settings = server->settings;
    Arena *arena = &server->arena;
    if (!is_loopback(address) && !server->secure) {
        return FAIL_USAGE(error,
                          "other machines can reach %s, and passwords and records would travel in "
                          "the clear. Give --tls-cert and --tls-key, or --behind-proxy if a proxy "
                          "in front provides HTTPS",
                          name);
    }
    if (settings->hosts.count == 0 && (is_every_address(address) || settings->behind_proxy)) {
        return FAIL_USAGE(error,
                          "give the name that users will type, as in --host hmis.example.org");
    }
    EACH(host, settings->hosts) {
        LIST_ADD(arena, &server->hosts, listen_host_name(arena, *host));
    }
    if (!is_every_address(address)) {
        LIST_ADD(arena, &server->hosts, name);
    }
    if (is_loopback(address)) {
        LIST_ADD(arena, &server->hosts, "localhost");
    }
    return arena_check(arena, error);
}

static EbbStatus open_socket(const struct addrinfo *address, const char *wanted, int *listener,
                             char port[NI_MAXSERV], EbbError *error) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    const int on = 1;
    *listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener >= 0 && setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(*listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(*listener, SOMAXCONN) == 0 &&
        getsockname(*listener, (struct sockaddr *)&bound, &size) == 0 &&
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, port, NI_MAXSERV, NI_NUMERICSERV) ==
            0) {
        return EBB_OK;
    }
    error_set(error, "cannot listen on %s: %s. Name another address with --listen", wanted,
              strerror(errno));
    if (*listener >= 0) {
        close(*listener);
    }
    return EBB_FAILED;
}

static bool is_port(const char *text) {
    return *text && !text[strspn(text, "0123456789")] && strtol(text, NULL, 10) <= HIGHEST_PORT;
}

EbbStatus listen_open(Server *server, int *listener, const char **url, EbbError *error) {
    Arena *arena = &server->arena;
    const char *wanted = server->settings->listen ? server->settings->listen : DEFAULT_ADDRESS;
    const char *name = listen_host_name(arena, wanted), *rest = wanted + strlen(name);
    if (!*name || *rest != ':' || !is_port(rest + 1)) {
        return FAIL_USAGE(error, "--listen takes HOST:PORT, such as %s or [::1]:8080, not '%s'",
                          DEFAULT_ADDRESS, wanted);
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *address = NULL;
    const char *bare = name[0] == '[' ? arena_copy(arena, name + 1, strlen(name) - 2) : name;
    const int failure = getaddrinfo(bare, rest + 1, &hints, &address);
    if (failure) {
        return FAIL(error, "cannot listen on %s: %s", wanted, gai_strerror(failure));
    }
    char port[NI_MAXSERV];
    EbbStatus status = choose_hosts(server, address, name, error);
    if (status == EBB_OK) {
        status = open_socket(address, wanted, listener, port, error);
    }
    if (status == EBB_OK) {
        *url = arena_format(arena, "%s://%s:%s/", server->settings->tls_cert ? "https" : "http",
                            name, port);
    }
    freeaddrinfo(address);
    return status;
}
