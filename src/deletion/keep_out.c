/* A record is barred if its key was erased or its parent is kept out. The values by which its own
 * children name it are then remembered too, so the search goes round until no table has new ones.
 */
#include "deletion/keep_out.h"

#include "change/stage.h"
#include "deletion/keep_out.sql.h"
#include "engine/dialect.h"

#include <stdlib.h>
#include <string.h>

enum { SECRET_WORDS = 8 };

/* A set of hashes in ebb.erased. */
typedef struct Shelf {
    const Load *load;
    const char *link;
    bool lasting; /* only the erased keys themselves */
} Shelf;

typedef struct Search {
    bool pending;     /* its records must be looked through, perhaps again */
    bool has_hashes;  /* of any kind */
    bool may_be_free; /* some are not lasting, and have not been checked against this delivery */
} Search;

static Shelf own_shelf(const Load *load) {
    return (Shelf){.load = load, .link = "", .lasting = true};
}

static Shelf tie_shelf(const Tie *tie) {
    Arena *arena = tie->parent->sql.arena;
    const char *columns = tie->to_key ? "" : names_join(arena, tie->theirs, ",");
    return (Shelf){.load = tie->parent,
                   .link = arena_format(arena, "%s%s", columns, tie->loose ? "~" : "")};
}

/* Binds {hashes}, and {hash} for the text `text_sql`. */
static void bind_shelf(Sql *sql, Shelf shelf, const char *text_sql) {
    const Load *load = shelf.load;
    const char *sender = load->table->sender ? load->batch->sender : "";
    const char *prefix = arena_format(sql->arena, "%zu:%s", strlen(sender), sender);
    const char *message =
        arena_format(sql->arena, "%s || %s", sql_literal(sql->arena, prefix), text_sql);
    sql_bind_text(sql, "hashed_table", load->table->name);
    sql_bind_text(sql, "link", shelf.link);
    sql_bind_bool(sql, "lasting", shelf.lasting);
    sql_bind_query(sql, "hashes", SQL_HASHES);
    sql_bind(sql, "hash", dialect_keyed_hash(sql->arena, SQL_SECRET, message));
}

static EbbStatus remember(Shelf shelf, const char *rows, const char *text_sql, int64_t *added) {
    Sql sql = shelf.load->sql;
    bind_shelf(&sql, shelf, text_sql);
    sql_bind(&sql, "hashed_rows", rows);
    return sql_write(&sql, SQL_REMEMBER, added);
}

static bool any_erased(const Batch *batch) {
    return warehouse_has_object(batch->warehouse, "ebb", "erased");
}

EbbStatus keep_out_prepare(const Batch *batch) {
    if (any_erased(batch)) {
        return EBB_OK;
    }
    Sql sql = batch->sql;
    const char *secret = "";
    for (int i = 0; i < SECRET_WORDS; i++) {
        secret = arena_format(sql.arena, "%s%08x", secret, arc4random());
    }
    sql_bind_text(&sql, "secret", secret);
    return sql_run(&sql, SQL_CREATE);
}

/* The XML records that a row was folded from are remembered by a plain hash of its key. */
static EbbStatus forget_parts(const Load *load, const char *rows, const char *key_sql) {
    Sql sql = load->sql;
    sql_bind(&sql, "hashed_rows", rows);
    sql_bind(&sql, "whole", dialect_hash(sql.arena, key_sql));
    return load->table->sender ? sql_run(&sql, SQL_FORGET_PARTS) : EBB_OK;
}

EbbStatus keep_out_keys(const Load *load, const char *texts) {
    int64_t added;
    TRY(forget_parts(load, texts, "t.key"));
    return remember(own_shelf(load), texts, "t.key", &added);
}

EbbStatus keep_out_children(const Tie *tie, const char *texts) {
    int64_t added;
    return remember(tie_shelf(tie), texts, "t.key", &added);
}

EbbStatus keep_out_holds(const Load *load, const char *key, bool *held) {
    Sql sql = load->sql;
    int64_t count = 0;
    bind_shelf(&sql, own_shelf(load), sql_literal(sql.arena, key));
    TRY(any_erased(load->batch) ? sql_number(&sql, SQL_HOLDS, &count) : EBB_OK);
    *held = count > 0;
    return EBB_OK;
}

