/* The PostgreSQL tables that a script's sources name. Those behind one connection are all read in
 * one read-only transaction, and so as they were at one moment. */
#pragma once

#include "intake/postgres/client.h"
#include "intake/snapshot.h"

typedef struct Remote {
    const Source *source;
    Postgres *server;
    bool owns_server;
    Sql sql;           /* for the server, with {relation} bound */
    const char *label; /* for messages and the journal */
    bool lockable;

    Columns columns;   /* named as the plan names them, and typed as the server does */
    Names fields;      /* for each column, its value in the row `t`, as the server's SQL */
    const char *shape; /* differs whenever the columns may have other meanings */
    bool has_rows;

    /* Where rows tell which transaction wrote them: the oldest transaction that this reading may
     * have missed, and what such numbers are good for (this table until its server restarts). */
    int64_t horizon;
    const char *era; /* NULL if they do not tell */
    bool sealed;     /* no row can appear in it except by being written */
} Remote;

typedef LIST(Remote) Remotes;

/* Close them even if this fails. The server's tables cannot be altered until then. */
EBB_CHECKED EbbStatus remotes_open(const EbbOptions *options, const Plan *plan, Arena *arena,
                                   Remotes *remotes, EbbError *error);
void remotes_close(Remotes remotes);

/* NULL for a source that is read from files. */
const Remote *remotes_find(Remotes remotes, const Source *source);

/* A condition that holds for every row `t` written since an earlier reading with this era and
 * horizon, whenever it was committed. NULL if the server cannot tell. */
const char *remote_written_since(const Remote *remote, const char *era, int64_t horizon);

typedef struct Selection {
    Names names, fields;
    const char *condition;
    bool partial; /* the table has rows, even if none meets the condition */
    bool quoted;  /* so that a row of nothing but spaces is not skipped as empty */
} Selection;

/* Fetches the selected rows, to be read as `source`, whose names are prefixed already. */
EBB_CHECKED EbbStatus remote_fetch(const Remote *remote, Selection selection, Delivery *delivery,
                                   const Source *source, const char *salt, Snapshot **snapshot);
