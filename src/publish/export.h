/* `ebb export`: what export.c, export_delivery.c and export_table.c share. */
#pragma once

#include "base/text.h"
#include "publish/draft.h"
#include "report/family.h"

typedef struct Export {
    const Reading *reading;
    Family family;
    Draft draft;
    Text listing; /* what is said of the files */
} Export;

/* The format that a file's ending stands for; FORMAT_DEFAULT if ebb writes none such. */
Format export_format_of(const char *name);
const char *export_ending_of(Format format);

/* The columns that users see, less the flag, which every exported row has clear. */
EBB_CHECKED EbbStatus export_columns(const Sql *sql, const Table *table, Columns *columns);

typedef struct ExportFile {
    const char *name;  /* within the draft */
    const char *shown; /* in messages */
    const char *encoding;
    Output output; /* but for its `file` and `options` */
} ExportFile;

/* Writes a query's result into the draft, and lists it. */
EBB_CHECKED EbbStatus export_write(Export *export, const Sql *sql, const char *template,
                                   ExportFile file);

/* Writes the family into the draft as a delivery. */
EBB_CHECKED EbbStatus export_delivery(Export *export);

/* Binds {result} to a query for the first member's rows, or for their changes since a run. */
EBB_CHECKED EbbStatus export_table(Export *export, Sql *sql);
