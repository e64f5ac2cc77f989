/* libebb keeps a warehouse in step with its sources, deletions included.
 *
 * Every operation takes an EbbOptions, returns an EbbStatus and, unless that is EBB_OK or EBB_HELD,
 * explains itself in the caller's EbbError. The library writes only to streams that it is given and
 * never exits. An operation holds the warehouse only until it returns. Meanwhile the
 * process's umask is 077, so that the warehouse and its log are private. */
#ifndef EBB_H
#define EBB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EBB_API __attribute__((visibility("default")))
#define EBB_CHECKED __attribute__((warn_unused_result))

/* The values are the exit codes of the ebb command. */
typedef enum EbbStatus {
    EBB_OK = 0,
    EBB_FAILED = 1, /* nothing changed */
    EBB_USAGE = 2,  /* an option is missing or wrong */
    EBB_HELD = 3    /* the guard held the run; no row changed */
} EbbStatus;

typedef struct EbbError {
    char message[4096];
} EbbError;

EBB_API const char *ebb_version(void);

/* Options ------------------------------------------------------------------------------------- */

typedef struct EbbOptions EbbOptions;

/* Told what is under way, from the calling thread. `fraction` is 0 to 1, or negative if unknown.
 * An empty `activity` means that output follows, so a display should clear itself. Returning false
 * abandons the operation, and nothing changes. */
typedef bool (*EbbProgress)(void *context, const char *activity, double fraction);

/* NULL when memory is short. */
EBB_API EbbOptions *ebb_options_new(void);
EBB_API void ebb_options_free(EbbOptions *options);

/* Sets the option that the command spells --NAME. `value` is copied, and is NULL for a switch such
 * as "dry-run". Options that the command may repeat, such as "param", accumulate. */
EBB_API EBB_CHECKED EbbStatus ebb_options_set(EbbOptions *options, const char *name,
                                              const char *value, EbbError *error);
EBB_API void ebb_options_on_progress(EbbOptions *options, EbbProgress progress, void *context);

/* Changing the warehouse ---------------------------------------------------------------------- */

/* What a run did. On EBB_OK and EBB_HELD the caller owns one; otherwise it is set to NULL. */
typedef struct EbbSummary EbbSummary;

/* Applies the delivery named by the option "data" as the script directs. */
EBB_API EBB_CHECKED EbbStatus ebb_run(const EbbOptions *options, const char *script,
                                      EbbSummary **summary, EbbError *error);

/* Keeps one table equal to the snapshot in `file`. Needs the option "key". */
EBB_API EBB_CHECKED EbbStatus ebb_sync(const EbbOptions *options, const char *file,
                                       EbbSummary **summary, EbbError *error);

/* Brings soft-deleted rows back. `keys` holds one value for each key column, row after row. */
EBB_API EBB_CHECKED EbbStatus ebb_restore(const EbbOptions *options, const char *table,
                                          const char *const *keys, size_t count,
                                          EbbSummary **summary, EbbError *error);

/* Brings back the rows that one run soft-deleted. */
EBB_API EBB_CHECKED EbbStatus ebb_restore_run(const EbbOptions *options, int64_t run,
                                              EbbSummary **summary, EbbError *error);

/* Imports the HMIS export at `path` into the source named by the option "source", with the rights
 * of the option "user" or, without it, with all. */
EBB_API EBB_CHECKED EbbStatus ebb_hmis_import(const EbbOptions *options, const char *path,
                                              EbbSummary **summary, EbbError *error);

/* Removes a row and its descendants from every table and from the bytes of the file, and keeps them
 * out of later deliveries. `key` holds one value for each key column. It cannot be undone, so it
 * needs the option "yes", or "dry-run". */
EBB_API EBB_CHECKED EbbStatus ebb_erase(const EbbOptions *options, const char *table,
                                        const char *const *key, size_t count, EbbSummary **summary,
                                        EbbError *error);
/* The same as a dry run, whatever the options say: what to show before asking. */
EBB_API EBB_CHECKED EbbStatus ebb_erase_preview(const EbbOptions *options, const char *table,
                                                const char *const *key, size_t count,
                                                EbbSummary **summary, EbbError *error);

typedef enum EbbAction {
    EBB_INSERTED,
    EBB_UPDATED,
    EBB_DELETED,
    EBB_RESTORED,
    EBB_IGNORED
} EbbAction;

