/* A look at one file of a delivery, outside the run's own loading. */
#pragma once

#include "engine/sql.h"
#include "intake/snapshot.h"

/* Binds {name} to the records of the source's file. Close the snapshot even if this fails. */
EBB_CHECKED EbbStatus glance_open(Delivery *delivery, const Source *source, Sql *sql,
                                  const char *name, Snapshot **snapshot);

/* Keeps `query`'s rows as {name}. In it, {records} are those of the source's file. */
EBB_CHECKED EbbStatus glance_keep(Delivery *delivery, const Source *source, Sql *sql,
                                  const char *name, const char *query);
