/* `ebb why`: finds the row by its typed key, says what state it is in, has its history and its
 * present told, and writes the facts as prose or as rows. */
#include "report/story.h"

#include "engine/dialect.h"
#include "report/display.h"
#include "report/why.sql.h"
#include "report/words.h"
#include "warehouse/users.h"

#include <inttypes.h>
#include <string.h>

typedef struct Question {
    const char *table;
    Names key;
} Question;

static const struct {
    const char *name, *heading;
} TOPICS[] = {[TOPIC_STATE] = {"state", NULL},
              [TOPIC_HISTORY] = {"history", "History"},
              [TOPIC_BELOW] = {"below", "The records under it"},
              [TOPIC_NOW] = {"now", "Now"},
              [TOPIC_RULES] = {"rules", "What could delete it"}};

void story_tell(Story *story, Topic topic, const char *format, ...) {
    Arena *arena = story->sql.arena;
    va_list arguments;
    va_start(arguments, format);
    const Fact fact = {.topic = topic, .sentence = arena_vformat(arena, format, arguments)};
    va_end(arguments);
    LIST_ADD(arena, &story->facts, fact);
}

/* The typed comparison lets the engine skip most of the table. A cast may round, so the key's text
 * has the last word. */
static EbbStatus bind_key(Story *story, Names values) {
    Sql *sql = &story->sql;
    const Table *table = story->table;
    TRY(table_key_text(sql, table, values.items, values.count, &story->key));
    sql_bind_text(sql, "key_text", story->key);
    const Columns key = table_bare_columns(sql->arena, table);
    Text test = {.arena = sql->arena};
    Names typed = {0};
    for (size_t i = 0; i < key.count && i < values.count; i++) {
        LIST_ADD(sql->arena, &typed, words_for_shell(sql->arena, values.items[i]));
        text_addf(&test, "t.%s = TRY_CAST(%s AS %s) AND ", sql_name(sql->arena, key.items[i].name),
                  sql_literal(sql->arena, values.items[i]),
                  dialect_type(sql->arena, key.items[i].type));
    }
    text_add(&test, sql_fill(sql, "{key#t} = {key_text}"));
    sql_bind(sql, "has_key", text_string(&test));
    sql_bind_template(sql, "is_row", "{has_key} AND {sent}");
    if (story->sender && strcmp(story->sender, DEFAULT_SOURCE) != 0) {
        LIST_ADD(sql->arena, &typed, "--source");
        LIST_ADD(sql->arena, &typed, words_for_shell(sql->arena, story->sender));
    }
    story->typed_key = names_join(sql->arena, typed, " ");
    return EBB_OK;
}

static EbbStatus read_row(Story *story) {
    Sql sql = story->sql;
    Columns stored;
    Rows rows;
    TRY(sql_describe(&sql, "SELECT * FROM {table}", &stored));
    sql_bind(&sql, "first", story->table->journal_implied ? "t._ebb_first" : "NULL");
    sql_bind(&sql, "system", columns_find(stored, "_ebb_system") ? "t._ebb_system" : "NULL");
    sql_bind(&sql, "reason", columns_find(stored, "_ebb_reason") ? "t._ebb_reason" : "NULL");
    TRY(sql_rows(&sql, SQL_ROW, &rows));
    if (rows.count > 0) {
        story->state = name_equal(rows_text(rows, 0, 0), "true") ? ROW_LIVE : ROW_FLAGGED;
        story->first_load = rows_number(rows, 0, 1);
        story->system = rows_text(rows, 0, 2);
        story->reason = rows_text(rows, 0, 3);
    }
    return EBB_OK;
}

static void tell_state(Story *story) {
    const char *name = story->table->name;
    const Event *last = story_last_change(story);
    const bool deleted = last && name_equal(last->action, "deleted");
    if (story->state == ROW_LIVE) {
        story_tell(story, TOPIC_STATE, "%s %s is live.", name, story->key);
    } else if (story->state == ROW_FLAGGED) {
        const char *reason = story->reason ? story->reason : deleted ? last->reason : NULL;
        story_tell(story, TOPIC_STATE, "%s %s is deleted%s%s. Its values are kept, with %s set.",
                   name, story->key, reason ? ": " : "",
                   reason ? words_reason("deleted", reason) : "", story->table->flag);
    } else if (deleted) {
        story_tell(story, TOPIC_STATE, "%s %s is gone: %s. Its row was removed in run %" PRId64 ".",
                   name, story->key, words_reason("deleted", last->reason), last->run);
    } else {
        const bool known = story->events.count > 0 || story->table->storage == STORAGE_VIEW;
        story_tell(story, TOPIC_STATE, "%s %s is not in the table%s.", name, story->key,
                   known ? "" : ", and the journal has nothing on it");
    }
}

