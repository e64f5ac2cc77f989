/* A row's past. Its journal entries become sentences. A cascade is followed up to the row that
 * started it, and down to the rows that went or came back with this one. */
#include "report/story.h"

#include "base/text.h"
#include "report/why_history.sql.h"
#include "report/words.h"

#include <inttypes.h>
#include <string.h>

/* Each generation costs a pass over the run's entries, so a very deep tree is told only in part. */
enum { MOST_GENERATIONS = 12, KEYS_SHOWN = 10 };

Event story_event(Rows rows, size_t row) {
    const char *const *cell = rows.cells + row * rows.width;
    return (Event){rows_number(rows, row, 0),
                   cell[1],
                   cell[2],
                   cell[3],
                   cell[4],
                   cell[5],
                   cell[6],
                   cell[7],
                   cell[8],
                   cell[9],
                   "It was"};
}

static EbbStatus read_events(const Sql *sql, int64_t first_load, const char *wanted,
                             Events *events) {
    Sql scope = *sql;
    Rows rows;
    sql_bind_number(&scope, "first_load", first_load);
    sql_bind_template(&scope, "wanted", wanted);
    TRY(sql_rows(&scope, SQL_EVENTS, &rows));
    *events = (Events){0};
    for (size_t i = 0; i < rows.count; i++) {
        LIST_ADD(sql->arena, events, story_event(rows, i));
    }
    return EBB_OK;
}

EbbStatus story_read_events(Story *story) {
    return read_events(&story->sql, story->first_load, "TRUE", &story->events);
}

const Event *story_last_change(const Story *story) {
    const Event *last = NULL;
    EACH(event, story->events) {
        last = name_equal(event->action, "ignored") ? last : event;
    }
    return last;
}

/* "deleted: absent from the snapshot (SHOP/ORDERS.csv, system SHOP)" */
static const char *describe(Arena *arena, const Event *event) {
    Names evidence = {0};
    if (event->parent_key) {
        LIST_ADD(arena, &evidence,
                 arena_format(arena, "%s %s", event->parent_table, event->parent_key));
    } else if (event->cause) {
        LIST_ADD(arena, &evidence, event->cause);
    }
    if (event->system) {
        LIST_ADD(arena, &evidence, arena_format(arena, "system %s", event->system));
    }
    if (event->effective_at) {
        LIST_ADD(arena, &evidence, arena_format(arena, "as of %s", event->effective_at));
    }
    Text text = {.arena = arena};
    text_add(&text, event->action);
    if (event->reason) {
        text_addf(&text, ": %s", words_reason(event->action, event->reason));
    }
    if (evidence.count > 0) {
        text_addf(&text, " (%s)", names_join(arena, evidence, ", "));
    }
    return text_string(&text);
}

static void tell_aside(Story *story, int64_t run, const char *sentence) {
    LIST_ADD(story->sql.arena, &story->facts,
             (Fact){.topic = TOPIC_HISTORY, .sentence = sentence, .run = run});
}

/* The parent of a late child went in an earlier run, or was never stored. */
static EbbStatus tell_ancestors(Story *story, const Event *first) {
    Sql sql = story->sql;
    const Event *event = first;
    sql_bind_text(&sql, "action", first->action);
    for (int depth = 0; event->parent_key && depth < MOST_GENERATIONS; depth++) {
        const Table *parent =
            warehouse_find(&story->reading->warehouse, event->parent_table, false);
        Events events = {0};
        if (parent) {
            sql_bind_number(&sql, "table_id", parent->id);
            sql_bind_text(&sql, "key_text", event->parent_key);
            sql_bind_number(&sql, "run", event->run);
            TRY(read_events(&sql, 0, "run <= {run} AND (action = {action} OR reason = 'unmatched')",
                            &events));
        }
        if (events.count == 0) {
            break;
        }
        const Event *above = &events.items[events.count - 1];
        tell_aside(story, first->run,
                   arena_format(sql.arena, "In run %" PRId64 ", %s %s was %s.", above->run,
                                event->parent_table, event->parent_key,
                                describe(sql.arena, above)));
        event = above;
    }
    return EBB_OK;
}

