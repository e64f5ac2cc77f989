/* `ebb hmis import`: an ordinary run of the bundled rules. All that is special comes first: the
 * export's cover is read and checked, and gives the rules their parameters. */
#include "hmis/agency_note.h"
#include "hmis/rules.h"
#include "hmis/sender.h"
#include "hmis/settings.h"
#include "hmis/xml.h"
#include "run/ownership.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static EbbStatus check_path(const char *path, EbbError *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return FAIL(error, "cannot read the export %s: %s", path, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode) && name_equal(strrchr(path, '.'), ".csv")) {
        return FAIL(error, "%s is only one file of an export. Name its folder or zip", path);
    }
    return EBB_OK;
}

/* Opens the warehouse too: an archive is unpacked before the lock is taken. `xml` is set only if
 * the export is XML. */
static EbbStatus open_export(Run *run, const char *path, XmlTrace *xml) {
    const Sql *sql = &run->batch.sql;
    XmlDocument document = {.path = path};
    TRY(check_path(path, sql->error));
    if (xml_is_document(path)) {
        TRY(delivery_open_file(run->batch.options, path, &document.holder, sql->error));
    } else {
        TRY(delivery_open(run->batch.options, path, &document.holder, sql->error));
        document.member = xml_lone_document(document.holder, sql->arena);
        if (!document.member) {
            run->delivery = document.holder;
            return run_open_warehouse(run);
        }
    }
    const EbbStatus status = xml_deliver(run, document, xml);
    delivery_close(document.holder);
    return status;
}

static EbbStatus import_export(Run *run, const void *request) {
    const char *path = request;
    const Sql *sql = &run->batch.sql;
    Names params = {0}, kept_params;
    ScriptFiles kept_files;
    Cover cover;
    XmlTrace xml = {0};
    run->owner = OWNER_HMIS;
    TRY(engine_require_file(run->batch.options, "ebb hmis import", sql->error));
    TRY(rules_parse(&run->problems, &run->plan, sql->error));
    TRY(open_export(run, path, &xml));
    if (xml.document) {
        LIST_ADD(sql->arena, &params, "XML=TRUE");
    }
    TRY(cover_read(run, &cover));
    if (run->batch.options->replace && cover.partial) {
        return FAIL(sql->error,
                    "--replace needs a full export of a reporting period, and %s is not one: %s. "
                    "Import it without --replace",
                    path, cover.partial);
    }
    TRY(sender_bind(&run->batch, &cover));
    TRY(warehouse_read_script(&run->warehouse, run->owner, &kept_files, &kept_params));
    cover_add_params(sql->arena, &cover, &params);
    TRY(settings_add_params(&run->batch, kept_params, &params));
    TRY(rules_plan(run, kept_files, params));
    run->batch.packs = run->batch.packs && !xml.document;
    TRY(run_apply_delivery(run));
    TRY(xml.document ? xml_journal_amend(run, &xml) : EBB_OK);
    TRY(agency_note(run));
    return run_conclude(run);
}

EbbStatus ebb_hmis_import(const EbbOptions *options, const char *path, EbbSummary **summary,
                          EbbError *error) {
    EbbOptions own = *options;
    own.many_columns = true;
    return run_perform(&own, "hmis import", import_export, path, summary, error);
}
