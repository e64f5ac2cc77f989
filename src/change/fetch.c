/* With a key and a LUD, only the "recent" rows are fetched after the first time.
 *
 * A LUD cannot say which those are, since a transaction may stamp a row long before it commits. So
 * for a table they are the rows whose writers had not finished when it was last read. If it cannot
 * tell this time, as after a restart, all rows are. A view never tells, so there they are those
 * with no LUD or the newest stored one or later.
 *
 * That alone may miss rows that commit late or that were kept out before, and it shows no absence.
 * Wherever one of these matters, the other rows' keys are listed first and compared with the stored
 * ones. Listed rows that are not stored as they are, the stragglers, are then asked for by LUD. The
 * listing has LUDs only if it has to, since they cost the server more than all else. */
#include "change/fetch.h"

#include "change/fetch.sql.h"
#include "engine/dialect.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* With more different LUDs to ask for than this, the whole table is fetched. */
enum { MOST_STRAGGLERS = 10000 };

typedef struct Fetch {
    Load *load;
    const Remote *remote;
    Delivery *delivery;
    Sql sql;
    const Column *lud;
    const char *lud_field;
} Fetch;

static const char *field_of(const Remote *remote, const char *name) {
    const Column *column = columns_find(remote->columns, name);
    return column ? remote->fields.items[column - remote->columns.items] : NULL;
}

/* The server's types stand in for declarations until the table has its own. */
static Source as_read(const Load *load, const Remote *remote) {
    Source source = *remote->source;
    source.column_prefix = NULL;
    source.declared = columns_copy(load->sql.arena, source.declared);
    EACH(column, remote->columns) {
        if (!source.fixed && !columns_find(source.declared, column->name) &&
            !load_typed_column(load, column->name)) {
            LIST_ADD(load->sql.arena, &source.declared, *column);
        }
    }
    return source;
}

static bool is_exact_number(Type type) {
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL || type.kind == TYPE_NUMBER;
}

/* Whether a stored LUD, as text, means the same to the server. */
static bool lud_travels(const Fetch *fetch) {
    const Column *theirs =
        fetch->lud ? columns_find(fetch->remote->columns, fetch->lud->name) : NULL;
    return theirs && ((is_exact_number(theirs->type) && is_exact_number(fetch->lud->type)) ||
                      (type_is_time(theirs->type) && theirs->type.kind == fetch->lud->type.kind));
}

/* Whether a row that has not changed is sure to be judged as it was the last time. */
static bool judges_alike(const Load *load) {
    const Import *import = load->import;
    return !import->source.fixed && !import->source.lenient && !import->sender.text &&
           !import->has_agency && !import->as_of && !import->outdated_if && !import->protected_if &&
           !load_is_restricted(load);
}

static bool may_fetch_part(const Fetch *fetch, const char *rules) {
    const Load *load = fetch->load;
    const Names key = load->table->key;
    return name_equal(rules, load->memory.fetched.rules) && load->memory.loaded &&
           !load->entry->edited && !load->batch->options->no_fast_path && fetch->remote->has_rows &&
           lud_travels(fetch) && key.count > 0 &&
           columns_pick(load->sql.arena, fetch->remote->columns, key).count == key.count;
}

static bool lists_delivered(const Expr *expr, void *table) {
    return expr->kind == EXPR_DELIVERED && expr->table == table;
}

/* Whether it matters to the run that an unchanged row is still there. */
static bool presence_matters(const Load *load) {
    const Import *import = load->import;
    bool matters = import->snapshot || import->scope || import->parents.count > 0 ||
                   load->plan->lists.count > 0;
    EACH(other, load->all) {
        matters = matters || expr_any(other->import->scope, lists_delivered, (void *)load->plan);
    }
    return matters;
}

static EbbStatus recent_by_lud(const Fetch *fetch, const char **recent) {
    Rows rows;
    TRY(sql_rows(&fetch->sql, SQL_NEWEST, &rows));
    const char *newest = rows_text(rows, 0, 0);
    *recent = newest ? arena_format(fetch->sql.arena, "(%s >= %s OR %s IS NULL)", fetch->lud_field,
                                    sql_literal(fetch->sql.arena, newest), fetch->lud_field)
                     : "TRUE";
    return EBB_OK;
}

static EbbStatus compare_listing(Fetch *fetch, Snapshot *listing, Columns columns) {
    Sql *sql = &fetch->sql;
    TRY(snapshot_profile(listing, sql->arena, &columns, sql->error));
    TRY(snapshot_rows(listing, sql, "listing", columns));
    return sql_keep(sql, "odd", SQL_ODD, NULL);
}

