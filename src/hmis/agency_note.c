#include "hmis/agency_note.h"

static bool has_denials(const Run *run) {
    EACH(load, run->loads) {
        EACH(count, load->summary->reasons) {
            if (name_equal(count->reason, "denied")) {
                return true;
            }
        }
    }
    return false;
}

EbbStatus agency_note(const Run *run) {
    const User *user = run->batch.user;
    if (!user || !has_denials(run)) {
        return EBB_OK;
    }
    Sql sql = run->batch.sql;
    int64_t projects;
    sql_bind_text(&sql, "agency", user->agency);
    sql_bind_text(&sql, "sender", run->batch.sender);
    TRY(sql_number(&sql,
                   "SELECT count(*) FROM source.\"Project\" "
                   "WHERE \"OrganizationID\" = {agency} AND \"SourceSystem\" = {sender}",
                   &projects));
    if (projects == 0) {
        LIST_ADD(sql.arena, &run->batch.summary->notes,
                 arena_format(sql.arena,
                              "No project has the OrganizationID %s, so %s has no records at that "
                              "agency. If it is wrong, `ebb user change` sets another.",
                              user->agency, user->name));
    }
    return EBB_OK;
}
