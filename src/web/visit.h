/* A request's visit to the warehouse, which is open only for that long. */
#pragma once

#include "web/request.h"

/* It may reply, and need not. `options` are the reading's own, and it may add filters to them. */
typedef EbbStatus (*Visitor)(Request *request, const Reading *reading, EbbOptions *options,
                             void *context);

/* Calls `visitor` with a reading that is confined to what the user may see. False if there is a
 * reply: the visitor's, or that the warehouse is busy or failed. */
bool visit(Request *request, Visitor visitor, void *context);

/* Brings the accounts up to date, unless that would mean waiting for a run. Says whether they are.
 */
bool visit_accounts(Server *server);
