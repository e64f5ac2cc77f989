/* The rest of an audit log: what has happened to the rows that now stand under this one, at any
 * depth. Rows of one table that shared a fate in a run share a sentence. */
#include "report/story.h"

#include "report/family.h"
#include "report/why_below.sql.h"

enum { TABLE_NAME = EVENT_COLUMNS, KEYS, KEY_COUNT };

static const char *events_of(const Story *story, Family family) {
    Arena *arena = story->sql.arena;
    Names parts = {0};
    for (size_t i = 1; i < family.count; i++) {
        Sql sql = family.items[i].sql;
        table_bind_sender(&sql, family.items[i].table, story->sender);
        sql_bind_number(&sql, "position", (int64_t)i);
        LIST_ADD(arena, &parts, sql_fill(&sql, SQL_MEMBER_EVENTS));
    }
    return names_join(arena, parts, "UNION ALL\n");
}

EbbStatus story_tell_below(Story *story) {
    Sql sql = story->sql;
    Family family;
    Rows rows;
    TRY(family_below(story->reading, story->table, sql_fill(&sql, "{is_row}"), &family));
    if (family.count == 1) {
        return EBB_OK;
    }
    sql_bind(&sql, "events", events_of(story, family));
    TRY(sql_rows(&sql, SQL_GROUPED_EVENTS, &rows));
    Events events = {0};
    for (size_t i = 0; i < rows.count; i++) {
        Event event = story_event(rows, i);
        event.subject = arena_format(sql.arena, "%s %s %s", rows_text(rows, i, TABLE_NAME),
                                     rows_text(rows, i, KEYS),
                                     rows_number(rows, i, KEY_COUNT) == 1 ? "was" : "were");
        LIST_ADD(sql.arena, &events, event);
    }
    events = story_wanted(story, events);
    EACH(event, events) {
        story_tell_event(story, TOPIC_BELOW, event);
    }
    return EBB_OK;
}
