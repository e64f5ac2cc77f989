#include "change/memory.h"

#include "warehouse/json.h"

SourceMemory memory_read(Arena *arena, const char *state) {
    json_t *json = state ? json_loads(state, 0, NULL) : NULL;
    arena->failed = arena->failed || (state && !json);
    SourceMemory memory = {.loaded = json_get_bool(json, "loaded"),
                           .since = json_get_text(arena, json, "since"),
                           .filled = json_get_names(arena, json, "filled"),
                           .flagged = json_get_bool(json, "flagged"),
                           .confined = json_get_bool(json, "confined"),
                           .systems = json_get_bool(json, "systems"),
                           .history_table = json_get_bool(json, "history_table"),
                           .history_open = json_get_bool(json, "history_open"),
                           .filtered = json_get_bool(json, "filtered"),
                           .verdicts = json_get_bool(json, "verdicts"),
                           .in_place = json_get_bool(json, "in_place"),
                           .passed_over = json_get_bool(json, "passed_over"),
                           .former = json_get_bool(json, "former"),
                           .graves = json_get_bool(json, "graves")};
    memory.fetched =
        (FetchMemory){json_get_text(arena, json, "rules"), json_get_text(arena, json, "era"),
                      json_get_number(json, "horizon")};
    const json_t *mirrored = json_object_get(json, "mirrored");
    memory.mirrored =
        (Likeness){json_get_text(arena, mirrored, "start"), json_get_text(arena, mirrored, "whole"),
                   json_get_number(mirrored, "records")};
    const json_t *feeds = json_object_get(json, "feeds");
    for (size_t i = 0; i < json_array_size(feeds); i++) {
        const json_t *feed = json_array_get(feeds, i);
        LIST_ADD(arena, &memory.feeds,
                 (FeedMemory){.system = json_get_text(arena, feed, "system"),
                              .files = json_get_number(feed, "files"),
                              .header = json_get_names(arena, feed, "header"),
                              .retired = json_get_bool(feed, "retired")});
    }
    json_decref(json);
    return memory;
}

const char *memory_write(Arena *arena, const SourceMemory *memory) {
    json_t *feeds = json_array();
    EACH(feed, memory->feeds) {
        json_add(arena, feeds,
                 json_pack("{ss* sI so sb}", "system", feed->system, "files",
                           (json_int_t)feed->files, "header", json_names(arena, feed->header),
                           "retired", feed->retired));
    }
    return json_finish(
        arena, json_pack("{sb sb ss* so sb sb sb sb sb sb sb sb sb sb so ss* ss* sI s{ss* ss* sI}}",
                         "loaded", memory->loaded, "in_place", memory->in_place, "since",
                         memory->since, "feeds", feeds, "systems", memory->systems, "history_table",
                         memory->history_table, "history_open", memory->history_open, "filtered",
                         memory->filtered, "verdicts", memory->verdicts, "graves", memory->graves,
                         "former", memory->former, "passed_over", memory->passed_over, "confined",
                         memory->confined, "flagged", memory->flagged, "filled",
                         json_names(arena, memory->filled), "rules", memory->fetched.rules, "era",
                         memory->fetched.era, "horizon", (json_int_t)memory->fetched.horizon,
                         "mirrored", "start", memory->mirrored.start, "whole",
                         memory->mirrored.whole, "records", (json_int_t)memory->mirrored.records));
}

FeedMemory *memory_feed(Arena *arena, SourceMemory *memory, const char *system) {
    EACH(feed, memory->feeds) {
        if (name_equal(feed->system, system)) {
            return feed;
        }
    }
    LIST_ADD(arena, &memory->feeds, (FeedMemory){.system = system});
    return arena->failed ? NULL : &memory->feeds.items[memory->feeds.count - 1];
}