static void add_test(Names *tests, Shelf shelf, const char *text_sql) {
    Sql sql = shelf.load->sql;
    bind_shelf(&sql, shelf, text_sql);
    LIST_ADD(sql.arena, tests, sql_fill(&sql, "{hash} IN {hashes}"));
}

static Names tests_for(const Load *load, Ties ties, const Search *searches) {
    Arena *arena = load->sql.arena;
    Names tests = {0};
    if (searches[load - load->all.items].has_hashes && load->table->key.count) {
        add_test(&tests, own_shelf(load), sql_fill(&load->sql, "{key#t}"));
    }
    EACH(tie, ties) {
        if (tie->child != load || !searches[tie->parent - load->all.items].has_hashes) {
            continue;
        }
        add_test(&tests, tie_shelf(tie), tie_our_text(tie));
        if (tie->loose && tie->to_key) { /* it may not have been loose at the erasure */
            const Columns ours = columns_pick(arena, load->table->columns, tie->ours);
            add_test(&tests, own_shelf(tie->parent), clue_text(arena, ours, false));
        }
    }
    return tests;
}

static EbbStatus pass_on(const Tie *tie, Search *searches, bool lift) {
    const Load *load = tie->parent;
    int64_t added = 0;
    if (lift) {
        Sql sql = load->sql;
        bind_shelf(&sql, tie_shelf(tie), tie_their_text(tie));
        TRY(sql_run(&sql, SQL_LIFT));
    }
    if (load->bars) {
        TRY(remember(tie_shelf(tie), sql_fill(&load->sql, "{barred}"), tie_their_text(tie),
                     &added));
    }
    searches[load - load->all.items].has_hashes |= added > 0;
    searches[tie->child - load->all.items].pending |= added > 0 || (lift && tie->child->bars);
    return EBB_OK;
}

static EbbStatus search_records(Load *load, Ties ties, Search *searches) {
    Search *search = &searches[load - load->all.items];
    const Names tests = tests_for(load, ties, searches);
    if (!tests.count || snapshot_pending(load->snapshot) == 0) {
        return EBB_OK;
    }
    int64_t barred;
    TRY(stage_read_pending(load));
    sql_bind(&load->sql, "tests", names_join(load->sql.arena, tests, " OR "));
    TRY(sql_keep(&load->sql, "barred", SQL_BARRED, &barred));
    if (barred && !load->fresh) {
        TRY(sql_keep(&load->sql, "barred", SQL_BARRED_UNLESS_HELD, &barred));
    }
    load->bars = barred > 0;
    if (load->bars) {
        TRY(forget_parts(load, sql_fill(&load->sql, "{barred}"), sql_fill(&load->sql, "{key#t}")));
    }
    const bool lift = search->may_be_free;
    search->may_be_free = false;
    EACH(tie, ties) {
        TRY(tie->parent == load ? pass_on(tie, searches, lift) : EBB_OK);
    }
    return EBB_OK;
}

EbbStatus keep_out_find(Loads loads) {
    if (loads.count == 0 || !any_erased(loads.items[0].batch)) {
        return EBB_OK;
    }
    const Sql *sql = &loads.items[0].batch->sql;
    const Ties ties = ties_of(sql->arena, loads);
    Search *searches = arena_alloc(sql->arena, loads.count, sizeof *searches);
    if (!searches) {
        return FAIL_MEMORY(sql->error);
    }
    for (size_t i = 0; i < loads.count; i++) {
        Rows counts;
        TRY(sql_rows(&loads.items[i].sql, SQL_COUNT, &counts));
        searches[i] = (Search){true, rows_number(counts, 0, 0) > 0, rows_number(counts, 0, 1) > 0};
    }
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < loads.count; i++) {
            if (searches[i].pending) {
                searches[i].pending = false;
                more = true;
                TRY(search_records(&loads.items[i], ties, searches));
            }
        }
    }
    return EBB_OK;
}
