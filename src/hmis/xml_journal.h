/* The rules see the CSV files that an XML document was turned into, and journal those. This makes
 * the journal speak of the document. */
#pragma once

#include "run/run.h"

/* The deletions of parts of one file's rows that the user had no right to. */
typedef struct XmlDenials {
    const char *file;
    const char *rows; /* a work table of row_id, kind and xml_line */
    int64_t count;
} XmlDenials;

typedef struct XmlTrace {
    const char *document; /* its name */
    const char *places;   /* a work table of file, line and xml_line */
    LIST(XmlDenials) denials;
} XmlTrace;

/* Once the delivery is applied, and before the run is concluded. */
EBB_CHECKED EbbStatus xml_journal_amend(const Run *run, const XmlTrace *trace);
