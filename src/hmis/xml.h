/* HMIS XML, turned into the files that the same export would have as CSV. */
#pragma once

#include "hmis/xml_draft.h"
#include "hmis/xml_journal.h"

/* Whether `path` is a file that is called, or starts like, an XML document. */
bool xml_is_document(const char *path);

/* The name of the delivery's only file of data, if that is called like XML. Otherwise NULL. */
const char *xml_lone_document(const Delivery *delivery, Arena *arena);

/* Reads the document, opens the warehouse, and sets run->delivery to one with Export.csv,
 * Client.csv and so on, in whole rows. run->plan must be the bundled rules. */
EBB_CHECKED EbbStatus xml_deliver(Run *run, XmlDocument document, XmlTrace *trace);
