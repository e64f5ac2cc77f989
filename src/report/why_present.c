/* A row's present: what the journal does not say. Verdicts tell why it was spared or kept out, the
 * latest runs whether there was any evidence at all, and the stored script what could delete it. */
#include "report/story.h"

#include "base/text.h"
#include "expr/expr.h"
#include "report/explain.h"
#include "report/run_log.h"
#include "report/why_present.sql.h"
#include "report/words.h"

#include <inttypes.h>
#include <string.h>

static const char *spared_because(const Story *story, const char *reason, const char *cause) {
    Arena *arena = story->sql.arena;
    if (name_equal(reason, "window")) {
        return "it lies outside the stability window";
    }
    if (name_equal(reason, "tracked")) {
        return "absent keys are only recorded in the track set";
    }
    return cause && story->definition &&
                   names_have(story->definition->import->source.systems, cause)
               ? arena_format(arena, "system %s was silent", cause)
               : "a system was silent";
}

/* `latest` gets the run of the latest verdict, or 0. */
static EbbStatus tell_verdicts(Story *story, int64_t *latest) {
    Arena *arena = story->sql.arena;
    Rows rows;
    TRY(sql_rows(&story->sql, SQL_VERDICTS, &rows));
    *latest = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const char *verdict = rows_text(rows, i, 1), *reason = rows_text(rows, i, 2);
        const char *evidence = rows_text(rows, i, 3), *cause = rows_text(rows, i, 4);
        *latest = rows_number(rows, i, 0);
        const char *what = "came with changes that were not applied, because it lies outside the "
                           "stability window";
        if (name_equal(verdict, "spared")) {
            what = arena_format(arena, "was %s, and was spared because %s",
                                words_reason("deleted", evidence),
                                spared_because(story, reason, cause));
        } else if (name_equal(verdict, "kept out")) {
            what = arena_format(arena, "was delivered, but kept out: %s%s",
                                words_reason("deleted", reason),
                                cause ? arena_format(arena, " (%s)", cause) : "");
        }
        story_tell(story, TOPIC_NOW, "In run %" PRId64 " it %s.", *latest, what);
    }
    return EBB_OK;
}

static EbbStatus tell_directive(Story *story) {
    Rows rows;
    TRY(sql_rows(&story->sql, SQL_DIRECTIVE, &rows));
    const char *deleted = rows.count > 0 ? rows_text(rows, 0, 0) : NULL;
    const char *restored = rows.count > 0 ? rows_text(rows, 0, 1) : NULL;
    if (restored && story->state == ROW_LIVE) {
        story_tell(story, TOPIC_NOW,
                   "It was restored by hand at %s, so a deletion dated before then is ignored.",
                   restored);
    } else if (deleted && story->state != ROW_LIVE) {
        const Event *last = story_last_change(story);
        const bool ordered =
            !last || story->state == ROW_FLAGGED || name_equal(last->reason, "directive");
        story_tell(story, TOPIC_NOW,
                   "%s as of %s is remembered. A delivery brings it in only with a later "
                   "last-update value%s.",
                   ordered ? "Its deletion" : "That it is gone", deleted,
                   story->definition && story->definition->import->as_of
                       ? ", or if it was itself made later"
                       : "");
    }
    return EBB_OK;
}

static EbbStatus find_holders(Story *story, Names *holders) {
    Rows rows;
    TRY(sql_rows(&story->sql, SQL_OTHER_HOLDERS, &rows));
    *holders = names_of(story->sql.arena, story->system);
    for (size_t i = 0; i < rows.count; i++) {
        LIST_ADD(story->sql.arena, holders, rows_text(rows, i, 0));
    }
    return EBB_OK;
}

static void tell_holders(Story *story, Names holders) {
    if (holders.count == 0) {
        story_tell(story, TOPIC_NOW, "No system holds it any more.");
    } else if (holders.count == 1) {
        story_tell(story, TOPIC_NOW, "System %s holds it.", holders.items[0]);
    } else {
        story_tell(story, TOPIC_NOW, "The systems %s hold it. It has the values of %s.",
                   names_join(story->sql.arena, holders, ", "), holders.items[0]);
    }
}

/* -1 if no file came. */
static int64_t records_delivered(const Story *story, const LoggedRun *run, const char *system) {
    int64_t records = -1;
    EACH(file, run->files) {
        if (name_equal(file->table, story->table->name) && name_equal(file->system, system)) {
            records = (records < 0 ? 0 : records) + file->records;
        }
    }
    return records;
}

/* Says so if the run had no rows from the source, or from a system that holds the row. Returns
 * whether any of them did deliver. */
static bool tell_silence(Story *story, const LoggedRun *run, Names holders) {
    const Import *import = story->definition->import;
    bool spoke = false;
    for (size_t i = 0; i < (import->source.systems.count > 0 ? holders.count : 1); i++) {
        const char *system = i < holders.count ? holders.items[i] : NULL;
        const int64_t records = records_delivered(story, run, system);
        spoke |= records > 0;
        if (records < 0 || (records == 0 && !import->scope)) {
            story_tell(story, TOPIC_NOW, "In the latest load, run %" PRId64 ", %s%s %s.", run->run,
                       system ? "system " : "", system ? system : import->source.name,
                       records < 0 ? "was not delivered, and a missing file deletes nothing"
                                   : "came with no rows, and an empty file deletes nothing");
        }
    }
    return spoke;
}