/* Binds {generations} to the descendants that cascade took along in {run}. */
static EbbStatus find_descendants(Sql *sql, bool *all) {
    Names generations = {0};
    int64_t count = 1;
    sql_bind_query(sql, "generation", "SELECT {table_name} AS table_name, {key_text} AS key");
    while (count > 0 && generations.count < MOST_GENERATIONS) {
        TRY(sql_keep(sql, "generation", SQL_NEXT_GENERATION, &count));
        LIST_ADD(sql->arena, &generations, sql_fill(sql, "SELECT * FROM {generation}"));
    }
    sql_bind(sql, "generations", names_join(sql->arena, generations, " UNION "));
    *all = count == 0;
    return EBB_OK;
}

static EbbStatus tell_descendants(Story *story, int64_t run, const char *action) {
    Sql sql = story->sql;
    Rows rows;
    bool all = true;
    sql_bind_number(&sql, "run", run);
    sql_bind_text(&sql, "action", action);
    sql_bind_number(&sql, "shown", KEYS_SHOWN);
    TRY(find_descendants(&sql, &all));
    TRY(sql_rows(&sql, SQL_COMPANIONS, &rows));
    for (size_t i = 0; i < rows.count;) {
        const char *table = rows_text(rows, i, 0);
        const int64_t total = rows_number(rows, i, 1);
        Names keys = {0};
        for (; i < rows.count && strcmp(rows_text(rows, i, 0), table) == 0; i++) {
            LIST_ADD(sql.arena, &keys, rows_text(rows, i, 2));
        }
        tell_aside(story, run,
                   arena_format(sql.arena, "With it %s %s%s of %s: %s%s.",
                                name_equal(action, "deleted") ? "went" : "came back",
                                all ? "" : "at least ", text_count(sql.arena, total, "row"), table,
                                names_join(sql.arena, keys, ", "),
                                total > KEYS_SHOWN ? ", .." : ""));
    }
    return EBB_OK;
}

static bool is_wanted(const EbbOptions *options, const Event *event) {
    return (options->actions.count == 0 || names_have(options->actions, event->action)) &&
           (options->reasons.count == 0 || names_have(options->reasons, event->reason));
}

static bool same_ignored(const Event *a, const Event *b) {
    return name_equal(a->action, "ignored") && name_equal(b->action, "ignored") &&
           name_equal(a->reason, b->reason);
}

Events story_wanted(const Story *story, Events events) {
    const EbbOptions *options = story->reading->options;
    Events wanted = {0};
    EACH(event, events) {
        if (is_wanted(options, event)) {
            LIST_ADD(story->sql.arena, &wanted, *event);
        }
    }
    if (options->limit > 0 && wanted.count > (size_t)options->limit) {
        wanted.items += wanted.count - (size_t)options->limit;
        wanted.count = (size_t)options->limit;
    }
    return wanted;
}

void story_tell_event(Story *story, Topic topic, const Event *event) {
    Arena *arena = story->sql.arena;
    LIST_ADD(arena, &story->facts,
             (Fact){topic, arena_format(arena, "%s %s.", event->subject, describe(arena, event)),
                    event->run, event->at, event->user, event->action, event->reason});
}

static EbbStatus tell_event(Story *story, const Event *event, Rows with_children) {
    story_tell_event(story, TOPIC_HISTORY, event);
    TRY(tell_ancestors(story, event));
    for (size_t i = 0; i < with_children.count; i++) {
        const char *action = rows_text(with_children, i, 1);
        const bool caused =
            name_equal(action, event->action) || name_equal(event->reason, "unmatched") ||
            (name_equal(action, "restored") && name_equal(event->action, "inserted"));
        if (caused && rows_number(with_children, i, 0) == event->run) {
            TRY(tell_descendants(story, event->run, action));
        }
    }
    return EBB_OK;
}

EbbStatus story_tell_history(Story *story) {
    Rows with_children = {0};
    if (story->table->kind == TABLE_SOURCE) {
        TRY(sql_rows(&story->sql, SQL_RUNS_WITH_CHILDREN, &with_children));
    }
    const Events events = story_wanted(story, story->events);
    for (size_t i = 0, next = 0; i < events.count; i = next) {
        const Event *event = &events.items[i];
        TRY(tell_event(story, event, with_children));
        /* A stale record in a nightly snapshot is ignored every night. */
        for (next = i + 1; next < events.count && same_ignored(event, &events.items[next]);) {
            next++;
        }
        if (next - i > 1) {
            Arena *arena = story->sql.arena;
            tell_aside(story, event->run,
                       arena_format(arena, "That happened %s, last in run %" PRId64 ".",
                                    text_count(arena, (int64_t)(next - i - 1), "more time"),
                                    events.items[next - 1].run));
        }
    }
    return EBB_OK;
}
