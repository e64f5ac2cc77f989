/* The optional XSLT 1.0 step before an XML document is read. */
#pragma once

#include "intake/format/convert.h"

/* Applies the source's stylesheet to the file. The result is all of `spool`, which starts empty. */
EBB_CHECKED EbbStatus xslt_apply(const Conversion *conversion, Spool *spool, InputFile *result,
                                 EbbError *error);
