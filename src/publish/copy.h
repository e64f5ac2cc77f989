/* One public dataset's copy in PostgreSQL: what publish.c, copy_shape.c and copy_rows.c share. */
#pragma once

#include "intake/postgres/client.h"
#include "warehouse/warehouse.h"

typedef struct Copy {
    Postgres *server;
    const Warehouse *warehouse;
    const Table *table;
    const char *name; /* of the copy */
    Columns columns;  /* as users see them */
    Names key;        /* empty also where some part of it is internal */

    Sql here;  /* the warehouse: the table is bound, with {rows} and the visible {columns} */
    Sql there; /* the server: {schema}, {copy}, {name} (text), {columns}, {key} and {values} */

    enum {
        COPY_FILL,    /* the copy is empty, and has no key constraint yet */
        COPY_COMPARE, /* any row may differ */
        COPY_FOLLOW   /* it is as run `since` left the dataset */
    } method;
    int64_t since;
    const char *why; /* the copy could not simply follow the journal; or NULL */
    int64_t sent, inserted, updated, deleted;
} Copy;

/* A name as PostgreSQL reads it without quotes: in lower case. Fails if it would be cut short. */
EBB_CHECKED EbbStatus copy_fold_name(const Sql *sql, const char *name, const char **folded);

/* Fills in the name, the columns, the key and the bindings. */
EBB_CHECKED EbbStatus copy_describe(Copy *copy);
EBB_CHECKED EbbStatus copy_create(Copy *copy);
/* Alters an existing copy to have the dataset's columns and key, and changes `method` to suit. */
EBB_CHECKED EbbStatus copy_reshape(Copy *copy);
EBB_CHECKED EbbStatus copy_add_key(const Copy *copy);

/* Brings the rows in line by `method`, and counts them. */
EBB_CHECKED EbbStatus copy_send(Copy *copy);