static EbbStatus tell_other_senders(Story *story) {
    Arena *arena = story->sql.arena;
    Rows rows;
    TRY(sql_rows(&story->sql, SQL_OTHER_SENDERS, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        story_tell(story, TOPIC_STATE, "Another source has a row with this key: add --source %s",
                   words_for_shell(arena, rows_text(rows, i, 0)));
    }
    return EBB_OK;
}

/* A view's rows come and go with its input's. The key carries over unless the view declares its
 * own. */
static void tell_view(Story *story) {
    Arena *arena = story->sql.arena;
    story_tell(story, TOPIC_NOW, "It is a view, which follows its inputs and has no journal.");
    const PlanTable *view = story->definition;
    if (!view || !view->dataset->query) {
        return;
    }
    const Query *query = view->dataset->query;
    EACH(input, query->inputs) {
        const bool dataset = input->table->kind == TABLE_DATASET;
        const Table *table =
            warehouse_find(&story->reading->warehouse, input->table->name, dataset);
        if (!table || table->key.count == 0) {
            continue;
        }
        const bool same = names_equal(table->key, story->table->key) ||
                          (query->inputs.count == 1 && view->key.count == 0 &&
                           table->key.count == story->table->key.count);
        const char *name = arena_format(arena, "%s.%s", dataset ? "main" : "source", table->name);
        story_tell(story, TOPIC_NOW, "For the story of its row in %s: ebb why %s %s", table->name,
                   words_for_shell(arena, name), same && !table->sender ? story->typed_key : "KEY");
    }
    if (query->where) {
        story_tell(story, TOPIC_NOW, "The view shows only the rows that meet its WHERE.");
    }
}

static const char *as_prose(const Story *story) {
    Arena *arena = story->sql.arena;
    Text text = {.arena = arena};
    for (Topic topic = TOPIC_STATE; topic <= TOPIC_RULES; topic++) {
        const char *heading = TOPICS[topic].heading;
        int64_t run = 0;
        EACH(fact, story->facts) {
            if (fact->topic != topic) {
                continue;
            }
            if (heading) {
                text_addf(&text, "\n%s\n", heading);
                heading = NULL;
            }
            if (fact->action && (topic != TOPIC_BELOW || fact->run != run)) {
                run = fact->run;
                text_addf(&text, "  Run %" PRId64 ", %s, by %s\n", fact->run, fact->at,
                          display_string(arena, fact->user));
            }
            const int indent = topic == TOPIC_STATE ? 0 : fact->run ? 4 : 2;
            text_addf(&text, "%*s%s\n", indent, "", display_string(arena, fact->sentence));
        }
    }
    return text_string(&text);
}

static const char *as_values(const Story *story) {
    Arena *arena = story->sql.arena;
    Names rows = {0};
    EACH(fact, story->facts) {
        const char *run = fact->run ? arena_format(arena, "%" PRId64, fact->run) : NULL;
        const char *const values[] = {TOPICS[fact->topic].name,
                                      run,
                                      fact->at,
                                      fact->user,
                                      fact->action,
                                      fact->reason,
                                      fact->sentence};
        Text row = {.arena = arena};
        text_addf(&row, "(%zu", rows.count);
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            text_addf(&row, ", %s", sql_literal(arena, values[i]));
        }
        LIST_ADD(arena, &rows, arena_format(arena, "%s)", text_string(&row)));
    }
    return names_join(arena, rows, ", ");
}

/* A story is prose wherever it goes, unless CSV or JSON is asked for. */
static EbbStatus write_story(Story *story) {
    const EbbOptions *options = story->reading->options;
    Output output = story->reading->output;
    if (options->json || options->format == FORMAT_CSV || options->format == FORMAT_JSON) {
        output.report = true;
        sql_bind(&story->sql, "facts", as_values(story));
        return output_query(&story->sql, SQL_FACTS, output, NULL);
    }
    const char *prose = as_prose(story);
    TRY(arena_check(story->sql.arena, story->sql.error));
    return output_text(output, prose, story->sql.error);
}

EbbStatus story_gather(const Reading *reading, const char *name, Names key, bool in_shell,
                       Story *story) {
    Table *table = NULL;
    TRY(warehouse_lookup(&reading->warehouse, name, &table));
    *story = (Story){
        .in_shell = in_shell, .reading = reading, .table = table, .sql = reading->warehouse.sql};
    const Names values = table_key_values(story->sql.arena, table, key);
    const char *source = reading->options->source;
    if (source && !table->sender) {
        return FAIL_USAGE(story->sql.error, "--source needs a table with a SENDER, and %s has none",
                          table->name);
    }
    story->sender = table->sender && !source ? DEFAULT_SOURCE : source;
    reading_bind(&story->sql, table);
    table_bind_sender(&story->sql, table, story->sender);
    TRY(bind_key(story, values));
    TRY(reading_definition(reading, table, &story->plan, &story->definition));
    TRY(read_row(story));
    TRY(story_read_events(story));
    tell_state(story);
    TRY(table->sender && !source ? tell_other_senders(story) : EBB_OK);
    TRY(story_tell_history(story));
    TRY(table->sender && story->definition ? story_tell_below(story) : EBB_OK);
    if (table->storage == STORAGE_VIEW) {
        tell_view(story);
    } else {
        TRY(story_tell_present(story));
    }
    return EBB_OK;
}

static EbbStatus answer(Reading *reading, const void *request) {
    const Question *question = request;
    Story story;
    TRY(story_gather(reading, question->table, question->key, true, &story));
    return write_story(&story);
}

EbbStatus ebb_why(const EbbOptions *options, const char *table, const char *const *key,
                  size_t count, FILE *out, EbbError *error) {
    return reading_do(options, out, answer,
                      &(Question){table, {.items = (const char **)key, .count = count}}, error);
}