/* Binds {odd}. */
static EbbStatus list_keys(Fetch *fetch, const char *recent, bool with_lud) {
    Arena *arena = fetch->sql.arena;
    const Table *table = fetch->load->table;
    const Source *whole = fetch->remote->source;
    const Names lud = names_of(arena, with_lud ? fetch->lud->name : NULL);
    Selection selection = {.names = names_union(arena, table->key, lud),
                           .condition = arena_format(arena, "NOT %s", recent)};
    const Columns columns = columns_pick(arena, table->columns, selection.names);
    EACH(name, selection.names) {
        LIST_ADD(arena, &selection.fields, field_of(fetch->remote, *name));
    }
    EACH(column, columns) {
        selection.quoted |= column->type.kind == TYPE_TEXT;
    }
    const Source source = {.name = whole->name,
                           .date_order = whole->date_order,
                           .declared = columns_pick(arena, whole->declared, selection.names)};
    sql_bind_names(&fetch->sql, "listed_lud", lud);

    Snapshot *listing = NULL;
    TRY(remote_fetch(fetch->remote, selection, fetch->delivery, &source, "", &listing));
    const EbbStatus status = compare_listing(fetch, listing, columns);
    snapshot_close(listing);
    return status;
}

/* Widens `condition`, or sets it to NULL if everything had better be fetched. */
static EbbStatus add_stragglers(Fetch *fetch, const char **condition) {
    Arena *arena = fetch->sql.arena;
    Rows rows;
    sql_bind_number(&fetch->sql, "most", MOST_STRAGGLERS);
    TRY(sql_rows(&fetch->sql, SQL_STRAGGLERS, &rows));
    if (rows.count > MOST_STRAGGLERS) {
        *condition = NULL;
        return EBB_OK;
    }
    Names values = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (rows_text(rows, i, 0)) {
            LIST_ADD(arena, &values, sql_literal(arena, rows_text(rows, i, 0)));
        } else {
            *condition = arena_format(arena, "%s OR %s IS NULL", *condition, fetch->lud_field);
        }
    }
    if (values.count > 0) {
        *condition = arena_format(arena, "%s OR %s IN (%s)", *condition, fetch->lud_field,
                                  names_join(arena, values, ", "));
    }
    return EBB_OK;
}

/* Rows that the import turns away are stragglers every time. */
static bool expects_stragglers(const Load *load) {
    return load->import->filter || load->memory.since || load->plan->lists.count > 0 ||
           load_has_directives(load);
}

static EbbStatus choose_part(Fetch *fetch, const char **condition) {
    Sql *sql = &fetch->sql;
    const FetchMemory *last = &fetch->load->memory.fetched;
    *condition = remote_written_since(fetch->remote, last->era, last->horizon);
    if (!*condition && fetch->remote->era) {
        return EBB_OK;
    }
    const bool complete = *condition && fetch->remote->sealed;
    if (complete && !presence_matters(fetch->load)) {
        return EBB_OK;
    }
    fetch->lud_field = field_of(fetch->remote, fetch->lud->name);
    table_bind(sql, fetch->load->table);
    sql_bind_names(sql, "lud", names_of(sql->arena, fetch->lud->name));
    sql_bind(sql, "lud_text", dialect_text(sql->arena, "n.lud", fetch->lud->type));
    TRY(*condition ? EBB_OK : recent_by_lud(fetch, condition));
    int64_t needs_luds = !complete || expects_stragglers(fetch->load);
    if (!needs_luds) {
        TRY(list_keys(fetch, *condition, false));
        TRY(sql_number(sql, SQL_ANY_STRAGGLER, &needs_luds));
    }
    if (needs_luds) {
        TRY(list_keys(fetch, *condition, true));
        TRY(add_stragglers(fetch, condition));
    }
    fetch->load->odd = *condition ? sql_fill(sql, "{odd}") : NULL;
    return EBB_OK;
}

EbbStatus fetch_rows(Load *load, const Remote *remote, Delivery *delivery, const char *salt) {
    Arena *arena = load->sql.arena;
    Fetch fetch = {.load = load,
                   .remote = remote,
                   .delivery = delivery,
                   .sql = load->sql,
                   .lud = load_typed_column(load, load->import->lud.text)};
    const char *text = arena_format(arena, "%s\n%s", salt, remote->shape);
    const char *rules = arena_format(arena, "%016" PRIx64, XXH3_64bits(text, strlen(text)));
    const char *condition = NULL;
    TRY(may_fetch_part(&fetch, rules) && judges_alike(load) ? choose_part(&fetch, &condition)
                                                            : EBB_OK);
    load->partial = condition != NULL;
    load->memory.fetched = remote->has_rows && judges_alike(load)
                               ? (FetchMemory){rules, remote->era, remote->horizon}
                               : (FetchMemory){0};
    const Source source = as_read(load, remote);
    const Selection selection = {.names = columns_names(arena, remote->columns),
                                 .fields = remote->fields,
                                 .condition = condition ? condition : "TRUE",
                                 .partial = load->partial};
    return remote_fetch(remote, selection, delivery, &source, salt, &load->snapshot);
}

EbbStatus fetch_vouch(Load *load) {
    Sql *sql = &load->sql;
    if (!load->odd) {
        return EBB_OK;
    }
    sql_bind(sql, "odd", load->odd);
    sql_bind_query(sql, "unvouched", SQL_UNVOUCHED);
    return sql_keep(sql, "unseen", "SELECT * FROM {key&unseen,unvouched} t", NULL);
}
