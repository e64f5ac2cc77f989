/* The converters for JSON documents, XML and workbooks. */
#pragma once

#include "intake/format/convert.h"

EBB_CHECKED EbbStatus json_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);
EBB_CHECKED EbbStatus xml_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);
EBB_CHECKED EbbStatus xlsx_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);

/* What a JSON file's first line shows. */
typedef struct JsonStart {
    bool has_lines; /* it is a whole object and a second one follows, as in JSON Lines */
    bool has_key;   /* it opens an object whose members include the key, if there is one */
} JsonStart;

EBB_CHECKED EbbStatus json_read_start(const InputFile *input, Names key, JsonStart *start,
                                      EbbError *error);
