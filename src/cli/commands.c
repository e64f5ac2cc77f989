/* What the command can do. Parsing and help both read these two tables, so a new command is an
 * entry here and a call of the library. */
#include "cli.h"

#include <string.h>

const Flag FLAGS[] = {
    {"key", "COL[,COL]", "The columns that identify a row."},
    {"table", "NAME", "The table."},
    {"soft", NULL, "Flag deleted rows in ISDELETED instead of removing them."},
    {"column", "'NAME TYPE'", "Declare a column's type instead of inferring it. Repeatable."},
    {"data", "DIR", "The delivery. A run's default is data/ beside the script."},
    {"param", "NAME=VALUE", "Set one of the script's parameters. Repeatable."},
    {"graph", NULL, "Draw which table reads which."},
    {"source", "NAME", "The sending system whose rows are meant. Default: default."},
    {"user", "NAME", "Act with this user's rights instead of the owner's."},
    {"replace", NULL, "Also delete what the delivery covers and lacks."},
    {"settings", "FILE", "The rules for services, kept for later imports."},
    {"script", "FILE", "Datasets of your own on the HMIS tables, kept for later imports."},
    {"rebind", NULL, "Accept another sender or HashStatus for this source."},
    {"agency", "ID", "The OrganizationID of the user's agency."},
    {"rights", "RIGHT[,RIGHT]", "What the user may do, or none."},
    {"revoke", NULL, "Take it away instead."},
    {"run", "N", "Bring back every row that this run soft-deleted."},
    {"action", "WORD[,WORD]", "Only inserted, updated, deleted, restored or ignored."},
    {"reason", "WORD[,WORD]", "Only these reasons, such as absent, cascade or outdated."},
    {"search", "TEXT", "Only keys that contain this, in any letter case."},
    {"limit", "N", "Show at most this many."},
    {"to", "TARGET", "Where the rows go."},
    {"export:format", "csv|jsonl|parquet", "Default: by the file's ending, else csv."},
    {"export:since", "RUN", "Write what changed after this run, deletions included."},
    {"exact", NULL, "In CSV, put no apostrophe before text that looks like a formula."},
    {"schema", "NAME", "The schema in PostgreSQL. Default: the connection's current one."},
    {"where", "CONDITION", "Only the rows that meet this condition, as a script spells it."},
    {"with-children", NULL, "Add their descendants, following the script's PARENT links."},
    {"format", "table|csv|json", "How to write the result."},
    {"output", "FILE", "The file to write; also -o. Default: standard output."},

    {"listen", "HOST:PORT", "Where to listen. Default: 127.0.0.1:8080."},
    {"host", "NAME", "A name that users reach the server by. Repeatable."},
    {"tls-cert", "FILE", "Serve HTTPS with this certificate chain, as PEM."},
    {"tls-key", "FILE", "The certificate's private key, as PEM."},
    {"behind-proxy", NULL, "A proxy in front provides HTTPS, and X-Forwarded-For."},
    {"max-upload", "SIZE", "The largest upload, such as 500MB. Default: 2GB."},

    {"dry-run", NULL, "Report what the run would do, and write nothing."},
    {"json", NULL, "Print the summary as one JSON object."},
    {"now", "TIME", "The clock, in UTC unless it has an offset."},
    {"max-deletes", "N|N%", "Hold the run if it would delete more than this from a table."},
    {"approve", "TOKEN", "Let through exactly the deletions that a held run showed."},
    {"empty", "SOURCE[:SYSTEM]", "Declare that a source with no rows really is empty."},
    {"since", "DATE", "On a first load, leave out rows whose IED column is older."},
    {"drop-column", "TABLE.COL", "Accept that this column has stopped coming. Repeatable."},
    {"rebuild", "TABLE", "Build it afresh, losing soft-deleted and retained rows."},
    {"adopt", NULL, "Take over tables that another script made."},
    {"yes", NULL, "Erase without asking."},

    {"encoding", "NAME", "The files' encoding, such as windows-1252. Default: UTF-8."},
    {"delimiter", "CHAR|tab", "The files' delimiter. Default: detected."},
    {"decimal", "comma|point", "The files' decimal mark."},
    {"date-order", "dmy|mdy|ymd", "The order of dates such as 01/02/2026."},
    {"rows", "PATH", "Where the rows are in JSON or XML, such as data/orders."},
    {"omit", "PATH", "Leave this part of JSON or XML out. Repeatable."},
    {"xslt", "FILE", "Transform XML with this stylesheet before reading it."},
    {"sheet", "NAME", "The sheet of a workbook. Default: the only one with data."},
    {"no-fast-path", NULL, "Parse every record, also those that have not changed."},

    {"db", "FILE", "A file or trino://... Default: $EBB_DB, else warehouse.duckdb."},
    {"wait", "SECONDS", "How long to wait for a locked warehouse. Default: 30."},
    {"threads", "N", "Default: one for each core."},
    {"memory-limit", "SIZE", "The most that DuckDB may use, such as 2GB."},
    {0},
};

