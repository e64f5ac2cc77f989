/* The first pass over an HMIS XML document. Each record becomes one line of its file's draft, which
 * has that file's columns as text, and these:
 *
 *   XmlKind                             the record's element
 *   XmlID                               a fragment's own ID; an Inventory's ProjectCoCID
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

/* Starts with `files` alone set. */
typedef struct XmlDrafts {
    XmlFiles files;
    XmlDraft *items; /* one for each file */
    Delivery *delivery;
    bool is_2022;
    Names skipped; /* the first few unknown elements, fit to print */
} XmlDrafts;

/* Close the drafts even if this fails. */
EBB_CHECKED EbbStatus xml_drafts_read(const EbbOptions *options, Arena *arena, const char *path,
                                      XmlDrafts *drafts, EbbError *error);
void xml_drafts_close(XmlDrafts *drafts);
