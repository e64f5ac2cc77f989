#include "hmis/xml_journal.h"

#include "hmis/xml_journal.sql.h"
#include "warehouse/journal.h"

static EbbStatus add_denials(const Run *run, Sql sql, const XmlDenials *denials) {
    sql_bind(&sql, "denials", denials->rows);
    EACH(load, run->loads) {
        if (name_equal(load->plan->name, denials->file)) {
            summary_count(sql.arena, load->summary, "ignored", "denied", denials->count);
            TRY(journal_write(&sql, load->table, SQL_DENIED));
        }
    }
    return EBB_OK;
}

EbbStatus xml_journal_amend(const Run *run, const XmlTrace *trace) {
    Sql sql = run->batch.sql;
    sql_bind_text(&sql, "document", trace->document);
    sql_bind_text(&sql, "uploader", run->batch.sender);
    sql_bind(&sql, "places", trace->places);
    TRY(sql_run(&sql, SQL_RELOCATE));
    EACH(denials, trace->denials) {
        TRY(add_denials(run, sql, denials));
    }
    return EBB_OK;
}