#define RESOURCES "threads memory-limit "
#define WAREHOUSE "db wait " RESOURCES
#define FILES "encoding delimiter decimal date-order "
#define DOCUMENT "rows omit xslt sheet "
#define CHANGING "dry-run json now max-deletes approve " WAREHOUSE
#define LOADING "empty drop-column rebuild adopt no-fast-path " FILES CHANGING

bool command_takes(const Command *command, const Flag *flag) {
    const size_t length = strlen(flag->name);
    for (const char *at = command->flags; *at; at = strchr(at, ' ') + 1) {
        if (strncmp(at, flag->name, length) == 0 && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

static EbbStatus do_sync(const Call *call, EbbSummary **summary, EbbError *error) {
    return ebb_sync(call->options, call->arguments[0], summary, error);
}

static EbbStatus do_run(const Call *call, EbbSummary **summary, EbbError *error) {
    return ebb_run(call->options, call->arguments[0], summary, error);
}

static EbbStatus do_restore(const Call *call, EbbSummary **summary, EbbError *error) {
    if (call->run > 0 ? call->count > 0 : call->count < 2) {
        return usage_error(error, "restore takes either a table and keys, or --run N");
    }
    return call->run > 0 ? ebb_restore_run(call->options, call->run, summary, error)
                         : ebb_restore(call->options, call->arguments[0], call->arguments + 1,
                                       call->count - 1, summary, error);
}

static EbbStatus do_hmis_import(const Call *call, EbbSummary **summary, EbbError *error) {
    return ebb_hmis_import(call->options, call->arguments[0], summary, error);
}

static EbbStatus do_hmis_script(const Call *call, EbbError *error) {
    (void)call;
    return ebb_hmis_script(stdout, error);
}

static EbbStatus do_user_add(const Call *call, EbbError *error) {
    return ebb_user_add(call->options, call->arguments[0], error);
}

static EbbStatus do_user_change(const Call *call, EbbError *error) {
    return ebb_user_change(call->options, call->arguments[0], error);
}

static EbbStatus do_user_remove(const Call *call, EbbError *error) {
    return ebb_user_remove(call->options, call->arguments[0], error);
}

static EbbStatus do_user_password(const Call *call, EbbError *error) {
    char password[PASSWORD_SIZE];
    const EbbStatus status = call->revoke ? EBB_OK : password_read(password, error);
    return status == EBB_OK ? ebb_user_password(call->options, call->arguments[0],
                                                call->revoke ? NULL : password, error)
                            : status;
}

static EbbStatus do_user_token(const Call *call, EbbError *error) {
    return ebb_user_token(call->options, call->arguments[0], call->revoke ? NULL : stdout, error);
}

static EbbStatus do_user_list(const Call *call, EbbError *error) {
    return ebb_user_list(call->options, stdout, error);
}

static EbbStatus do_check(const Call *call, EbbError *error) {
    return ebb_check(call->options, call->arguments[0], stdout, error);
}

static EbbStatus do_diff(const Call *call, EbbError *error) {
    return ebb_diff(call->options, call->arguments[0], call->arguments[1], stdout, error);
}

static EbbStatus do_runs(const Call *call, EbbError *error) {
    return ebb_runs(call->options, stdout, error);
}

static EbbStatus look_at_run(const Call *call,
                             EbbStatus (*look)(const EbbOptions *, int64_t, FILE *, EbbError *),
                             EbbError *error) {
    int64_t run = 0;
    const EbbStatus status =
        call->count > 0 ? call_parse_run(call->arguments[0], &run, error) : EBB_OK;
    return status == EBB_OK ? look(call->options, run, stdout, error) : status;
}

static EbbStatus do_results(const Call *call, EbbError *error) {
    return look_at_run(call, ebb_results, error);
}

static EbbStatus do_report(const Call *call, EbbError *error) {
    return look_at_run(call, ebb_report, error);
}

static EbbStatus do_serve(const Call *call, EbbError *error) {
    return ebb_serve(call->options, call->count ? call->arguments[0] : NULL, stdout, error);
}

static EbbStatus do_why(const Call *call, EbbError *error) {
    return ebb_why(call->options, call->arguments[0], call->arguments + 1, call->count - 1, stdout,
                   error);
}

static EbbStatus do_query(const Call *call, EbbError *error) {
    return ebb_query(call->options, call->arguments[0], stdout, error);
}

static EbbStatus do_export(const Call *call, EbbError *error) {
    return ebb_export(call->options, call->arguments[0], stdout, error);
}

static EbbStatus do_publish(const Call *call, EbbError *error) {
    return ebb_publish(call->options, stdout, error);
}

const Command COMMANDS[] = {
    {"sync", "FILE --key COL[,COL]", "Keep one table equal to the latest snapshot, with no script",
     1, 1, .change = do_sync, .flags = "key table soft column " DOCUMENT LOADING,
     .description =
         "Inserts new rows, updates changed ones and deletes those that FILE lacks. FILE may\n"
         "be a folder of parts. The table is named after it, unless --table names another.\n",
     .examples = "  ebb sync orders.csv --key order_no\n"
                 "  ebb sync monday.csv --table lines --key order_no,line_no --soft\n"
                 "  ebb sync orders.csv --key order_no --dry-run\n"},
    {"run", "SCRIPT", "Apply one delivery as a script directs", 1, 1, .change = do_run,
     .flags = "data param since source user replace " LOADING,
     .description =
         "Loads the script's sources, deletes what the evidence says, and brings its datasets\n"
         "up to date, all or nothing. A run that would delete suspiciously many rows is held\n"
         "(exit code 3) and prints a token for --approve.\n",
     .examples = "  ebb run shop.hrf --data deliveries/monday\n"
                 "  ebb run shop.hrf --dry-run --json\n"
                 "  ebb run shop.hrf --empty ORDERS:PHONE\n"},
    {"check", "SCRIPT", "Check a script, and say what can delete each table's rows", 1, 1,
     .look = do_check, .flags = "data param graph db " FILES,
     .description = "Loads nothing. Column names are checked too, where the script declares them\n"
                    "or the delivery has them.\n",
     .examples = "  ebb check shop.hrf\n"
                 "  ebb check shop.hrf --data deliveries/monday\n"},
    {"diff", "OLD NEW --key COL[,COL]",
     "List the rows added, changed and removed between two files", 2, 2, .look = do_diff,
     .flags = "key column format no-fast-path " FILES DOCUMENT RESOURCES,
     .description = "Needs no warehouse. The exit code is 0 whether or not the files differ.\n",
     .examples = "  ebb diff monday.csv tuesday.csv --key order_no > changes.csv\n"},
    {"runs", "", "List the runs", 0, 0, .look = do_runs, .flags = "limit format " WAREHOUSE,
     .description = "Shows who ran what and when, and how many rows it changed in all.\n"
                    "--limit keeps the latest.\n",
     .examples = "  ebb runs\n"
                 "  ebb runs --limit 5 --format json\n"},
    {"results", "[RUN]", "Show one run's outcome, record by record", 0, 1, .look = do_results,
     .flags = "table action reason search limit format " WAREHOUSE,
     .description = "Lists each key that the run changed or ignored, with the reason in words,\n"
                    "deletions first. The default is the latest run.\n",
     .examples = "  ebb results\n"
                 "  ebb results 12 --table ORDERS --action deleted\n"
                 "  ebb results --reason outdated,unmatched --format csv > ignored.csv\n"},
    {"report", "[RUN] -o FILE", "Write one run's outcome as a web page", 0, 1, .look = do_report,
     .flags = "output source limit " WAREHOUSE,
     .description = "The page stands alone: counts by table and reason, how the deletions flowed,\n"
                    "the first 1,000 ignored records (--limit), and recent runs. With --source it\n"
                    "has nothing of any other source. The default is the latest run.\n",
     .examples = "  ebb report -o report.html\n"
                 "  ebb report 12 --source north -o north.html\n"},
    {"why", "TABLE KEY...", "Tell one row's story: why it is gone, or still here", 2, SIZE_MAX,
     .look = do_why, .flags = "source action reason limit format " WAREHOUSE,
     .description =
         "Says when the row came, changed, went or was spared, by whom, on what evidence, and\n"
         "what went with it. Give one value for each key column. The filters apply to its\n"
         "history, and --limit keeps the latest. Write main.NAME for a dataset that shares its\n"
         "name with a source.\n",
     .examples = "  ebb why ORDERS 1002\n"
                 "  ebb why LINES 1002 3 --format json\n"},
    {"restore", "TABLE KEY... | --run N", "Bring soft-deleted rows back", 0, SIZE_MAX,
     .change = do_restore, .flags = "run source user " CHANGING,
     .description =
         "Restores the rows, and the children that went only because of them, as a run of its\n"
         "own. Give one value for each key column, row after row.\n",
     .examples = "  ebb restore ORDERS 1002 1005\n"
                 "  ebb restore --run 12 --dry-run\n"},
    {"erase", "TABLE KEY...", "Remove a row and its descendants for good", 2, SIZE_MAX,
     .change = erase_after_asking, .flags = "source yes rebuild dry-run json now " WAREHOUSE,
     .description =
         "Takes them out of the sources, the history, the journal and every dataset, rewrites\n"
         "the file so that the bytes are gone, and keeps them out of later deliveries. Give one\n"
         "value for each key column. It cannot be undone, so it asks first.\n",
     .examples = "  ebb erase CUSTOMERS 17 --dry-run\n"
                 "  ebb erase Client P-1042 --source shelter --yes\n"},
    {"query", "SQL", "Run one SELECT on the warehouse", 1, 1, .look = do_query,
     .flags = "format " WAREHOUSE,
     .description = "Writes a table on a terminal, and CSV with a header line anywhere else. The\n"
                    "query can change nothing, and can read no other file.\n",
     .examples =
         "  ebb query 'SELECT * FROM orders LIMIT 10'\n"
         "  ebb query \"SELECT * FROM ebb.journal WHERE action = 'deleted'\" --format json\n"},
    {"export", "TABLE [--to FILE|DIR]", "Write a table, its changes, or a delivery", 1, 1,
     .look = do_export,
     .flags = "to export:format export:since exact where with-children now " WAREHOUSE,
     .description =
         "Writes a table's live rows to a .csv, .tsv, .jsonl, .json or .parquet file, or else to "
         "the\n"
         "standard output. A folder gets them as a delivery, which the same script loads into\n"
         "another warehouse. A file or folder appears whole or not at all.\n",
     .examples =
         "  ebb export ORDERS --to orders.parquet\n"
         "  ebb export ORDERS --since 12 --format jsonl\n"
         "  ebb export ENDPOINT --where \"name = 'invoices'\" --with-children --to release\n"},
    {"publish", "--to postgresql://...", "Keep copies of the public datasets in PostgreSQL", 0, 0,
     .look = do_publish, .flags = "to schema adopt rebuild dry-run json " WAREHOUSE,
     .description =
         "Sends what has changed since the last publication there, deletions included, in one\n"
         "transaction. It touches only tables that it made. Here --adopt takes over copies from\n"
         "another warehouse, and --rebuild compares every row of one. The password comes from\n"
         "~/.pgpass or PGPASSWORD.\n",
     .examples = "  ebb publish --to postgresql://loader@localhost/reports\n"
                 "  ebb publish --to service=reports --schema shop --dry-run\n"},
    {"hmis import", "EXPORT", "Import an HMIS export, with its deletions", 1, 1,
     .change = do_hmis_import,
     .flags = "source user replace settings script rebind rebuild encoding no-fast-path " CHANGING,
     .description =
         "EXPORT is a zip or a folder of FY2022, FY2024 or FY2026 CSV files, or an XML file.\n"
         "A record with a DateDeleted is deleted, with everything under it, if the user has the\n"
         "right. Records that a full export merely lacks go only with --replace.\n",
     .examples = "  ebb hmis import export.zip\n"
                 "  ebb hmis import export.zip --source north --user kim\n"
                 "  ebb hmis import export.zip --replace --dry-run\n"},
    {"hmis script", "", "Print the script that HMIS imports follow", 0, 0, .look = do_hmis_script,
     .flags = "", .description = "It declares each file's columns and every rule of deletion.\n",
     .examples = "  ebb hmis script > hmis.hrf\n"},
    {"serve", "[SCRIPT]", "Serve the web console and its API", 0, 1, .look = do_serve,
     .flags = "listen host tls-cert tls-key behind-proxy max-upload db " RESOURCES,
     .description =
         "Users sign in, upload an HMIS export or a delivery for SCRIPT, preview and apply\n"
         "it, read results and audit logs, and restore records. Anywhere but on loopback\n"
         "it needs TLS or --behind-proxy. Ctrl-C stops it.\n",
     .examples = "  ebb serve\n"
                 "  ebb serve shop.hrf --listen 127.0.0.1:9000\n"
                 "  ebb serve --behind-proxy --host hmis.example.org\n"},
    {"user add", "NAME --agency ID", "Add a user, who imports with limited rights", 1, 1,
     .look = do_user_add, .flags = "agency source rights " WAREHOUSE,
     .description =
         "The user can import into one source. The rights are delete-any-client,\n"
         "delete-agency-programs, delete-any-agency-programs, delete-agency-services,\n"
         "delete-any-agency-services, restore, approve and see-all. None implies another.\n",
     .examples = "  ebb user add kim --agency O1 --rights delete-agency-programs,restore\n"},
    {"user change", "NAME", "Change a user's agency, source or rights", 1, 1,
     .look = do_user_change, .flags = "agency source rights " WAREHOUSE,
     .description = "--rights replaces all of the user's rights.\n",
     .examples = "  ebb user change kim --rights none\n"},
    {"user remove", "NAME", "Remove a user", 1, 1, .look = do_user_remove, .flags = WAREHOUSE,
     .description = "The user's runs keep the name.\n", .examples = "  ebb user remove kim\n"},
    {"user password", "NAME", "Set a user's password for the console", 1, 1,
     .look = do_user_password, .flags = "revoke " WAREHOUSE,
     .description =
         "Asks on the terminal, or reads a line of standard input. It needs at least 12\n"
         "characters. The user's sessions end.\n",
     .examples = "  ebb user password kim\n"
                 "  ebb user password kim --revoke\n"},
    {"user token", "NAME", "Give a user a new token for the API", 1, 1, .look = do_user_token,
     .flags = "revoke " WAREHOUSE,
     .description =
         "Prints it once; the warehouse keeps only a hash. An earlier one stops working.\n",
     .examples = "  ebb user token kim > kim.token\n"
                 "  ebb user token kim --revoke\n"},
    {"user list", "", "List the users", 0, 0, .look = do_user_list, .flags = "format " WAREHOUSE,
     .description = "Shows each one's agency, source and rights.\n",
     .examples = "  ebb user list --format json\n"},
    {0},
};
