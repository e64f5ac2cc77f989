/* When absence deletes, and a run has not ignored a record, spared a row or let one follow its
 * parent back, no live row is left that is not a record of its file. So the table mirrors the file
 * if there are as many of both. The count is taken when it is needed, since an erasure or a user
 * may have removed rows by then. */
#include "change/mirror.h"

/* A repeated file's records cannot be read, so it is of use only where stored rows can claim them,
 * which is not in Trino. */
static bool may_mirror(const Load *load) {
    const Import *import = load->import;
    return import->snapshot && import->deletes_absent && !import->track_set &&
           load->plan->key.count > 0 && !load_has_systems(load) && !load_has_directives(load) &&
           !import->sender.text && !import->filter && !load->memory.since &&
           !engine_is_remote(load->batch->options);
}

EbbStatus mirror_recall(const Load *load, Likeness *known) {
    int64_t live = 0;
    *known = (Likeness){0};
    if (!load->memory.mirrored.whole || load->batch->options->no_fast_path || load->entry->edited ||
        !may_mirror(load)) {
        return EBB_OK;
    }
    Sql sql = load->sql;
    table_bind(&sql, load->table);
    TRY(sql_number(&sql, "SELECT count(*) FROM {table} t {flag|WHERE NOT t.@}", &live));
    if (live == load->memory.mirrored.records) {
        *known = load->memory.mirrored;
    }
    return EBB_OK;
}

void mirror_remember(Load *load, bool written) {
    if (load->records == 0 && !written && !load->entry->edited) {
        return;
    }
    const bool clean = load->ignored.rows == 0 && load->verdicts.rows == 0 && load->followers == 0;
    load->memory.mirrored =
        load->records && clean && may_mirror(load) ? load->likeness : (Likeness){0};
}
