/* Folds the XML records that share a CSV row into that row, together with what is stored of it. */
#pragma once

#include "hmis/xml_journal.h"
#include "hmis/xml_map.h"
#include "run/run.h"

/* Needs the bindings that xml_fold.sql lists. Binds {rows}: the file's columns as text, and `line`
 * to order them by. Remembers the parts in the warehouse. */
EBB_CHECKED EbbStatus xml_fold(const Run *run, const XmlFile *file, Sql *sql, XmlTrace *trace);
/* Frees what {rows} reads. */
EBB_CHECKED EbbStatus xml_fold_release(const Sql *sql);