static void tell_held(Story *story, const LoggedRun *run) {
    bool named = false;
    EACH(hold, run->holds) {
        EACH(key, hold->sample) {
            named |= name_equal(hold->table, story->table->name) && strcmp(*key, story->key) == 0;
        }
    }
    int64_t deleted = 0;
    EACH(table, run->tables) {
        deleted += name_equal(table->name, story->table->name) ? table->counts[EBB_DELETED] : 0;
    }
    if (deleted > 0 && story->state == ROW_LIVE) {
        const char *advice =
            story->in_shell
                ? arena_format(story->sql.arena, " --approve %s lets that run through.", run->token)
                : "";
        story_tell(story, TOPIC_NOW,
                   "Run %" PRId64 " would have deleted %s of %s, %s, but the guard held it.%s",
                   run->run, text_count(story->sql.arena, deleted, "row"), story->table->name,
                   named ? "this one among them" : "perhaps this one", advice);
    } else {
        story_tell(story, TOPIC_NOW, "The guard held run %" PRId64 ", so it changed no row.",
                   run->run);
    }
}

static EbbStatus tell_recent_runs(Story *story, Names holders, int64_t verdict_run) {
    Sql sql = story->sql;
    RunLog log;
    sql_bind_text(&sql, "owner", story->table->owner);
    TRY(run_log_read(&sql, SQL_RECENT_RUNS, &log));
    const Import *import = story->definition->import;
    if (log.count > 0 && import && story->state == ROW_LIVE) {
        const LoggedRun *load = &log.items[0];
        const Event *last = story_last_change(story);
        const bool by_hand = last && last->run > load->run;
        if (tell_silence(story, load, holders) && import->snapshot && !by_hand &&
            verdict_run != load->run) {
            story_tell(story, TOPIC_NOW,
                       "The snapshot last applied, in run %" PRId64 ", still had it.", load->run);
        }
    }
    if (log.count > 1) {
        tell_held(story, &log.items[log.count - 1]);
    }
    return EBB_OK;
}

static void tell_rules(Story *story) {
    const Names rules = explain_deletes(story->sql.arena, story->definition);
    EACH(rule, rules) {
        story_tell(story, TOPIC_RULES, "%s", *rule);
    }
}

/* The journal names only the parent that the row went with, which may be back by now. */
static EbbStatus tell_other_parent(Story *story, const Match *link) {
    Sql sql = story->sql;
    const Table *parent = warehouse_find(&story->reading->warehouse, link->table->name, false);
    if (!parent || !parent->flag) {
        return EBB_OK;
    }
    Problems problems = {.arena = sql.arena};
    const ExprTable theirs = {parent->name, "t", parent->columns};
    const ExprTable ours = {story->table->name, "c", story->table->columns};
    const Event *last = story_last_change(story);
    const bool named = last && name_equal(last->parent_table, parent->name);
    sql_bind_query(&sql, "child", "SELECT * FROM {table} t WHERE {is_row}");
    sql_bind(&sql, "linked", expr_match(&problems, link, &theirs, &ours));
    sql_bind_text(&sql, "named", named ? last->parent_key : NULL);
    TRY(problems_check(&problems, sql.error));
    reading_bind(&sql, parent);
    table_bind_sender(&sql, parent, story->sender);
    Rows rows;
    TRY(sql_rows(&sql, SQL_DELETED_PARENT, &rows));
    if (rows.count > 0) {
        story_tell(story, TOPIC_NOW, "Another of its parents, %s %s, is deleted.", parent->name,
                   rows_text(rows, 0, 0));
    }
    return EBB_OK;
}

/* For a row that is not live. */
static EbbStatus tell_way_back(Story *story) {
    Arena *arena = story->sql.arena;
    const Import *import = story->definition->import;
    if (!import) {
        return EBB_OK;
    }
    if (story->state == ROW_FLAGGED && name_equal(story->reason, "cascade")) {
        EACH(link, import->parents) {
            TRY(tell_other_parent(story, link));
        }
        story_tell(story, TOPIC_NOW, "It comes back when its parent does.");
    } else if (story->state == ROW_FLAGGED && story->in_shell) {
        story_tell(story, TOPIC_NOW, "To bring it back by hand: ebb restore %s %s",
                   words_for_shell(arena, story->table->name), story->typed_key);
    } else if (story->state != ROW_FLAGGED && import->filter) {
        story_tell(story, TOPIC_NOW,
                   "A delivered row that fails FILTEREDBY is left out, and counts as absent.");
    }
    return EBB_OK;
}

EbbStatus story_tell_present(Story *story) {
    int64_t verdict_run = 0;
    TRY(tell_verdicts(story, &verdict_run));
    TRY(tell_directive(story));
    if (!story->definition) {
        story_tell(story, TOPIC_NOW,
                   "The script %s no longer has this table, so nothing changes it.",
                   story->table->owner);
        return EBB_OK;
    }
    if (story->state != ROW_LIVE) {
        TRY(tell_way_back(story));
        return tell_recent_runs(story, (Names){0}, verdict_run);
    }
    Names holders = {0};
    if (story->definition->import && story->definition->import->source.systems.count > 0) {
        TRY(find_holders(story, &holders));
        tell_holders(story, holders);
    }
    TRY(tell_recent_runs(story, holders, verdict_run));
    tell_rules(story);
    return EBB_OK;
}
