/* One row's story, as the parts of `ebb why` gather it. */
#pragma once

#include "report/reading.h"

typedef enum Topic { TOPIC_STATE, TOPIC_HISTORY, TOPIC_BELOW, TOPIC_NOW, TOPIC_RULES } Topic;

typedef struct Fact {
    Topic topic;
    const char *sentence;
    /* History and below only. An aside follows an event, and has its run but no action. */
    int64_t run;
    const char *at, *user, *action, *reason;
} Fact;

/* A journal entry, and the run that wrote it. */
typedef struct Event {
    int64_t run;
    const char *at, *user, *system, *action, *reason;
    const char *effective_at; /* NULL if that is the run's clock */
    const char *cause, *parent_table, *parent_key;
    const char *subject; /* such as "It was" */
} Event;

enum { EVENT_COLUMNS = 10 };

typedef LIST(Event) Events;

typedef struct Story {
    const Reading *reading;
    bool in_shell; /* its reader can type the commands that it suggests */
    const Table *table;
    const PlanTable *definition; /* NULL if the script no longer has the table */
    Plan plan;
    Sql sql;               /* with the table, {key_text}, and {is_row}: whether `t` has that key */
    const char *sender;    /* whose row it is, if the table has a SENDER */
    const char *key;       /* as the journal has it */
    const char *typed_key; /* as a shell would take it */

    enum { ROW_NONE, ROW_LIVE, ROW_FLAGGED } state;
    int64_t first_load; /* the run, if the row's `inserted` entry is implied */
    const char *system; /* whose values the row has */
    const char *reason; /* why a flagged row is deleted */

    Events events;
    LIST(Fact) facts;
} Story;

/* All the facts about the row of the table `name` that has this key. */
EBB_CHECKED EbbStatus story_gather(const Reading *reading, const char *name, Names key,
                                   bool in_shell, Story *story);

void story_tell(Story *story, Topic topic, const char *format, ...) PRINTF(3, 4);
/* The latest event that is not an `ignored` one, or NULL. */
const Event *story_last_change(const Story *story);

/* The event in the first EVENT_COLUMNS of a row. */
Event story_event(Rows rows, size_t row);
/* Those that the options ask for. */
Events story_wanted(const Story *story, Events events);
void story_tell_event(Story *story, Topic topic, const Event *event);

/* Reads the key's events. */
EBB_CHECKED EbbStatus story_read_events(Story *story);
/* Tells those that the options ask for, with what each went with and took along. */
EBB_CHECKED EbbStatus story_tell_history(Story *story);
/* Tells the same of the rows under it. */
EBB_CHECKED EbbStatus story_tell_below(Story *story);
/* Tells what keeps the row where it is, or out, and what could change that. */
EBB_CHECKED EbbStatus story_tell_present(Story *story);
