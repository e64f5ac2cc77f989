/* An open warehouse, and the catalog of the tables that ebb has made in it. layout.sql shows the
 * bookkeeping. */
#pragma once

#include "engine/sql.h"
#include "script/plan.h"

typedef enum Storage { STORAGE_NONE, STORAGE_TABLE, STORAGE_VIEW } Storage;

/* A source, track set or dataset, as the catalog knows it. */
typedef struct Table {
    int64_t id;
    TableKind kind;
    const char *name;
    const char *owner;      /* the script */
    const char *definition; /* PlanTable.definition when it was last saved; NULL if never */
    Storage storage;        /* STORAGE_NONE until it is created */
    const char *schema;     /* with `object`, where its rows are, bookkeeping columns included */
    const char *object;
    Columns columns; /* the user's; a source's flag is not among them */
    Names key;
    const char *sender; /* the SENDER column, which is the last of the key; or NULL */
    bool null_key;      /* it is keyed by its groups, and one of them may be NULL */
    const char *flag;
    int64_t replaced; /* the latest run that changed rows without naming them: see trail.h */
    int64_t follows;  /* the table whose entries name its other changes: itself, an input or 0 */
    bool journal_implied; /* its rows have _ebb_first: see journal.h */
    const char *state;    /* for the code that maintains it */
    const char *saved;    /* the catalog's entry as it is stored; NULL if there is none */
} Table;

/* A table or view that exists in the database, whoever made it. */
typedef struct Object {
    const char *schema, *name;
} Object;

typedef struct Warehouse {
    Sql sql;
    LIST(Table *) tables;
    LIST(Object) objects; /* as they were when it was opened for writing */
    int64_t version;      /* of its format, when it was opened */
    int64_t last_run, last_table_id;
    bool journal_stale; /* ebb.journal must be defined again before the commit */
} Warehouse;

/* Checks the format version and reads the catalog. Unless the mode is ENGINE_READ, this begins a
 * transaction, and lays out a new warehouse. Close it even if this fails. */
EBB_CHECKED EbbStatus warehouse_open(Warehouse *warehouse, const EbbOptions *options,
                                     EngineMode mode, Arena *arena, EbbError *error);
void warehouse_close(Warehouse *warehouse);

/* NULL if there is none. Track sets and sources share their names; datasets have their own. */
Table *warehouse_find(const Warehouse *warehouse, const char *name, bool dataset);
/* The table that a user means by NAME, source.NAME or main.NAME. A source comes before a dataset.
 */
EBB_CHECKED EbbStatus warehouse_lookup(const Warehouse *warehouse, const char *name, Table **table);

/* Whether `schema`.`name` was there when the warehouse was opened. */
bool warehouse_has_object(const Warehouse *warehouse, const char *schema, const char *name);
/* Fails if `schema`.`name` was there when the warehouse was opened. Call it before creating an
 * object that the catalog does not already hold. */
EBB_CHECKED EbbStatus warehouse_check_free(const Warehouse *warehouse, const char *schema,
                                           const char *name);

/* Adds a table, not yet created or saved, to the catalog. */
EBB_CHECKED EbbStatus warehouse_add(Warehouse *warehouse, TableKind kind, const char *name,
                                    Table **table);
/* Writes the catalog's entry as `table` now stands. With STORAGE_NONE, removes it. */
EBB_CHECKED EbbStatus warehouse_save(Warehouse *warehouse, Table *table);

/* Keeps a script's text, so that later commands need not be given it. */
EBB_CHECKED EbbStatus warehouse_save_script(const Warehouse *warehouse, const char *owner,
                                            const Plan *plan);
/* What was kept, unparsed. Both lists are empty if nothing was. */
EBB_CHECKED EbbStatus warehouse_read_script(const Warehouse *warehouse, const char *owner,
                                            ScriptFiles *files, Names *params);
EBB_CHECKED EbbStatus warehouse_load_script(const Warehouse *warehouse, const char *owner,
                                            Plan *plan);

/* The table's rows, as SQL. */
const char *table_sql(Arena *arena, const Table *table);
/* The user's columns and the flag, if there is one. */
Columns table_visible_columns(Arena *arena, const Table *table);
/* Whether {row} is DuckDB's own handle, which needs no key. A user's column may hide it. */
bool table_has_handle(const Table *table);
/* Binds {table}, {table_id}, {table_name} (text), {columns}, {key}, {values} (the columns outside
 * the key), {bare_key}, {flag} and {sender} (lists of one or none) and {row}, which identifies the
 * stored row `t` until the transaction ends. */
void table_bind(Sql *sql, const Table *table);
/* The key less the SENDER column. It is what the journal keeps, with the sender as `system`. */
Names table_bare_key(const Table *table);
Columns table_bare_columns(Arena *arena, const Table *table);
/* Narrows what table_bind bound to one sender's rows, if the table has a SENDER. {key} is then the
 * bare key, {sender_name} the sender as text or NULL, {sent} whether the row `t` is its, and
 * {of_sender} "AND ..." for a bookkeeping table's WHERE. */
void table_bind_sender(Sql *sql, const Table *table, const char *sender);
/* A value for each column of the bare key. A composite one may be given as the journal shows it. */
Names table_key_values(Arena *arena, const Table *table, Names given);
/* The journal's text for a key that a user typed in either way. */
EBB_CHECKED EbbStatus table_key_text(const Sql *sql, const Table *table, const char *const *given,
                                     size_t count, const char **text);