EBB_API int64_t ebb_summary_run(const EbbSummary *summary);
/* The value for the option "approve" that lets a held run through; NULL if it was not held. */
EBB_API const char *ebb_summary_token(const EbbSummary *summary);
EBB_API size_t ebb_summary_tables(const EbbSummary *summary);
EBB_API const char *ebb_summary_table(const EbbSummary *summary, size_t table);
EBB_API int64_t ebb_summary_count(const EbbSummary *summary, size_t table, EbbAction action);
/* Writes the summary for a person or, with the option "json", as one JSON object. */
EBB_API EBB_CHECKED EbbStatus ebb_summary_write(const EbbSummary *summary,
                                                const EbbOptions *options, FILE *out,
                                                EbbError *error);
EBB_API void ebb_summary_free(EbbSummary *summary);

/* Users --------------------------------------------------------------------------------------- */

/* Needs the option "agency", and takes "source" and "rights". */
EBB_API EBB_CHECKED EbbStatus ebb_user_add(const EbbOptions *options, const char *name,
                                           EbbError *error);
/* Replaces what those options name, and keeps the rest. */
EBB_API EBB_CHECKED EbbStatus ebb_user_change(const EbbOptions *options, const char *name,
                                              EbbError *error);
EBB_API EBB_CHECKED EbbStatus ebb_user_remove(const EbbOptions *options, const char *name,
                                              EbbError *error);
/* Sets the password for the console. NULL revokes it. */
EBB_API EBB_CHECKED EbbStatus ebb_user_password(const EbbOptions *options, const char *name,
                                                const char *password, EbbError *error);
/* Replaces the user's API token, and writes the new one to `out`. NULL revokes it. */
EBB_API EBB_CHECKED EbbStatus ebb_user_token(const EbbOptions *options, const char *name, FILE *out,
                                             EbbError *error);
EBB_API EBB_CHECKED EbbStatus ebb_user_list(const EbbOptions *options, FILE *out, EbbError *error);

/* Looking ------------------------------------------------------------------------------------- */

/* Checks a script and says what can delete each table's rows, or with "graph" draws its lineage. */
EBB_API EBB_CHECKED EbbStatus ebb_check(const EbbOptions *options, const char *script, FILE *out,
                                        EbbError *error);

/* Writes the script that ebb_hmis_import follows. */
EBB_API EBB_CHECKED EbbStatus ebb_hmis_script(FILE *out, EbbError *error);

/* Writes the added, changed and removed rows as CSV. Needs the option "key". */
EBB_API EBB_CHECKED EbbStatus ebb_diff(const EbbOptions *options, const char *old_file,
                                       const char *new_file, FILE *out, EbbError *error);

/* Runs one SELECT, which can read nothing but the warehouse. */
EBB_API EBB_CHECKED EbbStatus ebb_query(const EbbOptions *options, const char *sql, FILE *out,
                                        EbbError *error);

EBB_API EBB_CHECKED EbbStatus ebb_runs(const EbbOptions *options, FILE *out, EbbError *error);

/* One run's outcome, record by record. Run 0 is the latest. */
EBB_API EBB_CHECKED EbbStatus ebb_results(const EbbOptions *options, int64_t run, FILE *out,
                                          EbbError *error);

/* One run as a self-contained HTML page, in the file named by the option "output" or else on
 * `out`. Run 0 is the latest. */
EBB_API EBB_CHECKED EbbStatus ebb_report(const EbbOptions *options, int64_t run, FILE *out,
                                         EbbError *error);

/* One row's story. `key` holds one value for each key column. */
EBB_API EBB_CHECKED EbbStatus ebb_why(const EbbOptions *options, const char *table,
                                      const char *const *key, size_t count, FILE *out,
                                      EbbError *error);

/* Writes a table's live rows, or with the option "export:since" its changes, to the file or folder
 * named by the option "to", and lists the files on `out`. Without that option the rows go to `out`.
 * The option "export:format" is the command's --format. */
EBB_API EBB_CHECKED EbbStatus ebb_export(const EbbOptions *options, const char *table, FILE *out,
                                         EbbError *error);

/* Brings the copies of the public datasets in the PostgreSQL database named by the option "to" up
 * to date, in one transaction, and reports on `out`. */
EBB_API EBB_CHECKED EbbStatus ebb_publish(const EbbOptions *options, FILE *out, EbbError *error);

/* Serving ------------------------------------------------------------------------------------- */

/* Serves the console and its API, on threads of its own, until the progress callback returns
 * false. Uploads are deliveries for `script` or, if that is NULL, HMIS exports. `log` gets the
 * address, and then a line for each request. */
EBB_API EBB_CHECKED EbbStatus ebb_serve(const EbbOptions *options, const char *script, FILE *log,
                                        EbbError *error);

#ifdef __cplusplus
}
#endif

#endif
