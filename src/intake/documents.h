/* The converters for JSON documents, XML and workbooks. */
#pragma once

#include "intake/convert.h"

EBB_CHECKED EbbStatus json_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);
EBB_CHECKED EbbStatus xml_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);
EBB_CHECKED EbbStatus xlsx_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);

/* Whether the first line is a whole object and a second one follows, as in JSON Lines. */
EBB_CHECKED EbbStatus json_has_lines(const InputFile *input, bool *has_lines, EbbError *error);
