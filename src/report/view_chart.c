/* The chart of changes over runs: one small bar chart for each action. Each has a scale of its own,
 * since a night's deletions would vanish beside a first load. */
#include "report/view.h"

/* In the drawing's units. A count above zero always shows. */
enum { SLOT = 10, HEIGHT = 60, LEAST_HEIGHT = 2, LEAST_SLOTS = 8 };

static int64_t count_of(const json_t *heading, const char *action) {
    return json_get_number(json_object_get(heading, "totals"), action);
}

static json_t *series_json(Arena *arena, const json_t *headings, const char *action,
                           int64_t marked) {
    int64_t most = 0;
    for (size_t i = 0; i < json_array_size(headings); i++) {
        const int64_t count = count_of(json_array_get(headings, i), action);
        most = count > most ? count : most;
    }
    json_t *bars = json_array();
    for (size_t i = 0; i < json_array_size(headings); i++) {
        const json_t *heading = json_array_get(headings, i);
        const int64_t run = json_get_number(heading, "run"), count = count_of(heading, action);
        if (count > 0 && most > 0) {
            const int64_t height = LEAST_HEIGHT + (HEIGHT - LEAST_HEIGHT) * count / most;
            json_add(arena, bars,
                     json_pack("{sI sI sO sb sI sI sI}", "run", (json_int_t)run, "count",
                               (json_int_t)count, "status", json_object_get(heading, "status"),
                               "faint", marked && run != marked, "x", (json_int_t)i * SLOT + 1, "y",
                               (json_int_t)(HEIGHT - height), "height", (json_int_t)height));
        }
    }
    return json_pack("{ss sI so}", "action", action, "most", (json_int_t)most, "bars", bars);
}

void view_chart(const Reading *reading, RunLog log, int64_t marked, json_t *view) {
    Arena *arena = reading->warehouse.sql.arena;
    if (log.count == 0) {
        return;
    }
    json_t *headings = json_array(), *series = json_array();
    EACH(run, log) {
        json_t *heading = json_object();
        view_heading(reading, run, heading);
        json_add(arena, headings, heading);
    }
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        json_add(arena, series, series_json(arena, headings, summary_action_name(action), marked));
    }
    json_decref(headings);
    const size_t slots = log.count < LEAST_SLOTS ? LEAST_SLOTS : log.count;
    json_put(arena, view, "chart",
             json_pack("{sI sI si si so}", "first", (json_int_t)log.items[0].run, "last",
                       (json_int_t)log.items[log.count - 1].run, "width", (int)slots * SLOT,
                       "height", HEIGHT, "series", series));
}
