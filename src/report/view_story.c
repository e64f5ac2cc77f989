/* A row's story as a view: the facts of `ebb why`, sorted by topic, with each aside under the event
 * that it follows. */
#include "report/view.h"

#include "report/story.h"

static json_t *sentences_json(const Story *story, Topic topic) {
    Names sentences = {0};
    EACH(fact, story->facts) {
        if (fact->topic == topic) {
            LIST_ADD(story->sql.arena, &sentences, fact->sentence);
        }
    }
    return json_names(story->sql.arena, sentences);
}

static json_t *events_json(const Story *story, Topic topic) {
    Arena *arena = story->sql.arena;
    json_t *history = json_array();
    EACH(fact, story->facts) {
        const json_t *latest = json_array_get(history, json_array_size(history) - 1);
        if (fact->topic == topic && fact->action) {
            json_add(arena, history,
                     json_pack("{sI sb ss so ss ss? so s[]}", "run", (json_int_t)fact->run,
                               "same_run", json_get_number(latest, "run") == fact->run,
                               "started_at", fact->at, "user", json_text(arena, fact->user),
                               "action", fact->action, "reason", fact->reason, "sentence",
                               json_text(arena, fact->sentence), "asides"));
        } else if (fact->topic == topic) {
            json_add(arena, json_object_get(latest, "asides"), json_text(arena, fact->sentence));
        }
    }
    return history;
}

EbbStatus view_story(const Reading *reading, const char *table, Names key, json_t *view) {
    Story story;
    TRY(story_gather(reading, table, key, false, &story));
    Arena *arena = story.sql.arena;
    const bool flagged = story.state == ROW_FLAGGED;
    const bool by_itself =
        story.table->kind == TABLE_SOURCE && !name_equal(story.reason, "cascade");
    json_put_text(arena, view, "table", story.table->name);
    json_put_text(arena, view, "key", story.key);
    json_put_text(arena, view, "state",
                  story.state == ROW_LIVE ? "live"
                  : flagged               ? "deleted"
                                          : "absent");
    json_put(arena, view, "restorable", json_boolean(flagged && by_itself));
    json_put(arena, view, "summary", sentences_json(&story, TOPIC_STATE));
    json_put(arena, view, "history", events_json(&story, TOPIC_HISTORY));
    json_put(arena, view, "below", events_json(&story, TOPIC_BELOW));
    json_put(arena, view, "now", sentences_json(&story, TOPIC_NOW));
    json_put(arena, view, "rules", sentences_json(&story, TOPIC_RULES));
    return EBB_OK;
}
