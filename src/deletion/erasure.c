#include "deletion/erasure.h"

#include "deletion/erasure.sql.h"
#include "deletion/former.h"
#include "deletion/keep_out.h"

static Strands *strands_of(const Erasure *erasure, const Load *load) {
    return &erasure->strands[load->plan->index];
}

static bool has_key(const Load *load) {
    return load->table->key.count > 0;
}

static bool reaches(const Erasure *erasure, const Load *load) {
    bool reached = load == erasure->root;
    EACH(tie, erasure->ties) {
        reached = reached || tie->child == load;
    }
    return reached;
}

static void choose_ties(Erasure *erasure) {
    Arena *arena = erasure->root->sql.arena;
    Ties waiting = ties_of(arena, erasure->root->all);
    for (size_t before = SIZE_MAX; waiting.count < before;) {
        Ties still = {0};
        EACH(tie, waiting) {
            const bool follows = has_key(tie->parent) && reaches(erasure, tie->parent);
            LIST_ADD(arena, follows ? &erasure->ties : &still, *tie);
        }
        before = waiting.count;
        waiting = still;
    }
}

static void bind_versions(Load *load) {
    Sql *sql = &load->sql;
    sql_bind_query(sql, "own_rows", "SELECT * FROM {table} t WHERE {sent}");
    sql_bind_query(sql, "own_history", "SELECT * FROM {history} t WHERE {sent}");
    const bool history = load->memory.history_table && has_key(load);
    sql_bind_query(sql, "versions",
                   arena_format(sql->arena, "%s%s%s", SQL_STORED_VERSIONS,
                                load->memory.systems ? SQL_SHADOW_VERSIONS : "",
                                history ? SQL_HISTORY_VERSIONS : ""));
    sql_bind(sql, "key_parts", clue_key_parts(sql->arena, table_bare_key(load->table)));
    sql_bind_query(sql, "erased", SQL_NO_KEYS);
}

/* The name under which the child's scope holds a tie's marks. */
static const char *marks_name(const Erasure *erasure, const Tie *tie) {
    return arena_format(tie->child->sql.arena, "marks_%td", tie - erasure->ties.items);
}

static const char *marks_of(const Erasure *erasure, const Tie *tie) {
    const Sql *sql = &tie->child->sql;
    return sql_fill(sql, arena_format(sql->arena, "{%s}", marks_name(erasure, tie)));
}

/* The text of `columns` in a row of key parts. NULL unless the key holds them all. */
static const char *text_in_key(const Load *load, Names columns, bool loose) {
    Arena *arena = load->sql.arena;
    return names_without(arena, columns, table_bare_key(load->table)).count
               ? NULL
               : clue_text(arena, clue_key_columns(arena, columns), loose);
}

static EbbStatus find_marks(const Erasure *erasure, const Tie *tie) {
    Sql sql = tie->parent->sql;
    const char *in_key = text_in_key(tie->parent, tie->theirs, tie->loose);
    sql_bind(&sql, "their_text", in_key ? in_key : "NULL");
    sql_bind_template(&sql, "marks_in_keys", in_key ? SQL_MARKS_IN_KEYS : "");
    sql_bind(&sql, "their_text", tie_their_text(tie));
    sql_bind_template(&sql, "stored_marks", in_key ? SQL_NO_KEYS : SQL_STORED_MARKS);
    sql_bind_template(&sql, "unshared", tie->to_key && !tie->loose ? "" : SQL_UNSHARED);
    TRY(sql_keep(&sql, "marks", SQL_MARKS, NULL));
    sql_bind(&tie->child->sql, marks_name(erasure, tie), sql_fill(&sql, "{marks}"));
    return EBB_OK;
}

