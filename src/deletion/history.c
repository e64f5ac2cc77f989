#include "deletion/history.h"

#include "deletion/history.sql.h"

EbbStatus history_write(Load *load, int64_t entries) {
    const bool was_kept = load->memory.history_open, kept = load->import->history;
    load->memory.history_open = kept;
    if (kept && (!was_kept || load->fresh)) {
        return sql_run(&load->sql, SQL_OPEN_ALL);
    }
    if (was_kept && !kept) {
        summary_note(load->sql.arena, load->summary,
                     "Its history is no longer kept. The periods so far stay, and end now.");
        return sql_run(&load->sql, SQL_CLOSE_ALL);
    }
    return kept && entries ? sql_run(&load->sql, SQL_TURN_OVER) : EBB_OK;
}
