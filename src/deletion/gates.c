#include "deletion/gates.h"

#include "deletion/gates.sql.h"

/* A source that delivers only its window leaves every older row spared, night after night. */
enum { MOST_VERDICTS = 100000 };

const char *gates_window(const Load *load) {
    return load->import->stability_column.text ? SQL_WINDOW : NULL;
}

const char *gates_window_if_live(const Load *load) {
    const char *window = gates_window(load);
    return window
               ? arena_format(load->sql.arena, "CASE WHEN t._ebb_was = 'live' THEN %s END", window)
               : NULL;
}

static bool awaits_first_delivery(const Load *load) {
    EACH(feed, load->memory.feeds) {
        if (feed->files == 0 && !feed->retired &&
            names_have(load->import->source.systems, feed->system)) {
            return true;
        }
    }
    return false;
}

const char *gates_absence(const Load *load) {
    const char *window = gates_window(load);
    if (!load_has_systems(load) || !load_has_silent_system(load) ||
        !(load->import->all_systems || awaits_first_delivery(load))) {
        return window;
    }
    /* A row with no holder may be older than SYSTEMS, and belong to one that has yet to speak. */
    return arena_format(load->sql.arena, "CASE WHEN %s THEN 'silent' ELSE %s END",
                        load->import->all_systems ? "TRUE" : "t._ebb_system IS NULL",
                        window ? window : "NULL");
}

EbbStatus gates_report(Load *load) {
    const Import *import = load->import;
    if (load->candidates.rows == 0 ||
        (!gates_absence(load) && import->snapshot == import->deletes_absent)) {
        return EBB_OK;
    }
    Rows counts;
    sql_bind_query(&load->sql, "spared", SQL_SPARED);
    sql_bind_number(&load->sql, "most", MOST_VERDICTS);
    TRY(sql_rows(&load->sql, SQL_COUNT_SPARED, &counts));
    load->summary->spared += rows_number(counts, 0, 1);
    return rows_number(counts, 0, 0)
               ? load_add(load, &load->verdicts, "SELECT * FROM {spared} s LIMIT {most}", NULL)
               : EBB_OK;
}