static EbbStatus find_children(const Erasure *erasure, const Tie *tie, int64_t *count) {
    Sql *sql = &tie->child->sql;
    const char *in_key = text_in_key(tie->child, tie->ours, tie->loose);
    sql_bind(sql, "marks", marks_of(erasure, tie));
    sql_bind(sql, "our_text", in_key ? in_key : "NULL");
    sql_bind_template(sql, "children_in_keys", in_key ? SQL_CHILDREN_IN_KEYS : "");
    sql_bind(sql, "our_text", tie_our_text(tie));
    sql_bind(sql, "former_children", former_children(tie, marks_of(erasure, tie)));
    sql_bind_text(sql, "parent_name", tie->parent->table->name);
    sql_bind(sql, "erased_parents", sql_fill(&tie->parent->sql, "{erased}"));
    return sql_keep(sql, "erased", SQL_CHILDREN, count);
}

/* Follows each tie again until its parent has no more keys than when it was last followed. */
static EbbStatus follow_ties(const Erasure *erasure) {
    const Load *root = erasure->root, *first = root->all.items;
    int64_t *counts = arena_alloc(root->sql.arena, root->all.count, sizeof *counts);
    int64_t *followed = arena_alloc(root->sql.arena, erasure->ties.count + 1, sizeof *followed);
    if (!counts || !followed) {
        return FAIL_MEMORY(root->sql.error);
    }
    counts[root - first] = 1;
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < erasure->ties.count; i++) {
            const Tie *tie = &erasure->ties.items[i];
            if (counts[tie->parent - first] > followed[i]) {
                followed[i] = counts[tie->parent - first];
                more = true;
                TRY(find_marks(erasure, tie));
                TRY(has_key(tie->child) ? find_children(erasure, tie, &counts[tie->child - first])
                                        : EBB_OK);
            }
        }
    }
    return EBB_OK;
}

/* The start of a clue that names rows of `about` by `text`. */
static Clue clue_about(const Erasure *erasure, const Load *about, const char *text) {
    bool descends = false;
    EACH(tie, erasure->ties) {
        descends = descends || tie->child == about;
    }
    Sql sql = about->sql;
    sql_bind(&sql, "text", text);
    return (Clue){.known =
                      descends ? sql_fill(&sql, "(SELECT {text} AS key FROM {versions} t)") : NULL};
}

static Clue key_clue(const Erasure *erasure, const Load *load) {
    Clue clue = clue_about(erasure, load, sql_fill(&load->sql, "{key#t}"));
    clue.columns = table_bare_key(load->table);
    clue.sender = load->table->sender;
    clue.erased = sql_fill(&load->sql, "{erased}");
    return clue;
}

static Clue tie_clue(const Erasure *erasure, const Tie *tie) {
    Clue clue = clue_about(erasure, tie->parent, tie_their_text(tie));
    clue.columns = tie->ours;
    clue.sender = tie->child->table->sender;
    clue.loose = tie->loose;
    clue.erased = marks_of(erasure, tie);
    return clue;
}

static void spin_strands(const Erasure *erasure, const Load *load) {
    Arena *arena = load->sql.arena;
    Strand own = {0};
    if (has_key(load)) {
        LIST_ADD(arena, &own, key_clue(erasure, load));
    }
    if (load == erasure->root) {
        LIST_ADD(arena, strands_of(erasure, load), own);
    }
    if (load->import->track_set) {
        LIST_ADD(arena, &erasure->strands[load->import->track_set->index], own);
    }
    EACH(tie, erasure->ties) {
        if (tie->child == load) {
            Strand strand = {0};
            LIST_ADD(arena, &strand, tie_clue(erasure, tie));
            EACH(clue, own) {
                LIST_ADD(arena, &strand, *clue);
            }
            LIST_ADD(arena, strands_of(erasure, load), strand);
        }
    }
}

EbbStatus erasure_trace(Erasure *erasure, Load *root, const char *key) {
    Arena *arena = root->sql.arena;
    *erasure = (Erasure){
        .root = root,
        .strands = arena_alloc(arena, root->batch->tables.count, sizeof *erasure->strands)};
    if (!erasure->strands) {
        return FAIL_MEMORY(root->sql.error);
    }
    choose_ties(erasure);
    EACH(load, root->all) {
        bind_versions(load);
    }
    EACH(tie, erasure->ties) {
        sql_bind_query(&tie->child->sql, marks_name(erasure, tie), SQL_NO_KEYS);
    }
    sql_bind_text(&root->sql, "chosen", key);
    sql_bind_query(&root->sql, "erased", "SELECT {chosen} AS key");
    TRY(follow_ties(erasure));
    EACH(load, root->all) {
        if (reaches(erasure, load)) {
            spin_strands(erasure, load);
        }
    }
    return arena_check(arena, root->sql.error);
}

