/* The first pass over an HMIS XML document. Each record becomes one line of its file's draft, which
 * has that file's columns as text, and these:
 *
 *   XmlKind                             the record's element
 *   XmlID                               a fragment's own ID; an Inventory's ProjectCoCID
 *   XmlLine                             where it starts in the document
 *   XmlCreated, XmlUpdated, XmlDeleted  its dates again, to be read as timestamps */
#pragma once

#include "hmis/xml_map.h"
#include "intake/made.h"

typedef struct XmlDraft {
    const XmlFile *file;
    Source source; /* by which to read it from the drafts' delivery */
    Spool spool;
    Sheet sheet;
    bool *seen; /* for each column: whether some record has it */
    int64_t records;
} XmlDraft;

typedef struct XmlDocument {
    const char *path;   /* of the document, or of the folder or zip that holds it */
    const char *member; /* its name in there; NULL if `path` is the document */
    Delivery *holder;   /* `path`, opened */
} XmlDocument;

/* Starts with `files` alone set. */
typedef struct XmlDrafts {
    XmlFiles files;
    XmlDraft *items; /* one for each file */
    Delivery *delivery;
    bool is_2022;
    Names skipped; /* the first few unknown elements, fit to print */
} XmlDrafts;

/* Close the drafts even if this fails. */
EBB_CHECKED EbbStatus xml_drafts_read(const EbbOptions *options, Arena *arena, XmlDocument document,
                                      XmlDrafts *drafts, EbbError *error);
void xml_drafts_close(XmlDrafts *drafts);

/* Adds a cell with the number of a line. */
void xml_write_line(Sheet *sheet, int64_t line);
