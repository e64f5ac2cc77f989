/* Export.csv should have one row. Where it has several, the records' own ExportID picks one. */
#include "hmis/cover.h"

#include "hmis/cover.sql.h"
#include "hmis/glance.h"
#include "hmis/rules.h"

enum { IMPLEMENTATION, SOURCE, HASH_STATUS, DATE, START, END, DIRECTIVE, PERIOD_TYPE, FAULT };
enum { DIRECTIVE_DELTA = 1, PERIOD_REPORTING = 3 };

static const char *const WITNESSES[] = {"Project", "Client", "Enrollment"};

static EbbStatus narrow_to_carried(const Run *run, Sql *sql, Rows *covers) {
    Names tests = {0};
    for (size_t i = 0; i < COUNT_OF(WITNESSES); i++) {
        TRY(glance_keep(run->delivery, rules_source(&run->plan, WITNESSES[i]), sql, "ids",
                        SQL_CARRIED_IDS));
        LIST_ADD(sql->arena, &tests, sql_fill(sql, "SELECT * FROM {ids}"));
    }
    sql_bind(sql, "ids", names_join(sql->arena, tests, " UNION "));
    sql_bind_template(sql, "carried", "\"ExportID\" IN ({ids})");
    Rows carried;
    TRY(sql_rows(sql, SQL_COVERS, &carried));
    *covers = carried.count ? carried : *covers;
    return EBB_OK;
}

static const char *why_partial(Arena *arena, Rows covers) {
    static const struct {
        size_t column;
        const char *name;
    } needed[] = {{PERIOD_TYPE, "ExportPeriodType"},
                  {DATE, "ExportDate"},
                  {START, "ExportStartDate"},
                  {END, "ExportEndDate"}};
    if (covers.count != 1) {
        return covers.count ? "Export.csv has several rows, and the records' ExportID does not "
                              "tell which of them applies"
                            : "Export.csv is missing or has no readable row";
    }
    if (rows_number(covers, 0, DIRECTIVE) == DIRECTIVE_DELTA) {
        return "it is a delta (ExportDirective 1)";
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (!rows_text(covers, 0, needed[i].column)) {
            return arena_format(arena, "its %s is blank or invalid%s", needed[i].name,
                                needed[i].column == DATE ? ", or lies in the future" : "");
        }
    }
    if (rows_text(covers, 0, FAULT)) {
        return arena_format(arena, "it has no readable ExportDirective (%s)",
                            rows_text(covers, 0, FAULT));
    }
    if (rows_number(covers, 0, PERIOD_TYPE) != PERIOD_REPORTING) {
        return arena_format(arena, "its ExportPeriodType is %s, not 3 (a reporting period)",
                            rows_text(covers, 0, PERIOD_TYPE));
    }
    return NULL;
}

EbbStatus cover_read(Run *run, Cover *cover) {
    Sql sql = run->batch.sql;
    Rows covers;
    TRY(glance_keep(run->delivery, rules_source(&run->plan, "Export"), &sql, "exports",
                    "SELECT * FROM {records} r"));
    sql_bind(&sql, "carried", "TRUE");
    TRY(sql_rows(&sql, SQL_COVERS, &covers));
    if (covers.count > 1) {
        TRY(narrow_to_carried(run, &sql, &covers));
    }
    *cover = (Cover){.partial = why_partial(sql.arena, covers)};
    if (covers.count) {
        cover->implementation_id = rows_text(covers, 0, IMPLEMENTATION);
        cover->source_id = rows_text(covers, 0, SOURCE);
        cover->hash_status = rows_text(covers, 0, HASH_STATUS);
        /* In doubt the oldest date holds, which brings the fewest deleted records back. */
        cover->date = rows_text(covers, covers.count - 1, DATE);
        cover->start = rows_text(covers, 0, START);
        cover->end = rows_text(covers, 0, END);
    }
    return EBB_OK;
}

void cover_add_params(Arena *arena, const Cover *cover, Names *params) {
    if (cover->date) {
        LIST_ADD(arena, params, arena_format(arena, "EXPORT_DATE=%s", cover->date));
    }
    if (!cover->partial) {
        LIST_ADD(arena, params, "FULL_EXPORT=TRUE");
        LIST_ADD(arena, params, arena_format(arena, "PERIOD_START=%s", cover->start));
        LIST_ADD(arena, params, arena_format(arena, "PERIOD_END=%s", cover->end));
    }
}