/* Runs a removal with {from} bound to `table`, a template, and adds its rows to `traces`. */
static EbbStatus remove_from(Sql sql, const char *removal, const char *table, int64_t *traces) {
    int64_t removed;
    sql_bind_template(&sql, "from", table);
    TRY(sql_write(&sql, removal, &removed));
    *traces += removed;
    return EBB_OK;
}

/* An old version, or another system's, may name an erased parent though its key stays. */
static const char *or_marked(const Erasure *erasure, const Load *load) {
    const char *tests = "";
    EACH(tie, erasure->ties) {
        if (tie->child == load) {
            tests = arena_format(load->sql.arena, "%s OR %s IN (SELECT key FROM %s m)", tests,
                                 tie_our_text(tie), marks_of(erasure, tie));
        }
    }
    return tests;
}

static void count_erased(BatchTable *entry, Arena *arena, int64_t rows) {
    summary_count(arena, entry->summary, "deleted", "erased", rows);
}

static EbbStatus remove_tracked(const Load *load, int64_t *traces) {
    BatchTable *set = batch_table(load->batch, load->import->track_set);
    Sql sql = load->sql;
    int64_t rows = 0;
    sql_bind(&sql, "or_marked", "");
    sql_bind(&sql, "set", table_sql(sql.arena, set->table));
    sql_bind_number(&sql, "table_id", set->table->id);
    TRY(remove_from(sql, SQL_REMOVE, "{set}", &rows));
    count_erased(set, sql.arena, rows);
    return remove_from(sql, SQL_FORGET, "ebb.entries", traces);
}

static EbbStatus remove_rows(const Erasure *erasure, const Load *load, int64_t *traces) {
    static const char *const books[] = {"ebb.entries", "ebb.verdicts", "ebb.directives",
                                        "ebb.graves"};
    Sql sql = load->sql;
    int64_t rows = 0;
    sql_bind(&sql, "or_marked", or_marked(erasure, load));
    TRY(remove_from(sql, SQL_REMOVE, "{table}", &rows));
    count_erased(load->entry, sql.arena, rows);
    *traces += rows;
    TRY(load->memory.systems ? remove_from(sql, SQL_REMOVE, "{shadow}", traces) : EBB_OK);
    TRY(load->memory.history_table ? remove_from(sql, SQL_REMOVE, "{history}", traces) : EBB_OK);
    TRY(load->import->track_set ? remove_tracked(load, traces) : EBB_OK);
    TRY(load->memory.passed_over
            ? remove_from(sql, SQL_FORGET_OWN, "ebb.passed_over_{table_id}", traces)
            : EBB_OK);
    TRY(load->memory.former ? remove_from(sql, SQL_FORGET_OWN, "ebb.former_{table_id}", traces)
                            : EBB_OK);
    for (size_t i = 0; i < COUNT_OF(books); i++) {
        TRY(remove_from(sql, SQL_FORGET, books[i], traces));
    }
    return sql_run(&sql, SQL_FORGET_MENTIONS);
}

EbbStatus erasure_apply(const Erasure *erasure, bool *found) {
    int64_t traces = 0;
    TRY(keep_out_prepare(erasure->root->batch));
    EACH(load, erasure->root->all) {
        if (reaches(erasure, load)) {
            TRY(keep_out_keys(load, sql_fill(&load->sql, "{erased}")));
            TRY(remove_rows(erasure, load, &traces));
        }
    }
    EACH(tie, erasure->ties) {
        TRY(keep_out_children(tie, marks_of(erasure, tie)));
        TRY(former_forget(tie, marks_of(erasure, tie)));
    }
    *found = traces > 0;
    return EBB_OK;
}
